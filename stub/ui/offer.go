package ui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// actions returns what can be done in the folder, the likeliest first.
func (f *form) actions() []Action {
	first := f.proposal.Action
	switch {
	case f.demanded():
		return []Action{first}
	case f.found.Problem != nil:
		return nil
	case f.modified() && first < Rollback:
		first = Modify
	}
	var actions []Action
	for _, action := range f.found.Actions {
		if action == first && (action == Modify || f.answers.Dir == f.proposal.Dir) {
			actions = append([]Action{action}, actions...)
		} else if action != Modify || len(f.app.Components) > 0 || f.app.Launch != "" {
			actions = append(actions, action)
		}
	}
	return actions
}

// demanded reports whether the command line names an action that would not be
// offered, such as --uninstall over an older version. The run then judges it.
func (f *form) demanded() bool {
	action := f.proposal.Action
	return (action == Repair || action >= Rollback) && f.answers.Dir == f.proposal.Dir &&
		!slices.Contains(f.found.Actions, action)
}

// modified reports whether the answers differ from what is installed.
func (f *form) modified() bool {
	return f.found.Installed != nil &&
		(f.answers.Shortcuts != f.keptShortcuts() || !slices.Equal(f.answers.Components, f.found.Components))
}

// label returns the name of an action, with its mnemonic.
func (f *form) label(action Action) string {
	const room = 24 // for both versions on a button
	installed := f.found.Installed
	if (action == Update || action == Patch) && installed != nil && installed.App.Version != f.app.Version &&
		len(installed.App.Version)+len(f.app.Version) <= room {
		literal := func(s string) string { return strings.ReplaceAll(s, "&", "&&") }
		return fmt.Sprintf(textUpdateFromTo, literal(installed.App.Version), literal(f.app.Version))
	}
	return action.text().button
}

// caution returns the question to ask before an action that removes or
// overwrites, or "" for any other.
func (f *form) caution(action Action) string {
	switch action {
	case Uninstall:
		return fmt.Sprintf(textAskUninstall, f.app.Name, f.answers.Dir)
	case Repair:
		return fmt.Sprintf(textAskRepair, f.app.Name)
	}
	return ""
}

// asksFolder reports whether the folder is the user's to change.
func (f *form) asksFolder() bool { return f.proposal.Action < Rollback }

// asksSelection reports whether components and shortcuts are open to choice.
func (f *form) asksSelection() bool {
	return f.asksFolder() && f.proposal.Action != Patch && !f.demanded()
}

func (f *form) asksScope() bool      { return f.asksSelection() && f.app.Scope == manifest.ScopeChoose }
func (f *form) asksComponents() bool { return f.asksSelection() && len(f.app.Components) > 0 }
func (f *form) asksShortcuts() bool  { return f.asksSelection() && f.app.Launch != "" }

// asksLicense reports whether there is a licence that the user has not accepted yet.
func (f *form) asksLicense() bool {
	installed := f.found.Installed
	return f.asksFolder() && f.app.License != "" && (installed == nil || installed.App.License != f.app.License)
}

// space says how much room the selection takes, and how much there is.
func (f *form) space() string {
	needed := formatSize(f.app.SizeOf(f.answers.Components) + f.found.Overhead)
	switch {
	case !f.asksSelection():
		return ""
	case f.found.Free < 0:
		return fmt.Sprintf(textNeeded, needed)
	}
	return fmt.Sprintf(textNeededFree, needed, formatSize(f.found.Free))
}

// note returns what the user should know about the folder, and whether that is
// a warning. Low space stops nobody: only the run knows what it must write.
func (f *form) note() (text string, warning bool) {
	installed := f.found.Installed
	growth := f.app.SizeOf(f.answers.Components)
	if installed != nil {
		growth -= installed.App.SizeOf(installed.Components)
	}
	switch problem := f.found.Problem; {
	case !filepath.IsAbs(f.answers.Dir):
		return textNoFolder, true
	case problem != nil && !f.demanded():
		return sentence(problem.Error()) + " " + problemAdvice(problem.Cause), true
	case f.asksSelection() && f.found.Free >= 0 && growth > f.found.Free:
		return textLowSpace, true
	case installed == nil && f.proposal.Action == Patch:
		return fmt.Sprintf(textWhereIsIt, f.app.Name), false
	case f.found.crowded && f.asksSelection():
		return textCrowded, true
	case installed == nil:
		return "", false
	case f.proposal.Action == Uninstall:
		return fmt.Sprintf(textIsInstalled, installed.App.Version) + " " + textWillRemove, false
	}
	return fmt.Sprintf(textIsInstalled, installed.App.Version), false
}

// sentence dresses an error's text as one. A path at its start keeps its case.
func sentence(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}
