package system

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// maxName leaves room for a suffix within a file system's 255 bytes.
const maxName = 200

// fileName turns text into one name that every file system takes. It returns
// nothing if nothing usable is left.
func fileName(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return r == ' ' || unicode.IsControl(r) || strings.ContainsRune(`<>:"/\|?*`, r)
	})
	name := strings.Join(words, " ")
	name = strings.Trim(strings.ToValidUTF8(name[:min(len(name), maxName)], ""), ". ")
	if stem, _, _ := strings.Cut(name, "."); isDevice(strings.ToUpper(strings.TrimSpace(stem))) {
		return "_" + name
	}
	return name
}

func isDevice(stem string) bool {
	if port := []rune(stem); len(port) == 4 && unicode.IsNumber(port[3]) {
		return stem[:3] == "COM" || stem[:3] == "LPT"
	}
	return slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, stem)
}

// title names the app's folder and shortcuts.
func title(app *manifest.App) string { return cmp.Or(fileName(app.Name), slug(app.ID)) }

// slug is an id as a name. The builder's ids pass unchanged.
func slug(id string) string { return cmp.Or(fileName(id), "app") }

// inside returns the full name of a path in a release.
func inside(dir, path string) string { return filepath.Join(dir, filepath.FromSlash(path)) }

// within reports whether path, which may be a registry key, is top or below it.
func within(top, path string) bool {
	const separator = string(filepath.Separator)
	return strings.HasPrefix(foldName(path)+separator, foldName(strings.TrimSuffix(top, separator))+separator)
}

// sameFolder also sees through links and short names.
func sameFolder(a, b string) bool {
	if foldName(filepath.Clean(a)) == foldName(filepath.Clean(b)) {
		return true
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// expand fills in placeholders. The user's folders are looked up only where
// text names one, because on Windows that loads the shell.
func expand(text string, values manifest.Placeholders) (string, error) {
	for name, value := range map[string]*string{
		"{home}": &values.Home, "{config}": &values.Config, "{data}": &values.Data, "{documents}": &values.Documents,
	} {
		if *value != "" || !strings.Contains(strings.ReplaceAll(text, "{{", ""), name) {
			continue
		}
		var err error
		if *value, err = userFolder(name); err != nil {
			return "", err
		}
	}
	return values.Expand(text), nil
}
