package project

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// everyKey uses each key that the loader knows.
const everyKey = `name: Björn's Game
id: com.example.game
version: 1.10
publisher: Example Ltd
description: >
  Two lines
  of text.
copyright: © 2027 Example Ltd
url: https://example.com/game
target: Windows/ARM64
icon: art\icon.png
backdrop: art/backdrop.jpg
license: EULA.txt
source: build\windows
exclude: ['**\*.pdb', ./logs/]
scope: choose
launch: .\bin\game.exe
shortcuts: {menu: false, desktop: true}
keep: config/*.ini
components:
  - {id: music, name: Soundtrack, description: Ten tracks, source: build/music, default: false, external: true}
  - {id: DE, name: Deutsch, files: ["lang/de/**"], group: language}
  - {id: voice-de, files: ["voice/de/**"], requires: [de]}
extra_files:
  - {source: notes.txt, dest: docs/read me.txt, component: music}
  - {source: notes.txt, dest: docs\}
  - {source: art, dest: pictures/}
  - EULA.txt
bundle: [redist/runtime.exe]
registry:
  - {key: Software\Example\Game, name: Folder, value: "{dir}"}
  - {key: Software/Example/Game, name: Flags, type: dword, value: 0x10}
file_types: [SAV, {extension: .map, description: Level}]
protocols: ["game://"]
path: [bin, .]
locate:
  - {registry: HKEY_LOCAL_MACHINE\Software\Example, name: Path}
  - {ini: '{config}\game.ini', section: Paths, name: Root}
hooks:
  before_install:
    - {run: ['{bundle}\runtime.exe', /quiet], timeout: 5m, ok: [0, 0x80070666], restart: [1641]}
  after_install: &register
    - ["{dir}/bin/game.exe", --from, "{previous_version}", 007]
  before_patch: []
  after_patch: *register
  before_uninstall:
    - {run: [tool], timeout: 30, ok: [0, 3010]}
sign: [osslsigncode, sign, -pkcs12, cert.p12, -in, "{in}", -out, "{out}"]
`

func everyKeyProject() Project {
	register := []manifest.Hook{{Run: []string{"{dir}/bin/game.exe", "--from", "{previous_version}", "007"}, Timeout: 600, OK: []int{0}, Restart: []int{3010}}}
	return Project{
		App: manifest.App{
			ID: "com.example.game", Name: "Björn's Game", Version: "1.10", Publisher: "Example Ltd",
			Description: "Two lines of text.", Copyright: "© 2027 Example Ltd", URL: "https://example.com/game",
			License: "Süß\nterms\n", Target: "windows/arm64", Scope: manifest.ScopeChoose,
			Launch: "bin/game.exe", Shortcuts: manifest.Shortcuts{Desktop: true}, Keep: []string{"config/*.ini"},
			Components: []manifest.Component{
				{ID: "music", Name: "Soundtrack", Description: "Ten tracks", External: true},
				{ID: "de", Name: "Deutsch", Group: "language", Default: true},
				{ID: "voice-de", Name: "voice-de", Requires: []string{"de"}, Default: true},
			},
			Registry: []manifest.RegistryValue{
				{Key: `Software\Example\Game`, Name: "Folder", Value: "{dir}"},
				{Key: `Software\Example\Game`, Name: "Flags", Type: "dword", Value: "16"},
			},
			FileTypes: []manifest.FileType{{Extension: ".sav"}, {Extension: ".map", Description: "Level"}},
			Protocols: []string{"game"}, Path: []string{"bin", "."},
			Locate: []manifest.Location{
				{Registry: `HKLM\Software\Example`, Name: "Path"},
				{INI: "{config}/game.ini", Section: "Paths", Name: "Root"},
			},
			Hooks: manifest.Hooks{
				BeforeInstall: []manifest.Hook{{Run: []string{"{bundle}/runtime.exe", "/quiet"}, Timeout: 300, OK: []int{0, -2147023258}, Restart: []int{1641}}},
				AfterInstall:  register, BeforePatch: []manifest.Hook{}, AfterPatch: register,
				BeforeUninstall: []manifest.Hook{{Run: []string{"tool"}, Timeout: 30, OK: []int{0, 3010}}},
			},
		},
		Dir: "p", Source: "p/build/windows", Icon: "p/art/icon.png", Backdrop: "p/art/backdrop.jpg",
		Exclude: []string{"**/*.pdb", "logs/**"}, Bundle: []string{"p/redist/runtime.exe"},
		Parts: map[string]Part{
			"music": {Source: "p/build/music"}, "de": {Files: []string{"lang/de/**"}}, "voice-de": {Files: []string{"voice/de/**"}},
		},
		ExtraFiles: []ExtraFile{
			{"p/notes.txt", "docs/read me.txt", "music"}, {"p/notes.txt", "docs/notes.txt", ""},
			{"p/art", "pictures", ""}, {"p/EULA.txt", "EULA.txt", ""},
		},
		Sign: []string{"osslsigncode", "sign", "-pkcs12", "cert.p12", "-in", "{in}", "-out", "{out}"},
	}
}

// inFolder moves to a new folder, and writes the files there.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func mustParse(t *testing.T, text string, flags Overrides) *Project {
	t.Helper()
	p, err := parse(text, FileName, flags)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v\nwant one with %q", err, part)
		}
	}
}

func TestEveryKeyAsEditorsSaveIt(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(text))
			return encoded
		}
	}
	for name, save := range map[string]func(string) string{
		"clean": strings.Clone, "CRLF": crlf, "BOM": func(text string) string { return "\ufeff" + crlf(text) },
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"p/" + FileName: save(everyKey), "p/EULA.txt": save("Süß\nterms\n"), "p/art/icon.png": ""})
			got, err := Load("p/"+FileName, Overrides{})
			if err != nil {
				t.Fatal(err)
			}
			got.file, got.keys, got.paths = "", nil, nil
			if want := everyKeyProject(); !reflect.DeepEqual(*got, want) {
				t.Errorf("got  %+v\nwant %+v", *got, want)
			}
		})
	}
}

func TestUnreadableText(t *testing.T) {
	inFolder(t, map[string]string{
		"ansi.yaml": "version: 1\nname: Bj\xf6rn\n", "big.yaml": strings.Repeat("#\n", maxTextSize),
		"a.rtf": `{\rtf1 terms}`, "empty.txt": "\n", "EULA.txt": "terms",
	})
	_, err := Load("ansi.yaml", Overrides{})
	wantError(t, err, "ansi.yaml: line 2", "save the file as UTF-8")
	_, err = Load("big.yaml", Overrides{})
	wantError(t, err, "limit of 1 MiB")
	for license, want := range map[string]string{
		"a.rtf": "plain text", "empty.txt": "is empty", "ansi.yaml": "UTF-8", "EULA.tx": "did you mean EULA.txt?",
	} {
		_, err = parse("license: "+license, FileName, Overrides{})
		wantError(t, err, "line 1: license: ", want)
	}
}

func TestVariablesStayText(t *testing.T) {
	const hostile = "x\", {dir}: [${OTHER}] # \\n"
	t.Setenv("HOSTILE", hostile)
	t.Setenv("VERSION", "2.10\r\n")
	p := mustParse(t, `
name: ${HOSTILE}
version: ${VERSION}
description: $${HOME} costs $5  # ${UNSET} in a comment
hooks: {after_install: [[sh, -c, 'echo $${HOME}', "${HOSTILE}"]]}
`, Overrides{})
	if p.App.Name != hostile || p.App.Version != "2.10" || p.App.Description != "${HOME} costs $5" {
		t.Errorf("got %+v", p.App)
	}
	run, values := p.App.Hooks.AfterInstall[0].Run, manifest.Placeholders{Dir: "DIR"}
	if values.Expand(run[2]) != "echo ${HOME}" || values.Expand(run[3]) != hostile {
		t.Errorf("the hook is %q", run)
	}
}

func TestFlagsOverrideTheFileUnread(t *testing.T) {
	flags := Overrides{Name: "N", Version: "2", Source: `a\b`, Target: "linux/amd64"}
	p := mustParse(t, "name: ${UNSET}\nversion: ${UNSET}\nsource: ${UNSET}\ntarget: ${UNSET}", flags)
	if got := (Overrides{p.App.Name, p.App.Version, p.Source, p.App.Target}); got != flags {
		t.Errorf("got %+v", got)
	}
}

func TestHasTellsEmptyFromUnset(t *testing.T) {
	p := mustParse(t, "keep: []\nsign: []\nexclude:\n", Overrides{})
	for key, want := range map[string]bool{"keep": true, "sign": true, "exclude": false, "hooks": false} {
		if p.Has(key) != want {
			t.Errorf("Has(%q) = %v", key, !want)
		}
	}
}

func TestComponentDefaults(t *testing.T) {
	for components, want := range map[string]string{
		"{id: a}, {id: b, default: no}":                                                    "a",
		"{id: a, group: g}, {id: b, group: G}, {id: c, group: h}":                          "a c",
		"{id: a, group: g}, {id: b, group: g, default: true}":                              "b",
		"{id: a, group: g, default: false}, {id: b, group: g}":                             "b",
		"{id: a, requires: b}, {id: b, requires: c}, {id: c, default: false}":              "",
		"{id: a, group: g}, {id: b, group: g}, {id: c, requires: B}, {id: d, requires: a}": "a d",
	} {
		app := mustParse(t, "components: ["+strings.ReplaceAll(components, "}", ", files: x}")+"]", Overrides{}).App
		var flagged []string
		for _, c := range app.Components {
			if c.Default {
				flagged = append(flagged, c.ID)
			}
		}
		if strings.Join(flagged, " ") != want || !slices.Equal(app.DefaultSelection(), flagged) {
			t.Errorf("%s: %v are on and %v selected, want %q", components, flagged, app.DefaultSelection(), want)
		}
	}
}

func TestPlaceholdersAreTheInstallers(t *testing.T) {
	if want := reflect.TypeFor[manifest.Placeholders]().NumField(); len(allPlaceholders()) != want {
		t.Errorf("the loader knows %d placeholders, and the installer %d", len(allPlaceholders()), want)
	}
	for _, name := range allPlaceholders() {
		if (manifest.Placeholders{}).Expand(name) != "" {
			t.Errorf("the installer does not know %s", name)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(strings.Replace(everyKey, "license: EULA.txt\n", "", 1))
	for _, c := range faults {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "license") {
			t.Skip("it would open whatever file the fuzzer names")
		}
		p, err := parse(text, FileName, Overrides{})
		if err != nil {
			if !strings.HasPrefix(err.Error(), FileName+": ") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		for _, c := range p.App.Components {
			if c.Default != slices.Contains(p.App.DefaultSelection(), c.ID) {
				t.Errorf("a first install does not follow the default of %q", c.ID)
			}
		}
	})
}
