package solid

import (
	"cmp"
	"context"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/lcp/filter"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// writer fills one block at a time, and has the full ones compressed and stored.
type writer struct {
	opt   Options
	store block.Store
	jobs  *block.Pipeline[finished]

	open      []byte
	component string
	// count is that of the blocks before the open one.
	count int32
	// consumed is the input that no block has yet been given to report.
	consumed int64
	// indexes are what store returned. They are complete after close.
	indexes []int
}

type finished struct {
	block.Block
	consumed int64
}

// listRoom holds the longest list of spans that findSpans can cause.
const listRoom = 64 << 10

func newWriter(ctx context.Context, opt Options, store block.Store) *writer {
	w := &writer{opt: opt, store: store}
	w.jobs = block.NewPipeline(ctx, compressBudget, w.deliver)
	return w
}

// add puts data, which is part of f, into a block.
func (w *writer) add(f *file, data []byte) (spot, error) {
	if len(w.open)+len(data) > f.limit {
		if err := w.flush(); err != nil {
			return spot{}, err
		}
	}
	if w.open == nil {
		w.open, w.component = make([]byte, 0, min(int64(f.limit), f.ahead)+listRoom), f.Component
	}
	at := spot{block: w.count, offset: int32(len(w.open))}
	w.open = append(w.open, data...)
	return at, nil
}

// flush ends the open block, if there is one.
func (w *writer) flush() error {
	if w.open == nil {
		return nil
	}
	data, component, consumed := w.open, w.component, w.consumed
	w.open, w.consumed = nil, 0
	w.count++
	cost := w.opt.Level.Cost(int64(len(data)))
	cost.Working += int64(cap(data) - len(data))
	return w.jobs.Go(cost, func() (finished, error) {
		done, err := encode(w.opt.Level, component, data)
		return finished{Block: done, consumed: consumed}, err
	})
}

// close stores the remaining blocks, unless failure says that packing has failed.
func (w *writer) close(failure error) error {
	if failure == nil {
		failure = w.flush()
	}
	if err := cmp.Or(failure, w.jobs.Wait()); err != nil {
		return err
	}
	w.report(w.consumed)
	return nil
}

func (w *writer) deliver(done finished) error {
	index, err := w.store(done.Block)
	if err != nil {
		return err
	}
	w.indexes = append(w.indexes, index)
	w.report(done.consumed)
	return nil
}

func (w *writer) report(consumed int64) {
	if w.opt.Progress != nil && consumed > 0 {
		w.opt.Progress(consumed)
	}
}

// encode filters data, in place, and compresses it.
func encode(level block.Level, component string, data []byte) (block.Block, error) {
	row := manifest.Block{Component: component, Size: int64(len(data))}
	spans, err := findSpans(data)
	if err != nil {
		return block.Block{}, err
	}
	if len(spans) > 0 {
		row.Coding, data = filter.Spans, filter.Apply(data, spans)
	}
	entry, err := block.Compress(level, data)
	row.Sum = manifest.SumOf(entry.Stored)
	return block.Block{Entry: entry, Row: row}, err
}
