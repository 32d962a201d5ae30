package block

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestPipelineKeepsOrderAndBudget(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	synctest.Test(t, func(t *testing.T) {
		const budget, jobs = 100, 300
		var used atomic.Int64
		var overlapped atomic.Bool
		next := 0
		p := NewPipeline(t.Context(), budget, func(i int) error {
			if i != next {
				t.Errorf("result %d came in place of %d", i, next)
			}
			next++
			used.Add(-10)
			return nil
		})
		for i := range jobs {
			err := p.Go(Cost{Working: 20, Result: 10}, func() (int, error) {
				if now := used.Add(30); now > budget {
					t.Errorf("%d bytes are in use", now)
				} else if now >= 90 {
					overlapped.Store(true)
				}
				time.Sleep(time.Duration(1+i*7%13) * time.Second)
				used.Add(-20)
				return i, nil
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		if err := p.Wait(); err != nil || next != jobs || !overlapped.Load() {
			t.Errorf("error %v, %d results, overlapped %v", err, next, overlapped.Load())
		}
	})
}

func TestPipelineRunsJobsOverBudget(t *testing.T) {
	sum := 0
	p := NewPipeline(t.Context(), 10, func(i int) error { sum += i; return nil })
	for _, cost := range []Cost{{Working: 50}, {Result: 50}, {Working: 8, Result: 8}} {
		if err := p.Go(cost, func() (int, error) { return 1, nil }); err != nil {
			t.Fatal(err)
		}
	}
	if err := p.Wait(); err != nil || sum != 3 {
		t.Errorf("error %v, %d results", err, sum)
	}
}

func TestPipelineStopsAtTheFirstError(t *testing.T) {
	for _, source := range []string{"job", "deliver", "context"} {
		synctest.Test(t, func(t *testing.T) {
			want := errors.New(source + " failed")
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			fail := func(where string, i int) error {
				if where == source && i == 5 {
					return want
				}
				return nil
			}
			p := NewPipeline(ctx, 3, func(i int) error { return fail("deliver", i) })
			var err error
			for i := 0; err == nil && i < 100; i++ {
				if cause := fail("context", i); cause != nil {
					cancel(cause)
				}
				err = p.Go(Cost{Result: 1}, func() (int, error) { return i, fail("job", i) })
			}
			if last := p.Wait(); !errors.Is(err, want) || !errors.Is(last, want) {
				t.Errorf("Go gave %v and Wait %v, want %v", err, last, want)
			}
		})
	}
}
