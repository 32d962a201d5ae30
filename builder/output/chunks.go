package output

import (
	"errors"
	"io"
	"os"

	"github.com/stubsmith/stubsmith/lcp"
)

// CreateChunks writes the pack that fill writes as name and, past size bytes, as
// its further chunks. It returns the names. A size of zero is the format's default.
func (s *Set) CreateChunks(name string, size int64, fill func(io.Writer) error) (names []string, err error) {
	var files []*os.File
	defer func() {
		for _, f := range files {
			err = errors.Join(err, f.Close())
		}
	}()
	chunks, err := lcp.NewChunkWriter(size, func(index int) (io.WriterAt, error) {
		f, err := s.Create(lcp.ChunkName(name, index), 0o666)
		if err == nil {
			files, names = append(files, f), append(names, lcp.ChunkName(name, index))
		}
		return f, err
	})
	if err != nil {
		return nil, err
	}
	if err := fill(chunks); err != nil {
		return nil, err
	}
	return names, chunks.Close()
}
