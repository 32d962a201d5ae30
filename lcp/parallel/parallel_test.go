package parallel_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stubsmith/stubsmith/lcp/parallel"
)

func TestEveryNumberComesOnce(t *testing.T) {
	for _, n := range []int{0, 1, 3, 1000} {
		calls := make([]int, n)
		err := parallel.Each(t.Context(), n, func(_ context.Context, i int) error {
			calls[i]++
			return nil
		})
		if err != nil || slices.ContainsFunc(calls, func(count int) bool { return count != 1 }) {
			t.Errorf("%d jobs: got the calls %v and the error %v", n, calls, err)
		}
	}
}

func TestTheFirstFailureStopsTheOthers(t *testing.T) {
	failure := errors.New("job 3 failed")
	var started atomic.Int64
	err := parallel.With(t.Context(), 4, 1000, func(ctx context.Context, _ *int, i int) error {
		if started.Add(1); i == 3 {
			return failure
		}
		<-ctx.Done()
		return ctx.Err()
	})
	if !errors.Is(err, failure) || started.Load() != 4 {
		t.Errorf("got %v after %d jobs, want job 3's error after 4", err, started.Load())
	}
}

func TestACancelIsReportedWithItsCause(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("interrupted")
	var started int
	err := parallel.With(ctx, 1, 1000, func(context.Context, *int, int) error {
		started++
		cancel(cause)
		return nil
	})
	if !errors.Is(err, cause) || started != 1 {
		t.Errorf("got %v after %d jobs, want the cause after 1", err, started)
	}
}
