package match

import (
	"context"
	"io"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/match/archive"
	"github.com/stubsmith/stubsmith/lcp/parallel"
)

// Prospect is what Encode would make of an archive that has no old version:
// its entries are inflated, compressed together, and deflated again on install.
type Prospect struct {
	// Deflates is the count of bytes to deflate again.
	Deflates int64
	// Saves estimates the bytes that this saves.
	Saves int64
}

// Prospects returns one for each input. It is zero for a file that is no
// archive, or one that has more than most bytes to deflate.
func Prospects(ctx context.Context, inputs []block.Input, most int64) ([]Prospect, error) {
	e := &encoder{settings: settings{archives: true}}
	known, err := e.examine(ctx, len(inputs), func(i int) (block.Input, bool) { return inputs[i], true })
	if err != nil {
		return nil, err
	}
	all := make([]Prospect, len(inputs))
	const samplers = 4 // each may hold 150 MB, for an entry of the largest size
	return all, parallel.With(ctx, min(workers(), samplers), len(inputs), func(_ context.Context, x *expander, i int) error {
		_, deflates := piece{entries: known[i].entries}.content()
		if deflates == 0 || deflates > most {
			return nil
		}
		return withFile(inputs[i], func(file io.ReaderAt) error {
			sample := middleOf(known[i].entries)
			saved, err := x.saving(file, sample)
			all[i] = Prospect{Deflates: deflates, Saves: saved * storedIn(known[i].entries) / storedIn(sample)}
			return err
		})
	})
}

// middleOf returns a run of entries that is long enough to stand for them all.
func middleOf(entries []archive.Entry) []archive.Entry {
	const enough = 512 << 10
	first, end := len(entries)/2, len(entries)/2
	for size := int64(0); size < enough && end-first < len(entries); {
		if end < len(entries) {
			size, end = size+entries[end].Size, end+1
		} else {
			size, first = size+entries[first-1].Size, first-1
		}
	}
	return entries[first:end]
}

func storedIn(entries []archive.Entry) (total int64) {
	for _, e := range entries {
		total += e.Stored
	}
	return total
}

// saving returns by how much inflating makes a run of entries compress better.
func (x *expander) saving(file io.ReaderAt, entries []archive.Entry) (int64, error) {
	m := &member{piece: piece{entries: make([]archive.Entry, len(entries))}, items: []item{{}}}
	m.output = make([]byte, storedIn(entries))
	for i, e := range entries {
		if _, err := file.ReadAt(m.output[m.size:m.size+e.Stored], e.Offset); err != nil {
			return 0, err
		}
		e.Offset = m.size
		m.entries[i], m.size = e, m.size+e.Stored
	}
	size, _ := m.content()
	content := make([]byte, size)
	if x.expand(m, content); len(m.items) == 1 {
		return 0, nil
	}
	before, err := block.Compress(block.Default, m.output)
	if err != nil {
		return 0, err
	}
	after, err := block.Compress(block.Default, content[:m.end])
	return int64(len(before.Stored) - len(after.Stored)), err
}
