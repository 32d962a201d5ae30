package system

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows/registry"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
	"github.com/stubsmith/stubsmith/stub/win32"
)

const (
	userEnvironment    = userRoot + `\Environment`
	machineEnvironment = machineRoot + `\SYSTEM\CurrentControlSet\Control\Session Manager\Environment`
	// maxVariable is the most characters that an environment variable holds.
	maxVariable = 32767
)

func pathWants(dir string, in *engine.Install) ([]want, error) {
	key := userEnvironment
	if in.Scope == manifest.ScopeMachine {
		key = machineEnvironment
	}
	var wants []want
	for _, path := range in.App.Path {
		folder := inside(dir, path)
		if !fitsPath(folder) || expandVariables(folder) != folder {
			return nil, fmt.Errorf("%s cannot be put on PATH: choose a folder with no semicolon or %%VARIABLE%% in its name", folder)
		}
		wants = append(wants, want{Setting: engine.Setting{Kind: kindPath, Path: key, Name: folder}, value: presence(true)})
	}
	return wants, nil
}

func fitsPath(folder string) bool { return isFullPath(folder) && !strings.ContainsAny(folder, `;"`) }

// readPath returns PATH's entries as they are stored, and its value type.
func readPath(key string) (entries []string, kind uint32, err error) {
	value, err := getValue(key, "Path")
	if value == nil {
		return nil, registry.EXPAND_SZ, err
	}
	if !isText(value) {
		return nil, 0, errors.New("PATH is not stored as text")
	}
	return strings.Split(textOf(value), ";"), value.Type, err
}

// spells matches a folder however the user has written it on PATH.
func spells(folder string) func(entry string) bool {
	return func(entry string) bool {
		return foldName(filepath.Clean(expandVariables(strings.Trim(entry, `" `)))) == foldName(folder)
	}
}

func getPathEntry(setting engine.Setting) (*engine.Value, error) {
	entries, _, err := readPath(setting.Path)
	if i := slices.IndexFunc(entries, spells(setting.Name)); i >= 0 {
		return &engine.Value{Type: uint32(i + 1)}, nil
	}
	return nil, err
}

// setPathEntry edits PATH as it is now, so the entries that others have made
// since our install stay.
func setPathEntry(setting engine.Setting, value *engine.Value) error {
	entries, kind, err := readPath(setting.Path)
	if err != nil || slices.ContainsFunc(entries, spells(setting.Name)) == (value != nil) {
		return err
	}
	if value == nil {
		entries = slices.DeleteFunc(entries, spells(setting.Name))
	} else {
		entries = slices.Insert(entries, placeFor(entries, value.Type), setting.Name)
	}
	var path *engine.Value
	if len(entries) > 0 {
		path = textValue(kind, strings.Join(entries, ";"))
	}
	if value != nil && len(path.Data)/2 > maxVariable {
		return fmt.Errorf("PATH would pass its limit of %d characters", maxVariable)
	}
	defer announceEnvironment()
	return setValue(setting.Path, "Path", path)
}

// placeFor puts a new entry last, but before a closing semicolon, so that
// taking it out again restores the text exactly.
func placeFor(entries []string, earlier uint32) int {
	switch n := len(entries); {
	case earlier > 0:
		return int(min(earlier-1, uint32(n)))
	case n > 0 && entries[n-1] == "":
		return n - 1
	default:
		return n
	}
}

// announceEnvironment has Explorer give the new PATH to what it starts.
func announceEnvironment() {
	const everyWindow, settingChange, abortIfHung, milliseconds = 0xffff, 0x1a, 0x2, 1000
	_, _, _ = win32.Proc("user32.dll", "SendMessageTimeoutW").Call(everyWindow, settingChange, 0,
		uintptr(unsafe.Pointer(win32.Text("Environment"))), abortIfHung, milliseconds, 0) // at worst, the next logon does it
}
