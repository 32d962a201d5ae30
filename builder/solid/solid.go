// Package solid packs files into the blocks of the solid layout.
package solid

import (
	"context"
	"fmt"
	"os"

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

// Pack hands the blocks that hold inputs to store, and returns each input's place.
func Pack(ctx context.Context, inputs []Input, opt Options, store block.Store) ([]Placed, error) {
	placed := make([]Placed, len(inputs))
	for i, in := range inputs {
		data, err := os.ReadFile(in.Disk)
		if err != nil {
			return nil, err
		}
		if int64(len(data)) != in.Size {
			return nil, fmt.Errorf("%s changed while it was being packed", in.Disk)
		}
		placed[i].Sum = manifest.SumOf(data)
		for len(data) > 0 {
			part := data[:min(len(data), 32<<20)]
			data = data[len(part):]
			entry, err := block.Compress(opt.Level, part)
			if err != nil {
				return nil, err
			}
			index, err := store(block.Block{Entry: entry, Row: manifest.Block{Component: in.Component, Size: entry.Size, Sum: manifest.SumOf(part)}})
			if err != nil {
				return nil, err
			}
			placed[i].Extents = append(placed[i].Extents, manifest.Extent{Block: index, Size: entry.Size})
		}
		if opt.Progress != nil {
			opt.Progress(in.Size)
		}
	}
	return placed, ctx.Err()
}
