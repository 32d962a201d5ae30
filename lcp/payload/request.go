package payload

import (
	"io"
	"slices"
	"sort"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/filter"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Item is a regular file to make. In a plain pack it has no extents.
type Item struct {
	File    *manifest.File
	Extents []manifest.Extent
}

// Items returns the regular files that a package can make and pick accepts:
// all of a setup's, or with base set, those that a patch writes over it.
func Items(m *manifest.Manifest, base *manifest.Base, pick func(*manifest.File) bool) []Item {
	var items []Item
	add := func(f *manifest.File, extents []manifest.Extent) {
		if f.Kind == manifest.Regular && (pick == nil || pick(f)) {
			items = append(items, Item{f, extents})
		}
	}
	if base != nil {
		for _, w := range base.Writes {
			add(&m.Files[w.File], w.Extents)
		}
		return items
	}
	for i := range m.Files {
		add(&m.Files[i], m.Files[i].Extents)
	}
	return items
}

// Output is an open file. Its ranges arrive in any order, and at the same time.
type Output interface {
	io.WriterAt
	// Close closes it unfinished: for now, or after an error for good.
	Close() error
	// Finish closes it whole.
	Finish() error
}

// Sink opens the output for the item with that index. again says that it has
// been opened and closed before. It is called from many goroutines.
type Sink func(item int, again bool) (Output, error)

// Request says which files to make, and where.
type Request struct {
	Items []Item
	// Old returns where on disk an old file is. A solid patch needs it, for the
	// files that Reads lists.
	Old  func(manifest.Key) string
	Sink Sink
	// Progress, if set, is told of bytes as they are written.
	Progress func(bytes int64)
}

// Reads returns the old files that making these items reads. A key has the
// component of the block that reads it, though the file may be the base's.
func Reads(m *manifest.Manifest, items []Item) []manifest.Key {
	var keys []manifest.Key
	used, seen := make([]bool, len(m.Blocks)), map[manifest.Key]bool{}
	for _, item := range items {
		for _, e := range item.Extents {
			if used[e.Block] {
				continue
			}
			used[e.Block] = true
			for _, path := range m.Blocks[e.Block].Reads {
				if key := (manifest.Key{Component: m.Blocks[e.Block].Component, Path: path}); !seen[key] {
					seen[key], keys = true, append(keys, key)
				}
			}
		}
	}
	return keys
}

// Check returns an error if a part or an entry that the items need is missing.
func (p *Package) Check(items []Item) error {
	_, err := p.jobs(items)
	return err
}

// job is one entry to decode, with the places where its output goes.
type job struct {
	part  *part
	entry *lcp.File
	block *manifest.Block
	// plain says that the entry is a file, whose sum the block has, if that is known.
	plain bool
	// pieces are in the order of their items.
	pieces []piece
}

// piece is a range of a job's output, and its place in an item.
type piece struct {
	item                  int
	from, to, bytes, cost int64
}

func (p *Package) jobs(items []Item) ([]job, error) {
	m, err := p.Manifest()
	if err != nil {
		return nil, err
	}
	if m.Plain {
		return p.plainJobs(items)
	}
	jobs := make([]job, len(m.Blocks))
	for i, item := range items {
		var to int64
		for _, e := range item.Extents {
			jobs[e.Block].pieces = append(jobs[e.Block].pieces, piece{i, e.Offset, to, e.Size, e.Cost})
			to += e.Size
		}
	}
	for i := range jobs {
		j := &jobs[i]
		if j.block = &m.Blocks[i]; len(j.pieces) == 0 {
			continue
		}
		if err := p.find(j, BlockName(i)); err != nil {
			return nil, err
		}
		if c := j.block.Coding; max(j.entry.Size, j.entry.StoredSize) > manifest.MaxBlockSize || c != manifest.Raw && c != manifest.Delta && !filter.Known(c) {
			return nil, damagef("%s: block %d is too large, or has the unknown coding %q", j.part.name, i, c)
		}
	}
	return slices.DeleteFunc(jobs, func(j job) bool { return len(j.pieces) == 0 }), nil
}

// plainJobs treats each file's entry as a block.
func (p *Package) plainJobs(items []Item) ([]job, error) {
	jobs := make([]job, len(items))
	for i, item := range items {
		f, j := item.File, &jobs[i]
		j.plain, j.block = true, &manifest.Block{Component: f.Component, Size: f.Size, Sum: f.Sum}
		j.pieces = []piece{{item: i, bytes: f.Size}}
		if err := p.find(j, f.Path); err != nil {
			return nil, err
		}
		if j.entry.Size != f.Size {
			return nil, damagef("%s: the entry and the manifest disagree on the size of %s", j.part.name, f.Path)
		}
	}
	// Large files go first, largest first: the cores then finish together, and
	// the first buffers fit all that follows. Small ones stay in their folders' order.
	large := func(i int) int64 { return max(jobs[i].block.Size, 1<<20) }
	sort.Slice(jobs, func(i, j int) bool {
		return large(i) > large(j) || large(i) == large(j) && jobs[i].pieces[0].item < jobs[j].pieces[0].item
	})
	return jobs, nil
}

func (p *Package) find(j *job, name string) (err error) {
	if j.part, err = p.part(j.block.Component); err != nil {
		return err
	}
	if j.entry = j.part.reader.Lookup(name); j.entry == nil || j.entry.Op == lcp.Delete {
		return damagef("%s lacks the entry %s", j.part.name, name)
	}
	return nil
}

// Stored returns the bytes that each item takes up in the pack: the costs of its
// extents, and a share by size of what is left of the blocks that hold the rest.
func (p *Package) Stored(items []Item) ([]int64, error) {
	jobs, err := p.jobs(items)
	stored := make([]int64, len(items))
	for _, j := range jobs {
		left, sharing := j.entry.StoredSize, int64(0)
		for _, piece := range j.pieces {
			if left -= piece.cost; piece.cost == 0 {
				sharing += piece.bytes
			}
		}
		for _, piece := range j.pieces {
			if stored[piece.item] += piece.cost; piece.cost == 0 {
				stored[piece.item] += int64(float64(max(left, 0)) * float64(piece.bytes) / float64(max(sharing, 1)))
			}
		}
	}
	return stored, err
}
