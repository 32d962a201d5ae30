package match

import (
	"context"
	"errors"
	"io"
	"sort"

	"github.com/stubsmith/stubsmith/builder/match/align"
)

// window is old data in memory: stretches, joined in order.
type window struct {
	data      []byte
	stretches []stretch
	// starts has the position of each stretch, and then the size of data.
	starts []int
}

func (c *catalog) open(ctx context.Context, stretches []stretch) (*window, error) {
	w := &window{stretches: stretches, starts: make([]int, len(stretches)+1)}
	for i, s := range stretches {
		w.starts[i+1] = w.starts[i] + int(s.size)
	}
	w.data = make([]byte, w.starts[len(stretches)])
	return w, c.visit(ctx, stretches, func(l *loader, file io.ReaderAt, i int) error {
		ok, err := l.load(file, w.data[w.starts[i]:w.starts[i+1]], &c.sources[stretches[i].source], stretches[i].offset)
		if err == nil && !ok {
			return errors.New("it changed while it was being read")
		}
		return err
	})
}

// stretchAt returns the number of the stretch that has position at.
func (w *window) stretchAt(at int) int { return sort.SearchInts(w.starts, at+1) - 1 }

// find returns the number of the stretch that has a byte of a source, or -1.
func (w *window) find(source int, offset int64) int {
	i := sort.Search(len(w.stretches), func(i int) bool {
		s := w.stretches[i]
		return s.source > source || s.source == source && s.offset+s.size > offset
	})
	if i == len(w.stretches) || w.stretches[i].source != source || w.stretches[i].offset > offset {
		return -1
	}
	return i
}

// shiftTo returns the shift that takes the new position at to a byte of a
// source, or zero if that is not loaded.
func (w *window) shiftTo(source int, offset int64, at int) int {
	i := w.find(source, offset)
	if i < 0 {
		return 0
	}
	return w.starts[i] + int(offset-w.stretches[i].offset) - at
}

// separate cuts matches where they pass from one stretch into another, and
// drops the scraps that this leaves.
func (w *window) separate(matches []align.Match) []align.Match {
	const scrap = 6
	kept := make([]align.Match, 0, len(matches))
	for _, m := range matches {
		for i, whole := w.stretchAt(m.Old), m.Size; m.Size > 0; i++ {
			size := min(m.Size, w.starts[i+1]-m.Old)
			if size == whole || size > scrap {
				kept = append(kept, align.Match{New: m.New, Old: m.Old, Size: size})
			}
			m = align.Match{New: m.New + size, Old: m.Old + size, Size: m.Size - size}
		}
	}
	return kept
}
