package stamp

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var red, blue = color.NRGBA{R: 0xff, A: 0xff}, color.NRGBA{B: 0xff, A: 0xff}

func pngOf(width, height int) []byte {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	draw.Draw(picture, picture.Rect, image.NewUniform(red), image.Point{}, draw.Src)
	var file bytes.Buffer
	must(0, png.Encode(&file, picture))
	return file.Bytes()
}

// bitmapOf returns a 2 by 2 picture: red and blue above blue and nothing.
func bitmapOf(depth uint16) []byte {
	const palette, mask = "\x00\x00\xff\x00\xff\x00\x00\x00", "\x40\x00\x00\x00\x00\x00\x00\x00"
	header := bitmapHeader{Size: 40, Width: 2, Height: 4, Planes: 1, Depth: depth}
	if depth <= 8 {
		header.Colors = 2
	}
	return append(must(binary.Append(nil, binary.LittleEndian, header)), map[uint16]string{
		1:  palette + "\x80\x00\x00\x00\x40\x00\x00\x00" + mask,
		4:  palette + "\x10\x00\x00\x00\x01\x00\x00\x00" + mask,
		8:  palette + "\x01\x00\x00\x00\x00\x01\x00\x00" + mask,
		24: "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00\x00\x00" + mask,
		32: "\xff\x00\x00\xff\x00\x00\x00\x00\x00\x00\xff\xff\xff\x00\x00\xff",
	}[depth]...)
}

func icoOf(pictures ...[]byte) []byte {
	ico := binary.LittleEndian.AppendUint16([]byte(icoMagic), uint16(len(pictures)))
	offset := icoHeaderSize + len(pictures)*binary.Size(icoEntry{})
	for _, picture := range pictures {
		entry := icoEntry{Width: 2, Height: 2, Depth: uint16(picture[14]), Size: uint32(len(picture)), Offset: uint32(offset)}
		ico = must(binary.Append(ico, binary.LittleEndian, entry))
		offset += len(picture)
	}
	return append(ico, slices.Concat(pictures...)...)
}

func fileOf(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "picture")
	must(0, os.WriteFile(path, data, 0o666))
	return path
}

func pictureOf(icon *Icon) *image.NRGBA {
	return must(png.Decode(bytes.NewReader(must(icon.PNG())))).(*image.NRGBA)
}

func TestBitmapsOfEveryDepthBecomePNGs(t *testing.T) {
	for _, depth := range []uint16{1, 4, 8, 24, 32} {
		p := pictureOf(must(LoadIcon(fileOf(t, icoOf(bitmapOf(depth))))))
		if p.NRGBAAt(0, 0) != red || p.NRGBAAt(1, 0) != blue || p.NRGBAAt(0, 1) != blue || p.NRGBAAt(1, 1).A != 0 {
			t.Errorf("depth %d gives %v", depth, p.Pix)
		}
	}
}

func TestPNGIsCentredAndNeverScaledUp(t *testing.T) {
	for width, want := range map[int][]uint8{600: {0, 64, 48, 32, 24, 16}, 40: {40, 32, 24, 16}} {
		icon := must(LoadIcon(fileOf(t, pngOf(width, width/2))))
		var sides []uint8
		for _, entry := range must(icoDirectory(icon.ico)) {
			sides = append(sides, entry.Width)
		}
		p := pictureOf(icon)
		middle := p.Rect.Dx() / 2
		if !slices.Equal(sides, want) || p.NRGBAAt(0, middle) != red || p.NRGBAAt(middle, 0).A != 0 {
			t.Errorf("%d wide gives the sizes %v, with %v at the left", width, sides, p.NRGBAAt(0, middle))
		}
	}
}

func TestDefaultIconIsAnArrowOnARoundedTile(t *testing.T) {
	p := pictureOf(DefaultIcon())
	corner, tile, arrow := p.NRGBAAt(0, 0), p.NRGBAAt(20, 128), p.NRGBAAt(128, 100)
	if corner.A != 0 || tile.A != 0xff || tile.B <= tile.R || arrow != (color.NRGBA{0xff, 0xff, 0xff, 0xff}) {
		t.Errorf("corner %v, tile %v, arrow %v", corner, tile, arrow)
	}
}

func TestBadPictures(t *testing.T) {
	var photo bytes.Buffer
	must(0, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 8, 8)), nil))
	if got := must(Backdrop(fileOf(t, photo.Bytes()))); !bytes.Equal(got, photo.Bytes()) {
		t.Error("the backdrop's bytes changed")
	}
	ico := icoOf(bitmapOf(8))
	for _, c := range []struct {
		data           []byte
		icon, backdrop string
	}{
		{nil, "neither a PNG nor an ICO", "neither a PNG nor a JPEG"},
		{photo.Bytes()[:200], "neither a PNG nor an ICO", "is damaged"},
		{pngOf(9, 9)[:50], "is damaged", "is damaged"},
		{pngOf(MaxPictureSide+1, 1), "4097 by 1 pixels", "the limit is 4096"},
		{make([]byte, MaxPictureBytes+1), "limit of 16 MiB", "limit of 16 MiB"},
		{ico[:len(ico)-1], "damaged ICO", "neither"},
		{icoOf(), "holds 0 pictures", "neither"},
		{icoOf(bitmapOf(16)), "save it with 32-bit colour", "neither"},
	} {
		path := fileOf(t, c.data)
		if _, err := LoadIcon(path); err == nil || !strings.Contains(err.Error(), c.icon) || !strings.Contains(err.Error(), path) {
			t.Errorf("as an icon: got %v, want %q", err, c.icon)
		}
		if _, err := Backdrop(path); err == nil || !strings.Contains(err.Error(), c.backdrop) {
			t.Errorf("as a backdrop: got %v, want %q", err, c.backdrop)
		}
	}
}

func FuzzICO(f *testing.F) {
	for _, depth := range []uint16{1, 4, 8, 24, 32} {
		f.Add(icoOf(bitmapOf(depth))[len(icoMagic):])
	}
	f.Fuzz(func(t *testing.T, rest []byte) {
		icon, err := parseIcon(append([]byte(icoMagic), rest...))
		if err != nil {
			return
		}
		if _, err := icon.PNG(); err != nil {
			t.Errorf("an icon that loads gives no PNG: %v", err)
		}
		if _, err := resourcesOf(sampleApp(), icon); err != nil {
			t.Errorf("an icon that loads cannot be stamped: %v", err)
		}
	})
}
