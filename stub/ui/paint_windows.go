package ui

import (
	"math"
	"unsafe"
)

// Stock objects.
const nullBrush, dcBrush = 5, 18

// canvas is a bitmap in our own memory, with its top row first.
type canvas struct {
	width, height int
	pixels        []colour
}

func newCanvas(width, height int, at func(x, y int) colour) *canvas {
	c := &canvas{width, height, make([]colour, width*height)}
	for i := range c.pixels {
		c.pixels[i] = at(i%width, i/width)
	}
	return c
}

func (c *canvas) draw(dc uintptr, r rect) {
	const srcCopy = 0x00CC0020
	header := struct {
		size, width, height int32
		planes, bits        uint16
		_                   [7]uint32
	}{size: 40, width: int32(c.width), height: int32(-c.height), planes: 1, bits: 32}
	gdi("StretchDIBits", dc, uintptr(r.left), uintptr(r.top), uintptr(r.width()), uintptr(r.height()),
		0, 0, uintptr(c.width), uintptr(c.height),
		uintptr(unsafe.Pointer(&c.pixels[0])), uintptr(unsafe.Pointer(&header)), 0, srcCopy)
}

// gradient returns a column of pixels that runs from one colour to another.
func gradient(height int, top, bottom colour) *canvas {
	return newCanvas(1, height, func(_, y int) colour { return top.mix(bottom, float64(y)/float64(height)) })
}

// stroke is a line from (x1, y1) to (x2, y2), in hundredths of a badge's size.
type stroke struct{ x1, y1, x2, y2 float64 }

func (s stroke) distance(x, y float64) float64 {
	dx, dy := s.x2-s.x1, s.y2-s.y1
	along := max(0, min(1, ((x-s.x1)*dx+(y-s.y1)*dy)/(dx*dx+dy*dy)))
	return math.Hypot(x-s.x1-along*dx, y-s.y1-along*dy)
}

// badge draws a disc with an i, a tick, an exclamation mark or a cross. The
// system's icons have no tick, and GDI does not smooth edges.
func badge(t tone, size int, colours *palette) *canvas {
	const radius, pen = 49, 4.5
	sign := [...][2]stroke{
		plain: {{50, 28, 50, 29}, {50, 46, 50, 72}},
		good:  {{29, 52, 44, 66}, {44, 66, 71, 36}},
		wary:  {{50, 28, 50, 54}, {50, 71, 50, 72}},
		bad:   {{34, 34, 66, 66}, {66, 34, 34, 66}},
	}[t]
	step := 100 / float64(size)
	return newCanvas(size, size, func(column, row int) colour {
		x, y := (float64(column)+0.5)*step, (float64(row)+0.5)*step
		inside := min(radius-math.Hypot(x-50, y-50), sign[0].distance(x, y)-pen, sign[1].distance(x, y)-pen)
		return colours.paper.mix(colours.tones[t], max(0, min(1, inside/step+0.5)))
	})
}

func fill(dc uintptr, r rect, c colour) {
	gdi("SetDCBrushColor", dc, c.ref())
	user("FillRect", dc, uintptr(unsafe.Pointer(&r)), gdi("GetStockObject", dcBrush))
}

// paint draws all that lies behind the controls.
func (w *window) paint(dc uintptr) {
	const diNormal = 3
	l, f := w.look, &w.frame
	fill(dc, box(0, f.header, f.width, f.footer-f.header), l.paper)
	fill(dc, box(0, f.footer, f.width, f.height-f.footer), l.footer)
	fill(dc, box(0, f.footer, f.width, max(1, l.px(1))), l.rule)
	w.banner.draw(dc, box(0, 0, f.width, f.header))
	user("DrawIconEx", dc, uintptr(f.icon.left), uintptr(f.icon.top), w.icons[headerIcon],
		uintptr(f.icon.width()), uintptr(f.icon.height()), 0, 0, diNormal)
	if size := f.badge.width(); size > 0 {
		badge(w.message.tone, size, &l.palette).draw(dc, f.badge)
	}
}

// colourControl answers a control that asks for its colours.
func (w *window) colourControl(dc uintptr, id controlID) uintptr {
	const transparent = 1
	l := w.look
	ink, paper, brush := l.ink, l.paper, l.paperBrush
	switch id {
	case idByline, idSpace, idAgreement, idAmount:
		ink = l.faint
	case idNote:
		if _, warning := w.note(); warning {
			ink = l.tones[bad]
		}
	case idFolder, idLicense, idButton, idButton + 1, idButton + 2, idExit:
		paper, brush = l.footer, l.footerBrush
	}
	onBanner := id == idTitle || id == idByline
	if onBanner && w.showsBackdrop() {
		ink = l.paper
	}
	gdi("SetTextColor", dc, ink.ref())
	gdi("SetBkColor", dc, paper.ref())
	if onBanner {
		gdi("SetBkMode", dc, transparent)
		return gdi("GetStockObject", nullBrush)
	}
	return brush
}
