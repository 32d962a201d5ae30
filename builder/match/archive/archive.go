// Package archive finds the deflate streams in zip and gzip files, and proves
// that a stream can be rebuilt from its content.
package archive

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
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

// Entries returns the streams that a delta can inflate, in order and without
// overlaps, of a gzip file or a zip archive. Anything may come before a zip
// archive. Any other file, or one that cannot be read, has none.
func Entries(file io.ReaderAt, size int64) []Entry {
	if entry, ok := gzipEntry(file, size); ok {
		return []Entry{entry}
	}
	return disjoint(zipEntries(file, size, true))
}

// gzipEntry takes the file for a single member. If it has more, the entry does
// not inflate or is not proven.
func gzipEntry(file io.ReaderAt, size int64) (Entry, bool) {
	var trailer [8]byte
	section := io.NewSectionReader(file, 0, size)
	buffered := bufio.NewReaderSize(section, 64)
	header, err := gzip.NewReader(buffered)
	if err != nil {
		return Entry{}, false
	}
	read, _ := section.Seek(0, io.SeekCurrent)
	e := Entry{Name: "gzip:" + header.Name, Offset: read - int64(buffered.Buffered())}
	_, err = file.ReadAt(trailer[:], size-8)
	e.Key = Key{CRC: binary.LittleEndian.Uint32(trailer[:]), Stored: size - 8 - e.Offset, Size: int64(binary.LittleEndian.Uint32(trailer[4:]))}
	return e, err == nil && e.usable()
}

func zipEntries(file io.ReaderAt, size int64, outermost bool) (entries []Entry) {
	// The error may be about unsafe names, which are of no concern here.
	reader, _ := zip.NewReader(file, size)
	if reader == nil {
		return nil
	}
	var nestedEnd int64
	for _, f := range reader.File {
		key := Key{CRC: f.CRC32, Stored: int64(f.CompressedSize64), Size: int64(f.UncompressedSize64)}
		offset, err := f.DataOffset()
		switch {
		case err != nil || offset < 0 || key.Stored < 0 || offset > size-key.Stored:
		case f.Method == zip.Deflate && key.usable():
			entries = append(entries, Entry{Name: f.Name, Offset: offset, Key: key})
		case f.Method == zip.Store && outermost && offset >= nestedEnd:
			entries, nestedEnd = append(entries, nestedEntries(file, offset, key.Stored)...), offset+key.Stored
		}
	}
	return entries
}

// nestedEntries looks into an archive that another holds uncompressed, as Java
// applications hold their libraries.
func nestedEntries(file io.ReaderAt, offset, size int64) []Entry {
	var magic [4]byte
	inner := io.NewSectionReader(file, offset, size)
	if _, err := inner.ReadAt(magic[:], 0); err != nil || string(magic[:]) != "PK\x03\x04" {
		return nil
	}
	entries := zipEntries(inner, size, false)
	for i := range entries {
		entries[i].Offset += offset
	}
	return entries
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
