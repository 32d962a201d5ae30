package payload

import (
	"context"
	"slices"
	"sync"

	"github.com/stubsmith/stubsmith/lcp"
)

// budget is the memory for decoding. The rest of an installer's 256 MB is for
// its lists of files, and for garbage.
const budget = 128 << 20

// memory lends out the budget, and keeps returned buffers for the next block:
// a fresh page costs more to map than to decode into.
type memory struct {
	ctx context.Context
	// growing is held from a lease until its grow.
	growing sync.Mutex

	mu    sync.Mutex
	freed *sync.Cond
	// lent is in use, and idle is the capacity of the spare buffers.
	lent, idle int64
	spare      [][]byte
}

func newMemory(ctx context.Context) *memory {
	m := &memory{ctx: ctx}
	m.freed = sync.NewCond(&m.mu)
	return m
}

// lease is one job's memory: its buffers, and an allowance for what it allocates.
type lease struct {
	*memory
	buffers [][]byte
	held    int64
}

// lease waits until there is room for the allowance and buffers of these sizes.
// A job that needs more than the budget runs alone.
func (m *memory) lease(allowance int64, sizes ...int64) (*lease, error) {
	l := &lease{memory: m}
	need := allowance
	for _, size := range sizes {
		need += size
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := l.await(need); err != nil {
		return nil, err
	}
	l.add(allowance)
	for _, size := range sizes {
		l.buffers = append(l.buffers, m.take(size+lcp.ReadAllSlack))
		l.add(int64(cap(l.buffers[len(l.buffers)-1])))
	}
	m.trim()
	return l, nil
}

func (l *lease) await(need int64) error {
	for l.lent > l.held && l.lent+need > budget && l.ctx.Err() == nil {
		l.freed.Wait()
	}
	return l.ctx.Err()
}

func (l *lease) add(bytes int64) { l.held, l.lent = l.held+bytes, l.lent+bytes }

// take returns the smallest spare buffer that fits and is not far too large, or
// a new one.
func (m *memory) take(size int64) []byte {
	best := -1
	for i, b := range m.spare {
		if room := int64(cap(b)); room >= size && room <= max(16*size, maxBuffered+1<<20) && (best < 0 || cap(b) < cap(m.spare[best])) {
			best = i
		}
	}
	if best < 0 {
		// Rounding up lets later blocks reuse it. Pages that stay unused cost nothing.
		unit := int64(smallJob)
		if size > smallJob {
			unit = 1 << 20
		}
		return make([]byte, 0, (size+unit-1)/unit*unit)
	}
	b := m.spare[best]
	m.spare, m.idle = slices.Delete(m.spare, best, best+1), m.idle-int64(cap(b))
	return b
}

// trim drops spare buffers, oldest first, until all fits the budget.
func (m *memory) trim() {
	for len(m.spare) > 0 && m.lent+m.idle > budget {
		m.idle -= int64(cap(m.spare[0]))
		m.spare = slices.Delete(m.spare, 0, 1)
	}
}

// scratch returns the first buffer.
func (l *lease) scratch(size int) []byte { return l.buffers[0][:size] }

// grow waits for a further allowance.
func (l *lease) grow(allowance int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.await(allowance)
	l.add(allowance)
	l.trim()
	return err
}

func (l *lease) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.add(-l.held)
	for _, b := range l.buffers {
		l.spare, l.idle = append(l.spare, b), l.idle+int64(cap(b))
	}
	l.trim()
	l.freed.Broadcast()
}
