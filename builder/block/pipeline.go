package block

import (
	"context"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// Cost is the memory that a job needs, in bytes.
type Cost struct {
	// Working is needed until the job returns.
	Working int64
	// Result is needed until its result has been delivered.
	Result int64
}

// maxWaiting bounds the results that wait behind a slow job, however small.
const maxWaiting = 1024

// collectEvery is the size of the results after which garbage goes back to the
// system. Left alone, the runtime would let it grow as large as the budget. A
// collection is cheap, as most of the heap holds no pointers.
const collectEvery = 30 << 20

// Pipeline runs jobs on all cores, within a memory budget, and delivers their
// results one at a time in the order in which the jobs were added. Go and Wait
// must not be called concurrently.
type Pipeline[T any] struct {
	ctx    context.Context
	group  *errgroup.Group
	budget int64
	memory *semaphore.Weighted
	cores  *semaphore.Weighted
	queue  chan *pending[T]
}

type pending[T any] struct {
	cost   Cost
	result chan T
}

// NewPipeline returns a pipeline whose jobs together need at most budget bytes.
// The first error, from a job, deliver or ctx, stops it. The caller must call Wait.
func NewPipeline[T any](ctx context.Context, budget int64, deliver func(T) error) *Pipeline[T] {
	group, ctx := errgroup.WithContext(ctx)
	p := &Pipeline[T]{
		ctx: ctx, group: group, budget: budget,
		memory: semaphore.NewWeighted(budget),
		cores:  semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
		queue:  make(chan *pending[T], maxWaiting),
	}
	group.Go(func() error { return p.deliverAll(deliver) })
	return p
}

// Go waits for a core and for memory, and starts job. One that costs more than
// the budget runs alone. If the pipeline has stopped, Go returns the reason.
func (p *Pipeline[T]) Go(cost Cost, job func() (T, error)) error {
	cost.Result = min(cost.Result, p.budget)
	cost.Working = min(cost.Working, p.budget-cost.Result)
	if p.cores.Acquire(p.ctx, 1) != nil || p.memory.Acquire(p.ctx, cost.Working+cost.Result) != nil {
		return context.Cause(p.ctx)
	}
	next := &pending[T]{cost: cost, result: make(chan T, 1)}
	select {
	case p.queue <- next:
	case <-p.ctx.Done():
		return context.Cause(p.ctx)
	}
	p.group.Go(func() error {
		result, err := job()
		if err != nil {
			return err
		}
		p.memory.Release(cost.Working)
		p.cores.Release(1)
		next.result <- result
		return nil
	})
	return nil
}

// Wait returns once no job runs and, unless there is an error, every result
// has been delivered.
func (p *Pipeline[T]) Wait() error {
	close(p.queue)
	return p.group.Wait()
}

func (p *Pipeline[T]) deliverAll(deliver func(T) error) error {
	var delivered int64
	for next := range p.queue {
		select {
		case result := <-next.result:
			if err := deliver(result); err != nil {
				return err
			}
		case <-p.ctx.Done():
			return context.Cause(p.ctx)
		}
		if delivered += next.cost.Result; delivered >= collectEvery {
			delivered = 0
			debug.FreeOSMemory()
		}
		p.memory.Release(next.cost.Result)
	}
	return context.Cause(p.ctx)
}
