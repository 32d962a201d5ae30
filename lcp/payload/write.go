package payload

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/stubsmith/stubsmith/lcp/delta"
	"github.com/stubsmith/stubsmith/lcp/filter"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

const (
	// maxWorkers is as many as a disk keeps busy.
	maxWorkers = 16
	// A plain entry above maxBuffered is decoded as a stream, in streamMemory.
	maxBuffered  = 8 << 20
	streamMemory = 64 << 20
	// A batch is the share of a block's files that one writer takes at a time.
	batchFiles = 32
	batchBytes = 4 << 20
	// smallJob is the size below which jobs are handed out in runs.
	smallJob = 64 << 10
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
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	w.writers = make(chan struct{}, workers)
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
	// writers has a token for each goroutine that is writing out a batch.
	writers chan struct{}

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
	for w.nextJob < min(len(jobs), first+batchFiles) {
		if w.nextJob++; jobs[w.nextJob-1].block.Size > smallJob {
			break
		}
	}
	return jobs[first:w.nextJob]
}

func (w *writer) work(jobs []job) error {
	for run := w.take(jobs); len(run) > 0; run = w.take(jobs) {
		for i := range run {
			var err error
			switch j := &run[i]; {
			case j.block.Coding == manifest.Delta:
				err = w.applyDelta(j)
			case j.block.Size > maxBuffered && j.entry.Path == w.Items[j.pieces[0].item].File.Path:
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

// decode handles a job whose output fits in memory.
func (w *writer) decode(j *job) error {
	sizes := []int64{j.entry.Size}
	if j.block.Coding != manifest.Raw {
		sizes = append(sizes, min(j.block.Size, filter.MaxScratch))
	}
	lease, err := w.memory.lease(transient(j), sizes...)
	if err != nil {
		return err
	}
	data, err := j.entry.ReadAll(lease.buffers[0])
	if err == nil && j.block.Coding != manifest.Raw {
		data, err = filter.Reverse(j.block.Coding, data, int(j.block.Size), lease.scratch)
	}
	lease.settle()
	if err == nil && (int64(len(data)) != j.block.Size || j.block.Sum != nil && !manifest.SumOf(data).Matches(j.block.Sum)) {
		err = w.mismatch(j)
	}
	if err != nil || j.block.Size == 0 {
		lease.release()
		return blame(j.part.name, err)
	}
	return w.spread(j.pieces, data, lease.release)
}

// transient returns what reading an entry allocates besides its content.
func transient(j *job) int64 {
	if j.entry.StoredSize == j.entry.Size {
		return 0
	}
	return j.entry.StoredSize
}

func (w *writer) mismatch(j *job) error {
	return errors.New("the data for " + w.Items[j.pieces[0].item].File.Path + " does not match its SHA-256")
}

// spread writes a block's pieces, with help if they are many, and calls release
// when the last is written.
func (w *writer) spread(pieces []piece, data []byte, release func()) error {
	if len(pieces) == 1 {
		defer release()
		return w.writePieces(pieces, data)
	}
	var pending atomic.Int32
	pending.Store(1)
	done := func() {
		if pending.Add(-1) == 0 {
			release()
		}
	}
	defer done()
	for len(pieces) > 0 {
		batch := pieces[:batchLength(pieces)]
		pieces = pieces[len(batch):]
		pending.Add(1)
		w.group.Go(func() error {
			defer done()
			w.writers <- struct{}{}
			defer func() { <-w.writers }()
			return w.writePieces(batch, data)
		})
	}
	return nil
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

// stream handles a large plain entry.
func (w *writer) stream(j *job) error {
	lease, err := w.memory.lease(streamMemory, 1<<20)
	if err != nil {
		return err
	}
	defer lease.release()
	return w.scatter(j, func(out io.Writer) error {
		content, err := j.entry.Open()
		if err != nil {
			return err
		}
		defer content.Close()
		_, err = io.CopyBuffer(out, content, lease.buffers[0][:1<<20])
		return err
	})
}

func (w *writer) applyDelta(j *job) error {
	// What a program needs is known only once it is read. Holding memory while
	// waiting for more could deadlock, so only one worker at a time does that.
	w.memory.growing.Lock()
	unlock := sync.OnceFunc(w.memory.growing.Unlock)
	defer unlock()
	lease, err := w.memory.lease(transient(j), j.entry.Size)
	if err != nil {
		return err
	}
	defer lease.release()
	program, err := j.entry.ReadAll(lease.buffers[0])
	if err != nil {
		return blame(j.part.name, err)
	}
	lease.settle()
	if err := lease.grow(delta.Memory(program)); err != nil {
		return err
	}
	unlock()
	old, err := openOld(j.block, w.Old)
	if err != nil {
		return err
	}
	defer old.close()
	return w.scatter(j, func(out io.Writer) error { return delta.Apply(out, j.block.Size, program, old) })
}

// scatter writes what produce writes to the job's pieces, as it comes.
func (w *writer) scatter(j *job, produce func(io.Writer) error) error {
	s := newScatterer(w, j.pieces)
	defer s.abandon()
	if j.block.Sum != nil {
		s.hash = sha256.New()
	}
	err := produce(s)
	if s.err != nil {
		return s.err
	}
	if err == nil && (s.offset != j.block.Size || s.hash != nil && !j.block.Sum.Matches(s.hash.Sum(nil))) {
		err = w.mismatch(j)
	}
	return blame(j.part.name, err)
}
