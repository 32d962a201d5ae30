package lcp

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
)

const (
	// MaxReadAll is the largest entry for which ReadAll allocates.
	MaxReadAll = 1 << 30
	// ReadAllSlack is the spare capacity that lets ReadAll use zstd's fastest
	// loop, which copies in strides that overshoot.
	ReadAllSlack = 64
)

// File is an entry as the directory lists it. Entry reads the other fields.
type File struct {
	Path  string
	Op    Operation
	CRC32 uint32
	// Offset is where the entry's header starts in the pack.
	Offset     int64
	Size       int64
	StoredSize int64

	reader *Reader
}

func (f *File) dataOffset() int64 { return f.Offset + int64(entryHeaderSize(f.Path)) }

// Entry reads the entry's header and checks it against the directory.
func (f *File) Entry() (Entry, error) {
	return f.readEntry(f.reader.r, make([]byte, entryHeaderSize(f.Path)))
}

// readEntry fills b from the start of the entry and decodes the header in it.
func (f *File) readEntry(r io.ReaderAt, b []byte) (Entry, error) {
	if err := readAt(r, b, f.Offset, f.Path); err != nil {
		return Entry{}, err
	}
	path, tail := b[pathLengthSize:][:len(f.Path)], b[pathLengthSize+len(f.Path):]
	e, err := decodeEntry(f.Path, tail)
	if err != nil {
		return Entry{}, err
	}
	if le.Uint32(b) != uint32(len(path)) || string(path) != f.Path ||
		e.Op != f.Op || e.Size != f.Size || e.StoredSize != f.StoredSize || e.CRC32 != f.CRC32 {
		return Entry{}, damaged("%s: its header disagrees with the directory", f.Path)
	}
	return e, nil
}

// OpenRaw returns the entry's header and its bytes as stored, unchecked.
func (f *File) OpenRaw() (Entry, *io.SectionReader, error) {
	e, err := f.Entry()
	if err != nil {
		return Entry{}, nil, err
	}
	return e, io.NewSectionReader(f.reader.r, f.dataOffset(), e.StoredSize), nil
}

// Open returns the entry's content. A wrong size or checksum is reported by
// Read in place of the last bytes. A Delete entry is empty.
func (f *File) Open() (io.ReadCloser, error) {
	e, stored, err := f.OpenRaw()
	if err != nil {
		return nil, err
	}
	c, err := f.reader.decoders.open(&e, stored, f.reader.SkipChecksums)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// ReadAll returns the entry's whole content, checked. It is faster than Open.
// The result is in buf if that has the capacity, and up to ReadAllSlack bytes
// of capacity beyond the result may be overwritten.
func (f *File) ReadAll(buf []byte) ([]byte, error) {
	if f.Op == Delete {
		_, err := f.Entry()
		return buf[:0], err
	}
	buf, err := f.room(buf)
	if err != nil {
		return nil, err
	}
	// Large stored entries go straight into buf. Neither they nor padded ones
	// are worth a scratch buffer.
	if f.StoredSize >= f.Size && f.StoredSize > bufferSize/4 {
		c, err := f.Open()
		if err != nil {
			return nil, err
		}
		return buf, fill(c, buf)
	}
	scratch := f.reader.borrow(int(f.RecordSize()))
	defer f.reader.scratch.Put(scratch)
	e, stored, err := f.ReadRaw(*scratch)
	if err != nil {
		return nil, err
	}
	content, err := f.Decode(e, stored, buf)
	if err != nil {
		return nil, err
	}
	if e.Method == None {
		copy(buf, content)
	}
	return buf, nil
}

// room returns buf, or a new buffer, with the entry's size as its length.
func (f *File) room(buf []byte) ([]byte, error) {
	if f.Size > int64(cap(buf)) {
		if f.Size > MaxReadAll {
			return nil, fmt.Errorf("%s: %d bytes are too many to read at once", f.Path, f.Size)
		}
		buf = make([]byte, f.Size+ReadAllSlack)
	}
	return buf[:f.Size:min(int64(cap(buf)), f.Size+ReadAllSlack)], nil
}

// RecordSize returns the size of the entry's header and stored bytes together.
func (f *File) RecordSize() int64 { return f.dataOffset() - f.Offset + f.StoredSize }

// ReadRaw is OpenRaw with one read, into buf, which must have the capacity for
// RecordSize bytes. With Decode it does what ReadAll does, in two steps and with
// no memory of its own.
func (f *File) ReadRaw(buf []byte) (e Entry, stored []byte, err error) {
	if int64(cap(buf)) < f.RecordSize() {
		return e, nil, io.ErrShortBuffer
	}
	buf = buf[:f.RecordSize()]
	e, err = f.readEntry(f.reader.r, buf)
	return e, buf[entryHeaderSize(f.Path):], err
}

// Decode returns the checked content of what ReadRaw returned. If the method is
// None that is stored itself. Otherwise buf is used as in ReadAll.
func (f *File) Decode(e Entry, stored, buf []byte) (content []byte, err error) {
	r := f.reader
	if e.Method == None && int64(len(stored)) == e.Size && r.matches(&e, stored) {
		return stored, nil
	}
	if buf, err = f.room(buf); err != nil || e.Method == Zstd && r.decodeZstd(&e, stored, buf) {
		return buf, err
	}
	// This also words the fault in an entry that failed above.
	c, err := r.decoders.open(&e, bytes.NewReader(stored), r.SkipChecksums)
	if err != nil {
		return nil, err
	}
	return buf, fill(c, buf)
}

func (r *Reader) matches(e *Entry, content []byte) bool {
	return r.SkipChecksums || crc32.ChecksumIEEE(content) == e.CRC32
}

// fill reads all of c into buf, which is just large enough, and closes c.
func fill(c io.ReadCloser, buf []byte) error {
	defer c.Close()
	if _, err := io.ReadFull(c, buf); err != nil {
		return err
	}
	// An empty entry has not been checked yet.
	if _, err := c.Read(nil); err != io.EOF { //nolint:errorlint // Readers return io.EOF bare.
		return err
	}
	return nil
}

// decodeZstd reports whether stored decoded into buf with all checks passed.
func (r *Reader) decodeZstd(e *Entry, stored, buf []byte) bool {
	z, err := r.decoders.serialZstd()
	if err != nil {
		return false
	}
	defer r.decoders.zstd.Put(z)
	out, err := z.DecodeAll(stored, buf[:0])
	if err != nil || len(out) != len(buf) {
		return false
	}
	if len(out) > 0 && &out[0] != &buf[0] {
		copy(buf, out)
	}
	return r.matches(e, buf)
}

func (r *Reader) borrow(size int) *[]byte {
	b, ok := r.scratch.Get().(*[]byte)
	if !ok || cap(*b) < size {
		// The headroom spares a new buffer for each slightly larger entry.
		b = new(make([]byte, max(size+size/8, bufferSize)))
	}
	*b = (*b)[:size]
	return b
}
