package system

import (
	"fmt"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
	"github.com/stubsmith/stubsmith/stub/win32"
)

// host is what tests replace of the machine.
type host struct {
	// holders returns the processes that use any of these files.
	holders func(paths []string) ([]holder, error)
}

func newHost() host { return host{holders: askRestartManager} }

func foldName(name string) string { return strings.ToUpper(name) }

// fold gives all spellings of a setting one form.
func fold(setting engine.Setting) engine.Setting {
	return engine.Setting{Kind: setting.Kind, Path: foldName(setting.Path), Name: foldName(setting.Name)}
}

// knownFolder loads shell32, so a run that needs no such folder must not ask.
func knownFolder(id *windows.KNOWNFOLDERID, what string) (string, error) {
	path, err := windows.KnownFolderPath(id, windows.KF_FLAG_DONT_VERIFY)
	if err != nil {
		return "", fmt.Errorf("find the %s folder: %w", what, err)
	}
	return path, nil
}

// userFolder returns the value of {home}, {config}, {data} or {documents}.
func userFolder(placeholder string) (string, error) {
	return knownFolder(map[string]*windows.KNOWNFOLDERID{
		"{home}": windows.FOLDERID_Profile, "{config}": windows.FOLDERID_RoamingAppData,
		"{data}": windows.FOLDERID_LocalAppData, "{documents}": windows.FOLDERID_Documents,
	}[placeholder], placeholder)
}

func programsFolder(scope manifest.Scope) (string, error) {
	if scope == manifest.ScopeMachine {
		return knownFolder(windows.FOLDERID_ProgramFiles, "Program Files")
	}
	data, err := userFolder("{data}")
	return filepath.Join(data, "Programs"), err
}

func (host) recordedDirs(id string, scope manifest.Scope) []string {
	return registryTexts(rootOf(scope)+`\`+uninstallKey+slug(id), installLocation)
}

// readINI returns nothing for a file or key that is not there.
func readINI(file, section, key string) string {
	text := make([]uint16, windows.MAX_LONG_PATH)
	n, _, _ := win32.Proc("kernel32.dll", "GetPrivateProfileStringW").Call(
		uintptr(unsafe.Pointer(win32.Text(section))), uintptr(unsafe.Pointer(win32.Text(key))), 0,
		uintptr(unsafe.Pointer(&text[0])), uintptr(len(text)), uintptr(unsafe.Pointer(win32.Text(file))))
	return windows.UTF16ToString(text[:uint32(n)])
}
