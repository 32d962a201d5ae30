package stamp

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"

	"github.com/tc-hib/winres"
	"golang.org/x/image/draw"
)

// Icon is an app's picture, in each size that it comes in.
type Icon struct {
	ico []byte // an ICO file
}

// maxIconSide is the largest size that an ICO file can hold.
const maxIconSide = 256

// smallIconSides are the sizes that Windows asks for at 100% to 200% scaling.
func smallIconSides() []int { return []int{64, 48, 32, 24, 16} }

// LoadIcon reads an ICO file, which is used as it is, or a PNG file, which is
// centred in a square and scaled down to the usual sizes.
func LoadIcon(path string) (*Icon, error) {
	data, err := readPicture(path)
	if err != nil {
		return nil, fmt.Errorf("icon: %w", err)
	}
	icon, err := parseIcon(data)
	if err != nil {
		return nil, fmt.Errorf("icon %s: %w", path, err)
	}
	return icon, nil
}

func parseIcon(data []byte) (*Icon, error) {
	switch {
	case bytes.HasPrefix(data, []byte(icoMagic)):
		_, err := largestImage(data)
		return &Icon{ico: data}, err
	case bytes.HasPrefix(data, []byte(pngMagic)):
		picture, err := decodePicture(data)
		if err != nil {
			return nil, err
		}
		return iconOf(scaledDown(picture))
	}
	return nil, errors.New("it is neither a PNG nor an ICO file")
}

// ReadIcon returns the icon of a stamped exe. Stamping with it gives the same
// bytes as stamping with the original did.
func ReadIcon(exe io.ReadSeeker) (*Icon, error) {
	resources, err := winres.LoadFromEXE(exe)
	if err != nil {
		return nil, fmt.Errorf("cannot read the exe's icon: %w", err)
	}
	group, err := resources.GetIcon(iconID)
	if err != nil {
		return nil, fmt.Errorf("cannot read the exe's icon: %w", err)
	}
	return saved(group)
}

// PNG returns the icon's largest picture as a PNG file.
func (i *Icon) PNG() ([]byte, error) {
	picture, err := largestImage(i.ico)
	if err != nil {
		return nil, fmt.Errorf("icon: %w", err)
	}
	var file bytes.Buffer
	err = png.Encode(&file, picture)
	return file.Bytes(), err
}

func iconOf(pictures []image.Image) (*Icon, error) {
	group, err := winres.NewIconFromImages(pictures)
	if err != nil {
		return nil, err
	}
	return saved(group)
}

func saved(group *winres.Icon) (*Icon, error) {
	var file bytes.Buffer
	err := group.SaveICO(&file)
	return &Icon{ico: file.Bytes()}, err
}

// scaledDown returns picture in each icon size up to its own. Scaling up would
// add bytes and no detail.
func scaledDown(picture image.Image) []image.Image {
	size := picture.Bounds().Size()
	largest := fitSquare(picture, min(max(size.X, size.Y), maxIconSide))
	pictures := []image.Image{largest}
	for _, side := range smallIconSides() {
		if side < largest.Bounds().Dx() {
			pictures = append(pictures, fitSquare(largest, side))
		}
	}
	return pictures
}

func fitSquare(picture image.Image, side int) image.Image {
	size := picture.Bounds().Size()
	size = size.Mul(side).Div(max(size.X, size.Y))
	place := image.Rect(0, 0, max(size.X, 1), max(size.Y, 1))
	square := image.NewNRGBA(image.Rect(0, 0, side, side))
	place = place.Add(square.Rect.Max.Sub(place.Max).Div(2))
	draw.CatmullRom.Scale(square, place, picture, picture.Bounds(), draw.Src, nil)
	return square
}
