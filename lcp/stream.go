package lcp

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"hash"
	"hash/crc32"
	"io"
)

// StreamReader reads a pack from front to back, in constant memory. The
// checksums of the data section and the directory come last, so a pack is
// known to be sound only once Next has returned io.EOF.
type StreamReader struct {
	Header
	// SkipChecksums turns off the checks of each entry's CRC32 and of the data
	// section's.
	SkipChecksums bool

	data     dataSection
	decoders decoders
	entry    Entry
	content  *content
	seen     int
	offset   int64
	// rows hashes the directory that the entries so far call for.
	rows     hash.Hash
	rowsSize int64
	err      error
}

// dataSection reads up to the end of the current entry, and sums what passes.
type dataSection struct {
	in   *bufio.Reader
	left int64
	crc  uint32
}

func (d *dataSection) Read(p []byte) (int, error) {
	if d.left == 0 {
		return 0, io.EOF
	}
	n, err := d.in.Read(p[:min(int64(len(p)), d.left)])
	d.left -= int64(n)
	d.crc = crc32.Update(d.crc, crc32.IEEETable, p[:n])
	return n, err
}

// NewStreamReader reads a pack's header from r. The pack must end where r does.
func NewStreamReader(r io.Reader) (*StreamReader, error) {
	in := bufio.NewReaderSize(r, bufferSize)
	header, err := ReadHeader(in)
	if err != nil {
		return nil, err
	}
	return &StreamReader{Header: header, data: dataSection{in: in}, offset: headerSize, rows: sha256.New()}, nil
}

// Next moves to the next entry, skipping what is unread of this one. After the
// last it checks the rest of the pack and returns io.EOF.
func (s *StreamReader) Next() (Entry, error) {
	if s.err == nil {
		s.err = s.advance()
	}
	if s.err != nil {
		return Entry{}, s.err
	}
	return s.entry, nil
}

func (s *StreamReader) advance() error {
	s.dropContent()
	if _, err := io.Copy(io.Discard, &s.data); err != nil {
		return err
	}
	if s.data.left > 0 {
		return cutShort(io.EOF, s.entry.Path)
	}
	if s.seen == s.EntryCount {
		return s.finish()
	}
	e, record, err := nextEntry(s.data.in)
	if err != nil {
		return err
	}
	s.data.crc = crc32.Update(s.data.crc, crc32.IEEETable, record)
	row := e.appendRow(nil, s.offset)
	s.rows.Write(row)
	s.rowsSize += int64(len(row))
	s.offset += int64(len(record)) + e.StoredSize
	s.entry, s.data.left = e, e.StoredSize
	s.seen++
	return nil
}

// Read reads the current entry's content. A wrong size or checksum is reported
// in place of the last bytes.
func (s *StreamReader) Read(p []byte) (int, error) {
	if s.err != nil {
		return 0, s.err
	}
	if s.content == nil {
		if s.content, s.err = s.decoders.open(&s.entry, &s.data, s.SkipChecksums); s.err != nil {
			return 0, s.err
		}
	}
	return s.content.Read(p)
}

// Close frees the decoder of an entry that was read in part. It does not close
// the underlying reader.
func (s *StreamReader) Close() error {
	s.dropContent()
	s.err = io.ErrClosedPipe
	return nil
}

func (s *StreamReader) dropContent() {
	if s.content != nil {
		s.content.stop(io.EOF)
		s.content = nil
	}
}

// finish returns io.EOF if all that follows the entries is right.
func (s *StreamReader) finish() error {
	rows, crc := sha256.New(), crc32.NewIEEE()
	if !s.NoDirectory {
		if _, err := io.CopyN(io.MultiWriter(rows, crc), s.data.in, s.rowsSize); err != nil {
			return cutShort(err, "the directory")
		}
	}
	f, err := s.readFooter()
	switch {
	case err != nil:
		return err
	case crc.Sum32() != f.directoryCRC:
		return damaged("the pack's directory: %w", ErrChecksum)
	case !s.SkipChecksums && f.dataCRC != s.data.crc:
		return f.checkData(s.data.crc)
	case !s.NoDirectory && (f.directoryOffset != uint64(s.offset) || !bytes.Equal(rows.Sum(nil), s.rows.Sum(nil))):
		return damaged("the pack's directory disagrees with its entries")
	}
	if _, err := s.data.in.ReadByte(); err != nil {
		return err
	}
	return damaged("the pack has stray bytes after its footer")
}

func (s *StreamReader) readFooter() (footer, error) {
	b := make([]byte, footerSize)
	if _, err := io.ReadFull(s.data.in, b); err != nil {
		return footer{}, cutShort(err, "its footer")
	}
	return decodeFooter(b, &s.Header)
}

// Verify reads a whole pack from r and makes every check that the format has.
func Verify(r io.Reader) error {
	s, err := NewStreamReader(r)
	if err != nil {
		return err
	}
	defer s.Close()
	for {
		if _, err := s.Next(); err == io.EOF { //nolint:errorlint // Next returns it bare.
			return nil
		} else if err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, s); err != nil {
			return err
		}
	}
}
