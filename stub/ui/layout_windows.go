package ui

import (
	"fmt"
	"strings"
	"unsafe"
)

// Lengths, in the units of look.px.
const (
	pageWidth, wideWidth = 560, 720
	margin, gap, spacing = 24, 8, 16
	plainHeader          = 88
	tallestHeader        = 184
	shadeHeight          = 108
	footerHeight         = 60
	fieldHeight          = 23
	buttonHeight         = 30
	buttonWidth          = 92
	badgeSize            = 28
)

// The least and most rows of the lists and texts that scroll.
const fewestRows, mostRows = 3, 8

// frame is the geometry of all that is not a control, in pixels.
type frame struct {
	width, height int
	// header is where the banner ends, and footer where the buttons' strip begins.
	header, footer int
	icon, badge    rect
}

type fonts struct{ title, heading, label, details uintptr }

// measureFrame sets all that stays the same from stage to stage.
func (w *window) measureFrame() {
	l, work := w.look, w.handle.workArea()
	f := frame{width: l.px(pageWidth), header: l.px(plainHeader)}
	w.fonts = fonts{heading: l.font(17, semibold, false), label: l.font(bodySize, semibold, false), details: l.body}
	if w.tabular {
		f.width, w.fonts.details = l.px(wideWidth), l.font(bodySize, regular, true)
	}
	if w.showsBackdrop() {
		f.header = max(f.header, min(l.px(tallestHeader), work.height()/5))
	}
	f.width = min(f.width, work.width())
	f.icon = box(l.px(margin), f.header-l.px(iconSize+18), l.px(iconSize), l.px(iconSize))
	w.frame = f
	w.fonts.title = l.titleFont(w.app.Name, f.width-int(f.icon.right)-l.px(spacing+margin))
}

// layout places the controls of one stage, from the top down.
type layout struct {
	*window
	specs [idExit - firstID + 1]spec
	// rows limits the height of what can scroll.
	rows        int
	x, y, width int
	line        int
	badge       rect
}

// arrange lays out the page, with fewer rows if the screen is too low for all.
func (w *window) arrange() *layout {
	room := w.handle.workArea().height() - w.outerSize(0).height() - w.look.px(footerHeight)
	for rows := mostRows; ; rows-- {
		l := &layout{window: w, rows: rows, x: w.px(margin), y: w.frame.header + w.px(spacing)}
		l.width, l.line = w.frame.width-2*l.x, w.look.lineHeight(w.look.body)
		l.addHeader()
		switch w.stage {
		case choosing:
			l.addForm()
		case running:
			l.addProgress()
		default:
			l.addMessage()
		}
		if l.y += w.px(gap); l.y <= room || rows == fewestRows {
			l.addButtons()
			return l
		}
	}
}

func (w *window) px(length int) int { return w.look.px(length) }

// outerSize returns the window's size around a client area of the given height.
func (w *window) outerSize(height int) rect {
	r := box(0, 0, w.frame.width, height)
	user("AdjustWindowRectExForDpi", uintptr(unsafe.Pointer(&r)), windowStyle, 0, wsExAppWindow, w.look.dpi)
	return r
}

func (l *layout) put(id controlID, text string, place rect) {
	l.specs[id-firstID] = spec{place, text, true}
}

// stack puts a control across the page, and moves down past it and a space.
func (l *layout) stack(id controlID, text string, height, space int) {
	l.put(id, text, box(l.x, l.y, l.width, height))
	l.y += height + l.px(space)
}

// caption puts a label on the left of a line, and an aside on its right.
func (l *layout) caption(id controlID, text string, asideID controlID, aside string) {
	split := l.look.measure(text, l.fontOf(id), 0).width() + l.px(gap)
	l.put(id, text, box(l.x, l.y, split, l.line))
	if asideID != id {
		l.put(asideID, aside, box(l.x+split, l.y, l.width-split, l.line))
	}
	l.y += l.line + l.px(6)
}

// pair puts two check boxes or radio buttons side by side.
func (l *layout) pair(id controlID, first, second string) {
	width := max(l.look.widthOf(first), l.look.widthOf(second), l.px(120)) + l.px(32)
	l.put(id, first, box(l.x, l.y, width, l.line+l.px(4)))
	l.put(id+1, second, box(l.x+width, l.y, width, l.line+l.px(4)))
	l.y += l.line + l.px(4+gap)
}

func (l *layout) addHeader() {
	icon, subtitle := l.frame.icon, byline(l.app)
	x, title, line := int(icon.right)+l.px(spacing-2), l.look.lineHeight(l.fonts.title), l.line*int(flag(subtitle != ""))
	y, width := int(icon.top)+(icon.height()-title-line)/2-l.px(1), l.x+l.width-x
	l.put(idTitle, l.app.Name, box(x, y, width, title))
	l.put(idByline, subtitle, box(x, y+title+l.px(1), width, line))
}

func (l *layout) addForm() {
	f := l.form
	l.addFolder()
	if f.asksComponents() {
		l.addComponents()
	}
	if f.asksLicense() {
		l.caption(idLicenseLabel, textLicense, idAgreement, textAgreement)
		l.stack(idLicense, strings.TrimSpace(l.app.License), (l.rows-1)*l.line+l.px(gap), spacing)
	}
	if f.asksShortcuts() {
		l.pair(idMenu, textMenu, textDesktop)
	}
}

func (l *layout) addFolder() {
	f, field, label := l.form, l.width, textFolder
	if !f.asksSelection() {
		label = textFoundIn
	}
	l.caption(idFolderLabel, label, idSpace, f.space())
	if f.asksFolder() {
		field -= l.px(buttonWidth + gap)
		// A themed button leaves a pixel free all round.
		l.put(idBrowse, textBrowse, box(l.x+l.width-l.px(buttonWidth)+1, l.y-1, l.px(buttonWidth), l.px(fieldHeight)+2))
	}
	l.put(idFolder, l.typed, box(l.x, l.y, field, l.px(fieldHeight)))
	l.y += l.px(fieldHeight + gap)
	if f.asksScope() {
		l.pair(idScopeUser, textScopeUser, textScopeMachine)
	}
	if note, _ := l.note(); note != "" {
		l.stack(idNote, note, min(l.look.measure(note, l.look.body, l.width).height(), l.rows*l.line), gap)
	}
	l.y += l.px(gap)
}

func (l *layout) addComponents() {
	if l.rowHeight == 0 {
		l.fillList()
	}
	l.caption(idComponentsLabel, textComponents, idComponentsLabel, "")
	l.stack(idComponents, "", min(len(l.app.Components), l.rows)*l.rowHeight+l.px(2)+4, spacing)
}

func (l *layout) addHeading(text string) {
	l.stack(idHeading, text, l.look.measure(text, l.fonts.heading, l.width).height(), 10)
}

func (l *layout) addProgress() {
	phase := l.status.phase
	if l.cancelling && !l.status.final {
		phase = textCancelling
	}
	l.addHeading(fmt.Sprintf(l.choice.Action.text().doing, l.app.Name))
	l.y += l.px(2)
	l.stack(idBar, "", l.px(12), gap)
	l.caption(idPhase, phase, idAmount, l.status.amount)
	l.y += l.px(10)
}

func (l *layout) addMessage() {
	indent := l.px(badgeSize + 12)
	l.badge = box(l.x, l.y+(l.look.lineHeight(l.fonts.heading)-l.px(badgeSize))/2, l.px(badgeSize), l.px(badgeSize))
	l.x, l.width = l.x+indent, l.width-indent
	l.addHeading(l.message.heading)
	body, most := l.message.body(), 2*l.rows*l.look.lineHeight(l.fonts.details)
	if l.tabular {
		most *= 2
	}
	// Text this long scrolls in any case, and is slow to measure.
	const long = 8000
	height := l.look.measure(body[:min(len(body), long)], l.fonts.details, l.width-l.px(4)).height()
	user("ShowScrollBar", uintptr(l.control(idDetails).hwnd), 1, flag(height > most))
	l.stack(idDetails, body, min(height, most)+l.px(2), spacing)
}

// addButtons fills the footer, which starts at l.y, from the right.
func (l *layout) addButtons() {
	x, y := l.frame.width-l.px(margin)+1, l.y+l.px(footerHeight-buttonHeight)/2
	add := func(id controlID, b button) {
		width := max(l.px(buttonWidth), l.look.widthOf(b.label)+l.px(24+20*int(flag(b.shield))))
		width = min(width, l.frame.width/2)
		x -= width
		l.specs[id-firstID] = spec{box(x, y, width, l.px(buttonHeight)), b.label, !b.disabled}
		x -= l.px(gap)
	}
	add(idExit, l.exit())
	buttons := l.buttons()
	for i := min(len(buttons), maxButtons) - 1; i >= 0; i-- {
		add(idButton+controlID(i), buttons[i])
	}
}
