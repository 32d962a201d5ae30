package ui

import (
	"context"
	"fmt"
	"io"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/win32"
)

const windowStyle = wsPopup | wsCaption | wsSysMenu | wsMinimizeBox

// firstSurveyWait is how long the window holds back for the first survey, so
// that it does not open with Install and flip to Update.
const firstSurveyWait = 100 * time.Millisecond

func interactive(stdout, stderr io.Writer, m mode) Frontend {
	return func(job Job) Outcome {
		f := newForm(job)
		w := &window{page: newPage(f, m), title: fmt.Sprintf(textSetupTitle, f.app.Name), backdrop: job.Backdrop()}
		if err := w.open(); err != nil {
			return unseen(f, m, fmt.Errorf(textNoWindow, err), stdout, stderr)
		}
		w.outcome.print(f.app, stdout, stderr)
		return w.outcome
	}
}

func showFailure(outcome *Outcome) {
	m := outcome.message(&manifest.App{})
	m.heading = textCannotStart
	showMessage(m)
}

func showText(text string) {
	showMessage(message{plain, textOptions, strings.Split(strings.TrimSpace(text), "\n")})
}

func showMessage(m message) {
	p := &page{app: &manifest.App{Name: textSetup}, stage: ended, message: m}
	w := &window{page: p, title: textSetup, tabular: m.tone == plain}
	_ = w.open() // The message has gone to its stream, and there is no third way.
}

// window shows a page in a Win32 dialog. Only post may be called from another
// goroutine than the one in open.
type window struct {
	*page
	title    string
	backdrop []byte
	// tabular says that the message is set out in columns.
	tabular bool

	handle    hwnd
	events    chan func()
	look      *look
	fonts     fonts
	frame     frame
	banner    *canvas
	icons     [3]uintptr
	controls  [idExit - firstID + 1]control
	rowHeight int
	preferred controlID
	taskbar   taskbar
	// taskbarCreated is the number of the message that announces its button.
	taskbarCreated  uintptr
	placed, marquee bool
	// updating is set while changes to the controls are our own, not the user's.
	updating bool

	// typed is the folder as its field shows it.
	typed string
	// wanted is a button that was pressed before the folder had been surveyed.
	wanted *button
	cancel context.CancelFunc
	// lookAgain carries the answer to a blocked run.
	lookAgain chan bool
}

// open shows the window until it closes. A real dialog brings Tab, mnemonics,
// Enter, Esc and the role that screen readers expect.
func (w *window) open() error {
	w.events, w.lookAgain = make(chan func(), 64), make(chan bool, 1)
	return win32.WithCOM(func() error {
		defer w.taskbar.close()
		const listAndProgress = 0x21
		classes := [2]uint32{8, listAndProgress}
		call("comctl32.dll", "InitCommonControlsEx", uintptr(unsafe.Pointer(&classes)))
		// An empty DLGTEMPLATE: the controls are made once the DPI is known.
		template := [6]uint32{windowStyle | dsSetForeground | dsCenterMouse, wsExAppWindow}
		_, _, err := win32.Proc("user32.dll", "DialogBoxIndirectParamW").Call(
			thisModule(), uintptr(unsafe.Pointer(&template)), 0, syscall.NewCallback(w.procedure), 0)
		if w.handle == 0 {
			return err
		}
		return nil
	})
}

func (w *window) close() { user("EndDialog", uintptr(w.handle), 1) }

// post has the window's thread call f.
func (w *window) post(f func()) {
	w.events <- f
	user("PostMessageW", uintptr(w.handle), wmApp, 0, 0)
}

// procedure is the dialog procedure. It returns zero for what it leaves to Windows.
func (w *window) procedure(handle, message, wParam, lParam uintptr) uintptr {
	switch message = uintptr(uint32(message)); {
	case message == wmInitDialog:
		w.handle = hwnd(handle)
		w.start()
	case w.look == nil:
	case message == wmApp:
		for len(w.events) > 0 {
			(<-w.events)()
		}
	case message == wmCommand && !w.updating:
		w.command(controlID(uint16(wParam)), uint16(wParam>>16))
	case message == wmNotify:
		return w.answer(w.notify((*notice)(pointer(lParam))))
	case message == wmEraseBkgnd:
		w.paint(wParam)
		return w.answer(1)
	case message == wmCtlColorStatic || message == wmCtlColorBtn:
		return w.colourControl(wParam, idOf(lParam))
	case message == wmDPIChanged:
		w.handle.move(*(*rect)(pointer(lParam)), 0)
		w.restyle()
		return w.answer(0)
	case message == wmSysColorChange:
		w.restyle()
	case message == w.taskbarCreated:
		w.taskbar.connect()
	}
	return 0
}

// answer gives a message's result in the roundabout way of dialogs.
func (w *window) answer(result uintptr) uintptr {
	const dwlpMsgResult = 0
	user("SetWindowLongW", uintptr(w.handle), dwlpMsgResult, result)
	return 1
}

func (w *window) notify(n *notice) uintptr {
	switch {
	case controlID(n.id) != idComponents || hwnd(n.from) != w.control(idComponents).hwnd:
	case n.code == lvnItemChanged:
		w.listChanged((*listChange)(unsafe.Pointer(n)))
	case n.code == nmSetFocus:
		w.enterList()
	case n.code == nmCustomDraw:
		return w.drawList((*listDraw)(unsafe.Pointer(n)))
	}
	return 0
}

func (w *window) start() {
	const allow, disableAll = 1, 1
	w.handle.setText(w.title)
	// Where Windows would rescale the dialog itself, it must leave that to us.
	if proc := win32.Proc("user32.dll", "SetDialogDpiChangeBehavior"); proc.Find() == nil {
		_, _, _ = proc.Call(uintptr(w.handle), disableAll, disableAll)
	}
	// An elevated window hears from Explorer only if it says so.
	w.taskbarCreated = uintptr(uint32(user("RegisterWindowMessageW", uintptr(unsafe.Pointer(win32.Text("TaskbarButtonCreated"))))))
	user("ChangeWindowMessageFilterEx", uintptr(w.handle), w.taskbarCreated, allow, 0)

	if w.hasForm() {
		w.typed = w.form.answers.Dir
		w.survey(0)
	}
	deadline := time.After(firstSurveyWait)
	w.build()
	for waiting := w.hasForm(); waiting && w.form.stale; {
		select {
		case event := <-w.events:
			event()
		case <-deadline:
			waiting = false
		}
	}
	if w.form != nil && !w.hasForm() {
		w.run(w.form.proposal)
	}
	w.turn()
}

// restyle follows a change of DPI or colours.
func (w *window) restyle() {
	focused := idOf(user("GetFocus"))
	w.build()
	w.preferred = 0
	w.render()
	if focused >= idTitle && focused <= idExit {
		w.focus(focused)
	}
}

// turn shows a new stage, with the focus where a screen reader should start.
func (w *window) turn() {
	w.render()
	switch {
	case w.stage == running:
		// Not on Cancel, which a second tap on Enter would press.
		w.focus(idBar)
	case w.stage != choosing:
		w.focus(idDetails)
	case w.control(idButton).shown.enabled:
		w.focus(idButton)
	default:
		w.focus(idFolder)
	}
}
