package ui

import (
	"strings"
	"unsafe"

	"github.com/stubsmith/stubsmith/stub/win32"
)

// controlID numbers the controls in their tab order. A label comes just before
// the control that it names: that is how screen readers pair them.
type controlID int

const (
	idTitle controlID = iota + firstID
	idByline
	idSpace
	idFolderLabel
	idFolder
	idBrowse
	idScopeUser
	idScopeMachine
	idNote
	idComponentsLabel
	idComponents
	idAgreement
	idLicenseLabel
	idLicense
	idMenu
	idDesktop
	idHeading
	idDetails
	idPhase
	idBar
	idAmount
	idButton
	idExit = idButton + maxButtons
)

const (
	// firstID lies above the ids that dialogs reserve, such as idCancel.
	firstID    = 100
	idCancel   = 2
	maxButtons = 3
)

// control is a child window, and what it was last told, so that it is redrawn
// only when something changes.
type control struct {
	hwnd
	shown spec
}

// spec is how a control should be. The zero spec is a hidden control.
type spec struct {
	place   rect
	text    string
	enabled bool
}

func (id controlID) kind() (class string, style, exStyle uintptr) {
	const stop, area = wsGroup | wsTabStop, esMultiline | esReadOnly | wsVScroll
	switch id {
	case idFolderLabel, idComponentsLabel, idLicenseLabel:
		return "Static", wsGroup, 0
	case idTitle, idByline, idPhase:
		return "Static", wsGroup | ssNoPrefix | ssEndEllipsis, 0
	case idSpace, idAgreement, idAmount:
		return "Static", wsGroup | ssNoPrefix | ssRight, 0
	case idNote, idHeading:
		return "Static", wsGroup | ssNoPrefix | ssEditControl, 0
	case idFolder:
		return "Edit", stop | esAutoHScroll, wsExClientEdge
	case idLicense:
		return "Edit", stop | area, wsExClientEdge
	case idDetails:
		return "Edit", stop | area, 0
	case idScopeUser:
		return "Button", stop | bsAutoRadioButton, 0
	case idScopeMachine:
		return "Button", bsAutoRadioButton, 0
	case idMenu, idDesktop:
		return "Button", stop | bsAutoCheckBox, 0
	case idComponents:
		return "SysListView32", stop | lvsReport | lvsSingleSel | lvsNoColumnHeader, wsExClientEdge
	case idBar:
		return "msctls_progress32", wsGroup, 0
	}
	return "Button", stop, 0
}

func (w *window) control(id controlID) *control { return &w.controls[id-firstID] }

// build makes the look and all the controls, hidden. It runs again when the DPI
// or the colours change: the page holds all the state, and a list's check boxes
// cannot be rescaled.
func (w *window) build() {
	w.updating = true
	defer func() { w.updating = false }()
	if old := w.look; old != nil {
		defer old.close()
		for i := range w.controls {
			user("DestroyWindow", uintptr(w.controls[i].hwnd))
		}
	}
	w.look, w.marquee, w.rowHeight = newLook(w.handle), false, 0
	w.measureFrame()
	w.dressHeader()
	for id := idTitle; id <= idExit; id++ {
		class, style, exStyle := id.kind()
		handle := hwnd(user("CreateWindowExW", exStyle, uintptr(unsafe.Pointer(win32.Text(class))), 0,
			style|wsChild|wsDisabled, 0, 0, 0, 0, uintptr(w.handle), uintptr(id), thisModule(), 0))
		handle.send(wmSetFont, w.fontOf(id), 0)
		*w.control(id) = control{hwnd: handle}
	}
	w.control(idFolder).pad(w.look.px(3))
	w.control(idLicense).pad(w.look.px(6))
	w.control(idDetails).pad(0)
	w.control(idBar).send(pbmSetRange32, 0, fullBar)
}

func (w *window) fontOf(id controlID) uintptr {
	switch id {
	case idTitle:
		return w.fonts.title
	case idHeading:
		return w.fonts.heading
	case idDetails:
		return w.fonts.details
	case idFolderLabel, idComponentsLabel, idLicenseLabel:
		return w.fonts.label
	}
	return w.look.body
}

// apply brings a control in line with want, and reports whether it moved.
func (c *control) apply(want spec) (moved bool) {
	hidden := want.place == rect{}
	if moved = want.place != c.shown.place; moved && hidden {
		c.move(c.shown.place, swpHideWindow)
	} else if moved {
		c.move(want.place, swpShowWindow|swpNoCopyBits)
	}
	if want.text != c.shown.text {
		// An edit control knows no other line ending.
		c.setText(strings.ReplaceAll(strings.ReplaceAll(want.text, "\r\n", "\n"), "\n", "\r\n"))
	}
	if want.enabled != c.shown.enabled {
		user("EnableWindow", uintptr(c.hwnd), flag(want.enabled))
	}
	c.shown = want
	return moved
}

// pad sets the side margins of an edit control.
func (c *control) pad(margin int) {
	const bothSides = 3
	c.send(emSetMargins, bothSides, uintptr(margin<<16|margin))
}

// readFromTop undoes what Tab does to an edit control, which is to select it
// all. A click selects nothing, and keeps its place.
func (c *control) readFromTop() {
	if selection := uint32(c.send(emGetSel, 0, 0)); selection>>16 != selection&0xFFFF || int32(selection) == -1 {
		c.send(emSetSel, 0, 0)
		c.send(emScrollCaret, 0, 0)
	}
	user("HideCaret", uintptr(c.hwnd))
}

func (c *control) check(on bool) { c.send(bmSetCheck, flag(on), 0) }

// showBar sets the progress bar. It sweeps where the end is not known.
func (w *window) showBar(position int) {
	bar := w.control(idBar)
	if marquee := position == unknownBar; marquee != w.marquee {
		w.marquee = marquee
		bar.send(pbmSetMarquee, 0, 0)
		bar.setStyle(pbsMarquee, marquee)
		bar.send(pbmSetMarquee, flag(marquee), 0)
	}
	if !w.marquee {
		bar.send(pbmSetPos, uintptr(position), 0)
	}
}

// focus moves the keyboard's focus as Tab would, default button included.
func (w *window) focus(id controlID) { w.handle.send(wmNextDlgCtl, uintptr(w.control(id).hwnd), 1) }

func idOf(handle uintptr) controlID { return controlID(int32(user("GetDlgCtrlID", handle))) }
