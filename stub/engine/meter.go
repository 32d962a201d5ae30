package engine

import (
	"context"
	"sync"
)

// meter reports progress from many goroutines, and tells them of a cancel.
type meter struct {
	ctx    context.Context
	report func(Progress)

	mu    sync.Mutex
	state Progress
}

func (m *meter) start(phase Phase, total int64) {
	m.update(func(p *Progress) { *p = Progress{Phase: phase, Total: total} })
}

func (m *meter) count(done int64) {
	m.update(func(p *Progress) { p.Done = min(p.Done+done, p.Total) })
}

// add is count for work that does not watch the context itself.
func (m *meter) add(done int64) error {
	m.count(done)
	return m.ctx.Err()
}

func (m *meter) update(change func(*Progress)) {
	if m.report == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.state)
	m.report(m.state)
}
