package ui

import "github.com/stubsmith/stubsmith/lcp/manifest"

// render makes the window show the page as it now is.
func (w *window) render() {
	w.updating = true
	defer func() { w.updating = false }()
	l, old, moved := w.arrange(), w.frame, false
	for i, want := range l.specs {
		// The captions of a run move all the time, and clean up after themselves.
		moved = w.controls[i].apply(want) && w.stage != running || moved
	}
	w.frame.footer, w.frame.height, w.frame.badge = l.y, l.y+w.px(footerHeight), l.badge
	if w.frame != old {
		w.resize()
	}
	if moved || w.frame != old {
		w.handle.redraw()
	}
	w.showState()
}

// resize keeps the window's top where it is, unless its foot would leave the screen.
func (w *window) resize() {
	now, size, work := w.handle.bounds("GetWindowRect"), w.outerSize(w.frame.height), w.handle.workArea()
	x, y := int(now.left), int(now.top)
	if !w.placed {
		x, y, w.placed = int(work.left)+(work.width()-size.width())/2, int(work.top)+(work.height()-size.height())*2/5, true
	}
	y = max(int(work.top), min(y, int(work.bottom)-size.height()))
	w.handle.move(box(x, y, size.width(), size.height()), 0)
}

// showState sets what a spec does not hold: ticks, shields and progress.
func (w *window) showState() {
	buttons, preferred := w.buttons(), idButton
	for i, b := range buttons[:min(len(buttons), maxButtons)] {
		w.control(idButton+controlID(i)).send(bcmSetShield, 0, flag(b.shield))
	}
	// A failure's default is Retry or Close. In a run, Enter does nothing.
	if w.stage == ended && (len(buttons) == 0 || buttons[0].command == doBack) {
		preferred = idExit
	}
	if preferred != w.preferred {
		w.preferred = preferred
		w.handle.send(dmSetDefID, uintptr(preferred), 0)
	}
	switch w.stage {
	case choosing:
		w.showAnswers()
	case running:
		w.showBar(w.status.bar)
	}
	w.taskbar.show(w.handle, w.page)
}

func (w *window) showAnswers() {
	f := w.form
	w.control(idFolder).send(emSetReadOnly, flag(!f.asksFolder()), 0)
	w.control(idScopeUser).check(f.scope() != manifest.ScopeMachine)
	w.control(idScopeMachine).check(f.scope() == manifest.ScopeMachine)
	w.control(idMenu).check(f.answers.Shortcuts.Menu)
	w.control(idDesktop).check(f.answers.Shortcuts.Desktop)
	if f.asksComponents() {
		w.sizeColumns(w.control(idComponents).bounds("GetClientRect").width())
		w.tickList()
	}
}
