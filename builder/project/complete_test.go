package project

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

func TestCompleteFillsInDefaults(t *testing.T) {
	flags := Overrides{Name: " My App ", Version: "1.0", Source: "app"}
	for text, want := range map[string]manifest.Shortcuts{
		"":                                      {},
		"launch: a":                             {Menu: true},
		"launch: a\nshortcuts: {desktop: true}": {Menu: true, Desktop: true},
		"launch: a\nshortcuts: {menu: false}":   {},
	} {
		p := mustParse(t, text, flags)
		if err := p.Complete(); err != nil {
			t.Fatal(err)
		}
		if a := p.App; a.Name != "My App" || a.ID != "my-app" || a.Scope != manifest.ScopeUser || a.Target != manifest.DefaultTarget || a.Shortcuts != want {
			t.Errorf("%q gives %+v", text, a)
		}
	}
}

func TestCompleteNamesAllThatIsWrong(t *testing.T) {
	wantError(t, New(Overrides{}).Complete(), "no name: pass --name", "no version: pass --version", "no source")
	wantError(t, New(Overrides{Name: "a\x1b[0m", Version: strings.Repeat("1", 33), Source: ".", Target: "dos/286"}).Complete(),
		"control character", "shorten it to 32", `unknown target "dos/286"`)

	inFolder(t, map[string]string{"art/icon.png": ""})
	p := mustParse(t, "source: nowhere\nicon: Art\\icno.png\nprotocols: [game]", Overrides{Name: "A", Version: "1"})
	wantError(t, p.Complete(), "line 1: nowhere does not exist", "line 2: Art/icno.png does not exist; did you mean art/icon.png?",
		"line 3: protocols: there is no program to start")
}

func TestPrivateFiles(t *testing.T) {
	inFolder(t, map[string]string{"keys/a.p12": "", "b.pem": "", "pass.txt": "", "game": "", "other": "", "args": "",
		"c.pem": "", "settings.yaml": "sign: [Leo]", "beta.yml": `sign: [sh, -c, "tool -key 'c.pem' -pass ${UNSET} {in}"]`,
		FileName: `{source: ., launch: game, sign: [tool, 'keys\a.p12', --key=b.pem, "file:pass.txt", "@args", -n, game, "{in}"]}`})
	p, err := Load(FileName, Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"args", "b.pem", "beta.yml", "c.pem", "keys/a.p12", "pass.txt", FileName}
	if !slices.Equal(p.Private(), want) {
		t.Errorf("got %q, want %q", p.Private(), want)
	}
	if p, _ := parse("source: .", "other", Overrides{}); !slices.Equal(p.Private(), slices.Insert(want, 5, "other")) {
		t.Errorf("beside another project file: got %q", p.Private())
	}
	if got := New(Overrides{}).Private(); len(got) > 0 {
		t.Errorf("a build from flags has the private files %q", got)
	}
}

func TestSourceOfReadsAPathAsABuildDoes(t *testing.T) {
	inFolder(t, map[string]string{"plain/a": "", "bare/" + FileName: "name: A",
		"dollar/" + FileName: `source: out\$tmp`, "unset/" + FileName: "source: ${UNSET}/app"})
	for dir, want := range map[string]string{"plain": "plain", "bare": "bare", "dollar": "dollar/out/$tmp"} {
		if got, err := SourceOf(dir); got != want || err != nil {
			t.Errorf("%s: got %q, %v", dir, got, err)
		}
	}
	_, err := SourceOf("unset")
	wantError(t, err, "UNSET is not set")
}

// Installs are found by these ids, so they may never change.
func TestDerivedIDsAreStable(t *testing.T) {
	for name, want := range map[string]string{
		"My App":      "my-app",
		"MY  APP":     "my-app",
		"C++ Tools":   "c-tools_4d43a3d3f3",
		"C# Tools":    "c-tools_308e1b0e2f",
		"Björn":       "bjorn_2ffa7a462f",
		"Bjo\u0308rn": "bjorn_2ffa7a462f",
		"张三":          "app_1d841bc0ee",
		"Con":         "con_1143da2bc5",
	} {
		if got := DeriveID(name); got != want {
			t.Errorf("DeriveID(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestAnyNameGivesAnIDAndAFileName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.OneOf(rapid.String(), rapid.StringN(100, 200, -1), rapid.StringMatching(`(aux|com1|[a. /-]){0,4}`)).Draw(t, "name")
		if err := checkID(DeriveID(name)); err != nil {
			t.Error(err)
		}
		if DeriveID(name) == DeriveID(name+"+") {
			t.Error("two names share an id")
		}
		file := FileStem(name) + "-1.0-setup.exe"
		for _, target := range manifest.Targets() {
			if err := manifest.CheckPath(file, target); err != nil || strings.Contains(file, "/") || file[0] == '.' || file[0] == '-' {
				t.Errorf("%q: %v", file, err)
			}
		}
	})
	if got := FileStem(`R&D "100%" <Tool>`); got != "R&D 100% Tool" {
		t.Errorf("got %q", got)
	}
}

func TestInitGuesses(t *testing.T) {
	self, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		t.Skip("needs a Linux program to find")
	}
	for source, c := range map[string]struct {
		files                 map[string]string
		name, version, launch string
	}{
		"space-game-2.1-win64": {map[string]string{"tool.exe": "large", "bin/SpaceGame.exe": ""}, "Space Game", "2.1", "bin/SpaceGame.exe"},
		"build/windows":        {map[string]string{"Orbit.EXE": "12", "a.exe": "1", "CrashHandler.exe": "large"}, "Orbit", "1.0", "Orbit.EXE"},
		"notes/dist/win-x64":   {map[string]string{"unins000.exe": "", "a.txt": ""}, "Notes", "1.0", ""},
		`R&D "${X}" #1: 张三`:    {map[string]string{"bin/${Y}": string(self)}, `R&D "${X}" #1: 张三`, "1.0", "bin/${Y}"},
	} {
		files := map[string]string{}
		for name, text := range c.files {
			files[source+"/"+name] = text
		}
		inFolder(t, files)
		guess, err := Init(FileName, source)
		if err != nil {
			t.Fatal(err)
		}
		p, err := Load(FileName, Overrides{})
		if err != nil {
			t.Fatal(err)
		}
		if err := p.Complete(); err != nil || p.App.Name != c.name || p.App.Version != c.version || p.App.Launch != c.launch || p.Source != source {
			t.Errorf("%s: guessed %+v, loaded %+v, %v", source, guess, p, err)
		}
		if linux := c.launch == "bin/${Y}"; linux == p.App.Target.Windows() {
			t.Errorf("%s: the target is %s", source, p.App.Target)
		}
	}
}

func TestStarterLoadsWithItsExamplesUncommented(t *testing.T) {
	inFolder(t, map[string]string{"LICENSE.txt": "terms"})
	if _, err := Init(FileName, "."); err != nil {
		t.Fatal(err)
	}
	text, err := readText(FileName)
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile(`(?m)^# ([a-z]+:|  )`)
	p := mustParse(t, example.ReplaceAllString(text, "$1"), Overrides{})
	if len(p.keys) < 18 {
		t.Errorf("only these keys were read: %v", p.keys)
	}
}
