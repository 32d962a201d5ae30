package engine

import (
	"context"
	"errors"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// ErrNoProgram is matched by the error for a hook whose program is not there, or
// does not start.
var ErrNoProgram = errors.New("its program is missing or does not start")

// System is all that a run does outside the install folder. The engine decides
// when, and journals it; the System knows how.
type System interface {
	// Plan returns the changes that take the system from the install old to
	// the install next, and the records that next must keep to undo them
	// later. It changes nothing. old is nil before a first install, and next
	// is nil for an uninstall. With repair set, it also restores what the
	// user has removed.
	Plan(dir string, old, next *Install, repair bool) ([]Change, []Record, error)
	// Set gives a setting a value, or removes it if that is nil. Doing so
	// twice is harmless, and a kill leaves either value.
	Set(Setting, *Value) error
	// Watch arranges that program is run with --recover at the next logon,
	// and Unwatch withdraws that. Both may be repeated.
	Watch(program string, scope manifest.Scope) error
	Unwatch(program string, scope manifest.Scope) error

	// Run runs a hook to its end, and says whether it asked for a restart.
	Run(ctx context.Context, hook manifest.Hook, values manifest.Placeholders) (restart bool, err error)
	// Users returns the names of the programs, other than this one, that are
	// using any of these files.
	Users(paths []string) []string

	// Protect makes a folder writable by administrators only.
	Protect(dir string) error
	// Trust returns an error if this process is elevated and an ordinary user
	// could have written path.
	Trust(path string) error
}

// Setting is one place outside the install folder, such as a registry value or
// a shortcut. Its meaning is the System's own.
type Setting struct {
	Kind string `json:"kind"`
	Path string `json:"path"`
	Name string `json:"name,omitempty"`
}

// Value is the content of a Setting.
type Value struct {
	Type uint32 `json:"type,omitempty"`
	Data []byte `json:"data,omitempty"`
}

// Change moves a Setting from one value to another. Nil means absent.
type Change struct {
	Setting
	Before *Value `json:"before,omitempty"`
	After  *Value `json:"after,omitempty"`
}

// Record is a Setting that an install owns.
type Record struct {
	Setting
	// Ours is the value that we set, and Prior the one that was there before.
	Ours  *Value `json:"ours,omitempty"`
	Prior *Value `json:"prior,omitempty"`
}

// Install is the part of a receipt that is not its files.
type Install struct {
	App manifest.App `json:"app"`
	// Scope is manifest.ScopeUser or manifest.ScopeMachine.
	Scope      manifest.Scope     `json:"scope"`
	Components []string           `json:"components,omitempty"`
	Shortcuts  manifest.Shortcuts `json:"shortcuts,omitzero"`
	Records    []Record           `json:"records,omitempty"`
}
