package lcp

import (
	"bufio"
	"hash/crc32"
	"io"
	"sync"
)

// Reader gives random access to a pack. It is safe for concurrent use if the
// underlying io.ReaderAt is.
type Reader struct {
	Header
	// Files lists the entries in the pack's order.
	Files []*File
	// SkipChecksums turns off the check of each entry's CRC32.
	SkipChecksums bool

	r       io.ReaderAt
	size    int64
	dataEnd int64
	footer  footer

	decoders decoders
	scratch  sync.Pool

	indexOnce sync.Once
	index     map[string]*File
}

// NewReader opens the pack that fills the first size bytes of r. It reads and
// checks the header, the footer and the directory; in a pack that has no
// directory, each entry's header instead.
func NewReader(r io.ReaderAt, size int64) (*Reader, error) {
	header, err := ReadHeader(io.NewSectionReader(r, 0, size))
	if err != nil {
		return nil, err
	}
	p := &Reader{Header: header, r: r, size: size}
	if p.footer, err = readFooter(r, size, &header); err != nil {
		return nil, err
	}
	if err := p.list(); err != nil {
		return nil, err
	}
	return p, nil
}

// Size returns the length of the pack in bytes.
func (r *Reader) Size() int64 { return r.size }

// Lookup returns the entry with the given path, or nil. Of entries that share
// a path it returns the last, which is the one that extraction would leave.
func (r *Reader) Lookup(path string) *File {
	r.indexOnce.Do(func() {
		r.index = make(map[string]*File, len(r.Files))
		for _, f := range r.Files {
			r.index[f.Path] = f
		}
	})
	return r.index[path]
}

func (r *Reader) list() error {
	r.dataEnd = r.size - footerSize
	read := r.scan
	if !r.NoDirectory {
		if r.footer.directoryOffset < headerSize || r.footer.directoryOffset > uint64(r.dataEnd) {
			return damaged("the pack's directory lies outside the pack")
		}
		r.dataEnd, read = int64(r.footer.directoryOffset), r.readDirectory
	}
	if int64(r.EntryCount) > (r.dataEnd-headerSize)/int64(entryHeaderSize("")) {
		return damaged("the pack claims %d entries, more than its %d bytes can hold", r.EntryCount, r.size)
	}
	l := listing{reader: r, next: headerSize}
	if err := read(&l); err != nil {
		return err
	}
	if l.next != r.dataEnd {
		return damaged("the pack has %d stray bytes after its last entry", r.dataEnd-l.next)
	}
	return nil
}

// listing collects a pack's files. They must tile the data section: entries
// that overlap would let a small pack yield its bytes many times over.
type listing struct {
	reader *Reader
	next   int64
	// spare is allocated in batches: one at a time is slow, and all at once
	// would trust the header's count.
	spare []File
}

func (l *listing) add(f File) error {
	r := l.reader
	if f.Offset != l.next {
		return damaged("%s: the directory puts it at byte %d, not %d", f.Path, f.Offset, l.next)
	}
	if l.next = f.dataOffset() + f.StoredSize; l.next > r.dataEnd {
		return damaged("%s: its %d bytes run past the end of the pack's data", f.Path, f.StoredSize)
	}
	if len(l.spare) == 0 {
		l.spare = make([]File, min(r.EntryCount-len(r.Files), 4096))
	}
	f.reader = r
	l.spare[0] = f
	r.Files, l.spare = append(r.Files, &l.spare[0]), l.spare[1:]
	return nil
}

func (r *Reader) readDirectory(l *listing) error {
	left := r.size - footerSize - r.dataEnd
	crc := crc32.NewIEEE()
	in := bufio.NewReaderSize(io.TeeReader(io.NewSectionReader(r.r, r.dataEnd, left), crc), bufferSize)
	for range r.EntryCount {
		path, row, err := nextRecord(in, rowTailSize, "the directory")
		if err != nil {
			return err
		}
		left -= int64(len(row))
		f, err := decodeRow(path, row[len(row)-rowTailSize:])
		if err != nil {
			return err
		}
		if err := l.add(f); err != nil {
			return err
		}
	}
	switch {
	case left != 0:
		return damaged("the pack has %d stray bytes after its directory", left)
	case crc.Sum32() != r.footer.directoryCRC:
		return damaged("the pack's directory: %w", ErrChecksum)
	}
	return nil
}

func decodeRow(path string, tail []byte) (File, error) {
	f := File{
		Path:       path,
		Op:         Operation(tail[0]),
		Offset:     int64(le.Uint64(tail[1:])),
		Size:       int64(le.Uint64(tail[9:])),
		StoredSize: int64(le.Uint64(tail[17:])),
		CRC32:      le.Uint32(tail[25:]),
	}
	if err := checkRow(path, f.Op, f.Size, f.StoredSize); err != nil {
		return File{}, damage{err}
	}
	return f, nil
}

// scan lists a pack that has no directory by stepping over each entry's data.
func (r *Reader) scan(l *listing) error {
	in := bufio.NewReaderSize(io.NewSectionReader(r.r, l.next, r.dataEnd-l.next), minRecordBuffer)
	for range r.EntryCount {
		e, _, err := nextEntry(in)
		if err != nil {
			return err
		}
		f := File{Path: e.Path, Op: e.Op, Offset: l.next, Size: e.Size, StoredSize: e.StoredSize, CRC32: e.CRC32}
		if err := l.add(f); err != nil {
			return err
		}
		if e.StoredSize > int64(in.Buffered()) {
			in.Reset(io.NewSectionReader(r.r, l.next, r.dataEnd-l.next))
		} else if _, err := in.Discard(int(e.StoredSize)); err != nil {
			return err
		}
	}
	return nil
}

// VerifyData checks the footer's CRC32 of the data section, without decoding.
// It alone covers the entries' times and attributes.
func (r *Reader) VerifyData() error {
	crc := crc32.NewIEEE()
	data := io.NewSectionReader(r.r, headerSize, r.dataEnd-headerSize)
	if _, err := io.CopyBuffer(crc, data, make([]byte, 4*bufferSize)); err != nil {
		return err
	}
	return r.footer.checkData(crc.Sum32())
}

func (f footer) checkData(crc uint32) error {
	if crc != f.dataCRC {
		return damaged("the pack's data section: %w", ErrChecksum)
	}
	return nil
}

// Verify reads the whole pack once and makes every check that the format has.
func (r *Reader) Verify() error {
	return Verify(io.NewSectionReader(r.r, 0, r.size))
}
