package lcp

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

// maxHeld is the most that Add keeps in memory of content that it can reread.
const maxHeld = 32 << 20

// Add compresses content by e.Method and adds it, working out e's sizes and
// checksum.
//
// The format puts those before the data, so the compressed bytes are held in
// memory first. If content can seek, as a file can, memory stays bounded: an
// entry of over 32 MiB is compressed once to measure it and once to write it.
func (w *Writer) Add(e Entry, content io.Reader) error {
	e.Size, e.StoredSize, e.CRC32 = 0, 0, 0
	if err := w.admit(&e); err != nil {
		return err
	}
	if e.Op == Delete {
		return w.AddRaw(e, nil)
	}
	rewind := rewinder(content)
	held := holder{bounded: rewind != nil}
	e, err := w.encoders.compress(e, &held, content)
	if err != nil {
		return err
	}
	if int64(held.Len()) == e.StoredSize {
		return w.AddRaw(e, &held.Buffer)
	}
	if err := rewind(); err != nil {
		return err
	}
	return w.addMeasured(e, content)
}

func (w *Writer) addMeasured(e Entry, content io.Reader) error {
	if err := w.begin(&e); err != nil {
		return err
	}
	again, err := w.encoders.compress(e, w.out, content)
	if err == nil && again != e {
		err = fmt.Errorf("%s changed while it was being read", e.Path)
	}
	w.err = err
	return err
}

// rewinder returns a way back to r's present position, or nil if it has none.
func rewinder(r io.Reader) func() error {
	s, ok := r.(io.Seeker)
	if !ok {
		return nil
	}
	start, err := s.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return func() error {
		_, err := s.Seek(start, io.SeekStart)
		return err
	}
}

// holder is a buffer that, if bounded, stops keeping bytes after maxHeld.
type holder struct {
	bytes.Buffer
	bounded bool
}

func (h *holder) Write(p []byte) (int, error) {
	if h.bounded && h.Len() > maxHeld {
		return len(p), nil
	}
	return h.Buffer.Write(p)
}

// encoder is what the flate and zstd writers share. Only Add names the real
// types, so the linker drops both from a program that does not call it.
type encoder interface {
	io.WriteCloser
	Reset(io.Writer)
}

type passThrough struct{ io.Writer }

func (p *passThrough) Reset(w io.Writer) { p.Writer = w }
func (p *passThrough) Close() error      { return nil }

// encoders keeps one encoder for each method.
type encoders [Zstd + 1]encoder

func newEncoder(m Method) (encoder, error) {
	switch m {
	case Deflate:
		return flate.NewWriter(nil, flate.DefaultCompression)
	case Zstd:
		return zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true))
	default:
		return &passThrough{}, nil
	}
}

// compress writes content's stored form to w, and returns e completed.
func (c *encoders) compress(e Entry, w io.Writer, content io.Reader) (Entry, error) {
	if c[e.Method] == nil {
		made, err := newEncoder(e.Method)
		if err != nil {
			return e, err
		}
		c[e.Method] = made
	}
	enc := c[e.Method]
	stored, plain := summingWriter{w: w}, summingWriter{w: enc}
	enc.Reset(&stored)
	if _, err := io.Copy(&plain, content); err != nil {
		return e, err
	}
	err := enc.Close()
	e.Size, e.StoredSize, e.CRC32 = plain.size, stored.size, plain.crc
	return e, err
}
