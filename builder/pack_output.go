package builder

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/google/uuid"

	"github.com/stubsmith/stubsmith/builder/output"
	"github.com/stubsmith/stubsmith/lcp"
)

// Packed describes the pack that Pack or Diff wrote.
type Packed struct {
	// Paths are the pack and its further chunks.
	Paths []string
	ID    uuid.UUID
	// Size is that of all the chunks.
	Size int64
	// Written and Deleted count regular files.
	Written, Deleted int
}

// packFile is a pack that is being written under a temporary name. Close
// removes all that is not committed.
type packFile struct {
	*output.Set
	name  string
	split int64
	// replaces lists the chunks of the pack that has its name now.
	replaces []string
}

func newPackFile(path string, split int64) (*packFile, error) {
	if path == "" {
		return nil, errors.New("the pack needs a file name")
	}
	set, err := output.New(path)
	return &packFile{Set: set, name: filepath.Base(path), split: split, replaces: chunksOf(path)}, err
}

// chunksOf returns the files of the pack at path, if there is one.
func chunksOf(path string) (paths []string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if r, err := lcp.OpenReader(path); err == nil {
		defer r.Close()
		for i := range r.Chunks.Count() {
			paths = append(paths, lcp.ChunkName(path, i))
		}
	}
	return paths
}

func (p *packFile) write(fill func(io.Writer) error) error {
	_, err := p.CreateChunks(p.name, p.split, fill)
	return err
}

// commit gives the chunks their names, and removes any further ones of the pack
// that they replace.
func (p *packFile) commit(result Packed) (Packed, error) {
	written, err := p.Commit(p.replaces)
	result.Paths, result.Size = written.Paths, written.Size
	return result, err
}
