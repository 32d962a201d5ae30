// Package trailer reads and writes the end of an installer: the locator that
// says where its parts are.
package trailer

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Magic ends every installer, until a signature follows it.
const Magic = "LCPSFX01"

const (
	lengthSize = 4
	tailSize   = lengthSize + len(Magic)
	maxLocator = 16 << 20
	alignment  = 8
	// HeadSize is how much of a sidecar its Head covers.
	HeadSize = 1024
)

// ErrAbsent is the error for a file that does not end in a trailer.
var ErrAbsent = errors.New("it has no installer data at its end")

// Kind says what an installer does.
type Kind string

// The kinds of installer.
const (
	Setup Kind = "setup"
	Patch Kind = "patch"
)

// Locator says where an installer's parts are.
type Locator struct {
	Kind Kind `json:"kind"`
	// Pack is empty when the pack is among the sidecars.
	Pack     Span `json:"pack"`
	Backdrop Span `json:"backdrop,omitzero"`
	// Sidecars lists the files beside the exe, each pack's chunks in order.
	Sidecars []Sidecar `json:"sidecars,omitempty"`
	// Manifest is the SHA-256 of the manifest, in hex.
	Manifest string `json:"manifest_sha256"`
}

// Span is a range of the exe.
type Span struct {
	Offset int64 `json:"offset"`
	Size   int64 `json:"size"`
}

// Sidecar is one chunk of the main pack, or of an external component's.
type Sidecar struct {
	Name      string `json:"name"`
	Size      int64  `json:"size"`
	Component string `json:"component,omitempty"`
	// Head is the SHA-256, in hex, of the first HeadSize bytes. They hold the
	// pack's id or its CRC, so this tells builds apart without reading on.
	Head string `json:"head_sha256"`
}

// Head returns the Sidecar.Head of a file.
func Head(r io.ReaderAt) (string, error) {
	head, err := io.ReadAll(io.NewSectionReader(r, 0, HeadSize))
	return manifest.SumOf(head).String(), err
}

// Write appends the trailer to an exe that has size bytes so far.
func Write(w io.Writer, size int64, l *Locator) error {
	text, err := json.Marshal(l)
	if err != nil {
		return err
	}
	// Signing pads a file to this boundary, so padding first keeps the magic
	// next to the signature.
	padding := -(size + int64(len(text)+tailSize)) & (alignment - 1)
	out := append(make([]byte, padding), text...)
	out = binary.LittleEndian.AppendUint32(out, uint32(len(text)))
	_, err = w.Write(append(out, Magic...))
	return err
}

// Read finds and checks the locator of an exe, signed or not.
func Read(r io.ReaderAt, size int64) (*Locator, error) {
	text, start, err := Find(r, size, Magic, maxLocator)
	if err != nil {
		return nil, err
	}
	l := new(Locator)
	if err := json.Unmarshal(text, l); err != nil {
		return nil, fmt.Errorf("its locator is unreadable: %w", err)
	}
	if err := l.check(start); err != nil {
		return nil, fmt.Errorf("its locator %w", err)
	}
	return l, nil
}

// Find returns the text, of at most limit bytes, of a file that ends in that text,
// its length and magic, or did until it was signed. start is the text's offset.
func Find(r io.ReaderAt, size int64, magic string, limit int64) (text []byte, start int64, err error) {
	end := unsignedSize(r, size)
	tail := make([]byte, min(end, int64(lengthSize+len(magic)+alignment-1)))
	if _, err := r.ReadAt(tail, end-int64(len(tail))); err != nil && len(tail) > 0 {
		return nil, 0, err
	}
	for signed := end < size; signed && !bytes.HasSuffix(tail, []byte(magic)) && bytes.HasSuffix(tail, []byte{0}); end-- {
		tail = tail[:len(tail)-1]
	}
	tail, found := bytes.CutSuffix(tail, []byte(magic))
	if !found || len(tail) < lengthSize {
		return nil, 0, ErrAbsent
	}
	end -= int64(lengthSize + len(magic))
	length := int64(binary.LittleEndian.Uint32(tail[len(tail)-lengthSize:]))
	if length > min(end, limit) {
		return nil, 0, fmt.Errorf("its trailer claims %d bytes, and the limit is %d", length, min(end, limit))
	}
	text = make([]byte, length)
	_, err = r.ReadAt(text, end-length)
	return text, end - length, err
}

func (l *Locator) check(limit int64) error {
	if l.Kind != Setup && l.Kind != Patch {
		return fmt.Errorf("has the unknown kind %q", l.Kind)
	}
	for _, s := range []Span{l.Pack, l.Backdrop} {
		if s.Offset < 0 || s.Size < 0 || s.Offset > limit-s.Size {
			return errors.New("points outside the file")
		}
	}
	for _, s := range l.Sidecars {
		if strings.ContainsAny(s.Name, "/:") || manifest.CheckPath(s.Name, "") != nil {
			return fmt.Errorf("names the unsafe sidecar %q", s.Name)
		}
	}
	return nil
}
