package ui

import (
	"context"
	"fmt"
	"time"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// typingPause is waited before a survey, so that half a server's name is not looked up.
const typingPause = 200 * time.Millisecond

// command handles what a control reports.
func (w *window) command(id controlID, code uint16) {
	switch {
	case id == idFolder && code == enChange && w.stage == choosing:
		w.control(idFolder).shown.text = w.control(idFolder).text()
		w.changeDir(w.control(idFolder).shown.text, typingPause)
	case (id == idDetails || id == idLicense) && code == enSetFocus:
		w.control(id).readFromTop()
	case code != bnClicked:
	case id == idCancel || id == idExit:
		w.leave()
	case id >= idButton && int(id-idButton) < len(w.buttons()):
		w.press(w.buttons()[id-idButton])
	case w.stage == choosing:
		w.click(id)
	}
}

func (w *window) click(id controlID) {
	f := w.form
	switch id {
	case idBrowse:
		w.browse()
	case idScopeUser:
		w.changeScope(manifest.ScopeUser)
	case idScopeMachine:
		w.changeScope(manifest.ScopeMachine)
	case idMenu:
		f.answers.Shortcuts.Menu = !f.answers.Shortcuts.Menu
	case idDesktop:
		f.answers.Shortcuts.Desktop = !f.answers.Shortcuts.Desktop
	}
	w.render()
}

func (w *window) changeScope(scope manifest.Scope) {
	w.form.setScope(scope)
	w.changeDir(w.form.answers.Dir, 0)
}

func (w *window) browse() {
	picked := pickFolder(w.handle, fmt.Sprintf(textPickFolder, w.app.Name), w.form.answers.Dir)
	if picked == "" {
		return
	}
	go func() {
		dir := w.form.resolvePick(picked)
		w.post(func() {
			if w.stage == choosing {
				w.changeDir(dir, 0)
			}
		})
	}()
}

func (w *window) changeDir(text string, pause time.Duration) {
	w.typed, w.wanted = text, nil
	w.form.setDir(text)
	w.survey(pause)
	w.render()
}

// survey looks at the folder after a pause, unless it has changed by then.
func (w *window) survey(pause time.Duration) {
	dir := w.form.answers.Dir
	look := func() {
		found := w.form.survey(dir)
		w.post(func() { w.surveyed(dir, found) })
	}
	if pause == 0 {
		go look()
		return
	}
	time.AfterFunc(pause, func() {
		w.post(func() {
			if w.form.stale && dir == w.form.answers.Dir {
				go look()
			}
		})
	})
}

func (w *window) surveyed(dir string, found Situation) {
	if w.stage != choosing || dir != w.form.answers.Dir {
		return
	}
	wanted := w.wanted
	w.wanted = nil
	w.form.learn(dir, found)
	w.render()
	if wanted != nil && w.offers(wanted.action) {
		w.press(*wanted)
	} else if user("GetFocus") == 0 && user("GetActiveWindow") == uintptr(w.handle) {
		w.turn() // The button that had the focus is now disabled.
	}
}

// note returns the line below the folder, and whether it is a warning.
func (w *window) note() (string, bool) {
	if w.wanted != nil {
		return textLooking, false
	}
	return w.form.note()
}

func (w *window) press(b button) {
	switch {
	case b.disabled:
	case b.command == doLookAgain:
		w.resume(true)
	case b.command == doBack:
		w.back()
		w.survey(0)
		w.turn()
	case b.command == doLaunch:
		w.launch()
	case w.stage == ended:
		w.run(w.choice)
	case w.form.stale:
		w.wanted = &b
		w.survey(0)
		w.render()
	case w.agreed(b.action):
		w.run(w.form.choice(b.action))
	}
}

// agreed asks again where that is called for. In the uninstaller, the page
// itself was that question.
func (w *window) agreed(action Action) bool {
	question := w.form.caution(action)
	return question == "" || action == Uninstall && w.form.proposal.Action == Uninstall ||
		confirm(w.handle, w.title, question)
}

// leave handles Cancel, Close, Esc and the title bar's cross. The window never
// closes on a run: it stays until that has rolled back.
func (w *window) leave() {
	switch {
	case w.exit().disabled:
	case w.stage == choosing || w.stage == ended:
		w.close()
	default:
		w.cancelling = true
		w.cancel()
		if w.stage == blocked {
			w.resume(false)
		}
		w.turn()
	}
}

func (w *window) resume(lookAgain bool) {
	w.stage = running
	w.lookAgain <- lookAgain
	w.turn()
}

func (w *window) run(choice Choice) {
	ctx, cancel := context.WithCancel(context.Background())
	w.cancel = cancel
	w.begin(choice)
	w.turn()
	go func() {
		defer cancel()
		outcome := watch(ctx, w.form.job, choice, w.showStatus, w.askToClose)
		w.post(func() {
			if w.end(outcome) {
				w.turn()
			} else {
				w.close()
			}
		})
	}()
}

// showStatus and askToClose are called from the run's goroutine.
func (w *window) showStatus(s status) {
	w.post(func() {
		if s != w.status {
			w.status = s
			w.render()
		}
	})
}

func (w *window) askToClose(programs []string) bool {
	if w.mode == watching {
		return false
	}
	w.post(func() {
		w.block(programs)
		w.turn()
	})
	return <-w.lookAgain
}

// launch starts the app while this window still has the right to give it the
// foreground. A virus scanner can hold that up for seconds.
func (w *window) launch() {
	user("EnableWindow", uintptr(w.handle), 0)
	choice := w.outcome.Choice
	go func() {
		err := w.form.job.Launch(choice)
		w.post(func() {
			user("EnableWindow", uintptr(w.handle), 1)
			if err == nil {
				w.close()
				return
			}
			w.message = message{bad, fmt.Sprintf(textNoLaunch, w.app.Name), []string{sentence(err.Error())}}
			w.turn()
			w.handle.redraw()
		})
	}()
}
