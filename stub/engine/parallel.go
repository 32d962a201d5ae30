package engine

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/stubsmith/stubsmith/lcp/payload"
)

// inParallel calls job for 0 to count-1 on all cores, until one call fails.
func inParallel(count int, job func(int) error) error {
	var group errgroup.Group
	var next atomic.Int64
	for range min(count, runtime.GOMAXPROCS(0), 16) {
		group.Go(func() error {
			for done := 1; ; done++ {
				if done%8 == 0 {
					payload.Pace()
				}
				i := int(next.Add(1) - 1)
				if i >= count {
					return nil
				}
				if err := job(i); err != nil {
					next.Store(int64(count))
					return err
				}
			}
		})
	}
	return group.Wait()
}
