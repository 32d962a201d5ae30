// Package args reads an installer's command line: our own switches, and on
// Windows also those of Inno Setup, NSIS and MSI.
package args

import (
	"strings"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Options is a command line. At most one of Repair, Verify, Recover, Uninstall,
// Rollback and Extract is set.
type Options struct {
	// Silent shows nothing, and Passive only progress. At most one is set.
	Silent, Passive bool
	Dir, Log        string
	// Components is nil if not given, and empty for none.
	Components []string
	// Scope is empty if not given.
	Scope manifest.Scope
	// Shortcuts is nil if not given.
	Shortcuts *manifest.Shortcuts

	AllowDowngrade, KeepBackup, DryRun bool

	Repair, Verify, Recover, Uninstall, Rollback bool
	// Extract is the folder to unpack into.
	Extract string

	Help, Version bool
	// Relaunched marks a child that was started to gain or shed administrator
	// rights, and so must not start another.
	Relaunched bool

	// tempLog stands for Inno Setup's bare /LOG until FromProcess names a file.
	tempLog bool
}

// toggle is a switch that takes no value.
type toggle struct {
	name string
	on   *bool
	// mode marks those that exclude each other.
	mode bool
}

func (o *Options) toggles() []toggle {
	return []toggle{
		{"silent", &o.Silent, false},
		{"passive", &o.Passive, false},
		{"allow-downgrade", &o.AllowDowngrade, false},
		{"keep-backup", &o.KeepBackup, false},
		{"dry-run", &o.DryRun, false},
		{"repair", &o.Repair, true},
		{"verify", &o.Verify, true},
		{"recover", &o.Recover, true},
		{"uninstall", &o.Uninstall, true},
		{"rollback", &o.Rollback, true},
		{"help", &o.Help, false},
		{"version", &o.Version, false},
		{"relaunched", &o.Relaunched, false},
	}
}

// Args returns arguments that parse back to o.
func (o Options) Args() []string {
	var list []string
	for _, t := range o.toggles() {
		if *t.on {
			list = append(list, "--"+t.name)
		}
	}
	for _, pair := range [][2]string{
		{"dir", o.Dir}, {"log", o.Log}, {"extract", o.Extract}, {"scope", string(o.Scope)},
		{"shortcuts", shortcutList(o.Shortcuts)},
	} {
		if pair[1] != "" {
			list = append(list, "--"+pair[0]+"="+pair[1])
		}
	}
	if o.Components != nil {
		list = append(list, "--components="+strings.Join(o.Components, ","))
	}
	return list
}

func shortcutList(s *manifest.Shortcuts) string {
	switch {
	case s == nil:
		return ""
	case s.Menu && s.Desktop:
		return "menu,desktop"
	case s.Menu:
		return "menu"
	case s.Desktop:
		return "desktop"
	}
	return "none"
}

// Usage lists the switches, for --help.
const Usage = `Options:
  --silent              ask nothing and open no window
  --passive             ask nothing, but show progress
  --dir DIR             the install folder
  --scope user|machine  install for this user, or for everyone
  --components A,B      the optional parts to install ("" for none)
  --shortcuts LIST      menu, desktop, both with a comma, or none
  --allow-downgrade     replace a newer version
  --keep-backup         keep the replaced files, for --rollback
  --log FILE            record every step
  --dry-run             print the plan, and do none of it

Instead of installing:
  --verify              list missing and changed files
  --repair              restore them
  --uninstall           remove the app
  --rollback            return to the version that --keep-backup kept
  --recover             only clear up after an interrupted run
  --extract DIR         only unpack the files
  --version, --help
` + foreignUsage
