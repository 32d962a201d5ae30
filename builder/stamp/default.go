package stamp

import (
	"image"
	"image/color"

	"golang.org/x/image/vector"
)

// DefaultIcon returns the icon of an app that has none: an arrow that points
// into a tray, on a blue tile.
func DefaultIcon() *Icon {
	pictures := []image.Image{drawDefault(maxIconSide)}
	for _, side := range smallIconSides() {
		pictures = append(pictures, drawDefault(side))
	}
	icon, err := iconOf(pictures)
	if err != nil {
		panic(err) // only a picture of the wrong size is refused
	}
	return icon
}

// corner is a polygon's vertex on a grid of 16 by 16, so that straight edges
// fall between pixels at the common sizes. Round is how far along each edge
// its rounding starts.
type corner struct{ x, y, round float32 }

func drawDefault(side int) image.Image {
	tile := coverage(side, []corner{{0, 0, 4}, {16, 0, 4}, {16, 16, 4}, {0, 16, 4}})
	arrow := []corner{{7, 3, .7}, {9, 3, .7}, {9, 6, .2}, {12, 6, .9}, {8, 10.3, .7}, {4, 6, .9}, {7, 6, .2}}
	tray := []corner{{3, 10, .5}, {4, 10, .5}, {4, 12, .8}, {12, 12, .8}, {12, 10, .5}, {13, 10, .5}, {13, 13, 1.7}, {3, 13, 1.7}}
	glyph := coverage(side, arrow, tray)

	picture := image.NewNRGBA(tile.Rect)
	top, bottom := color.NRGBA{R: 0x3d, G: 0x9b, B: 0xfc}, color.NRGBA{R: 0x2b, G: 0x4a, B: 0xd8}
	for y := range side {
		blue := mix(top, bottom, y*0xff/side)
		for x := range side {
			pixel := mix(blue, color.NRGBA{R: 0xff, G: 0xff, B: 0xff}, int(glyph.AlphaAt(x, y).A))
			pixel.A = tile.AlphaAt(x, y).A
			picture.SetNRGBA(x, y, pixel)
		}
	}
	return picture
}

// mix returns the colour that lies share/255 of the way from a to b.
func mix(a, b color.NRGBA, share int) color.NRGBA {
	channel := func(a, b uint8) uint8 { return uint8((int(a)*(0xff-share) + int(b)*share) / 0xff) }
	return color.NRGBA{R: channel(a.R, b.R), G: channel(a.G, b.G), B: channel(a.B, b.B)}
}

// coverage returns how much of each pixel the polygons cover.
func coverage(side int, polygons ...[]corner) *image.Alpha {
	pen := vector.NewRasterizer(side, side)
	scale := float32(side) / 16
	for _, polygon := range polygons {
		for i, c := range polygon {
			x, y := c.toward(polygon[(i+len(polygon)-1)%len(polygon)])
			if i == 0 {
				pen.MoveTo(x*scale, y*scale)
			}
			pen.LineTo(x*scale, y*scale)
			x, y = c.toward(polygon[(i+1)%len(polygon)])
			pen.QuadTo(c.x*scale, c.y*scale, x*scale, y*scale)
		}
		pen.ClosePath()
	}
	mask := image.NewAlpha(pen.Bounds())
	pen.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	return mask
}

// toward returns the point on the edge to next at which c's rounding ends.
func (c corner) toward(next corner) (x, y float32) {
	dx, dy := next.x-c.x, next.y-c.y
	share := c.round / max(dx, -dx, dy, -dy)
	return c.x + dx*share, c.y + dy*share
}
