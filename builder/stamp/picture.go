package stamp

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"os"
)

// The limits on an icon or a backdrop. Each installer carries the picture, and
// decodes it before its window opens.
const (
	MaxPictureBytes = 16 << 20
	MaxPictureSide  = 4096
)

const (
	pngMagic  = "\x89PNG"
	jpegMagic = "\xff\xd8\xff"
)

// Backdrop returns the bytes of a PNG or JPEG file, once it has proved that
// they decode and keep to MaxPictureBytes and MaxPictureSide.
func Backdrop(path string) ([]byte, error) {
	data, err := readPicture(path)
	if err != nil {
		return nil, fmt.Errorf("backdrop: %w", err)
	}
	if _, err := decodePicture(data); err != nil {
		return nil, fmt.Errorf("backdrop %s: %w", path, err)
	}
	return data, nil
}

func readPicture(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxPictureBytes+1))
	if len(data) > MaxPictureBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, MaxPictureBytes>>20)
	}
	return data, err
}

// decodePicture decodes a PNG or JPEG, whatever other formats the program
// around this package has registered.
func decodePicture(data []byte) (image.Image, error) {
	measure, decode := png.DecodeConfig, png.Decode
	if bytes.HasPrefix(data, []byte(jpegMagic)) {
		measure, decode = jpeg.DecodeConfig, jpeg.Decode
	} else if !bytes.HasPrefix(data, []byte(pngMagic)) {
		return nil, errors.New("it is neither a PNG nor a JPEG file")
	}
	size, err := measure(bytes.NewReader(data))
	if err == nil && max(size.Width, size.Height) > MaxPictureSide {
		return nil, fmt.Errorf("it is %d by %d pixels, and the limit is %d a side", size.Width, size.Height, MaxPictureSide)
	}
	var picture image.Image
	if err == nil {
		picture, err = decode(bytes.NewReader(data))
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return picture, nil
}
