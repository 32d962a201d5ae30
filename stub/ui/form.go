package ui

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// form holds the user's answers, and the rules that the window and the
// terminal dialogue share.
type form struct {
	job      Job
	app      *manifest.App
	proposal Choice
	// answers has no Action: the user gives that last.
	answers Choice
	found   Situation
	// stale is set while found is not yet about answers.Dir.
	stale bool
	// adopted is the folder from whose install the answers last came.
	adopted string
}

func newForm(job Job) *form {
	proposal := job.Proposal()
	return &form{
		job: job, app: job.App(), proposal: proposal, answers: proposal,
		found: Situation{Actions: []Action{proposal.Action}, Free: -1},
		stale: true, adopted: proposal.Dir,
	}
}

// needsAnswers reports whether a choice is one that the user should confirm.
func (c *Choice) needsAnswers() bool { return c.Action <= Uninstall && !c.DryRun }

// setDir takes a folder as it was typed or pasted. Explorer copies paths with
// quotes around them.
func (f *form) setDir(text string) {
	dir := strings.Trim(strings.TrimSpace(text), `"`)
	if dir != "" {
		dir = filepath.Clean(dir)
	}
	f.stale = f.stale || dir != f.answers.Dir
	f.answers.Dir = dir
}

// survey looks at a folder. It leaves the form alone, so any goroutine may call it.
func (f *form) survey(dir string) Situation {
	if !filepath.IsAbs(dir) {
		return Situation{Free: -1}
	}
	found := f.job.Survey(dir)
	found.crowded = found.Installed == nil && !isEmpty(dir) && engine.Vacant(dir)
	return found
}

// learn takes the result of a survey, unless the user has moved on since.
func (f *form) learn(dir string, found Situation) {
	if dir != f.answers.Dir {
		return
	}
	f.found, f.stale = found, false
	if found.Installed != nil && dir != f.adopted {
		f.answers.Components, f.answers.Shortcuts = found.Components, f.keptShortcuts()
		f.adopted = dir
	}
}

// resolvePick returns the folder meant by one that was picked from a list.
// Whoever picks Documents does not want the app's files strewn among their own.
// Like survey, it leaves the form alone.
func (f *form) resolvePick(dir string) string {
	name := filepath.Base(f.job.DefaultDir(f.proposal.Scope))
	isRoot := filepath.Dir(dir) == dir
	if f.proposal.Action == Patch || strings.EqualFold(filepath.Base(dir), name) ||
		!isRoot && isEmpty(dir) || f.survey(dir).Installed != nil {
		return dir
	}
	return filepath.Join(dir, name)
}

func isEmpty(dir string) bool {
	folder, err := os.Open(dir)
	if err != nil {
		return os.IsNotExist(err)
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(1) // The error is io.EOF if there are none.
	return len(names) == 0
}

// scope returns the scope of the run. An install keeps its own.
func (f *form) scope() manifest.Scope {
	if f.found.Installed != nil && !f.stale {
		return f.found.Installed.Scope
	}
	return f.answers.Scope
}

// setScope also moves to that scope's usual folder, unless the user has named
// a new one.
func (f *form) setScope(scope manifest.Scope) {
	old := f.scope()
	if scope == old {
		return
	}
	if f.found.Installed != nil || f.answers.Dir == f.job.DefaultDir(old) {
		f.setDir(f.job.DefaultDir(scope))
	}
	f.answers.Scope = scope
}

func (f *form) selected(id string) bool { return slices.Contains(f.answers.Components, id) }

// toggle switches a component. Switching one on brings what it requires and
// drops its rivals. Dropping one also drops all that require it.
func (f *form) toggle(id string) {
	wanted, dropped := []string{}, id
	if !f.selected(id) {
		wanted, dropped = []string{id}, ""
	}
	selection, err := f.app.Select(wanted)
	if err != nil {
		return
	}
	for _, other := range f.answers.Components {
		more, err := f.app.Select(append(slices.Clone(selection), other))
		if err == nil && !slices.Contains(more, dropped) {
			selection = more
		}
	}
	f.answers.Components = selection
}

// remark returns what there is to know about a component besides its name.
func (f *form) remark(c *manifest.Component) string {
	var parts, needs []string
	if c.Group != "" {
		parts = append(parts, fmt.Sprintf(textOneOf, c.Group))
	}
	for _, id := range c.Requires {
		if other := f.app.Component(id); other != nil {
			needs = append(needs, nameOf(other))
		}
	}
	if len(needs) > 0 {
		parts = append(parts, fmt.Sprintf(textRequires, strings.Join(needs, ", ")))
	}
	return strings.TrimSpace(strings.Join(append(parts, c.Description), " "))
}

func nameOf(c *manifest.Component) string {
	if c.Name == "" {
		return c.ID
	}
	return c.Name
}

// keptShortcuts returns the shortcuts that the install has if the user changes nothing.
func (f *form) keptShortcuts() manifest.Shortcuts {
	return engine.CarryShortcuts(f.found.Installed, f.app)
}

// choice returns the answers for a run of action. A repair keeps to what is installed.
func (f *form) choice(action Action) Choice {
	choice := f.answers
	choice.Action, choice.Scope = action, f.scope()
	if action == Repair && f.found.Installed != nil {
		choice.Components, choice.Shortcuts = f.found.Components, f.keptShortcuts()
	}
	return choice
}
