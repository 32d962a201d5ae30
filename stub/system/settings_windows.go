package system

import (
	"path/filepath"
	"strings"

	"github.com/stubsmith/stubsmith/stub/engine"
	"github.com/stubsmith/stubsmith/stub/win32"
)

// valid admits any key below the two roots, as a project file may name any.
func valid(setting engine.Setting) bool {
	if strings.ContainsRune(setting.Path+setting.Name, 0) {
		return false
	}
	switch setting.Kind {
	case kindKey, kindValue:
		root, key, _ := splitKey(setting.Path)
		return root != 0 && strings.Contains(key, `\`)
	case kindPath:
		return (setting.Path == userEnvironment || setting.Path == machineEnvironment) && fitsPath(setting.Name)
	case kindFolder:
		return isFullPath(setting.Path)
	case kindShortcut:
		return isFullPath(setting.Path) && filepath.Ext(setting.Path) == ".lnk"
	}
	return false
}

func (s *System) get(setting engine.Setting) (*engine.Value, error) {
	switch setting.Kind {
	case kindKey:
		return getKey(setting.Path)
	case kindValue:
		return getValue(setting.Path, setting.Name)
	case kindPath:
		return getPathEntry(setting)
	case kindFolder:
		return getFolder(setting.Path)
	}
	return getShortcut(setting.Path)
}

func (s *System) set(setting engine.Setting, value *engine.Value) error {
	switch setting.Kind {
	case kindKey:
		return setKey(setting.Path, value)
	case kindValue:
		if _, class := classOf(setting.Path); strings.HasPrefix(class, ".") && setting.Name == "" {
			defer announceFileTypes()
		}
		return setValue(setting.Path, setting.Name, value)
	case kindPath:
		return setPathEntry(setting, value)
	}
	setFile := setShortcut
	if setting.Kind == kindFolder {
		setFile = setFolder
	}
	// A desktop is often on a share that is offline, or guarded against unknown
	// programs. That must block neither an install nor its recovery.
	if err := setFile(setting.Path, value); err != nil {
		s.logf("leaving %s as it is: %v", describe(setting), err)
	}
	return nil
}

func announceFileTypes() {
	const associationsChanged = 0x08000000
	_, _, _ = win32.Proc("shell32.dll", "SHChangeNotify").Call(associationsChanged, 0, 0, 0) // it has no result
}

// parentOf stops below the likes of HKCU\Software, which are never ours.
func parentOf(setting engine.Setting) (engine.Setting, bool) {
	key := setting.Path
	switch setting.Kind {
	case kindShortcut, kindFolder:
		return parentFolder(setting.Path)
	case kindPath:
		return engine.Setting{}, false
	case kindKey:
		key = key[:strings.LastIndexByte(key, '\\')]
	}
	parent := engine.Setting{Kind: kindKey, Path: key}
	return parent, valid(parent)
}

// classOf returns the key and name of the file type or protocol that path is in.
func classOf(path string) (key, class string) {
	root, rest, _ := strings.Cut(path, `\`)
	rest, found := strings.CutPrefix(rest, classesKey+`\`)
	if !found {
		return "", ""
	}
	class, _, _ = strings.Cut(rest, `\`)
	return root + `\` + classesKey + `\` + class, class
}

// leaderOf returns the value that says whose a whole key is: the folder in an
// Add/Remove Programs entry, or the command of a file type or protocol.
func leaderOf(setting engine.Setting) engine.Setting {
	if setting.Kind != kindValue {
		return engine.Setting{}
	}
	if key, _ := classOf(setting.Path); key != "" {
		return engine.Setting{Kind: kindValue, Path: key + openCommand}
	}
	if strings.Contains(setting.Path, uninstallKey) {
		return engine.Setting{Kind: kindValue, Path: setting.Path, Name: installLocation}
	}
	return engine.Setting{}
}

// equal judges a shortcut by its target, as Windows rewrites the rest at will.
func equal(setting engine.Setting, a, b *engine.Value) bool {
	if setting.Kind == kindShortcut {
		return sameFolder(linkOf(a).Target, linkOf(b).Target)
	}
	return a.Type == b.Type && string(a.Data) == string(b.Data)
}

// recognised reports whether a value is still ours.
func recognised(setting engine.Setting, now, ours *engine.Value) bool {
	return same(setting, now, ours)
}
