package lcp

import (
	"errors"
	"os"
)

// ReadCloser is a Reader on files that it opened itself.
type ReadCloser struct {
	*Reader
	// Chunks is the pack's bytes.
	Chunks *Chunks
	files  []*os.File
}

// OpenReader opens the pack in the named file, with any chunks beside it.
func OpenReader(name string) (*ReadCloser, error) {
	r := &ReadCloser{}
	var err error
	r.Chunks, err = OpenChunks(name, func(index int) (Chunk, error) { return r.openChunk(ChunkName(name, index)) })
	if err == nil {
		r.Reader, err = NewReader(r.Chunks, r.Chunks.Size())
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *ReadCloser) openChunk(name string) (Chunk, error) {
	f, err := os.Open(name)
	if err != nil {
		return Chunk{}, err
	}
	r.files = append(r.files, f)
	info, err := f.Stat()
	if err != nil {
		return Chunk{}, err
	}
	return Chunk{f, info.Size()}, nil
}

// Close closes the pack's files.
func (r *ReadCloser) Close() (err error) {
	for _, f := range r.files {
		err = errors.Join(err, f.Close())
	}
	return err
}
