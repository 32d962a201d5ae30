package ui

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// footer returns the buttons, with a disabled one in brackets and ^ for a shield.
func footer(p *page) string {
	var labels []string
	for _, b := range append(p.buttons(), p.exit()) {
		if b.shield {
			b.label += "^"
		}
		if b.disabled {
			b.label = "[" + b.label + "]"
		}
		labels = append(labels, b.label)
	}
	return strings.Join(labels, ", ")
}

func TestButtonsOfTheForm(t *testing.T) {
	for wanted, prepare := range map[string]func(*fakeJob){
		"&Install, Cancel":                       func(*fakeJob) {},
		"&Install^, Cancel":                      func(j *fakeJob) { j.proposal.Scope = manifest.ScopeMachine },
		"&Update a&&b to 1.1, Cancel":            func(j *fakeJob) { j.install(j.proposal.Dir, "a&b", Update) },
		"&Update, Cancel":                        func(j *fakeJob) { j.install(j.proposal.Dir, "1.1", Patch) },
		"&Repair, [&Modify], &Uninstall, Cancel": func(j *fakeJob) { j.install(j.proposal.Dir, "1.1", Repair, Modify, Uninstall) },
		"&Repair, &Uninstall, Cancel": func(j *fakeJob) {
			j.app.Components, j.app.Launch = nil, ""
			j.install(j.proposal.Dir, "1.1", Repair, Modify, Uninstall)
		},
		"&Roll back, &Uninstall, Cancel": func(j *fakeJob) {
			j.install(j.proposal.Dir, "1.1", Uninstall, Rollback)
			j.proposal.Action = Rollback
		},
		"&Uninstall, Cancel": func(j *fakeJob) {
			j.install(j.proposal.Dir, "1.0", Update)
			j.proposal.Action = Uninstall
		},
		"[&Install], Cancel": func(j *fakeJob) {
			j.folders[j.proposal.Dir] = Situation{Actions: []Action{Install}, Problem: failure(engine.Failed)}
		},
	} {
		j := newJob(t)
		prepare(j)
		want(t, "buttons", footer(newPage(j.form(), asking)), wanted)
	}
}

func TestAChangeMakesModifyTheDefault(t *testing.T) {
	j := newJob(t)
	j.install(j.proposal.Dir, "1.1", Repair, Modify, Uninstall)
	p := newPage(j.form(), asking)
	idle := p.offers(Modify)
	p.form.toggle("music")
	want(t, "offered", fmt.Sprint(idle, p.offers(Modify)), "false true")
	want(t, "buttons", footer(p), "&Modify, &Repair, &Uninstall, Cancel")
	want(t, "selections", fmt.Sprint(p.form.choice(Modify).Components, p.form.choice(Repair).Components), "[en music] [en]")
}

func TestHowThePageEnds(t *testing.T) {
	saved := engine.Report{Saved: []string{"a"}}
	for name, c := range map[string]struct {
		mode    mode
		outcome Outcome
		// buttons is empty if the window closes.
		buttons string
	}{
		"success":           {asking, Outcome{}, "&Launch, Close"},
		"restart":           {asking, Outcome{Report: engine.Report{Restart: true}}, "Close"},
		"uninstalled":       {asking, Outcome{Choice: Choice{Action: Uninstall}}, "Close"},
		"disk full":         {asking, Outcome{Err: failure(engine.DiskFull)}, "&Retry, &Back, Close"},
		"damaged":           {asking, Outcome{Err: failure(engine.Damaged)}, "&Back, Close"},
		"shown by a child":  {asking, Outcome{Err: failure(engine.Busy), Shown: true}, ""},
		"passive failure":   {watching, Outcome{Err: failure(engine.Busy)}, ""},
		"child's success":   {assisting, Outcome{}, ""},
		"child's cancel":    {assisting, Outcome{Err: failure(engine.Cancelled)}, ""},
		"child's failure":   {assisting, Outcome{Err: failure(engine.Busy)}, "&Retry, Close"},
		"child saved files": {assisting, Outcome{Report: saved}, "Close"},
	} {
		p, got := newPage(newJob(t).form(), c.mode), ""
		if p.end(c.outcome) {
			got = footer(p)
		}
		want(t, name, got, c.buttons)
	}
}

func TestStagesOfARun(t *testing.T) {
	p := newPage(newJob(t).form(), asking)
	p.begin(p.form.choice(Install))
	want(t, "running", footer(p), "Cancel")
	p.status.final = true
	want(t, "too late", footer(p), "[Cancel]")
	p.block([]string{"Editor"})
	want(t, "blocked", footer(p)+"; "+p.message.lines[2], "&Retry, Cancel; • Editor")
	p.end(Outcome{Err: &engine.Error{Cause: engine.Cancelled, Err: failure(0), Unfinished: true}})
	if body := p.message.body(); !strings.Contains(body, textUnfinished) || strings.Contains(body, textUnchanged) {
		t.Errorf("a cancel that could not roll back says %q", body)
	}
	p.back()
	want(t, "back", fmt.Sprint(footer(p), " ", p.form.stale), "&Install, Cancel true")
}

func TestALongMessageIsCut(t *testing.T) {
	m := message{lines: make([]string, maxLines+7)}
	want(t, "body", m.body(), strings.Repeat("\n", maxLines)+"…and 7 more lines.")
}
