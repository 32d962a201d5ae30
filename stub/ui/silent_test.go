package ui

import (
	"context"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/stub/engine"
)

func silently(t *testing.T, choice Choice, outcome Outcome) (stdout, stderr string) {
	j := newJob(t)
	j.app.Name, j.proposal = "100%s", choice
	j.proposal.Dir = "DIR"
	j.run = func(_ context.Context, observer Observer) Outcome {
		if observer.AskToClose([]string{"Editor"}) {
			t.Error("a silent run waits for a program to close")
		}
		return outcome
	}
	var out, errs strings.Builder
	Silent(&out, &errs)(j)
	return out.String(), errs.String()
}

func TestSilentSuccess(t *testing.T) {
	list := []string{"a", "b"}
	for _, c := range []struct {
		choice Choice
		report engine.Report
		stdout string
	}{
		{Choice{}, engine.Report{To: "1.1", Written: list}, "Installed 100%s 1.1 in DIR.\n"},
		{Choice{Action: Patch}, engine.Report{From: "1.1", UpToDate: true}, "Already up to date: 100%s 1.1 in DIR.\n"},
		{Choice{Action: Repair}, engine.Report{To: "1.1"}, "Installed 100%s 1.1 in DIR.\n"},
		{Choice{Action: Uninstall}, engine.Report{UpToDate: true}, "100%s is not installed in DIR.\n"},
		{Choice{Action: Recover}, engine.Report{}, "There is nothing to recover in DIR.\n"},
		{Choice{Action: Uninstall}, engine.Report{From: "1.0", Left: list},
			"Uninstalled 100%s 1.0 from DIR.\n" + textLeftIn + "\nleft: a\nleft: b\n"},
		{Choice{Action: Update}, engine.Report{From: "1.0", To: "1.1", Restart: true, Saved: list[:1], SavedIn: "S"},
			"Updated 100%s from 1.0 to 1.1 in DIR.\n" + textRestart + "\nFiles that were in the way are now in S\nsaved: a\n"},
		{Choice{DryRun: true}, engine.Report{Written: list, Removed: list[:1], Bytes: 2048},
			"Dry run. Files to write in DIR: 2 (2.0 KB). Files to remove: 1.\nwrite: a\nwrite: b\nremove: a\n"},
	} {
		stdout, stderr := silently(t, c.choice, Outcome{Report: c.report})
		want(t, "stdout", stdout, c.stdout)
		want(t, "stderr", stderr, "")
	}
}

func TestEveryActionHasItsWords(t *testing.T) {
	for action := Install; action <= Extract; action++ {
		stdout, _ := silently(t, Choice{Action: action}, Outcome{Report: engine.Report{Recovered: true}})
		if !strings.Contains(stdout, "100%s") || !strings.Contains(stdout, "DIR") || strings.Contains(stdout, "%!") {
			t.Errorf("action %d says %q", action, stdout)
		}
	}
}

func TestEveryErrorSaysWhatToDo(t *testing.T) {
	for cause, advice := range []string{
		"try again", "--help", "Download", "--repair", "--allow-downgrade", "Free some space", "Close the app", "again", "--repair",
	} {
		report := engine.Report{Missing: []string{"m"}, Changed: []string{"c"}}
		stdout, stderr := silently(t, Choice{}, Outcome{Err: failure(engine.Cause(cause)), Report: report, Log: "LOG"})
		want(t, "stdout", stdout, "missing: m\nchanged: c\n")
		if !strings.HasPrefix(stderr, "Error: cannot write a.txt\nNothing was changed.\n") ||
			!strings.Contains(stderr, advice) || !strings.HasSuffix(stderr, "\nLog: LOG\n") {
			t.Errorf("cause %d says %q", cause, stderr)
		}
	}
}

func TestAnErrorAfterARecoveryOwnsUpToIt(t *testing.T) {
	_, stderr := silently(t, Choice{}, Outcome{Err: failure(engine.Failed), Report: engine.Report{Recovered: true}})
	if !strings.Contains(stderr, textRecovered) || strings.Contains(stderr, textUnchanged) {
		t.Errorf("it says %q", stderr)
	}
}

func TestFailAndShowWriteToTheirStreams(t *testing.T) {
	var out strings.Builder
	Show("usage\n", true, &out)
	Fail(Outcome{Err: failure(engine.BadArguments)}, true, &out)
	want(t, "output", out.String(), "usage\nError: cannot write a.txt\nNothing was changed.\nRun with --help to see the options.\n")
}

func TestFormatSize(t *testing.T) {
	for size, text := range map[int64]string{
		0: "0 B", 999: "999 B", 1000: "1.0 KB", 102_348: "99.9 KB", 102_350: "100 KB",
		1<<20 - 1: "1.0 MB", 5 << 30: "5.0 GB", 1<<63 - 1: "8.0 EB",
	} {
		want(t, "size", formatSize(size), text)
	}
}
