package payload

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/filter"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/parallel"
)

const (
	// A plain entry above maxBuffered is decoded as a stream, in streamMemory.
	maxBuffered  = 8 << 20
	streamMemory = 64 << 20
	streamBuffer = 2 << 20
	// Jobs of up to smallJob bytes are handed out in runs of up to maxRun.
	smallJob = 64 << 10
	maxRun   = 32
)

// Write makes the requested files, on all cores and in bounded memory. A block
// of a setup is checked before any of it is written. A delta or a large plain
// entry is checked as it ends, so outputs count only if Write returns nil.
func (p *Package) Write(ctx context.Context, request Request) error {
	jobs, err := p.jobs(request.Items)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	w := &writer{Request: request, ctx: ctx, group: group, memory: newMemory(ctx), files: make([]file, len(request.Items))}
	for i, item := range request.Items {
		w.files[i].left = item.File.Size
	}
	for _, j := range jobs {
		if !j.plain {
			w.largest = [2]int64{max(w.largest[0], j.entry.RecordSize()), max(w.largest[1], j.entry.Size)}
		}
	}
	workers := parallel.Workers()
	w.helpers = make(chan struct{}, workers)
	for range workers {
		group.Go(func() error { return w.work(jobs) })
	}
	group.Go(w.makeEmptyFiles)
	return group.Wait()
}

// writer is one call of Write.
type writer struct {
	Request
	ctx    context.Context
	group  *errgroup.Group
	memory *memory
	files  []file
	// largest is the size of the largest block, as stored and as decompressed.
	largest [2]int64
	// helpers has a token for each goroutine that is helping to write a block.
	helpers chan struct{}

	mu      sync.Mutex
	nextJob int
}

func (w *writer) makeEmptyFiles() error {
	for i, item := range w.Items {
		if item.File.Size == 0 {
			if err := w.writePieces([]piece{{item: i}}, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// take returns the next job, or a run of small ones: those lie in one folder,
// where two workers would wait for each other.
func (w *writer) take(jobs []job) []job {
	w.mu.Lock()
	defer w.mu.Unlock()
	first := w.nextJob
	for w.nextJob < min(len(jobs), first+maxRun) {
		if w.nextJob++; jobs[w.nextJob-1].block.Size > smallJob {
			break
		}
	}
	return jobs[first:w.nextJob]
}

func (w *writer) work(jobs []job) error {
	for run := w.take(jobs); len(run) > 0; run = w.take(jobs) {
		for i := range run {
			parallel.Pace(i)
			var err error
			switch j := &run[i]; {
			case j.block.Coding == manifest.Delta:
				err = w.applyDelta(j)
			case j.plain && max(j.entry.Size, j.entry.StoredSize) > maxBuffered:
				err = w.stream(j)
			default:
				err = w.decode(j)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// decode handles a job whose output fits in memory. It returns when that has
// been written: decoding further ahead would only touch more memory.
func (w *writer) decode(j *job) error {
	lease, data, err := w.load(j)
	if err != nil {
		return err
	}
	defer lease.release()
	if j.block.Coding != manifest.Raw {
		data, err = filter.Reverse(j.block.Coding, data, int(j.block.Size), lease.scratch)
	}
	if err == nil && (int64(len(data)) != j.block.Size || j.plain && !j.block.Sum.Allows(data)) {
		err = w.mismatch(j)
	}
	if err != nil || j.block.Size == 0 {
		return blame(j.part.name, err)
	}
	return w.spread(j.pieces, data)
}

// load reads and decompresses a job's entry. The caller releases the lease.
func (w *writer) load(j *job) (*lease, []byte, error) {
	// The first buffer takes the stored bytes, and then serves a filter.
	sizes := [2]int64{j.entry.RecordSize(), j.entry.Size}
	if filtered := j.block.Coding != manifest.Raw && j.block.Coding != manifest.Delta; filtered {
		sizes[0] = max(sizes[0], min(j.block.Size, filter.MaxScratch))
	} else if j.entry.StoredSize == j.entry.Size {
		sizes[1] = 0
	}
	// Large buffers are all of one size, so that none is ever outgrown.
	for i, size := range sizes {
		if size > maxBuffered {
			sizes[i] = max(size, w.largest[i])
		}
	}
	l, err := w.memory.lease(0, sizes[:]...)
	if err != nil {
		return nil, nil, err
	}
	entry, data, err := j.entry.ReadRaw(l.buffers[0])
	if err == nil && !j.plain && j.block.Coding != manifest.Delta && !j.block.Sum.Allows(data) {
		err = w.mismatch(j)
	}
	if err == nil {
		data, err = j.entry.Decode(entry, data, l.buffers[1])
	}
	if err != nil {
		l.release()
		return nil, nil, blame(j.part.name, err)
	}
	if entry.Method == lcp.None {
		l.buffers[0], l.buffers[1] = l.buffers[1], l.buffers[0] // the first is in use
	}
	return l, data, nil
}

func (w *writer) mismatch(j *job) error {
	return errors.New("the data for " + w.Items[j.pieces[0].item].File.Path + " does not match its SHA-256")
}
