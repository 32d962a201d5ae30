package manifest

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// MaxPath is the longest path in a release, in bytes.
	MaxPath = 4095
	maxName = 255
)

// CheckPath checks that path stays inside its folder, and that the target can
// hold it. An empty target stands for the rules that all systems share.
func CheckPath(path string, target Target) error {
	if len(path) > MaxPath {
		return fmt.Errorf("%.60q... is longer than %d bytes", path, MaxPath)
	}
	problem := pathProblem(path)
	for name := range strings.SplitSeq(path, "/") {
		if problem != "" {
			break
		}
		problem = nameProblem(name, target)
	}
	if problem != "" {
		return fmt.Errorf("%q %s", path, problem)
	}
	return nil
}

func pathProblem(path string) string {
	switch {
	case !utf8.ValidString(path):
		return "is not valid UTF-8"
	case strings.ContainsAny(path, "\\\x00"):
		return "is an unsafe path: it holds a backslash or a NUL"
	case strings.HasPrefix(path, "/") || len(path) > 2 && path[1:3] == ":/":
		return "is an unsafe path: it is absolute"
	}
	return ""
}

func nameProblem(name string, target Target) string {
	switch {
	case name == "" || name == "." || name == "..":
		return `is an unsafe path: it has a part that is empty, "." or ".."`
	case target.Windows():
		return windowsProblem(name)
	case len(name) > maxName && target != "":
		return "has a name longer than 255 bytes"
	}
	return ""
}

func windowsProblem(name string) string {
	if i := strings.IndexFunc(name, func(r rune) bool { return r < ' ' || strings.ContainsRune(`<>:"|?*`, r) }); i >= 0 {
		return fmt.Sprintf("holds %q, which Windows does not allow in a name", name[i])
	}
	switch {
	case strings.HasSuffix(name, ".") || strings.HasSuffix(name, " "):
		return "has a name that ends in a dot or a space, which Windows drops"
	case isDevice(name):
		return "has a name that Windows reserves for a device"
	case len(name) > maxName && len(utf16.Encode([]rune(name))) > maxName:
		return "has a name longer than 255 characters"
	}
	return ""
}

// isDevice reports whether name is CON, COM1 or the like, with any extension.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	if stem = strings.TrimRight(stem, " "); len(stem) < 3 || len(stem) > len("CONOUT$") {
		return false
	}
	stem = strings.ToUpper(stem)
	if port, number := stem[:min(3, len(stem))], stem[min(3, len(stem)):]; port == "COM" || port == "LPT" {
		return utf8.RuneCountInString(number) == 1 && strings.Contains("123456789¹²³", number)
	}
	return slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, stem)
}

// Fold returns the same string for all paths that the target takes as one.
func (t Target) Fold(path string) string {
	if !t.Windows() {
		return path
	}
	if utf8.RuneCountInString(path) < len(path) {
		path = strings.ToUpper(path) // beyond ASCII, two small letters may share a capital
	}
	return strings.ToLower(path)
}

// Parent returns the folder that holds path, or "" at the top.
func Parent(path string) string { return path[:max(0, strings.LastIndexByte(path, '/'))] }
