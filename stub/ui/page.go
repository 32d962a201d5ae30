package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// stage is what the window is busy with.
type stage int

const (
	choosing stage = iota
	running
	// blocked is a run that waits for the user to close programs.
	blocked
	ended
)

// tone is the mood of a message.
type tone int

const (
	plain tone = iota
	good
	wary
	bad
)

// maxLines limits a message. An edit control wraps all its text at once, and a
// dry run can list a million files. The whole list still goes to stdout.
const maxLines = 2000

// message is what the window says when blocked or ended.
type message struct {
	tone    tone
	heading string
	lines   []string
}

func (m *message) body() string {
	lines := m.lines
	if more := len(lines) - maxLines; more > 0 {
		lines = append(lines[:maxLines:maxLines], fmt.Sprintf(textMoreLines, more))
	}
	return strings.Join(lines, "\n")
}

// command is what a button does.
type command int

const (
	doRun command = iota
	doLookAgain
	doBack
	doLaunch
)

type button struct {
	label   string
	command command
	// action is that of doRun.
	action           Action
	disabled, shield bool
}

// page is the window's state, apart from Win32.
type page struct {
	app  *manifest.App
	mode mode
	// form is nil in a window that only shows a message.
	form  *form
	stage stage
	// choice is that of the current or last run.
	choice     Choice
	status     status
	cancelling bool
	message    message
	outcome    Outcome
}

func newPage(f *form, m mode) *page {
	return &page{app: f.app, mode: m, form: f, outcome: leftEarly(f.proposal)}
}

// hasForm reports whether the page starts with questions.
func (p *page) hasForm() bool {
	return p.form != nil && p.mode == asking && p.form.proposal.needsAnswers()
}

func (p *page) begin(choice Choice) {
	p.stage, p.choice, p.status, p.cancelling = running, choice, status{phase: textStarting}, false
}

func (p *page) block(programs []string) {
	lines := append([]string{fmt.Sprintf(textInUse, p.app.Name), ""}, listed(nil, "• ", programs)...)
	p.stage, p.message = blocked, message{wary, textInUseTitle, lines}
}

// end takes a run's outcome, and reports whether the window stays to show it.
func (p *page) end(outcome Outcome) bool {
	p.stage, p.outcome, p.message = ended, outcome, outcome.message(p.app)
	if p.mode == assisting {
		return outcome.newsworthy() && !outcome.cancelled()
	}
	return p.mode == asking && !outcome.Shown
}

// back returns to the form. The run may have changed the folder.
func (p *page) back() {
	p.stage, p.form.stale = choosing, true
}

func (o *Outcome) message(app *manifest.App) message {
	m := message{good, o.headline(app), o.results(app)}
	switch {
	case o.cancelled() && !o.Err.Unfinished:
		m.tone, m.lines = wary, []string{textUnchanged}
	case o.Err != nil:
		m.tone, m.lines = bad, append([]string{sentence(o.Err.Error()), ""}, o.trouble()...)
		if findings := o.results(app); len(findings) > 0 {
			m.lines = append(append(m.lines, ""), findings...)
		}
	}
	return m
}

// buttons returns those before Cancel or Close. The first is the default.
func (p *page) buttons() []button {
	var buttons []button
	switch {
	case p.stage == choosing:
		return p.formButtons()
	case p.stage == blocked:
		return []button{{label: textRetry, command: doLookAgain}}
	case p.stage == running || p.form == nil:
		return nil
	case p.mode == asking && p.outcome.launchable(p.app): // A child would start it elevated.
		return []button{{label: textLaunch, command: doLaunch}}
	case p.outcome.retryable():
		buttons = []button{{label: textRetry, action: p.choice.Action}}
	}
	if p.outcome.Err != nil && p.hasForm() {
		buttons = append(buttons, button{label: textBack, command: doBack})
	}
	return buttons
}

func (p *page) formButtons() []button {
	f := p.form
	var buttons []button
	for _, action := range f.actions() {
		buttons = append(buttons, button{
			label: f.label(action), action: action,
			disabled: action == Modify && !f.modified(), shield: f.scope() == manifest.ScopeMachine,
		})
	}
	if len(buttons) == 0 {
		return []button{{label: f.proposal.Action.text().button, disabled: true}}
	}
	return buttons
}

// offers reports whether the form has a working button for action.
func (p *page) offers(action Action) bool {
	return slices.ContainsFunc(p.formButtons(), func(b button) bool { return b.action == action && !b.disabled })
}

// exit returns the last button, which Esc and the title bar's cross press too.
func (p *page) exit() button {
	if p.stage == ended {
		return button{label: textClose}
	}
	return button{label: textCancel, disabled: p.stage == running && (p.cancelling || p.status.final)}
}

// byline returns the line below the app's name.
func byline(app *manifest.App) string {
	var parts []string
	if app.Version != "" {
		parts = append(parts, fmt.Sprintf(textVersion, app.Version))
	}
	if app.Publisher != "" {
		parts = append(parts, app.Publisher)
	}
	return strings.Join(parts, "  ·  ")
}
