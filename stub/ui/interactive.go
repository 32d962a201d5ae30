package ui

import (
	"io"

	"github.com/stubsmith/stubsmith/stub/engine"
)

// mode says how much an interactive front end asks.
type mode int

const (
	// asking offers the page, and waits for the user at the end.
	asking mode = iota
	// watching shows progress only.
	watching
	// assisting shows progress, and turns to the user when there is trouble.
	assisting
)

// Interactive returns the window on Windows, and the terminal dialogue on
// Linux. If passive, it asks nothing, shows progress and ends by itself.
func Interactive(stdout, stderr io.Writer, passive bool) Frontend {
	m := asking
	if passive {
		m = watching
	}
	return interactive(stdout, stderr, m)
}

// Child returns the front end of an elevated child. It is passive, but shows
// errors and saved files, and asks the user to close programs.
func Child(stdout, stderr io.Writer) Frontend { return interactive(stdout, stderr, assisting) }

// unseen stands in for a front end that has no window or terminal, for the
// given reason. A job with no questions runs all the same.
func unseen(f *form, m mode, reason error, stdout, stderr io.Writer) Outcome {
	if m != asking || !f.proposal.needsAnswers() {
		return Silent(stdout, stderr)(f.job)
	}
	outcome := Outcome{Choice: f.proposal, Err: &engine.Error{Cause: engine.BadArguments, Err: reason}}
	outcome.printError(stderr)
	return outcome
}
