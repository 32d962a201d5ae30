package project

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

func readShortcuts(v value) manifest.Shortcuts {
	shortcuts := manifest.Shortcuts{Menu: true}
	v.object(fields{
		"menu":    func(v value) { shortcuts.Menu = v.bool() },
		"desktop": func(v value) { shortcuts.Desktop = v.bool() },
	})
	return shortcuts
}

func readRegistryValue(v value) (entry manifest.RegistryValue) {
	var data value
	v.object(fields{
		"key":   func(v value) { entry.Key = readScopedKey(v) },
		"name":  func(v value) { entry.Name = v.literal() },
		"type":  func(v value) { entry.Type = v.oneOf("string", "expand", "dword", "qword") },
		"value": func(v value) { data, entry.Value = v, v.template(installPlaceholders()) },
	}, "key", "value")
	if bits := map[string]int{"dword": 32, "qword": 64}[entry.Type]; bits != 0 && data.node != nil {
		number, err := parseNumber(strings.TrimSpace(entry.Value), bits)
		if err != nil {
			data.fail("%q is not a %s; use a whole number of %d bits, such as 1 or 0xff", entry.Value, entry.Type, bits)
		}
		entry.Value = strconv.FormatUint(number, 10)
	}
	return entry
}

// registryKey returns v's first name, such as HKLM or Software, and the rest.
// A slash may be part of a key's name, so it separates names only in a key
// that has no backslash.
func (v value) registryKey() (first, rest string) {
	key := v.literal()
	if !strings.Contains(key, `\`) {
		key = strings.ReplaceAll(key, "/", `\`)
	}
	names := strings.FieldsFunc(key, func(r rune) bool { return r == '\\' })
	if len(names) < 2 {
		v.fail(`%q is not a registry key such as Software\Example\App`, key)
		return "", ""
	}
	return names[0], strings.Join(names[1:], `\`)
}

// readScopedKey reads a key whose root the install's scope decides.
func readScopedKey(v value) string {
	first, rest := v.registryKey()
	if strings.HasPrefix(strings.ToUpper(first), "HK") {
		v.fail(`leave out %s: the key goes under HKCU or HKLM by the install's scope, as in Software\Example\App`, first)
	}
	return first + `\` + rest
}

// readRootedKey reads a key that starts with HKCU or HKLM, short or in full.
func readRootedKey(v value) string {
	first, rest := v.registryKey()
	root := map[string]string{
		"HKCU": "HKCU", "HKEY_CURRENT_USER": "HKCU",
		"HKLM": "HKLM", "HKEY_LOCAL_MACHINE": "HKLM",
	}[strings.ToUpper(strings.TrimSuffix(first, ":"))]
	if root == "" {
		v.fail(`the key must start with HKCU or HKLM, as in HKLM\Software\Example`)
	}
	return root + `\` + rest
}

func readLocation(v value) (place manifest.Location) {
	lines := v.object(fields{
		"registry": func(v value) { place.Registry = readRootedKey(v) },
		"ini":      func(v value) { place.INI = strings.ReplaceAll(v.template(folderPlaceholders()), `\`, "/") },
		"section":  func(v value) { place.Section = v.literal() },
		"name":     func(v value) { place.Name = v.literal() },
	})
	switch {
	case (place.Registry == "") == (place.INI == ""):
		v.fail(`give each place either "registry" or "ini"`)
	case place.INI != "" && place.Name == "":
		v.fail(`"name" must say which key of the INI file holds the folder`)
	case place.Registry != "" && lines["section"] != 0:
		v.fail(`"section" goes with "ini", not with "registry"`)
	}
	return place
}

var extension = sync.OnceValue(func() *regexp.Regexp { // slow to compile
	return regexp.MustCompile(`^\.[\pL\pN_+-]{1,64}$`)
})

// readFileType reads an extension, or an object that has one under "extension".
func readFileType(v value) (kind manifest.FileType) {
	readExtension := func(v value) {
		text := strings.TrimSpace(v.text())
		kind.Extension = "." + strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(text, "*"), "."))
		if !extension().MatchString(kind.Extension) {
			v.fail("%q is not an extension such as .sav", text)
		}
	}
	if !v.isObject() {
		readExtension(v)
		return kind
	}
	v.object(fields{
		"extension":   readExtension,
		"description": func(v value) { kind.Description = v.prose() },
	}, "extension")
	return kind
}

var scheme = regexp.MustCompile(`^[a-z][a-z0-9+.-]{1,63}$`)

func readProtocol(v value) string {
	text := strings.TrimSpace(v.text())
	name := strings.ToLower(strings.TrimRight(text, ":/"))
	if !scheme.MatchString(name) {
		v.fail("%q is not a URL scheme such as my-app", text)
	} else if slices.Contains([]string{"http", "https", "file"}, name) {
		v.fail("%s belongs to the system; choose a scheme of your own, such as my-app", name)
	}
	return name
}
