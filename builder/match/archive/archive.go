// Package archive finds the deflate streams in zip archives, and proves that
// a stream can be rebuilt from its content.
package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/stubsmith/stubsmith/lcp/delta"
)

// minSize is the least content for which listing an entry can pay.
const minSize = 32

// Entry is a deflate stream in an archive.
type Entry struct {
	Name   string
	Offset int64
	Key
}

// Key tells whether two entries are likely to be the same stream. Nothing but
// the size of a patch depends on it.
type Key struct {
	CRC uint32
	// Stored is the length of the stream, and Size that of its content.
	Stored, Size int64
}

// Entries returns the streams of a zip archive that a delta can inflate, in
// order and without overlaps. Anything may come before the archive. A file
// that is no archive, or cannot be read, has none.
func Entries(file io.ReaderAt, size int64) []Entry {
	// The error may be about unsafe names, which are of no concern here.
	reader, _ := zip.NewReader(file, size)
	if reader == nil {
		return nil
	}
	var entries []Entry
	for _, f := range reader.File {
		key := Key{CRC: f.CRC32, Stored: int64(f.CompressedSize64), Size: int64(f.UncompressedSize64)}
		if f.Method != zip.Deflate || !key.usable() {
			continue
		}
		if offset, err := f.DataOffset(); err == nil && offset >= 0 && offset <= size-key.Stored {
			entries = append(entries, Entry{Name: f.Name, Offset: offset, Key: key})
		}
	}
	return disjoint(entries)
}

func (k Key) usable() bool {
	// No deflate stream expands by more than this.
	const maxRatio = 1032
	return k.Size >= minSize && k.Size <= delta.MaxDeflated &&
		k.Stored >= max(k.Size/maxRatio, 1) && k.Stored <= delta.MaxStored(k.Size)
}

func disjoint(entries []Entry) []Entry {
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Offset, b.Offset) })
	kept, end := entries[:0], int64(0)
	for _, e := range entries {
		if e.Offset >= end {
			kept, end = append(kept, e), e.Offset+e.Stored
		}
	}
	return kept
}

// Inflater inflates streams, reusing its buffers. Its zero value is ready to use.
type Inflater struct {
	in  bytes.Reader
	out io.Reader
}

// Inflate fills content from stored, and reports whether it could.
func (z *Inflater) Inflate(content, stored []byte) bool {
	z.in.Reset(stored)
	if z.out == nil {
		z.out = flate.NewReader(&z.in)
	} else if z.out.(flate.Resetter).Reset(&z.in, nil) != nil {
		return false
	}
	_, err := io.ReadFull(z.out, content)
	return err == nil
}
