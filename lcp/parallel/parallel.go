// Package parallel shares numbered jobs among the cores.
package parallel

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// maxWorkers is as many as a disk keeps busy.
const maxWorkers = 16

// Workers returns how many goroutines are worth giving work to.
func Workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// Each calls do for the numbers below n, starting them in order, until a call
// fails or ctx ends. Either also ends the context that do is given.
func Each(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	return With(ctx, Workers(), n, func(ctx context.Context, _ *struct{}, i int) error { return do(ctx, i) })
}

// With is Each on that many goroutines. Each has a scratch value of its own,
// which must not affect any result.
func With[S any](ctx context.Context, workers, n int, do func(ctx context.Context, scratch *S, i int) error) error {
	group, inner := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(workers, n) {
		group.Go(func() error {
			var scratch S
			for done := 0; inner.Err() == nil; done++ {
				i := int(next.Add(1) - 1)
				if i >= n {
					break
				}
				Pace(done)
				if err := do(inner, &scratch, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// Pace is for a goroutine to call with the count of files that it has handled. Go
// takes one that has run for 10 ms off its processor in mid system call, and then
// polls for more such. Under Wine that polling costs a tenth of an install's time.
func Pace(files int) {
	if files%8 == 0 {
		runtime.Gosched()
	}
}
