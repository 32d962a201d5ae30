package xpack

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// span returns a range of r, or an error if it is not all there.
func span(r *io.SectionReader, offset, size int64, what string) (*io.SectionReader, error) {
	if offset < 0 || size < 0 || offset > r.Size()-size {
		return nil, fmt.Errorf("%s (%d bytes at %d) lies outside the %d bytes that hold it", what, size, offset, r.Size())
	}
	return io.NewSectionReader(r, offset, size), nil
}

// fresh returns a reader at the start of r.
func fresh(r *io.SectionReader) *io.SectionReader { return io.NewSectionReader(r, 0, r.Size()) }

// table reads little-endian fields. After the first error they are all zero.
type table struct {
	data   *io.SectionReader
	what   string
	in     *bufio.Reader
	offset int64
	err    error
}

func newTable(data *io.SectionReader, what string) *table {
	return &table{data: data, what: what, in: bufio.NewReader(fresh(data))}
}

func (t *table) fail(format string, args ...any) {
	if t.err == nil {
		t.err = fmt.Errorf(format, args...)
	}
}

func (t *table) bytes(n int) []byte {
	b := make([]byte, n)
	if t.err != nil {
		return b
	}
	t.offset += int64(n)
	if _, err := io.ReadFull(t.in, b); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		t.fail("%s is cut short", t.what)
	} else {
		t.err = err
	}
	return b
}

func (t *table) uint8() uint8   { return t.bytes(1)[0] }
func (t *table) uint32() uint32 { return binary.LittleEndian.Uint32(t.bytes(4)) }

// size reads a length or an offset, small enough for sums not to overflow.
func (t *table) size() int64 {
	const maxSize = 1 << 42
	n := binary.LittleEndian.Uint64(t.bytes(8))
	if n > maxSize {
		t.fail("%s claims a size or offset of %d bytes, and the limit is 4 TiB", t.what, n)
		return 0
	}
	return int64(n)
}

// count reads how many rows follow, each of at least rowSize bytes.
func (t *table) count(rowSize int64) int {
	n := int64(t.uint32())
	if limit := min(manifest.MaxFiles, (t.data.Size()-t.offset)/rowSize); n > limit {
		t.fail("%s claims %d entries, and can hold %d", t.what, n, limit)
		return 0
	}
	return int(n)
}

func (t *table) path() string {
	path := string(t.bytes(int(binary.LittleEndian.Uint16(t.bytes(2)))))
	if t.err == nil {
		t.err = lcp.CheckPath(path)
	}
	return path
}

// section steps over the next size bytes and returns them unread.
func (t *table) section(size int64, what string) *io.SectionReader {
	if t.err != nil {
		return nil
	}
	s, err := span(t.data, t.offset, size, what)
	t.offset, t.err = t.offset+size, err
	t.in.Reset(io.NewSectionReader(t.data, t.offset, t.data.Size()-t.offset))
	return s
}

// finish returns the first error, or one for bytes that no field took.
func (t *table) finish() error {
	if left := t.data.Size() - t.offset; left > 0 {
		t.fail("%s has %d stray bytes at its end", t.what, left)
	}
	return t.err
}

// cancellable is a reader that stops when its context does.
type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
