package solid

import (
	"cmp"
	"context"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/lcp/parallel"
)

// file is an input on its way into blocks.
type file struct {
	*Input
	// index is its place among the inputs.
	index int
	class class
	// extension is in lower case, and empty for a program.
	extension string
	// limit is the most that a block may hold when this file adds to it.
	limit int
	// ahead is the size of this file and the later ones that may share its blocks.
	ahead int64
	// opens says that it starts a new block.
	opens bool
}

const (
	// The first block takes up to firstBlock bytes in files of up to firstFile.
	firstBlock = 1 << 20
	firstFile  = 4 << 10
	// soloSize is the total below which a block of its own would save no time.
	soloSize = 4 << 20
)

// arrange returns the inputs in the order in which they are packed.
func arrange(ctx context.Context, inputs []Input, level block.Level) ([]file, error) {
	files := make([]file, len(inputs))
	err := parallel.Each(ctx, len(inputs), func(_ context.Context, i int) error {
		files[i] = file{Input: &inputs[i], index: i, class: data, extension: strings.ToLower(path.Ext(inputs[i].Path))}
		if inputs[i].Size <= sampleSize {
			return nil
		}
		return files[i].classify()
	})
	if err != nil {
		return nil, err
	}
	if level != block.Max {
		markFirst(files)
	}
	slices.SortFunc(files, func(a, b file) int {
		if order := cmp.Or(strings.Compare(a.Component, b.Component), cmp.Compare(a.class, b.class),
			strings.Compare(a.extension, b.extension)); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.index, b.index))
	})
	for run := range runs(files, func(a, b *file) bool { return a.Component == b.Component && a.class.lane() == b.class.lane() }) {
		planBlocks(run, blockLimit(run[0].class, level))
	}
	return files, nil
}

// markFirst picks the base's smallest files for a block that decodes at once,
// so that an install has files to create while the large blocks decode.
func markFirst(files []file) {
	var small []*file
	var total int64
	for i := range files {
		if f := &files[i]; f.Component == "" {
			total += f.Size
			if f.Size <= firstFile {
				small = append(small, f)
			}
		}
	}
	if total < soloSize {
		return
	}
	slices.SortFunc(small, func(a, b *file) int {
		return cmp.Or(cmp.Compare(a.Size, b.Size), strings.Compare(a.Path, b.Path))
	})
	room := int64(firstBlock)
	for _, f := range small {
		if room -= f.Size; room < 0 {
			break
		}
		f.class = first
	}
}

// blockLimit leaves room for the filter's list of spans in a round size.
func blockLimit(c class, level block.Level) int64 {
	switch {
	case c != media:
		return 32<<20 - listRoom
	case level == block.Max:
		return 16<<20 - listRoom
	}
	// Eight times the size would gain under 1%, and install more slowly.
	return 4<<20 - listRoom
}

// planBlocks divides files that may share blocks. A group of like files that
// would be cut in two starts a new block, unless that leaves the last one small.
func planBlocks(files []file, limit int64) {
	files[0].opens = true
	used, ahead := int64(0), totalSize(files)
	for group := range runs(files, func(a, b *file) bool { return a.class == b.class && a.extension == b.extension }) {
		size := totalSize(group)
		if used+size > limit && used > limit/2 {
			group[0].opens, used = true, 0
		}
		used = (used + size) % limit
		for i := range group {
			group[i].limit, group[i].ahead = int(limit), ahead
			ahead -= group[i].Size
		}
	}
}

func totalSize(files []file) int64 {
	var total int64
	for i := range files {
		total += files[i].Size
	}
	return total
}

// runs yields the stretches of files in which each is like the first.
func runs(files []file, like func(a, b *file) bool) iter.Seq[[]file] {
	return func(yield func([]file) bool) {
		for start, end := 0, 0; start < len(files); start = end {
			for end < len(files) && like(&files[start], &files[end]) {
				end++
			}
			if !yield(files[start:end]) {
				return
			}
		}
	}
}
