// Package match turns new files into delta blocks against an old release.
//
// It samples all old files once, to learn roughly where any data can be found.
// Then it takes the new files a batch at a time: it loads the old pages that a
// batch seems to need, aligns the two in memory and writes a program.
package match

import (
	"cmp"
	"context"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/match/align"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/parallel"
)

// Old is a file of the old release.
type Old struct {
	block.Input
	// Unchanged says that the patch leaves the file alone, so that reading it
	// newly forbids users to edit it.
	Unchanged bool
	// Bases has a bit for each release that holds this very file. Inputs share
	// a block only if the AND of the Bases of what they read is the same.
	Bases uint64
}

// Options adjusts Encode.
type Options struct {
	Level block.Level
	// Progress, if set, is told of each further count of input bytes that are
	// done, by one goroutine at a time. The counts add up to the inputs' sizes.
	Progress func(bytes int64)
	// Memory, if set, replaces defaultMemory.
	Memory int64
}

// defaultMemory is for the batches under way. Garbage comes on top of it.
const defaultMemory = 900 << 20

// Encode stores blocks from which the inputs can be rebuilt out of old, and
// returns each input's extents. The result is the same on any count of cores.
func Encode(ctx context.Context, old []Old, inputs []block.Input, opt Options, store block.Store) ([][]manifest.Extent, error) {
	s := settingsFor(opt.Level)
	s.memory = cmp.Or(opt.Memory, s.memory)
	return encode(ctx, old, inputs, s, opt.Progress, store)
}

// settings are the choices that a level stands for, and the sizes of the work.
type settings struct {
	level  block.Level
	effort align.Effort
	// archives and executables turn the two transforms on.
	archives, executables bool
	// batchSize is the most content in a batch; programSize is the most in a program.
	batchSize, programSize int64
	memory                 int64
}

func settingsFor(level block.Level) settings {
	s := settings{
		level: level, effort: align.Effort{Seed: 15, Stride: 8, Tries: 4, Patience: 6, Idle: 8},
		archives: true, executables: true,
		batchSize: manifest.MaxBlockSize - 4<<20, programSize: manifest.MaxBlockSize, memory: defaultMemory,
	}
	switch level {
	case block.Fast:
		s.effort = align.Effort{Seed: 16, Stride: 16, Tries: 2, Patience: 5}
	case block.Max:
		s.effort = align.Effort{Seed: 8, Stride: 1, Tries: 32, Patience: 12, Idle: 64}
	}
	return s
}

// encoder is what all batches share. None of it changes while they run.
type encoder struct {
	settings
	inputs  []block.Input
	catalog *catalog
}

func encode(ctx context.Context, old []Old, inputs []block.Input, s settings, progress func(int64), store block.Store) ([][]manifest.Extent, error) {
	extents := make([][]manifest.Extent, len(inputs))
	if len(inputs) == 0 {
		return extents, nil
	}
	e := &encoder{settings: s, inputs: inputs}
	batches, err := e.prepare(ctx, old)
	if err != nil {
		return nil, err
	}
	pipeline := block.NewPipeline(ctx, e.memory, func(results []result) error {
		return deliver(results, extents, progress, store)
	})
	for _, batch := range batches {
		if pipeline.Go(e.cost(batch), func() ([]result, error) { return e.encodeBatch(ctx, batch) }) != nil {
			break
		}
	}
	if err := pipeline.Wait(); err != nil {
		return nil, err
	}
	return extents, nil
}

// prepare builds the catalog and divides the inputs into batches.
func (e *encoder) prepare(ctx context.Context, old []Old) ([][]piece, error) {
	oldFacts, err := e.examine(ctx, len(old), func(i int) (block.Input, bool) { return old[i].Input, old[i].worthReading() })
	if err != nil {
		return nil, err
	}
	newFacts, err := e.examine(ctx, len(e.inputs), func(i int) (block.Input, bool) { return e.inputs[i], true })
	if err != nil {
		return nil, err
	}
	dropSharedEntries(oldFacts, newFacts)
	if e.catalog, err = newCatalog(ctx, old, oldFacts); err != nil {
		return nil, err
	}
	return e.plan(newFacts), nil
}

// result is a finished block and the pieces that make up its output.
type result struct {
	block  block.Block
	pieces []piece
	// costs has each piece's manifest.Extent.Cost.
	costs []int64
}

func deliver(results []result, extents [][]manifest.Extent, progress func(int64), store block.Store) error {
	for _, r := range results {
		index, err := store(r.block)
		if err != nil {
			return err
		}
		var at int64
		for i, p := range r.pieces {
			extents[p.input] = append(extents[p.input], manifest.Extent{Block: index, Offset: at, Size: p.size, Cost: r.costs[i]})
			at += p.size
		}
		if progress != nil {
			progress(at)
		}
	}
	return nil
}

// workers is how many goroutines share one step of the work.
func workers() int { return min(parallel.Workers(), 8) }
