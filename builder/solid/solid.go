// Package solid packs files into the blocks of the solid layout.
//
// Files are sorted, read and hashed in parallel, deduplicated into blocks one
// piece at a time, and the blocks are filtered and compressed in parallel. Only
// the middle step decides anything, so the result is the same on any core count.
package solid

import (
	"context"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Input is a file to pack, and the component that owns it.
type Input struct {
	block.Input
	Component string
}

// Placed says where a file's bytes went.
type Placed struct {
	// Sum is the SHA-256 of the bytes that were packed.
	Sum manifest.Sum
	// Extents all have explicit sizes. An empty file has none.
	Extents []manifest.Extent
}

// Options adjusts Pack.
type Options struct {
	Level block.Level
	// Progress, if set, is told of each further count of input bytes that are
	// done, by one goroutine at a time. The counts add up to the inputs' sizes.
	Progress func(bytes int64)
}

// The memory of the two parallel steps. The rest of the 1 GB that a build may
// use goes to the open block, the index of chunks, and garbage.
const (
	readBudget     = 32 << 20
	compressBudget = 448 << 20
)

// Pack hands the blocks that hold inputs to store, and returns each input's
// place. A file that changes while it is read is an error.
func Pack(ctx context.Context, inputs []Input, opt Options, store block.Store) ([]Placed, error) {
	files, err := arrange(ctx, inputs, opt.Level)
	if err != nil {
		return nil, err
	}
	blocks := newWriter(ctx, opt, store)
	placer := newPlacer(len(inputs), blocks)
	err = read(ctx, files, placer.place)
	if err = blocks.close(err); err != nil {
		return nil, err
	}
	for _, placed := range placer.placed {
		for i := range placed.Extents {
			placed.Extents[i].Block = blocks.indexes[placed.Extents[i].Block]
		}
	}
	return placer.placed, nil
}
