package system

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
	"github.com/stubsmith/stubsmith/stub/win32"
)

const (
	shellLinkClass       = "{00021401-0000-0000-C000-000000000046}"
	shellLinkInterface   = "{000214F9-0000-0000-C000-000000000046}"
	persistFileInterface = "{0000010B-0000-0000-C000-000000000046}"
)

// Methods of IShellLinkW, and of IPersistFile.
const (
	linkGetPath             = 3
	linkSetDescription      = 7
	linkSetWorkingDirectory = 9
	linkGetIconLocation     = 16
	linkSetIconLocation     = 17
	linkSetPath             = 20

	fileLoad = 5
	fileSave = 6
)

// link is the value of a shortcut.
type link struct {
	Target  string `json:"target"`
	Comment string `json:"comment,omitempty"`
	// File is the whole of a shortcut that was found, to put back as it was.
	File []byte `json:"file,omitempty"`
}

func (l link) value() *engine.Value {
	data, _ := json.Marshal(l) // strings and bytes cannot fail
	return &engine.Value{Data: data}
}

func linkOf(value *engine.Value) (l link) {
	_ = json.Unmarshal(value.Data, &l) // a damaged record points nowhere
	return l
}

func (s *System) shortcutWants(program string, in *engine.Install) []want {
	menu, desktop := windows.FOLDERID_Programs, windows.FOLDERID_Desktop
	if in.Scope == manifest.ScopeMachine {
		menu, desktop = windows.FOLDERID_CommonPrograms, windows.FOLDERID_PublicDesktop
	}
	var wants []want
	add := func(id *windows.KNOWNFOLDERID, what string) {
		folder, err := knownFolder(id, what)
		if utf16Len(program) >= windows.MAX_PATH {
			err = errors.New("the program's path is too long for one")
		}
		if err != nil {
			s.logf("leaving out a shortcut: %v", err)
			return
		}
		wants = append(wants, want{
			Setting:  engine.Setting{Kind: kindShortcut, Path: filepath.Join(folder, title(&in.App)+".lnk")},
			value:    link{Target: program, Comment: in.App.Name}.value(),
			optional: true,
		})
	}
	if in.Shortcuts.Menu {
		add(menu, "Start menu")
	}
	if in.Shortcuts.Desktop {
		add(desktop, "desktop")
	}
	return wants
}

func getShortcut(path string) (*engine.Value, error) {
	data, err := os.ReadFile(path)
	if absent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	target, icon, err := readLink(path)
	// A shortcut that leads nowhere is known by its icon, which is our program's.
	if _, statErr := os.Stat(target); statErr != nil && icon != "" {
		target = icon
	}
	return link{Target: target, File: data}.value(), err
}

// readLink returns nothing for a file that is no shortcut.
func readLink(path string) (target, icon string, err error) {
	err = withShellLink(func(shellLink, file *win32.Object) error {
		if file.Call(fileLoad, uintptr(unsafe.Pointer(win32.Text(path))), 0) != nil {
			return nil
		}
		text := make([]uint16, windows.MAX_LONG_PATH)
		if shellLink.Call(linkGetPath, uintptr(unsafe.Pointer(&text[0])), uintptr(len(text)), 0, 0) == nil {
			target = windows.UTF16ToString(text)
		}
		var index int32
		if shellLink.Call(linkGetIconLocation, uintptr(unsafe.Pointer(&text[0])), uintptr(len(text)), uintptr(unsafe.Pointer(&index))) == nil {
			icon = windows.UTF16ToString(text)
		}
		return nil
	})
	return target, icon, err
}

func setShortcut(path string, value *engine.Value) error {
	if value == nil {
		return removeFile(path)
	}
	l := linkOf(value)
	if l.File != nil || l.Target == "" {
		return writeFile(path, l.File, 0o644)
	}
	return replaceFile(path, l.save)
}

func (l link) save(path string) error {
	if err := l.saveWith(path, l.Target); err != nil {
		return err
	}
	// Wine keeps a target in the ANSI code page only, which a short name fits.
	if saved, _, err := readLink(path); err != nil || !strings.Contains(saved, "?") {
		return err
	}
	return l.saveWith(path, shortPath(l.Target))
}

func (l link) saveWith(path, target string) error {
	return withShellLink(func(shellLink, file *win32.Object) error {
		set := func(method int, text string) error {
			return shellLink.Call(method, uintptr(unsafe.Pointer(win32.Text(text))))
		}
		err := errors.Join(set(linkSetPath, target),
			shellLink.Call(linkSetIconLocation, uintptr(unsafe.Pointer(win32.Text(l.Target))), 0),
			set(linkSetWorkingDirectory, filepath.Dir(l.Target)), set(linkSetDescription, l.Comment))
		if err != nil {
			return err
		}
		return file.Call(fileSave, uintptr(unsafe.Pointer(win32.Text(path))), 0)
	})
}

func withShellLink(f func(shellLink, file *win32.Object) error) error {
	return win32.WithCOM(func() error {
		shellLink, err := win32.Create(shellLinkClass, shellLinkInterface)
		if err != nil {
			return err
		}
		defer shellLink.Release()
		file, err := shellLink.Query(persistFileInterface)
		if err != nil {
			return err
		}
		defer file.Release()
		return f(shellLink, file)
	})
}
