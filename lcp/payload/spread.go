package payload

import (
	"sync"
	"sync/atomic"

	"github.com/stubsmith/stubsmith/lcp/parallel"
)

// A batch is the share of a block's files that one goroutine takes at a time.
const (
	batchFiles = 8
	batchBytes = 4 << 20
)

// spread writes a block's pieces, with as much help as is free.
func (w *writer) spread(pieces []piece, data []byte) error {
	if batchLength(pieces) == len(pieces) {
		return w.writePieces(pieces, data)
	}
	var batches [][]piece
	for len(pieces) > 0 {
		n := batchLength(pieces)
		batches, pieces = append(batches, pieces[:n]), pieces[n:]
	}
	taken := make([]atomic.Bool, len(batches))
	// Each goroutine starts at its own place, so that they work in different folders.
	work := func(start int) error {
		for i := range batches {
			if i = (start + i) % len(batches); !taken[i].Swap(true) {
				parallel.Pace(0)
				if err := w.writePieces(batches[i], data); err != nil {
					return err
				}
			}
		}
		return nil
	}
	var helping sync.WaitGroup
	defer helping.Wait()
	writers := min(cap(w.helpers), len(batches))
	for n := 1; n < writers; n++ {
		select {
		case w.helpers <- struct{}{}:
			helping.Add(1)
			w.group.Go(func() error {
				defer func() { <-w.helpers; helping.Done() }()
				return work(n * len(batches) / writers)
			})
		default:
		}
	}
	return work(0)
}

func batchLength(pieces []piece) int {
	var bytes int64
	for i, p := range pieces {
		if i > 0 && p.item != pieces[i-1].item && (i >= batchFiles || bytes >= batchBytes) {
			return i
		}
		bytes += p.bytes
	}
	return len(pieces)
}
