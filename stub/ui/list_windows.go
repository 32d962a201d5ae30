package ui

import (
	"unsafe"

	"github.com/stubsmith/stubsmith/stub/win32"
)

// Messages to a list view, and the fields and states of its items.
const (
	lvmSetImageList     = 0x1003
	lvmGetNextItem      = 0x100C
	lvmGetItemRect      = 0x100E
	lvmSetColumnWidth   = 0x101E
	lvmSetItemState     = 0x102B
	lvmSetExtendedStyle = 0x1036
	lvmInsertItem       = 0x104D
	lvmInsertColumn     = 0x1061
	lvmSetItemText      = 0x1074

	lvifText           = 0x0001
	lvisFocused        = 0x0001
	lvisUnchecked      = 0x1000
	lvisChecked        = 0x2000
	lvisStateImageMask = 0xF000
)

// The columns of the list of components.
const nameColumn, remarkColumn, sizeColumn = 0, 1, 2

// listItem is an LVITEMW.
type listItem struct {
	mask             uint32
	row, column      int32
	state, stateMask uint32
	text             *uint16
	_                [2]int32
	_                uintptr
	_                [3]int32
	_                [3]uintptr
}

// listColumn is an LVCOLUMNW.
type listColumn struct {
	mask, format, _ int32
	text            *uint16
	_               [7]int32
}

// notice is an NMHDR. Go pads it to a pointer's size, as C does.
type notice struct {
	from, id uintptr
	code     int32
}

// listChange is the start of an NMLISTVIEW.
type listChange struct {
	notice
	row, _             int32
	newState, oldState uint32
}

// listDraw is the start of an NMLVCUSTOMDRAW.
type listDraw struct {
	notice
	stage  uint32
	_      uintptr
	_      rect
	_      uintptr
	_      uint32
	_      uintptr
	ink, _ uint32
	column int32
}

// fillList puts the components in their list, and finds the height of a row.
func (w *window) fillList() {
	const checkBoxes, fullRowSelect, labelTip, doubleBuffer = 0x4, 0x20, 0x4000, 0x10000
	const smallImages, formatAndText = 1, 0x5
	list := w.control(idComponents)
	call("uxtheme.dll", "SetWindowTheme", uintptr(list.hwnd), uintptr(unsafe.Pointer(win32.Text("Explorer"))), 0)
	// Only images can make the rows taller. The list frees this one.
	list.send(lvmSetImageList, smallImages, call("comctl32.dll", "ImageList_Create", 1, uintptr(w.look.px(18)), 0, 0, 0))
	list.send(lvmSetExtendedStyle, 0, checkBoxes|fullRowSelect|labelTip|doubleBuffer)
	// The headings are hidden, but screen readers speak them.
	for i, heading := range [...]string{textColumnName, textColumnRemark, textColumnSize} {
		column := listColumn{mask: formatAndText, format: int32(flag(i == sizeColumn)), text: win32.Text(heading)}
		list.send(lvmInsertColumn, uintptr(i), uintptr(unsafe.Pointer(&column)))
	}
	for row := range w.app.Components {
		c := &w.app.Components[row]
		for column, text := range [...]string{nameOf(c), w.form.remark(c), formatSize(c.Size)} {
			item := listItem{mask: lvifText, row: int32(row), column: int32(column), text: win32.Text(text)}
			if column == nameColumn {
				list.send(lvmInsertItem, 0, uintptr(unsafe.Pointer(&item)))
			} else {
				list.send(lvmSetItemText, uintptr(row), uintptr(unsafe.Pointer(&item)))
			}
		}
	}
	var first rect
	list.send(lvmGetItemRect, 0, uintptr(unsafe.Pointer(&first)))
	w.rowHeight = max(1, first.height())
}

func (w *window) setRowState(row int, state, mask uint32) {
	item := listItem{state: state, stateMask: mask}
	w.control(idComponents).send(lvmSetItemState, uintptr(row), uintptr(unsafe.Pointer(&item)))
}

// sizeColumns shares out a width. Names get what they need, but no more than
// three fifths if there are remarks.
func (w *window) sizeColumns(width int) {
	l := w.look
	sizes := l.widthOf("888.8 MB") + l.px(16)
	names, limit := 0, width-sizes
	for i := range w.app.Components {
		c := &w.app.Components[i]
		names = max(names, l.widthOf(nameOf(c))+l.px(44))
		if w.form.remark(c) != "" {
			limit = (width - sizes) * 3 / 5
		}
	}
	names = min(names, limit)
	for i, share := range [...]int{names, width - names - sizes, sizes} {
		w.control(idComponents).send(lvmSetColumnWidth, uintptr(i), uintptr(share))
	}
}

func (w *window) tickList() {
	for row := range w.app.Components {
		state := uint32(lvisUnchecked)
		if w.form.selected(w.app.Components[row].ID) {
			state = lvisChecked
		}
		w.setRowState(row, state, lvisStateImageMask)
	}
}

// enterList gives Space a row to act on when Tab reaches the list.
func (w *window) enterList() {
	if int32(w.control(idComponents).send(lvmGetNextItem, ^uintptr(0), lvisFocused)) < 0 {
		w.setRowState(0, lvisFocused, lvisFocused)
	}
}

// listChanged follows a tick that the user has set or cleared.
func (w *window) listChanged(change *listChange) {
	if w.updating || change.row < 0 || (change.newState^change.oldState)&lvisStateImageMask == 0 {
		return
	}
	if id := w.app.Components[change.row].ID; w.form.selected(id) != (change.newState&lvisChecked != 0) {
		w.form.toggle(id)
	}
	w.render()
}

// drawList makes remarks and sizes fainter than names.
func (w *window) drawList(draw *listDraw) uintptr {
	const subItemPrepaint, notifyMore, newFont = 0x30001, 0x20, 0x2
	switch {
	case w.look.contrast:
		return 0
	case draw.stage != subItemPrepaint:
		return notifyMore
	case draw.column == nameColumn:
		draw.ink = uint32(w.look.ink.ref())
	default:
		draw.ink = uint32(w.look.faint.ref())
	}
	return newFont
}
