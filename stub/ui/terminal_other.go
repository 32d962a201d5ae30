//go:build !windows

package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A terminal has no dialogs: the streams have said it all.
func showFailure(*Outcome) {}
func showText(string)      {}

func interactive(stdout, stderr io.Writer, m mode) Frontend {
	return func(job Job) Outcome {
		f := newForm(job)
		if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
			return unseen(f, m, errors.New(textNoTerminal), stdout, stderr)
		}
		t := &terminal{form: f, prompter: newPrompter(os.Stdin, stdout), mode: m, stderr: stderr}
		return t.converse()
	}
}

// terminal is the dialogue on Linux.
type terminal struct {
	*form
	*prompter
	mode   mode
	stderr io.Writer
}

func (t *terminal) converse() Outcome {
	choice := t.proposal
	asks := t.mode == asking && choice.needsAnswers()
	if asks {
		var agreed bool
		if choice, agreed = t.interview(); !agreed {
			say(t.out, textCancelled+". "+textUnchanged)
			return leftEarly(t.proposal)
		}
	}
	outcome := t.run(choice)
	for t.mode != watching && choice.needsAnswers() && outcome.retryable() && !outcome.Shown && t.confirm(textAskRetry, false) {
		outcome = t.run(choice)
	}
	if asks && outcome.launchable(t.app) && t.confirm(fmt.Sprintf(textAskLaunch, t.app.Name), false) {
		if err := t.job.Launch(outcome.Choice); err != nil {
			say(t.stderr, textError+fmt.Sprintf(textNoLaunch, t.app.Name)+": "+err.Error())
		}
	}
	return outcome
}

func (t *terminal) run(choice Choice) Outcome {
	bar := &progressLine{out: t.out}
	ask := func(programs []string) bool {
		if t.mode == watching {
			return false
		}
		bar.clear()
		say(t.out, listed([]string{textInUseTitle + ":"}, "  ", programs)...)
		return t.confirm(textAskClosed, true)
	}
	outcome := watch(context.Background(), t.job, choice, bar.show, ask)
	bar.clear()
	if !outcome.Shown && (t.mode != assisting || outcome.newsworthy()) {
		outcome.print(t.app, t.out, t.stderr)
	}
	return outcome
}

// progressLine is the line that is redrawn during a run. As in say, errors in
// drawing it are dropped.
type progressLine struct {
	out   io.Writer
	bar   *progressbar.ProgressBar
	shown status
}

func (l *progressLine) show(s status) {
	if s == l.shown {
		return
	}
	if s.phase != l.shown.phase || s.bar == unknownBar {
		l.clear()
	}
	l.shown = s
	switch {
	case s.delegated: // The terminal is the child's, which may ask for a password.
	case s.bar == unknownBar:
		_, _ = io.WriteString(l.out, s.phase)
	default:
		l.draw(s)
	}
}

func (l *progressLine) draw(s status) {
	if l.bar == nil {
		// One step more than can be reached: a bar that is full draws no more.
		l.bar = progressbar.NewOptions(fullBar+1, progressbar.OptionSetWriter(l.out),
			progressbar.OptionSetWidth(15), progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd())
	}
	// A line that wrapped could not be redrawn.
	text := []rune(strings.TrimSpace(s.phase + " " + s.amount))
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		text = text[:min(len(text), max(0, width-26))]
	}
	_ = l.bar.Set(s.bar)
	l.bar.Describe(string(text))
}

func (l *progressLine) clear() {
	if l.shown.phase != "" && !l.shown.delegated {
		_, _ = io.WriteString(l.out, "\r\x1b[K")
	}
	l.bar, l.shown = nil, status{}
}
