package system

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// valid goes by a path's shape, because the XDG folders may have moved since
// the install.
func valid(setting engine.Setting) bool {
	if !isFullPath(setting.Path) {
		return false
	}
	switch setting.Kind {
	case kindFolder:
		return true
	case kindPath:
		return isLoginScript(setting.Path) && fitsPath(setting.Name)
	case kindFile:
		folder := filepath.Base(filepath.Dir(setting.Path))
		switch filepath.Ext(setting.Path) {
		case ".desktop":
			return true
		case ".install", ".png":
			return folder == "stubsmith"
		case ".xml":
			return isMimePackage(setting.Path)
		}
	}
	return false
}

func (s *System) get(setting engine.Setting) (*engine.Value, error) {
	switch setting.Kind {
	case kindFolder:
		return getFolder(setting.Path)
	case kindPath:
		return getPathEntry(setting)
	}
	return getFile(setting.Path)
}

func (s *System) set(setting engine.Setting, value *engine.Value) error {
	switch setting.Kind {
	case kindFolder:
		if value == nil {
			dropCaches(setting.Path)
		}
		return setFolder(setting.Path, value)
	case kindPath:
		return setPathEntry(setting, value != nil)
	}
	defer s.refreshCaches(setting.Path)
	if value == nil {
		return removeFile(setting.Path)
	}
	return writeFile(setting.Path, value.Data, fs.FileMode(value.Type)&0o755)
}

// getFile takes anything but a plain file for absent: we made no such thing.
func getFile(path string) (*engine.Value, error) {
	info, err := os.Lstat(path)
	if absent(err) || err == nil && !info.Mode().IsRegular() {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	const limit = 16 << 20
	if info.Size() > limit {
		return nil, fmt.Errorf("it has %d bytes, too many to keep a copy of", info.Size())
	}
	data, err := os.ReadFile(path)
	return &engine.Value{Type: uint32(info.Mode().Perm()), Data: data}, err
}

func parentOf(setting engine.Setting) (engine.Setting, bool) { return parentFolder(setting.Path) }

// leaderOf finds none: on Linux each setting stands alone.
func leaderOf(engine.Setting) engine.Setting { return engine.Setting{} }

func equal(_ engine.Setting, a, b *engine.Value) bool { return string(a.Data) == string(b.Data) }

// recognised reports whether a value is still ours. A desktop entry is, however
// a menu editor has changed it, for as long as it starts our program.
func recognised(setting engine.Setting, now, ours *engine.Value) bool {
	if filepath.Ext(setting.Path) == ".desktop" {
		return entryValue(now.Data, "TryExec") == entryValue(ours.Data, "TryExec")
	}
	return equal(setting, now, ours)
}

// Watch does nothing: Linux has no one way to run a program at the next logon.
func (s *System) Watch(string, manifest.Scope) error { return nil }

// Unwatch does nothing, like Watch.
func (s *System) Unwatch(string, manifest.Scope) error { return nil }

// Users finds none: on Linux a file that is in use can be replaced.
func (s *System) Users([]string) []string { return nil }
