package ui

import (
	"runtime"
	"unsafe"

	"github.com/stubsmith/stubsmith/stub/win32"
)

// The icons of a window. The first two are also WM_SETICON's numbers.
const smallIcon, bigIcon, headerIcon = 0, 1, 2

const (
	iconSize = 48
	// dusk shows until the backdrop is decoded, and through its clear parts.
	dusk colour = 0x24324A
	// night lies between the backdrop and the white title.
	night colour = 0x0A0E16
)

func (w *window) showsBackdrop() bool { return len(w.backdrop) > 0 && !w.look.contrast }

// dressHeader makes the icons and the banner for the current look. Decoding a
// large picture takes a while, so the window does not wait for it.
func (w *window) dressHeader() {
	l, old := w.look, w.icons
	for i, size := range [...]int{smallIcon: 16 * int(l.dpi) / 96, bigIcon: 32 * int(l.dpi) / 96, headerIcon: l.px(iconSize)} {
		w.icons[i] = loadIcon(size)
	}
	w.handle.send(wmSetIcon, smallIcon, w.icons[smallIcon])
	w.handle.send(wmSetIcon, bigIcon, w.icons[bigIcon])
	for _, icon := range old {
		user("DestroyIcon", icon)
	}

	width, height, shade := w.frame.width, w.frame.header, l.px(shadeHeight)
	if !w.showsBackdrop() {
		w.banner = gradient(height, l.header, l.paper)
		return
	}
	w.banner = gradient(height, dusk, night)
	go func() {
		picture := renderBackdrop(w.backdrop, width, height, shade)
		w.post(func() {
			if picture != nil && w.look == l {
				w.banner = picture
				w.handle.redraw()
			}
		})
	}()
}

// loadIcon returns the exe's icon at a size, or zero if it has none.
func loadIcon(size int) uintptr {
	const resource, imageIcon = 1, 1
	icon := new(uintptr)
	// This scales a larger image down, where LoadImage would blow a smaller one up.
	if proc := win32.Proc("comctl32.dll", "LoadIconWithScaleDown"); proc.Find() == nil {
		_, _, _ = proc.Call(thisModule(), resource, uintptr(size), uintptr(size), uintptr(unsafe.Pointer(icon)))
		return *icon
	}
	return user("LoadImageW", thisModule(), resource, imageIcon, uintptr(size), uintptr(size), 0)
}

//go:uintptrescapes
func gdiplus(name string, args ...uintptr) bool {
	return uint32(call("gdiplus.dll", name, args...)) == 0
}

// renderBackdrop fills a banner with the middle of a picture, and darkens its
// lowest rows so that the title can be read on any. It returns nil if Windows
// cannot decode the picture.
func renderBackdrop(file []byte, width, height, shade int) *canvas {
	c := newCanvas(width, height, func(int, int) colour { return 0xFF000000 | dusk })
	if !drawPicture(c, file) {
		return nil
	}
	for i, pixel := range c.pixels {
		depth := max(0, min(1, 1.6*float64(i/width-height+shade)/float64(shade)))
		c.pixels[i] = pixel.mix(night, 0.62*depth*depth*(3-2*depth))
	}
	return c
}

func drawPicture(c *canvas, file []byte) bool {
	if win32.Proc("gdiplus.dll", "GdiplusStartup").Find() != nil {
		return false
	}
	var token, picture uintptr
	input := struct {
		version uint32
		_       uintptr
		_       [2]int32
	}{version: 1}
	if !gdiplus("GdiplusStartup", uintptr(unsafe.Pointer(&token)), uintptr(unsafe.Pointer(&input)), 0) {
		return false
	}
	defer gdiplus("GdiplusShutdown", token)
	stream := call("shlwapi.dll", "SHCreateMemStream", uintptr(unsafe.Pointer(&file[0])), uintptr(len(file)))
	if stream == 0 {
		return false
	}
	defer (*win32.Object)(pointer(stream)).Release()
	if !gdiplus("GdipCreateBitmapFromStream", stream, uintptr(unsafe.Pointer(&picture))) {
		return false
	}
	defer gdiplus("GdipDisposeImage", picture)
	return cover(c, picture)
}

// cover scales a GDI+ image to cover the canvas. It uses only the functions that
// take integers, as Go passes no floats to a DLL on arm64.
func cover(c *canvas, picture uintptr) bool {
	const argb32, highQualityBicubic, unitPixel, wrapFlipXY = 0x0026200A, 7, 2, 3
	var fullWidth, fullHeight uint32
	var target, graphics, attributes uintptr
	defer runtime.KeepAlive(c)
	if !gdiplus("GdipGetImageWidth", picture, uintptr(unsafe.Pointer(&fullWidth))) ||
		!gdiplus("GdipGetImageHeight", picture, uintptr(unsafe.Pointer(&fullHeight))) ||
		!gdiplus("GdipCreateBitmapFromScan0", uintptr(c.width), uintptr(c.height), uintptr(4*c.width), argb32,
			uintptr(unsafe.Pointer(&c.pixels[0])), uintptr(unsafe.Pointer(&target))) {
		return false
	}
	defer gdiplus("GdipDisposeImage", target)
	gdiplus("GdipGetImageGraphicsContext", target, uintptr(unsafe.Pointer(&graphics)))
	defer gdiplus("GdipDeleteGraphics", graphics)
	gdiplus("GdipSetInterpolationMode", graphics, highQualityBicubic)
	// Without this the filter reads clear pixels beyond the edges, which fade.
	gdiplus("GdipCreateImageAttributes", uintptr(unsafe.Pointer(&attributes)))
	defer gdiplus("GdipDisposeImageAttributes", attributes)
	gdiplus("GdipSetImageAttributesWrapMode", attributes, wrapFlipXY, 0, 0)

	width := max(1, min(int(fullWidth), int(fullHeight)*c.width/c.height))
	height := max(1, min(int(fullHeight), int(fullWidth)*c.height/c.width))
	return gdiplus("GdipDrawImageRectRectI", graphics, picture, 0, 0, uintptr(c.width), uintptr(c.height),
		uintptr((int(fullWidth)-width)/2), uintptr((int(fullHeight)-height)/2), uintptr(width), uintptr(height),
		unitPixel, attributes, 0, 0)
}
