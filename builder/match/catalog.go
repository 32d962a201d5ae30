package match

import (
	"context"
	"io"
	"sort"

	"github.com/stubsmith/stubsmith/builder/match/anchor"
	"github.com/stubsmith/stubsmith/builder/match/archive"
	"github.com/stubsmith/stubsmith/lcp/delta"
	"github.com/stubsmith/stubsmith/lcp/parallel"
)

// pageSize is the grain at which old data is located and loaded.
const pageSize = 16 << 10

// source is an old file, or an entry of an old archive once inflated. Its File
// is an index into the old files.
type source struct {
	delta.Source
	// stored is the length of an entry's deflate stream.
	stored int64
	// page is the number of its first page.
	page int
	// broken says that an entry does not inflate.
	broken bool
}

func (s *source) pages() int { return int((s.Size + pageSize - 1) / pageSize) }

// name is a file's path, with an entry's name if it is about one.
type name struct{ path, entry string }

// catalog knows all that can be copied from.
type catalog struct {
	old []Old
	// sources has those of unchanged files last.
	sources []source
	// unchanged is the first page of an unchanged file.
	unchanged int
	// named finds sources by name, and entries also with no path.
	named   map[name]int
	sampler *anchor.Sampler
	anchors *anchor.Index
}

func newCatalog(ctx context.Context, old []Old, known []facts) (*catalog, error) {
	c := &catalog{old: old, named: map[name]int{}}
	for i, o := range old {
		if !o.Unchanged && o.worthReading() {
			c.addFile(i, known[i].entries)
		}
	}
	c.unchanged = c.pages()
	for i, o := range old {
		if o.Unchanged && o.worthReading() {
			c.addFile(i, nil)
		}
	}
	return c, c.sample(ctx)
}

func (c *catalog) pages() int {
	if len(c.sources) == 0 {
		return 0
	}
	last := &c.sources[len(c.sources)-1]
	return last.page + last.pages()
}

func (c *catalog) addFile(file int, entries []archive.Entry) {
	path := c.old[file].Path
	c.add(source{Source: delta.Source{File: file, Size: c.old[file].Size}}, name{path: path})
	for _, e := range entries {
		inflated := delta.Source{File: file, Inflated: true, Offset: e.Offset, Size: e.Size}
		c.add(source{Source: inflated, stored: e.Stored}, name{path, e.Name}, name{entry: e.Name})
	}
}

func (c *catalog) add(s source, names ...name) {
	for _, n := range names {
		if _, taken := c.named[n]; !taken {
			c.named[n] = len(c.sources)
		}
	}
	s.page = c.pages()
	c.sources = append(c.sources, s)
}

// namesake returns the source that has the name n, or else -1.
func (c *catalog) namesake(n name) int {
	if i, ok := c.named[n]; ok {
		return i
	}
	if i, ok := c.named[name{entry: n.entry}]; ok && n.entry != "" {
		return i
	}
	return -1
}

// sourceAt returns the source that has page.
func (c *catalog) sourceAt(page int) int {
	return sort.Search(len(c.sources), func(i int) bool { return c.sources[i].page > page }) - 1
}

// stretch is a range of a source. Of an entry it is always the whole.
type stretch struct {
	source       int
	offset, size int64
}

// loader reads stretches, reusing its buffers.
type loader struct {
	inflater        archive.Inflater
	stored, scratch []byte
}

// load fills p from s, and reports false for an entry that does not inflate.
func (l *loader) load(file io.ReaderAt, p []byte, s *source, offset int64) (bool, error) {
	if !s.Inflated {
		_, err := file.ReadAt(p, offset)
		return true, err
	}
	l.stored = resized(l.stored, s.stored)
	if _, err := file.ReadAt(l.stored, s.Offset); err != nil {
		return false, err
	}
	return l.inflater.Inflate(p, l.stored), nil
}

// visit calls do for each of stretches, in parallel. Neighbours in one file
// share a goroutine, and the open file.
func (c *catalog) visit(ctx context.Context, stretches []stretch, do func(l *loader, file io.ReaderAt, i int) error) error {
	const share = 2 << 20
	fileOf := func(i int) int { return c.sources[stretches[i].source].File }
	var starts []int
	var size int64
	for i, s := range stretches {
		if i == 0 || size >= share || fileOf(i) != fileOf(i-1) {
			starts, size = append(starts, i), 0
		}
		size += s.size
	}
	starts = append(starts, len(stretches))
	return parallel.With(ctx, workers(), len(starts)-1, func(_ context.Context, l *loader, n int) error {
		return withFile(c.old[fileOf(starts[n])].Input, func(file io.ReaderAt) error {
			for i := starts[n]; i < starts[n+1]; i++ {
				if err := do(l, file, i); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// sample reads every source once and indexes its anchors.
func (c *catalog) sample(ctx context.Context) error {
	stretches, total := c.everything()
	c.sampler = anchor.NewSampler(total)
	lists := make([][]anchor.Anchor, len(stretches))
	err := c.visit(ctx, stretches, func(l *loader, file io.ReaderAt, i int) error {
		part := stretches[i]
		s := &c.sources[part.source]
		l.scratch = resized(l.scratch, part.size)
		ok, err := l.load(file, l.scratch, s, part.offset)
		if err != nil {
			return err
		}
		if ok {
			lists[i] = c.anchorsOf(l.scratch, s, part.offset)
		} else {
			s.broken = true
		}
		return nil
	})
	c.anchors = anchor.NewIndex(lists)
	return err
}

// everything divides all sources into stretches that fit the processor's cache.
func (c *catalog) everything() (stretches []stretch, total int64) {
	for i, s := range c.sources {
		step := int64(1 << 20)
		if s.Inflated {
			step = s.Size
		}
		for offset := int64(0); offset < s.Size; offset += step {
			stretches = append(stretches, stretch{source: i, offset: offset, size: min(step, s.Size-offset)})
		}
		total += s.Size
	}
	return stretches, total
}

func (c *catalog) anchorsOf(data []byte, s *source, offset int64) []anchor.Anchor {
	list := make([]anchor.Anchor, 0, len(data)/c.sampler.Spacing+1)
	if offset == 0 {
		list = append(list, anchor.At(anchor.Head(data), s.page))
	}
	first := s.page + int(offset/pageSize)
	c.sampler.Scan(data, func(at int, hash uint32) { list = append(list, anchor.At(hash, first+at/pageSize)) })
	return list
}
