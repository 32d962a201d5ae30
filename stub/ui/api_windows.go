package ui

import (
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/stubsmith/stubsmith/stub/win32"
)

// Window messages.
const (
	wmSysColorChange = 0x0015
	wmEraseBkgnd     = 0x0014
	wmNextDlgCtl     = 0x0028
	wmSetFont        = 0x0030
	wmNotify         = 0x004E
	wmSetIcon        = 0x0080
	wmInitDialog     = 0x0110
	wmCommand        = 0x0111
	wmCtlColorBtn    = 0x0135
	wmCtlColorStatic = 0x0138
	wmDPIChanged     = 0x02E0
	wmApp            = 0x8000
)

// Messages to dialogs and controls, and notifications from them.
const (
	dmSetDefID     = 0x0401
	bmSetCheck     = 0x00F1
	bcmSetShield   = 0x160C
	emGetSel       = 0x00B0
	emScrollCaret  = 0x00B7
	emSetSel       = 0x00B1
	emSetReadOnly  = 0x00CF
	emSetMargins   = 0x00D3
	pbmSetPos      = 0x0402
	pbmSetRange32  = 0x0406
	pbmSetMarquee  = 0x040A
	bnClicked      = 0
	enSetFocus     = 0x0100
	enChange       = 0x0300
	nmSetFocus     = -7
	nmCustomDraw   = -12
	lvnItemChanged = -101
)

// Styles of windows and controls.
const (
	wsPopup       = 0x80000000
	wsChild       = 0x40000000
	wsDisabled    = 0x08000000
	wsCaption     = 0x00C00000
	wsVScroll     = 0x00200000
	wsSysMenu     = 0x00080000
	wsMinimizeBox = 0x00020000
	wsGroup       = 0x00020000
	wsTabStop     = 0x00010000

	wsExClientEdge = 0x00000200
	wsExAppWindow  = 0x00040000

	dsSetForeground = 0x0200
	dsCenterMouse   = 0x1000

	ssRight       = 0x0002
	ssNoPrefix    = 0x0080
	ssEditControl = 0x2000
	ssEndEllipsis = 0x4000

	bsAutoCheckBox    = 0x0003
	bsAutoRadioButton = 0x0009

	esMultiline   = 0x0004
	esAutoHScroll = 0x0080
	esReadOnly    = 0x0800

	pbsMarquee = 0x0008

	lvsReport         = 0x0001
	lvsSingleSel      = 0x0004
	lvsNoColumnHeader = 0x4000
)

// Flags of SetWindowPos.
const (
	swpNoSize     = 0x0001
	swpNoZOrder   = 0x0004
	swpNoActivate = 0x0010
	swpShowWindow = 0x0040
	swpHideWindow = 0x0080
	swpNoCopyBits = 0x0100
)

// hwnd is a window or a control.
type hwnd uintptr

// rect is a RECT.
type rect struct{ left, top, right, bottom int32 }

func box(x, y, width, height int) rect {
	return rect{int32(x), int32(y), int32(x + width), int32(y + height)}
}

func (r rect) width() int  { return int(r.right - r.left) }
func (r rect) height() int { return int(r.bottom - r.top) }

// call calls a function of a system DLL. Most of those that draw or move things
// leave nothing to do when they fail, so the last error is dropped.
//
//go:uintptrescapes
func call(dll, name string, args ...uintptr) uintptr {
	result, _, _ := win32.Proc(dll, name).Call(args...)
	return result
}

//go:uintptrescapes
func user(name string, args ...uintptr) uintptr { return call("user32.dll", name, args...) }

//go:uintptrescapes
func gdi(name string, args ...uintptr) uintptr { return call("gdi32.dll", name, args...) }

//go:uintptrescapes
func (h hwnd) send(message, wParam, lParam uintptr) uintptr {
	return user("SendMessageW", uintptr(h), message, wParam, lParam)
}

func (h hwnd) setText(text string) {
	user("SetWindowTextW", uintptr(h), uintptr(unsafe.Pointer(win32.Text(text))))
}

func (h hwnd) text() string {
	buffer := make([]uint16, int32(user("GetWindowTextLengthW", uintptr(h)))+1)
	user("GetWindowTextW", uintptr(h), uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)))
	return windows.UTF16ToString(buffer)
}

func (h hwnd) move(r rect, flags uintptr) {
	user("SetWindowPos", uintptr(h), 0, uintptr(r.left), uintptr(r.top), uintptr(r.width()), uintptr(r.height()),
		flags|swpNoZOrder|swpNoActivate)
}

// bounds returns what GetWindowRect or GetClientRect says.
func (h hwnd) bounds(function string) (r rect) {
	user(function, uintptr(h), uintptr(unsafe.Pointer(&r)))
	return r
}

// setStyle switches a style bit on or off.
func (h hwnd) setStyle(bit uintptr, on bool) {
	const gwlStyle = ^uintptr(15) // -16
	style := user("GetWindowLongW", uintptr(h), gwlStyle)
	user("SetWindowLongW", uintptr(h), gwlStyle, style&^bit|bit*flag(on))
}

// workArea returns the part of the window's monitor that the taskbar leaves.
func (h hwnd) workArea() rect {
	const nearest = 2
	var info struct {
		size          uint32
		monitor, work rect
		_             uint32
	}
	info.size = uint32(unsafe.Sizeof(info))
	user("GetMonitorInfoW", user("MonitorFromWindow", uintptr(h), nearest), uintptr(unsafe.Pointer(&info)))
	return info.work
}

func (h hwnd) redraw() {
	const invalidate, erase, allChildren = 0x1, 0x4, 0x80
	user("RedrawWindow", uintptr(h), 0, 0, invalidate|erase|allChildren)
}

func thisModule() uintptr { return call("kernel32.dll", "GetModuleHandleW", 0) }

func flag(on bool) uintptr {
	if on {
		return 1
	}
	return 0
}

// pointer returns the address that Windows passed in an LPARAM.
func pointer(lParam uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&lParam)) }
