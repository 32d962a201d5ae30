package payload

import (
	"errors"
	"os"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// maxOpenOld bounds the old files that one delta keeps open.
const maxOpenOld = 32

// oldFiles implements delta.Old on files on disk.
type oldFiles struct {
	paths []string
	sizes []int64
	open  map[int]*os.File
}

func openOld(block *manifest.Block, locate func(manifest.Key) string) (*oldFiles, error) {
	if locate == nil && len(block.Reads) > 0 {
		return nil, errors.New("a patch needs the files of the release that it updates")
	}
	old := &oldFiles{open: map[int]*os.File{}}
	for _, name := range block.Reads {
		path := locate(manifest.Key{Component: block.Component, Path: name})
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		old.paths, old.sizes = append(old.paths, path), append(old.sizes, info.Size())
	}
	return old, nil
}

func (o *oldFiles) Sizes() []int64 { return o.sizes }

func (o *oldFiles) ReadAt(file int, p []byte, offset int64) (n int, err error) {
	f := o.open[file]
	if f == nil {
		if len(o.open) == maxOpenOld {
			o.close()
		}
		if f, err = os.Open(o.paths[file]); err != nil {
			return 0, err
		}
		o.open[file] = f
	}
	return f.ReadAt(p, offset)
}

func (o *oldFiles) close() {
	for _, f := range o.open {
		_ = f.Close() // nothing was written
	}
	clear(o.open)
}
