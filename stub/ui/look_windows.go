package ui

import (
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/stubsmith/stubsmith/stub/win32"
)

// colour is 0xRRGGBB, as in a bitmap's pixels.
type colour uint32

// ref returns the colour as a COLORREF, which has red and blue the other way round.
func (c colour) ref() uintptr { return uintptr(c&0xFF<<16 | c&0xFF00 | c>>16&0xFF) }

// mix returns the colour that lies a share of the way from c to other.
func (c colour) mix(other colour, share float64) (mixed colour) {
	for shift := 0; shift < 24; shift += 8 {
		from, to := float64(c>>shift&0xFF), float64(other>>shift&0xFF)
		mixed |= colour(from+(to-from)*share+0.5) << shift
	}
	return mixed
}

type palette struct {
	paper, header, footer, rule colour
	ink, faint                  colour
	// tones is indexed by tone.
	tones [4]colour
}

func usualPalette() palette {
	return palette{
		paper: 0xFFFFFF, header: 0xDCE9F9, footer: 0xF3F3F3, rule: 0xDFDFDF, ink: 0x1B1B1B, faint: 0x5D5D5D,
		tones: [4]colour{plain: 0x005FB8, good: 0x0F7B0F, wary: 0x9D5D00, bad: 0xC42B1C},
	}
}

// contrastPalette has only the two colours that the user chose for windows.
func contrastPalette() palette {
	const colorWindow, colorWindowText = 5, 8
	system := func(index uintptr) colour { return colour(colour(user("GetSysColor", index)).ref()) }
	paper, ink := system(colorWindow), system(colorWindowText)
	return palette{paper, paper, paper, ink, ink, ink, [4]colour{ink, ink, ink, ink}}
}

func highContrast() bool {
	const spiGetHighContrast, on = 0x42, 1
	var info struct {
		size, flags uint32
		_           uintptr
	}
	info.size = uint32(unsafe.Sizeof(info))
	user("SystemParametersInfoW", spiGetHighContrast, uintptr(info.size), uintptr(unsafe.Pointer(&info)), 0)
	return info.flags&on != 0
}

// logFont is a LOGFONTW.
type logFont struct {
	height int32
	_      [3]int32
	weight int32
	_      [7]byte
	pitch  byte
	face   [32]uint16
}

// messageFont returns the font that the user has for dialogs.
func messageFont(dpi uintptr) logFont {
	const spiGetNonClientMetrics = 0x29
	var metrics struct {
		size    uint32
		_       [404]byte // Nine sizes and four other fonts.
		message logFont
		_       int32
	}
	metrics.size = uint32(unsafe.Sizeof(metrics))
	user("SystemParametersInfoForDpi", spiGetNonClientMetrics, uintptr(metrics.size), uintptr(unsafe.Pointer(&metrics)), 0, dpi)
	return metrics.message
}

// The weights of text.
const regular, semibold = 400, 600

// bodySize is the height of ordinary text, in the units of look.px.
const bodySize = 12

// look is the scale, fonts and colours of a window on one monitor.
type look struct {
	palette
	contrast bool
	dpi      uintptr
	base     logFont
	// em is the height of ordinary text in pixels. All sizes follow it, and so
	// follow both the DPI and the user's text size.
	em int
	// dc measures text.
	dc                      uintptr
	body                    uintptr
	paperBrush, footerBrush uintptr
	objects                 []uintptr
}

func newLook(window hwnd) *look {
	l := &look{palette: usualPalette(), contrast: highContrast(), dc: gdi("CreateCompatibleDC", 0)}
	if l.contrast {
		l.palette = contrastPalette()
	}
	l.dpi = uintptr(uint32(user("GetDpiForWindow", uintptr(window))))
	l.base = messageFont(l.dpi)
	l.em = max(-int(l.base.height), bodySize*int(l.dpi)/96)
	l.paperBrush, l.footerBrush = gdi("CreateSolidBrush", l.paper.ref()), gdi("CreateSolidBrush", l.footer.ref())
	l.objects = []uintptr{l.paperBrush, l.footerBrush}
	l.body = l.font(bodySize, regular, false)
	return l
}

func (l *look) close() {
	gdi("DeleteDC", l.dc)
	for _, object := range l.objects {
		gdi("DeleteObject", object)
	}
}

// px turns a length at 96 DPI and the usual text size into pixels.
func (l *look) px(length int) int { return (length*l.em + bodySize/2) / bodySize }

// font makes a font that lives as long as the look.
func (l *look) font(size int, weight int32, fixed bool) uintptr {
	font := l.base
	font.height, font.weight = int32(-l.px(size)), weight
	if fixed {
		const fixedPitch = 1
		font.pitch = fixedPitch
		copy(font.face[:], windows.StringToUTF16("Consolas"))
	}
	handle := gdi("CreateFontIndirectW", uintptr(unsafe.Pointer(&font)))
	l.objects = append(l.objects, handle)
	return handle
}

// measure returns the size of text, wrapped at width if that is not zero.
func (l *look) measure(text string, font uintptr, width int) rect {
	const wordBreak, calcRect, noPrefix, editControl = 0x10, 0x400, 0x800, 0x2000
	size := box(0, 0, width, 0)
	gdi("SelectObject", l.dc, font)
	user("DrawTextW", l.dc, uintptr(unsafe.Pointer(win32.Text(text))), ^uintptr(0), uintptr(unsafe.Pointer(&size)),
		calcRect|noPrefix|(wordBreak|editControl)*flag(width > 0))
	return size
}

func (l *look) widthOf(text string) int { return l.measure(text, l.body, 0).width() }

// lineHeight returns the height of one line in a font.
func (l *look) lineHeight(font uintptr) int { return l.measure("M", font, 0).height() }

// titleFont returns the largest font in which a title fits a width. One that is
// too long even for the smallest is cut short by its control.
func (l *look) titleFont(title string, width int) uintptr {
	for size := 24; ; size -= 3 {
		if font := l.font(size, semibold, false); size <= 15 || l.measure(title, font, 0).width() <= width {
			return font
		}
	}
}
