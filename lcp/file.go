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

// Via returns a handle that reads f through r, which must hold the same bytes
// as the Reader's source. Windows serialises the reads on one file handle, so
// workers there do better with a handle each.
func (f *File) Via(r io.ReaderAt) *Handle { return &Handle{f, r} }

// Entry reads the entry's header and checks it against the directory.
func (f *File) Entry() (Entry, error) { return f.Via(f.reader.r).Entry() }

// Open returns the entry's content. A wrong size or checksum is reported by
// Read in place of the last bytes. A Delete entry is empty.
func (f *File) Open() (io.ReadCloser, error) { return f.Via(f.reader.r).Open() }

// OpenRaw returns the entry's header and its bytes as stored, unchecked.
func (f *File) OpenRaw() (Entry, *io.SectionReader, error) { return f.Via(f.reader.r).OpenRaw() }

// ReadAll returns the entry's whole content, checked. It is faster than Open.
// The result is in buf if that has the capacity, and up to ReadAllSlack bytes
// of capacity beyond the result may be overwritten.
func (f *File) ReadAll(buf []byte) ([]byte, error) { return f.Via(f.reader.r).ReadAll(buf) }

// Handle is a File bound to a source of the caller's choice.
type Handle struct {
	file *File
	r    io.ReaderAt
}

// Entry is File.Entry on the handle's source.
func (h *Handle) Entry() (Entry, error) {
	return h.readEntry(make([]byte, entryHeaderSize(h.file.Path)))
}

// readEntry fills b from the start of the entry and decodes the header in it.
func (h *Handle) readEntry(b []byte) (Entry, error) {
	f := h.file
	if err := readAt(h.r, b, f.Offset, f.Path); err != nil {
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

// OpenRaw is File.OpenRaw on the handle's source.
func (h *Handle) OpenRaw() (Entry, *io.SectionReader, error) {
	e, err := h.Entry()
	if err != nil {
		return Entry{}, nil, err
	}
	return e, io.NewSectionReader(h.r, h.file.dataOffset(), e.StoredSize), nil
}

// Open is File.Open on the handle's source.
func (h *Handle) Open() (io.ReadCloser, error) {
	e, stored, err := h.OpenRaw()
	if err != nil {
		return nil, err
	}
	c, err := h.file.reader.decoders.open(&e, stored, h.file.reader.SkipChecksums)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// ReadAll is File.ReadAll on the handle's source.
func (h *Handle) ReadAll(buf []byte) ([]byte, error) {
	f := h.file
	if f.Op == Delete {
		_, err := h.Entry()
		return buf[:0], err
	}
	if f.Size > int64(cap(buf)) {
		if f.Size > MaxReadAll {
			return nil, fmt.Errorf("%s: %d bytes are too many to read at once", f.Path, f.Size)
		}
		buf = make([]byte, f.Size+ReadAllSlack)
	}
	buf = buf[:f.Size:min(int64(cap(buf)), f.Size+ReadAllSlack)]
	read := h.decodeAtOnce
	// Large stored entries go straight into buf. Neither they nor padded ones
	// are worth a scratch buffer.
	if f.StoredSize >= f.Size && f.StoredSize > bufferSize/4 {
		read = h.stream
	}
	if err := read(buf); err != nil {
		return nil, err
	}
	return buf, nil
}

func (h *Handle) stream(buf []byte) error {
	c, err := h.Open()
	if err != nil {
		return err
	}
	return fill(c, buf)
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

// decodeAtOnce fetches the entry's header and data with one read.
func (h *Handle) decodeAtOnce(buf []byte) error {
	r, start := h.file.reader, entryHeaderSize(h.file.Path)
	scratch := r.borrow(start + int(h.file.StoredSize))
	defer r.scratch.Put(scratch)
	e, err := h.readEntry(*scratch)
	if err != nil {
		return err
	}
	stored := (*scratch)[start:]
	if e.Method == Zstd && r.decodeZstd(&e, stored, buf) {
		return nil
	}
	// This also words the fault in a zstd entry that failed above.
	c, err := r.decoders.open(&e, bytes.NewReader(stored), r.SkipChecksums)
	if err != nil {
		return err
	}
	return fill(c, buf)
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
	return r.SkipChecksums || crc32.ChecksumIEEE(buf) == e.CRC32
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
