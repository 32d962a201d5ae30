// Package ui holds the installer's front ends: a window, a terminal dialogue
// and the silent one. Each drives a Job, and knows nothing of how it works.
package ui

import (
	"context"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// Frontend shows a job, runs it as the user chooses, and returns how the last
// run ended. If the user leaves before any, the cause is engine.Cancelled.
type Frontend func(Job) Outcome

// Job is the work that this exe can do.
type Job interface {
	// App is the release that the exe installs, or for the uninstaller the
	// installed one.
	App() *manifest.App
	// Backdrop returns a PNG or JPEG, or nothing.
	Backdrop() []byte
	// Proposal is the choice to start from: the command line, then the
	// earlier install, then the defaults.
	Proposal() Choice
	// DefaultDir returns the usual folder for a scope.
	DefaultDir(manifest.Scope) string
	// Survey looks at a folder without changing it. It reads little, but a
	// slow drive can hold it up.
	Survey(dir string) Situation
	// Run carries out a choice. Cancelling ctx rolls it back.
	Run(ctx context.Context, choice Choice, observer Observer) Outcome
	// Launch starts the installed app, and does not wait for it.
	Launch(Choice) error
}

// Action is what a run does.
type Action int

// The actions. Those after Uninstall come from the command line only, and need
// no questions.
const (
	Install Action = iota
	Update
	Modify
	Repair
	Patch
	Rollback
	Uninstall
	Verify
	Recover
	Extract
)

// Choice is all that the user decides.
type Choice struct {
	Action     Action
	Dir        string
	Scope      manifest.Scope
	Components []string
	Shortcuts  manifest.Shortcuts
	// DryRun only reports what the action would do.
	DryRun bool
}

// Situation is the state of one folder.
type Situation struct {
	// Installed is this app's install in the folder, or nil.
	Installed *engine.Install
	// Actions are those on offer, the likeliest first: Install; or Update; or
	// Repair, Modify and Uninstall; or Patch; or Uninstall and Rollback.
	Actions []Action
	// Components is the selection to start from in this folder.
	Components []string
	// Overhead is what an install takes besides the app: the uninstaller.
	Overhead int64
	// Free is the free space in bytes, or -1 if that is not known.
	Free int64
	// crowded says that the folder holds files, and no install of any app.
	crowded bool
	// Problem, if set, is why nothing can be done here, such as another app's
	// install or a newer version.
	Problem *engine.Error
}

// Observer follows a run. Its methods are called from any goroutine, one call
// at a time.
type Observer interface {
	// Progress must return at once.
	Progress(engine.Progress)
	// AskToClose names running programs that use the app's files. It returns
	// true to look again, and false to give up.
	AskToClose(programs []string) bool
	// Delegated is true while an elevated child process does the work, and
	// shows a window of its own.
	Delegated(bool)
}

// Outcome is how a run ended.
type Outcome struct {
	Choice Choice
	Report engine.Report
	// Err is nil after success.
	Err *engine.Error
	// Shown says that an elevated child has already told the user of Err.
	Shown bool
	// Log is the path of the log, if one was written.
	Log string
}
