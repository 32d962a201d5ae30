package manifest

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// Target is the system that a release runs on, as "OS/ARCH". It is empty in a
// pack that was made for no system in particular.
type Target string

// DefaultTarget is the target of a build that names none.
const DefaultTarget Target = "windows/amd64"

// Host is the system that this program runs on.
const Host = Target(runtime.GOOS + "/" + runtime.GOARCH)

// Targets returns the targets that have a stub.
func Targets() []Target {
	return []Target{DefaultTarget, "windows/386", "windows/arm64", "linux/amd64", "linux/arm64"}
}

// ParseTarget checks that text names a target that has a stub.
func ParseTarget(text string) (Target, error) {
	target := Target(strings.ToLower(text))
	if !slices.Contains(Targets(), target) {
		return "", fmt.Errorf("unknown target %q: use one of %s", text, Targets())
	}
	return target, nil
}

// OS returns the part before the slash.
func (t Target) OS() string {
	os, _, _ := strings.Cut(string(t), "/")
	return os
}

// Arch returns the part after the slash.
func (t Target) Arch() string {
	_, arch, _ := strings.Cut(string(t), "/")
	return arch
}

// Windows reports whether the target is a Windows one.
func (t Target) Windows() bool { return strings.HasPrefix(string(t), "windows/") }

// Uninstaller returns the uninstaller's name in the install folder.
func (t Target) Uninstaller() string {
	if t.Windows() {
		return "uninstall.exe"
	}
	return "uninstall"
}
