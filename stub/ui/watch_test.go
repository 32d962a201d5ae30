package ui

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stubsmith/stubsmith/stub/engine"
)

func TestMeter(t *testing.T) {
	const mb = 1 << 20
	var m meter
	for _, step := range []struct {
		second      int64
		phase       engine.Phase
		done, total int64
		want        string
	}{
		{0, engine.Checking, 0, 0, "-1 "},
		{1, engine.Writing, 0, 500 * mb, "0 0 B of 500 MB"},
		{2, engine.Writing, 25 * mb, 500 * mb, "50 25.0 MB of 500 MB"},
		{6, engine.Writing, 125 * mb, 500 * mb, "250 125 MB of 500 MB, about 20 seconds left"},
		// The drive slows down, and its early speed is forgotten.
		{11, engine.Writing, 130 * mb, 500 * mb, "260 130 MB of 500 MB, about 6 minutes left"},
		{12, engine.Committing, 1, 10, "1000 "},
		{13, engine.RunningHook, 0, 0, "-1 "},
	} {
		now := time.Unix(1000+step.second, 0)
		m.record(engine.Progress{Phase: step.phase, Done: step.done, Total: step.total}, now)
		s := m.status(now)
		want(t, s.phase, fmt.Sprint(s.bar, " ", s.amount), step.want)
	}
}

func TestWatchShowsDelegationAndRelaysQuestions(t *testing.T) {
	j := newJob(t)
	seen := make(chan struct{}, 1)
	j.run = func(_ context.Context, observer Observer) (outcome Outcome) {
		observer.Delegated(true)
		<-seen
		for observer.AskToClose([]string{"Editor"}) {
			outcome.Report.Bytes++
		}
		return outcome
	}
	show := func(s status) {
		if s.delegated && s.final && len(seen) == 0 {
			seen <- struct{}{}
		}
	}
	var asked []string
	outcome := watch(t.Context(), j, j.proposal, show, func(programs []string) bool {
		asked = append(asked, programs...)
		return len(asked) < 3
	})
	want(t, "questions and retries", fmt.Sprint(asked, outcome.Report.Bytes), "[Editor Editor Editor] 2")
}
