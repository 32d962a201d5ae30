package stamp

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"
)

const (
	icoMagic      = "\x00\x00\x01\x00"
	icoHeaderSize = 6
	// maxIconImages is above the 40 or so of an icon with every size and depth.
	maxIconImages = 64
)

var errDamagedICO = errors.New("it is a damaged ICO file")

// icoEntry is one line of an ICO file's directory.
type icoEntry struct {
	Width, Height, Colors, _ uint8
	Planes, Depth            uint16
	Size, Offset             uint32
}

// rank orders entries by size, and then by colour depth. A width of 0 means 256.
func (e icoEntry) rank() int { return int(e.Width-1)<<16 | int(e.Depth) }

// icoDirectory returns the entries of an ICO file, all of which lie within it.
func icoDirectory(ico []byte) ([]icoEntry, error) {
	if len(ico) < icoHeaderSize {
		return nil, errDamagedICO
	}
	count := int(binary.LittleEndian.Uint16(ico[len(icoMagic):]))
	if count == 0 || count > maxIconImages {
		return nil, fmt.Errorf("it holds %d pictures, and an icon needs 1 to %d", count, maxIconImages)
	}
	entries := make([]icoEntry, count)
	if _, err := binary.Decode(ico[icoHeaderSize:], binary.LittleEndian, entries); err != nil {
		return nil, errDamagedICO
	}
	room := int64(len(ico))
	for _, e := range entries {
		room -= int64(e.Size)
		if e.Size == 0 || room < 0 || int64(e.Offset)+int64(e.Size) > int64(len(ico)) {
			return nil, errDamagedICO
		}
	}
	return entries, nil
}

// largestImage decodes the best picture of an ICO file.
func largestImage(ico []byte) (image.Image, error) {
	entries, err := icoDirectory(ico)
	if err != nil {
		return nil, err
	}
	best := slices.MaxFunc(entries, func(a, b icoEntry) int { return a.rank() - b.rank() })
	data := ico[best.Offset:][:best.Size]
	if bytes.HasPrefix(data, []byte(pngMagic)) {
		return decodePicture(data)
	}
	picture, err := parseBitmap(data)
	if err != nil {
		return nil, err
	}
	return picture.image(), nil
}

// bitmapHeader is Win32's BITMAPINFOHEADER. In an icon, Height counts the rows
// of the colours and of the mask together.
type bitmapHeader struct {
	Size, Width, Height uint32
	Planes, Depth       uint16
	Compression         uint32
	_                   [3]uint32
	Colors, _           uint32
}

// bitmap is an icon's picture in the older form: rows from the bottom up, and
// then a mask with a set bit for each transparent pixel.
type bitmap struct {
	width, height, depth  int
	palette, pixels, mask []byte
}

func parseBitmap(data []byte) (*bitmap, error) {
	var h bitmapHeader
	n, err := binary.Decode(data, binary.LittleEndian, &h)
	if err != nil || h.Width < 1 || h.Width > maxIconSide || h.Height < 2 || h.Height > 2*maxIconSide || h.Colors > 256 {
		return nil, errDamagedICO
	}
	if h.Size != uint32(n) || h.Compression != 0 || !slices.Contains([]uint16{1, 4, 8, 24, 32}, h.Depth) {
		return nil, errors.New("its largest picture is a rare kind of bitmap: save it with 32-bit colour, or use a PNG file")
	}
	if h.Colors == 0 && h.Depth <= 8 {
		h.Colors = 1 << h.Depth
	}
	b := &bitmap{width: int(h.Width), height: int(h.Height / 2), depth: int(h.Depth), palette: make([]byte, 4*256)}
	pixelsAt := n + 4*int(h.Colors)
	maskAt := pixelsAt + b.height*b.stride(b.depth)
	if len(data) < maskAt {
		return nil, errDamagedICO
	}
	copy(b.palette, data[n:pixelsAt])
	b.pixels = data[pixelsAt:maskAt]
	// Some editors leave the mask out of a picture that has an alpha channel.
	b.mask = make([]byte, b.height*b.stride(1))
	copy(b.mask, data[maskAt:])
	return b, nil
}

// stride returns the bytes in a row, which is padded to whole 32-bit words.
func (b *bitmap) stride(depth int) int { return (b.width*depth + 31) / 32 * 4 }

// bits returns a pixel of 8 bits or fewer.
func (b *bitmap) bits(rows []byte, depth, x, y int) int {
	return int(rows[y*b.stride(depth)+x*depth/8]) >> (8 - depth - x*depth%8) & (1<<depth - 1)
}

// hasAlpha follows Windows, which uses the mask if all alpha bytes are zero.
func (b *bitmap) hasAlpha() bool {
	for i := 3; b.depth == 32 && i < len(b.pixels); i += 4 {
		if b.pixels[i] != 0 {
			return true
		}
	}
	return false
}

func (b *bitmap) image() image.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, b.width, b.height))
	hasAlpha := b.hasAlpha()
	for y := range b.height {
		for x := range b.width {
			bgra := b.pixels[y*b.stride(b.depth)+x*b.depth/8:]
			if b.depth <= 8 {
				bgra = b.palette[4*b.bits(b.pixels, b.depth, x, y):]
			}
			pixel := color.NRGBA{R: bgra[2], G: bgra[1], B: bgra[0]}
			if hasAlpha {
				pixel.A = bgra[3]
			} else if b.bits(b.mask, 1, x, y) == 0 {
				pixel.A = 0xff
			}
			picture.SetNRGBA(x, b.height-1-y, pixel)
		}
	}
	return picture
}
