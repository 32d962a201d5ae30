package system

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/win32"
)

// maxRunOnce is the longest command that Windows runs at logon.
const maxRunOnce = 260

// runOnce returns the value that starts program. The "!" has Windows delete it
// after the run instead of before, so that a second power cut does no harm.
func runOnce(program string, scope manifest.Scope) (key, name string) {
	return rootOf(scope) + `\Software\Microsoft\Windows\CurrentVersion\RunOnce`,
		"!Stubsmith-" + manifest.SumOf([]byte(foldName(program)))[:8].String()
}

// Watch has program run with --recover at the next logon. Where Windows could
// not or should not run it, recovery is left to the next run of a setup.
func (s *System) Watch(program string, scope manifest.Scope) error {
	const switches = `" --recover --silent`
	line := `"` + program + switches
	if utf16Len(line) >= maxRunOnce {
		line = `"` + shortPath(program) + switches
	}
	var obstacle error
	if utf16Len(line) >= maxRunOnce {
		obstacle = fmt.Errorf("the path %s is too long", program)
	} else if scope == manifest.ScopeMachine {
		obstacle = trustProgram(program) // an administrator's logon runs it elevated
	}
	if obstacle != nil {
		s.logf("no recovery at logon: %v", obstacle)
		return nil
	}
	path, name := runOnce(program, scope)
	return withNewKey(path, func(key registry.Key) error {
		return errors.Join(key.SetStringValue(name, line), call("advapi32.dll", "RegFlushKey", uintptr(key)))
	})
}

// Unwatch withdraws Watch.
func (s *System) Unwatch(program string, scope manifest.Scope) error {
	key, name := runOnce(program, scope)
	return setValue(key, name, nil)
}

func utf16Len(text string) int { return len(utf16.Encode([]rune(text))) }

// shortPath returns the 8.3 form of a path on a local drive that has one.
func shortPath(path string) string {
	const unlimited = `\\?\`
	short := make([]uint16, windows.MAX_PATH+len(unlimited))
	n, err := windows.GetShortPathName(win32.Text(unlimited+path), &short[0], uint32(len(short)))
	if err != nil || int(n) >= len(short) {
		return path
	}
	return strings.TrimPrefix(windows.UTF16ToString(short), unlimited)
}
