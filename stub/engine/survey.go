package engine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/parallel"
)

// special is the kind of a pipe, socket or device.
const special manifest.Kind = "special"

func kindOf(info fs.FileInfo) manifest.Kind {
	switch {
	case isLink(info):
		return manifest.Link
	case info.IsDir():
		return manifest.Folder
	case info.Mode().Type()&^fs.ModeIrregular == 0:
		return manifest.Regular
	}
	return special
}

// node is something that is on disk.
type node struct {
	// File has the path as it is spelled on disk. The rest is filled in by
	// describe, and Sum only if the content mattered.
	manifest.File
	parent *node
	// children counts a listed folder's entries, less those planned to go.
	children int32
	listed   bool
	// vague says that only the path and the kind are known so far.
	vague bool
	// changing says that the plan adds to this folder, or takes from it.
	changing bool
}

// survey looks at a folder through its listings, each read once and only if it
// is needed. Listings never follow a link, and show how names are spelled.
type survey struct {
	disk   *disk
	target manifest.Target
	nodes  map[string]*node
}

func newSurvey(d *disk, target manifest.Target) *survey {
	return &survey{d, rulesFor(target), map[string]*node{"": {File: manifest.File{Kind: manifest.Folder}}}}
}

// find returns what is at path, or nil. It may not be described yet.
func (s *survey) find(path string) (*node, error) { return s.findFolded(s.target.Fold(path)) }

func (s *survey) findFolded(key string) (*node, error) {
	if n := s.nodes[key]; n != nil {
		return n, nil
	}
	parent, err := s.findFolded(manifest.Parent(key))
	if parent == nil || parent.listed {
		return nil, err
	}
	if err := s.list(parent); err != nil {
		return nil, err
	}
	return s.nodes[key], nil
}

// at is find for a path that has been looked for before.
func (s *survey) at(path string) *node { return s.nodes[s.target.Fold(path)] }

func (s *survey) list(folder *node) error {
	if folder.listed || folder.Kind != manifest.Folder {
		return nil
	}
	if err := s.describe(folder); err != nil || folder.Kind != manifest.Folder {
		return err
	}
	entries, err := s.disk.list(folder.Path)
	if ignoreAbsent(err) != nil {
		return err
	}
	folder.listed, folder.children = true, int32(len(entries))
	for i := range entries {
		n := &entries[i]
		n.Path, n.parent = path.Join(folder.Path, n.Path), folder
		s.nodes[s.target.Fold(n.Path)] = n
	}
	return nil
}

func (s *survey) describe(n *node) error {
	if !n.vague {
		return nil
	}
	info, err := os.Lstat(s.disk.full(n.Path))
	if err == nil && isLink(info) {
		n.Target, err = os.Readlink(s.disk.full(n.Path))
	}
	if err != nil {
		return s.disk.explain("examine", n.Path, err)
	}
	n.vague, n.Kind, n.Mode, n.Time = false, kindOf(info), manifest.ModeOf(info), info.ModTime().UnixNano()
	if n.Kind == manifest.Regular {
		n.Size = info.Size()
	}
	return nil
}

// question asks whether a node is a file of one of these sizes, so worth
// hashing. A size of -1 fits none.
type question struct {
	node  *node
	sizes [2]int64
}

// examine describes and hashes nodes on all cores. No node may come twice.
func (s *survey) examine(questions []question, meter *meter) error {
	var total int64
	for _, q := range questions {
		total += max(q.sizes[0], q.sizes[1], 0)
	}
	meter.start(Checking, total)
	return parallel.Each(meter.ctx, len(questions), func(_ context.Context, i int) error {
		n, sizes := questions[i].node, questions[i].sizes
		if err := s.describe(n); err != nil {
			return err
		}
		if n.Kind != manifest.Regular || n.Sum != nil || n.Size != sizes[0] && n.Size != sizes[1] {
			return meter.add(max(sizes[0], sizes[1], 0))
		}
		sum, err := s.disk.hash(n.Path, n.Size, func(n int) error { return meter.add(int64(n)) })
		if errors.Is(err, fs.ErrPermission) {
			return nil // what we may not read is not provably ours
		}
		n.Sum = sum
		return err
	})
}

// sizeOf returns the size at which a node could have f's content.
func sizeOf(f *manifest.File) int64 {
	if f == nil || f.Kind != manifest.Regular || f.Sum == nil {
		return -1
	}
	return f.Size
}
