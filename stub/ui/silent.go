package ui

import (
	"context"
	"io"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// Silent returns the front end that runs the proposal with no questions and no
// window, and then prints the outcome.
func Silent(stdout, stderr io.Writer) Frontend {
	return func(job Job) Outcome {
		outcome := job.Run(context.Background(), job.Proposal(), unattended{})
		outcome.print(job.App(), stdout, stderr)
		return outcome
	}
}

// unattended is the Observer of a run that nobody watches.
type unattended struct{}

func (unattended) Progress(engine.Progress) {}
func (unattended) AskToClose([]string) bool { return false }
func (unattended) Delegated(bool)           {}

// Fail reports an error that came before there was a Job. Unless silent, it
// also shows it in a dialog on Windows.
func Fail(outcome Outcome, silent bool, stderr io.Writer) {
	outcome.printError(stderr)
	if !silent {
		showFailure(&outcome)
	}
}

// Show prints text. If stdout cannot be written to, as when an exe is started
// from Explorer, it shows the text in a dialog on Windows, unless silent.
func Show(text string, silent bool, stdout io.Writer) {
	_, err := io.WriteString(stdout, strings.TrimSuffix(text, "\n")+"\n")
	if !silent && (err != nil || stdout == io.Discard) {
		showText(text)
	}
}

func (o *Outcome) print(app *manifest.App, stdout, stderr io.Writer) {
	say(stdout, o.results(app)...)
	o.printError(stderr)
}

func (o *Outcome) printError(stderr io.Writer) {
	if o.Err != nil {
		say(stderr, textError+o.Err.Error())
		say(stderr, o.trouble()...)
	}
}

// say prints lines. A stream that is closed or absent must not fail an install,
// and leaves nowhere to report that.
func say(w io.Writer, lines ...string) {
	if len(lines) > 0 {
		_, _ = io.WriteString(w, strings.Join(lines, "\n")+"\n")
	}
}
