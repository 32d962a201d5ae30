package match

import (
	"context"
	"maps"
	"slices"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/match/align"
)

// What reading an old file must save, in compressed bytes.
const (
	// changedPrice is what naming it adds to the manifest.
	changedPrice = 40
	// UnchangedPrice is for taking away the freedom to edit it.
	UnchangedPrice = 64 << 10
	// copyPrice is roughly what one copy takes.
	copyPrice = 4
)

func (o *Old) price() int {
	if o.Unchanged {
		return UnchangedPrice
	}
	return changedPrice
}

func (o *Old) worthReading() bool { return o.Size > int64(o.price()) }

// fileAt returns the old file that a position in the window comes from.
func (b *batch) fileAt(at int) int {
	return b.catalog.sources[b.window.stretches[b.window.stretchAt(at)].source].File
}

func (b *batch) isBanned(at int) bool { return b.banned[b.fileAt(at)] }

// dropUnpaidReads bans the old files that save less than their price, and
// aligns again what was copied from them.
func (b *batch) dropUnpaidReads(ctx context.Context, index *align.Index) error {
	if err := b.banUnpaid(); err != nil || len(b.banned) == 0 {
		return err
	}
	var jobs []job
	for i := range b.members {
		jobs = b.addRepairs(jobs, &b.members[i])
	}
	return b.realign(ctx, index, jobs)
}

// addRepairs adds a job for each gap that banned matches leave between others.
func (b *batch) addRepairs(jobs []job, m *member) []job {
	start, shift, damaged := m.start, 0, false
	for _, match := range m.matches {
		if b.isBanned(match.Old) {
			damaged = true
			continue
		}
		if damaged {
			jobs = b.addJobs(jobs, m, align.Range{Start: start, End: match.New}, shift)
		}
		start, shift, damaged = match.New+match.Size, match.Old-match.New, false
	}
	if damaged {
		jobs = b.addJobs(jobs, m, align.Range{Start: start, End: m.end}, shift)
	}
	return jobs
}

// usage is what is copied from an old file.
type usage struct {
	copies, size int
	// sample is the first of the bytes.
	sample []byte
}

// banUnpaid judges each old file by how well the bytes copied from it would
// have compressed.
func (b *batch) banUnpaid() error {
	uses := b.usages()
	b.banned = map[int]bool{}
	for _, file := range slices.Sorted(maps.Keys(uses)) {
		use := uses[file]
		packed, err := block.Compress(block.Fast, use.sample)
		if err != nil {
			return err
		}
		saved := int64(len(packed.Stored))*int64(use.size)/int64(len(use.sample)) - int64(copyPrice*use.copies)
		if saved < int64(b.catalog.old[file].price()) {
			b.banned[file] = true
		}
	}
	return nil
}

func (b *batch) usages() map[int]*usage {
	uses := map[int]*usage{}
	for i := range b.members {
		for _, m := range b.members[i].matches {
			file := b.fileAt(m.Old)
			if uses[file] == nil {
				uses[file] = new(usage)
			}
			use := uses[file]
			room := 32*b.catalog.old[file].price() - len(use.sample)
			use.sample = append(use.sample, b.content[m.New:m.New+min(m.Size, room)]...)
			use.copies, use.size = use.copies+1, use.size+m.Size
		}
	}
	return uses
}
