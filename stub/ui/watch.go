package ui

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/stubsmith/stubsmith/stub/engine"
)

const (
	// fullBar is status.bar at the end of a phase, and unknownBar where that
	// end is not known.
	fullBar    = 1000
	unknownBar = -1

	redrawEvery = 100 * time.Millisecond
	// The pace is taken over one to two of these, so it follows a drive that
	// slows down once its cache is full.
	paceWindow = 5 * time.Second
	// An estimate from less than this would jump about.
	paceSettles = 2 * time.Second
)

// status is a run's progress, ready to be shown.
type status struct {
	phase, amount string
	bar           int
	// delegated says that another process does the work, and final that it is
	// too late to cancel.
	delegated, final bool
}

// watch runs a choice. It calls show at a steady rate, and ask when programs
// must be closed, both on the caller's goroutine. So a slow screen never slows
// the run.
func watch(ctx context.Context, job Job, choice Choice, show func(status), ask func([]string) bool) Outcome {
	w := &watcher{questions: make(chan []string), answers: make(chan bool)}
	done := make(chan Outcome)
	go func() { done <- job.Run(ctx, choice, w) }()
	ticker := time.NewTicker(redrawEvery)
	defer ticker.Stop()
	for {
		select {
		case outcome := <-done:
			return outcome
		case programs := <-w.questions:
			w.answers <- ctx.Err() == nil && ask(programs)
		case now := <-ticker.C:
			show(w.status(now))
		}
	}
}

// watcher is the Observer behind watch.
type watcher struct {
	questions chan []string
	answers   chan bool

	mu        sync.Mutex
	meter     meter
	delegated bool
}

func (w *watcher) Progress(progress engine.Progress) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.meter.record(progress, time.Now())
}

func (w *watcher) AskToClose(programs []string) bool {
	w.questions <- programs
	return <-w.answers
}

func (w *watcher) Delegated(delegated bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.delegated = delegated
}

func (w *watcher) status(now time.Time) status {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.delegated {
		return status{phase: textDelegated, bar: unknownBar, delegated: true, final: true}
	}
	return w.meter.status(now)
}

// meter turns reports of progress into a bar and a time left.
type meter struct {
	latest       engine.Progress
	older, newer sample
	wrote        bool
}

type sample struct {
	at   time.Time
	done int64
}

func (m *meter) record(progress engine.Progress, now time.Time) {
	here := sample{now, progress.Done}
	if m.older.at.IsZero() || progress.Phase != m.latest.Phase || progress.Done < m.latest.Done {
		m.older, m.newer = here, here
	} else if now.Sub(m.newer.at) >= paceWindow {
		m.older, m.newer = m.newer, here
	}
	m.latest = progress
	m.wrote = m.wrote || progress.Phase == engine.Writing
}

func (m *meter) status(now time.Time) status {
	if m.older.at.IsZero() {
		return status{phase: textStarting}
	}
	p := m.latest
	s := status{phase: phaseText(p.Phase), bar: unknownBar, final: p.Phase >= engine.RollingBack}
	switch {
	case m.wrote && (p.Phase == engine.Committing || p.Phase == engine.Cleaning):
		// These are brief next to writing. A bar that began again would alarm.
		s.bar = fullBar
	case p.Total > 0:
		s.bar = int(fullBar * min(1, float64(p.Done)/float64(p.Total)))
	}
	if p.Total > 0 && (p.Phase == engine.Checking || p.Phase == engine.Writing) {
		s.amount = fmt.Sprintf(textAmount, formatSize(p.Done), formatSize(p.Total)) + m.timeLeft(now)
	}
	return s
}

func (m *meter) timeLeft(now time.Time) string {
	elapsed, done, left := now.Sub(m.older.at), m.latest.Done-m.older.done, m.latest.Total-m.latest.Done
	if elapsed < paceSettles || done <= 0 || left <= 0 {
		return ""
	}
	switch seconds := int64(elapsed.Seconds() * float64(left) / float64(done)); {
	case seconds < 50:
		return fmt.Sprintf(textSecondsLeft, seconds/5*5+5)
	case seconds < 90:
		return textMinuteLeft
	case seconds < 90*60:
		return fmt.Sprintf(textMinutesLeft, (seconds+30)/60)
	default:
		return fmt.Sprintf(textHoursLeft, (seconds+1800)/3600)
	}
}
