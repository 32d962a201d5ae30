package delta

import (
	"bufio"
	"compress/flate"
	"errors"
	"io"

	"github.com/stubsmith/stubsmith/lcp/delta/varint"
)

// Old gives the old files of a block, numbered as in manifest.Block.Reads.
type Old interface {
	// Sizes returns the size of each file.
	Sizes() []int64
	// ReadAt is io.ReaderAt for one of the files.
	ReadAt(file int, p []byte, off int64) (int, error)
}

// Source is what a program copies from: an old file, or what a deflate stream
// in one holds.
type Source struct {
	File int
	// Inflated says that the source is the deflate stream at Offset.
	Inflated bool
	Offset   int64
	// Size is that of the file, or of the stream once inflated.
	Size int64
}

// MaxStored returns how long the deflate stream of a source of size bytes may be.
func MaxStored(size int64) int64 { return size + size/4 + 256 }

// readSources parses the list of sources, leaving out the sizes of files.
func readSources(r *varint.Reader) (list []Source, inflated int, err error) {
	var file, offset int64
	for r.More() && len(list) < MaxSources {
		code := r.Uint()
		file += varint.Signed(code >> 2)
		if code&2 != 0 {
			return nil, 0, ErrUnsupported
		}
		if file < 0 || file >= MaxSources {
			return nil, 0, corrupt("a source is not among the old files")
		}
		source := Source{File: int(file), Inflated: code&1 != 0}
		if source.Inflated {
			offset += r.Int()
			size := r.Count(MaxInflated - inflated)
			source.Offset, source.Size = offset, int64(size)
			inflated += size
		}
		list = append(list, source)
	}
	if !r.Done() {
		return nil, 0, corrupt("its sources are cut short or over the limits")
	}
	return list, inflated, nil
}

// sources reads from the sources of a running program.
type sources struct {
	old  Old
	list []Source
	// held has the content of each inflated source.
	held [][]byte
}

func openSources(r *varint.Reader, old Old) (*sources, error) {
	list, inflated, err := readSources(r)
	if err != nil {
		return nil, err
	}
	s := &sources{old: old, list: list, held: make([][]byte, len(list))}
	sizes, room := old.Sizes(), make([]byte, inflated)
	var z inflater
	for i, source := range list {
		if source.File >= len(sizes) || source.Offset < 0 || source.Offset > sizes[source.File] {
			return nil, corrupt("a source is not among the old files")
		}
		if !source.Inflated {
			list[i].Size = sizes[source.File]
			continue
		}
		s.held[i], room = room[:source.Size], room[source.Size:]
		stored := min(MaxStored(source.Size), sizes[source.File]-source.Offset)
		if err := z.inflate(s.held[i], &oldRange{old: old, file: source.File, at: source.Offset, left: stored}); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *sources) read(source int, p []byte, offset int64) error {
	if s.list[source].Inflated {
		copy(p, s.held[source][offset:])
		return nil
	}
	return readFull(s.old, s.list[source].File, p, offset)
}

func readFull(old Old, file int, p []byte, offset int64) error {
	n, err := old.ReadAt(file, p, offset)
	switch {
	case n == len(p):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return corrupt("an old file is shorter than expected")
	}
	return err
}

// oldRange reads part of an old file. It keeps its error, so that a failing
// disk is not mistaken for a bad deflate stream.
type oldRange struct {
	old      Old
	file     int
	at, left int64
	err      error
}

func (r *oldRange) Read(p []byte) (int, error) {
	if r.left == 0 {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), r.left)]
	if r.err = readFull(r.old, r.file, p, r.at); r.err != nil {
		return 0, r.err
	}
	r.at, r.left = r.at+int64(len(p)), r.left-int64(len(p))
	return len(p), nil
}

// inflater reuses its buffers from one stream to the next.
type inflater struct {
	in  *bufio.Reader
	out io.Reader
}

func (z *inflater) inflate(p []byte, stored *oldRange) error {
	if z.in == nil {
		z.in = bufio.NewReaderSize(nil, 32<<10)
		z.out = flate.NewReader(z.in)
	}
	z.in.Reset(stored)
	err := z.out.(flate.Resetter).Reset(z.in, nil)
	if err == nil {
		_, err = io.ReadFull(z.out, p)
	}
	if err != nil && stored.err == nil {
		return corrupt("an old archive entry does not inflate")
	}
	return stored.err
}
