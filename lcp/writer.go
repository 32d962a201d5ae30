package lcp

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

var errWriterClosed = errors.New("the pack is already closed")

// Writer writes a pack from front to back. After a failed write every later
// call fails too; an entry that is refused outright leaves it usable.
type Writer struct {
	header    Header
	data      summingWriter
	out       *bufio.Writer
	directory []byte
	paths     map[string]struct{}
	encoders  encoders
	err       error
}

// summingWriter counts and sums what it passes on.
type summingWriter struct {
	w    io.Writer
	size int64
	crc  uint32
}

func (s *summingWriter) Write(p []byte) (int, error) {
	n, err := s.w.Write(p)
	s.size += int64(n)
	s.crc = crc32.Update(s.crc, crc32.IEEETable, p[:n])
	return n, err
}

// NewWriter starts a pack. The header comes first in the format, so exactly
// h.EntryCount entries must follow.
func NewWriter(w io.Writer, h Header) (*Writer, error) {
	if err := h.check(); err != nil {
		return nil, err
	}
	if _, err := w.Write(h.encode()); err != nil {
		return nil, err
	}
	p := &Writer{header: h, data: summingWriter{w: w}, paths: map[string]struct{}{}}
	p.out = bufio.NewWriterSize(&p.data, 4*bufferSize)
	return p, nil
}

// Offset returns the length of the pack so far, and after Close its size.
func (w *Writer) Offset() int64 { return headerSize + w.data.size + int64(w.out.Buffered()) }

// AddRaw adds an entry that is compressed already. All of e must be filled in,
// and stored must yield e.StoredSize bytes; it may be nil if that is zero.
func (w *Writer) AddRaw(e Entry, stored io.Reader) error {
	if err := w.begin(&e); err != nil || e.StoredSize == 0 {
		return err
	}
	n, err := io.CopyN(w.out, stored, e.StoredSize)
	if errors.Is(err, io.EOF) {
		err = fmt.Errorf("%s: got %d of its %d stored bytes", e.Path, n, e.StoredSize)
	}
	w.err = err
	return err
}

// Copy adds another pack's entry under the operation op, without decoding it.
func (w *Writer) Copy(f *File, op Operation) error {
	e, stored, err := f.OpenRaw()
	if err != nil {
		return err
	}
	e.Op = op
	return w.AddRaw(e, stored)
}

// Delete adds an entry that removes path.
func (w *Writer) Delete(path string) error {
	return w.AddRaw(Entry{Path: path, Op: Delete}, nil)
}

func (w *Writer) admit(e *Entry) error {
	_, taken := w.paths[e.Path]
	switch year := e.ModTime.UTC().Year(); {
	case w.err != nil:
		return w.err
	case len(w.paths) == w.header.EntryCount:
		return fmt.Errorf("%s: the header counts only %d entries", e.Path, w.header.EntryCount)
	case taken:
		return fmt.Errorf("%s: the pack has this path already", e.Path)
	case year < 1 || year > 9999:
		return fmt.Errorf("%s: a pack cannot hold a time in the year %d", e.Path, year)
	}
	return e.check()
}

// begin writes the header of e, whose stored bytes must follow.
func (w *Writer) begin(e *Entry) error {
	if err := w.admit(e); err != nil {
		return err
	}
	w.paths[e.Path] = struct{}{}
	if !w.header.NoDirectory {
		w.directory = e.appendRow(w.directory, w.Offset())
	}
	_, w.err = w.out.Write(e.appendHeader(w.out.AvailableBuffer()))
	return w.err
}

// Close writes the directory and the footer. It does not close the underlying
// writer.
func (w *Writer) Close() error {
	err := w.err
	if err == nil {
		err = w.finish()
	}
	w.err = errWriterClosed
	return err
}

func (w *Writer) finish() error {
	if len(w.paths) != w.header.EntryCount {
		return fmt.Errorf("the header counts %d entries, but %d were added", w.header.EntryCount, len(w.paths))
	}
	if err := w.out.Flush(); err != nil {
		return err
	}
	f := footer{dataCRC: w.data.crc, directoryCRC: crc32.ChecksumIEEE(w.directory)}
	if !w.header.NoDirectory {
		f.directoryOffset = uint64(w.Offset())
	}
	_, err := w.data.Write(append(w.directory, f.encode(&w.header)...))
	return err
}
