package lcp

import (
	"errors"
	"fmt"
	"io"
)

// ErrDamaged matches every error that blames a pack's bytes. Such an error may
// match one of the narrower errors below as well.
var ErrDamaged = errors.New("damaged pack")

// The narrower causes.
var (
	// ErrNotPack means that the data does not start as a pack does.
	ErrNotPack = errors.New("not an LCP pack")
	// ErrLaterChunk means that the data is a chunk of a pack, but not its first.
	ErrLaterChunk = errors.New("it is a later chunk of one; use the first chunk")
	// ErrUnsupported marks an unknown version, flag, operation or method.
	ErrUnsupported = errors.New("unsupported")
	// ErrChecksum marks a CRC32 that does not match.
	ErrChecksum = errors.New("checksum mismatch")
	// ErrUnsafePath marks a path that CheckPath refuses.
	ErrUnsafePath = errors.New("unsafe path")
)

// damage makes its cause match ErrDamaged and keeps the cause's text.
type damage struct{ error }

func (d damage) Is(target error) bool { return target == ErrDamaged }
func (d damage) Unwrap() error        { return d.error }

func damaged(format string, args ...any) error {
	return damage{fmt.Errorf(format, args...)}
}

// cutShort blames the pack for an early end, and for no other read error.
func cutShort(err error, where string) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return damaged("the pack is cut short in %s", where)
	}
	return err
}

// readAt fills p. A ReaderAt may report io.EOF along with the last byte.
func readAt(r io.ReaderAt, p []byte, offset int64, where string) error {
	n, err := r.ReadAt(p, offset)
	if n == len(p) {
		return nil
	}
	return cutShort(err, where)
}
