// Package filter holds the reversible transforms that make a block compress
// better. The builder applies them and the stub reverses them.
// docs/solid-layout.md defines them.
package filter

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Spans is the coding of a block in which some spans are transformed. Its entry
// is as long as its output, plus the list of those spans.
const Spans manifest.Coding = "spans"

// Kind is a transform. From 1 to MaxWidth it stands for a table whose rows
// have that many bytes.
type Kind byte

// The kinds of Span.
const (
	// None marks bytes that stay as they are.
	None Kind = 0
	// MaxWidth is the table with the widest rows.
	MaxWidth Kind = 64
	// X86 is 32-bit x86 code.
	X86 Kind = 128
	// AMD64 is 64-bit x86 code.
	AMD64 Kind = 129
)

// Span is a run of bytes, which starts where the one before it ends.
type Span struct {
	Kind Kind
	Size int
}

// MaxSpans is the most spans that a block may have.
const MaxSpans = 1 << 16

// MaxScratch is the most that Reverse asks for.
const MaxScratch = tileRows * int64(MaxWidth)

// spanSize is the length of a span in the list: its kind, and its size as a uint32.
const spanSize = 5

// Known reports whether Reverse handles coding.
func Known(coding manifest.Coding) bool { return coding == manifest.Raw || coding == Spans }

// Apply turns a block's output into its entry, in place, and returns it with
// the list appended. The spans must be of known kinds, and must fit in data.
func Apply(data []byte, spans []Span) []byte {
	code := newOpcodes()
	var tile []byte
	at := 0
	for _, span := range spans {
		switch {
		case span.Kind >= X86:
			code.convert(span.Kind, data[at:at+span.Size], uint32(at), false)
		case span.Kind != None:
			tile = toColumns(data[at:at+span.Size], int(span.Kind), tile)
		}
		at += span.Size
		data = binary.LittleEndian.AppendUint32(append(data, byte(span.Kind)), uint32(span.Size))
	}
	return data
}

// Reverse turns a block's decompressed entry into its output of size bytes, in
// place. It may call scratch, once, for a buffer with room for n bytes, where n
// is at most size and at most MaxScratch. Bad data gives an error or wrong bytes,
// never a panic.
func Reverse(coding manifest.Coding, data []byte, size int, scratch func(n int) []byte) ([]byte, error) {
	if !Known(coding) {
		return nil, fmt.Errorf("unknown block coding %q", coding)
	}
	if size < 0 || len(data) < size || coding == manifest.Raw && len(data) != size {
		return nil, fmt.Errorf("block holds %d bytes, not %d", len(data), size)
	}
	if len(data) == size {
		return data, nil
	}
	spans, err := parseSpans(data[size:], size)
	if err != nil {
		return nil, err
	}
	code := newOpcodes()
	var tile []byte
	if n := largestTile(spans); n > 0 {
		tile = scratch(n)[:n]
	}
	at := 0
	for _, span := range spans {
		switch {
		case span.Kind >= X86:
			code.convert(span.Kind, data[at:at+span.Size], uint32(at), true)
		case span.Kind != None:
			toRows(data[at:at+span.Size], int(span.Kind), tile)
		}
		at += span.Size
	}
	return data[:size], nil
}

func parseSpans(list []byte, size int) ([]Span, error) {
	if len(list)%spanSize != 0 || len(list)/spanSize > MaxSpans {
		return nil, errors.New("block has a filter list of the wrong length")
	}
	spans := make([]Span, len(list)/spanSize)
	for i := range spans {
		kind, n := Kind(list[i*spanSize]), binary.LittleEndian.Uint32(list[i*spanSize+1:])
		if kind > MaxWidth && kind != X86 && kind != AMD64 {
			return nil, fmt.Errorf("block has the unknown filter %d", kind)
		}
		if int64(n) > int64(size) {
			return nil, errors.New("block has a filter that runs past its end")
		}
		spans[i] = Span{Kind: kind, Size: int(n)}
		size -= int(n)
	}
	return spans, nil
}
