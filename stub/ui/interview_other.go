//go:build !windows

package ui

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// interview asks the form's questions, and reports whether the user agreed.
func (t *terminal) interview() (Choice, bool) {
	t.say(t.app.Name, byline(t.app), "")
	t.look()
	if t.asksScope() && t.found.Installed == nil {
		scope := manifest.ScopeUser
		if t.confirm(textAskScope, t.scope() == manifest.ScopeMachine) {
			scope = manifest.ScopeMachine
		}
		t.setScope(scope)
	}
	if !t.askFolder() {
		return Choice{}, false
	}
	action := t.askAction()
	if action <= Modify {
		t.askComponents()
		t.askShortcuts()
		t.say(t.space())
		if note, warning := t.note(); warning {
			t.say(note)
		}
	}
	if action < Rollback && t.asksLicense() && !t.askLicense() {
		return Choice{}, false
	}
	if question := t.caution(action); question != "" {
		return t.choice(action), t.confirm(question, false)
	}
	return t.choice(action), t.confirm(withoutMnemonic(t.label(action))+"?", true)
}

func (t *terminal) look() {
	if t.stale {
		t.learn(t.answers.Dir, t.survey(t.answers.Dir))
	}
}

// askFolder asks until something can be done in the folder, or the user leaves.
func (t *terminal) askFolder() bool {
	for {
		if t.asksFolder() {
			if answer := t.line(fmt.Sprintf(textAskFolder, t.answers.Dir)); answer != "" {
				if t.setDir(fullPath(answer)); t.answers.Dir != answer {
					t.say(fmt.Sprintf(textThatIs, t.answers.Dir))
				}
			}
		}
		if t.left {
			return false
		}
		t.look()
		usable := len(t.actions()) > 0
		// A warning about space comes later, when the components are known.
		if note, warning := t.note(); note != "" && warning != usable {
			t.say(note)
		}
		if usable || !t.asksFolder() {
			return usable
		}
	}
}

// fullPath reads a path as a shell would have. If that fails the path stays
// relative, and the form refuses it.
func fullPath(path string) string {
	path = strings.Trim(path, `"'`)
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return path
		}
		path = home + path[1:]
	}
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func (t *terminal) askAction() Action {
	actions := t.actions()
	if len(actions) == 1 {
		return actions[0]
	}
	for i, action := range actions {
		t.say(fmt.Sprintf("%3d  %s", i+1, withoutMnemonic(t.label(action))))
	}
	if picked := t.numbers(textAskAction, len(actions)); len(picked) > 0 {
		return actions[picked[0]]
	}
	return actions[0]
}

func (t *terminal) askComponents() {
	for t.asksComponents() && !t.left {
		t.listComponents()
		picked := t.numbers(textAskToggle, len(t.app.Components))
		if len(picked) == 0 {
			return
		}
		// "2 3" means both on, even if 2 has just brought 3 with it.
		before := t.answers.Components
		for _, i := range picked {
			if id := t.app.Components[i].ID; t.selected(id) == slices.Contains(before, id) {
				t.toggle(id)
			}
		}
	}
}

func (t *terminal) listComponents() {
	t.say(withoutMnemonic(textComponents) + ":")
	for i := range t.app.Components {
		c, mark := &t.app.Components[i], ' '
		if t.selected(c.ID) {
			mark = 'x'
		}
		row := fmt.Sprintf("%3d  [%c] %-24s %8s  %s", i+1, mark, nameOf(c), formatSize(c.Size), t.remark(c))
		t.say(strings.TrimRight(row, " "))
	}
}

func (t *terminal) askShortcuts() {
	if shortcuts := &t.answers.Shortcuts; t.asksShortcuts() {
		shortcuts.Menu = t.confirm(textAskMenu, shortcuts.Menu)
		shortcuts.Desktop = t.confirm(textAskDesktop, shortcuts.Desktop)
	}
}

func (t *terminal) askLicense() bool {
	t.say("", strings.TrimSpace(t.app.License), "")
	return t.confirm(textAskLicense, false)
}

func withoutMnemonic(label string) string {
	return strings.NewReplacer("&&", "&", "&", "").Replace(label)
}
