package xpack

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/lcp"
)

// maxParts is the most that PatchForge cuts a .bin into.
const maxParts = 999

// part is a piece of the blob: a sidecar, or a range of the exe.
type part struct {
	name string
	*io.SectionReader
}

// joined reads parts as one.
type joined []part

func (j joined) ReadAt(p []byte, offset int64) (read int, err error) {
	for _, part := range j {
		if offset >= part.Size() {
			offset -= part.Size()
			continue
		}
		n, err := part.ReadAt(p[read:], offset)
		if read += n; read == len(p) {
			return read, nil
		}
		if offset+int64(n) < part.Size() {
			return read, err
		}
		offset = 0
	}
	return read, io.EOF
}

func (s *Setup) addSidecar(name string) error {
	if strings.Contains(name, "/") || lcp.CheckPath(name) != nil {
		return fmt.Errorf("it names the unsafe sidecar %q", name)
	}
	if !slices.Contains(s.Sidecars, name) {
		s.Sidecars = append(s.Sidecars, name)
	}
	return nil
}

func (s *Setup) openSidecar(name string) (*io.SectionReader, error) {
	r, err := s.exe.open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("its part %s is missing: put it beside the exe", name)
	}
	return r, err
}

// openBlob finds the file table and the streams that follow it.
func (s *Setup) openBlob() (*io.SectionReader, error) {
	m := &s.exe.meta
	if m.BinFile == "" {
		blob, err := span(s.exe.body, m.DataOffset, m.DataSize, "its data")
		s.parts = []part{{"its data", blob}}
		return blob, err
	}
	if m.BinParts > maxParts {
		return nil, fmt.Errorf("it claims %d parts, and the limit is %d", m.BinParts, maxParts)
	}
	var size int64
	for i := range max(m.BinParts, 1) {
		name := m.BinFile
		if m.BinParts > 1 {
			name = lcp.ChunkName(name, i+1)
		}
		if err := s.addSidecar(name); err != nil {
			return nil, err
		}
		r, err := s.openSidecar(name)
		if err != nil {
			return nil, err
		}
		s.parts, size = append(s.parts, part{name, r}), size+r.Size()
	}
	if size < m.DataSize {
		return nil, fmt.Errorf("its part %s is cut short: %d bytes are missing", s.shortPart(), m.DataSize-size)
	}
	return span(io.NewSectionReader(joined(s.parts), 0, size), m.DataOffset, m.DataSize, "its data")
}

// shortPart names the part to blame for missing bytes. All but the last are
// meant to be of one size.
func (s *Setup) shortPart() string {
	full := s.exe.meta.PartSize
	for _, p := range s.parts {
		full = max(full, p.Size())
	}
	for _, p := range s.parts {
		if p.Size() < full {
			return p.name
		}
	}
	return s.parts[len(s.parts)-1].name
}

// CheckParts compares the exe's data, or each part of its .bin, with the CRC32
// in the metadata. Nothing else covers the names in the file table.
func (s *Setup) CheckParts(ctx context.Context) error {
	want := s.exe.meta.PartCRCs
	if len(want) > 0 && len(want) != len(s.parts) {
		return s.exe.wrap(fmt.Errorf("it has %d checksums for %d parts", len(want), len(s.parts)))
	}
	for i := range want {
		crc := crc32.NewIEEE()
		if _, err := io.Copy(crc, cancellable{ctx, fresh(s.parts[i].SectionReader)}); err != nil {
			return err
		}
		if crc.Sum32() != want[i] {
			return s.exe.wrap(fmt.Errorf("%s is damaged or from another build: %w", s.parts[i].name, lcp.ErrChecksum))
		}
	}
	return nil
}

// stream returns the compressed files of a component.
func (s *Setup) stream(index uint32) (*io.SectionReader, error) {
	if embedded := s.streams[index]; embedded != nil && embedded.Size() > 0 {
		return embedded, nil
	}
	m := &s.exe.meta
	name, external := m.ExternalNames[index]
	if !external || index == 0 {
		return nil, fmt.Errorf("it has no data for component %d", index)
	}
	sidecar, err := s.openSidecar(name)
	if err != nil {
		return nil, err
	}
	stream, err := span(sidecar, m.ExternalOffsets[index], m.ExternalSizes[index], "the stream")
	if err != nil {
		return nil, fmt.Errorf("its part %s is cut short: %w", name, err)
	}
	return stream, nil
}
