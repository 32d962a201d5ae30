// Package system does all that an installer does outside its folder: it tells
// the OS about the app, runs hooks, finds installs and changes privileges.
package system

import (
	"errors"
	"fmt"

	"github.com/stubsmith/stubsmith/stub/engine"
)

var (
	// ErrUntrusted marks a file that an elevated run must not act on.
	ErrUntrusted = errors.New("an ordinary user could have changed it")
	// ErrDeclined means that the user refused to grant administrator rights.
	ErrDeclined = errors.New("administrator rights were declined")
	// ErrNeedsRoot is all that Linux has in place of elevation.
	ErrNeedsRoot = errors.New("an install for all users needs root: run this again with sudo")
)

// The kinds of engine.Setting. Receipts store them.
const (
	// kindKey is a registry key and kindFolder a folder. Either is removed
	// only if it is empty.
	kindKey    = "key"
	kindFolder = "folder"
	// kindValue is the registry value Name in the key Path.
	kindValue = "value"
	// kindShortcut is a .lnk file, whose value is a link in JSON.
	kindShortcut = "shortcut"
	// kindFile is a small file on Linux, whose Type is its mode.
	kindFile = "file"
	// kindPath is the folder Name in the PATH that Path holds: a registry key,
	// or a login script. On Windows its Type is its place, counted from 1.
	kindPath = "path"
	// kindDisplaced is no setting. It records that the install in the folder
	// Path was the registered one before this one.
	kindDisplaced = "displaced"
)

// System implements engine.System for the OS that it runs on.
type System struct {
	logf func(format string, a ...any)
	// installIn returns the install in a folder, or nil.
	installIn func(dir string) *engine.Install
	host
}

var _ engine.System = (*System)(nil)

// New returns a System that reports what it does to logf.
func New(logf func(format string, a ...any)) *System {
	s := &System{logf: logf, host: newHost()}
	s.installIn = s.readInstall
	return s
}

// Set gives a setting a value, or removes it if that is nil. Settings come from
// receipts and journals, so it refuses any that Plan could not have made.
func (s *System) Set(setting engine.Setting, value *engine.Value) error {
	verb := "set"
	if value == nil {
		verb = "remove"
	}
	if !valid(setting) {
		return fmt.Errorf("%s %s: no installer makes such a setting", verb, describe(setting))
	}
	s.logf("%s %s", verb, describe(setting))
	if err := s.set(setting, value); err != nil {
		return fmt.Errorf("%s %s: %w", verb, describe(setting), err)
	}
	return nil
}

func describe(setting engine.Setting) string {
	if setting.Name == "" {
		return setting.Kind + " " + setting.Path
	}
	return setting.Kind + " " + setting.Name + " in " + setting.Path
}

// presence is the value of a setting that either exists or does not.
func presence(exists bool) *engine.Value {
	if exists {
		return &engine.Value{}
	}
	return nil
}
