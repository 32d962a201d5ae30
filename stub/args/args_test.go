package args

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

func TestWindowsSpellings(t *testing.T) {
	const dir = `C:\A B`
	for line, want := range map[string]Options{
		``:                                {},
		`/DIR="C:\A B\" /VERYSILENT`:      {Silent: true, Dir: dir + `\`},
		`/S /D=C:\A B`:                    {Silent: true, Dir: dir},
		`/s /d="C:\A B"`:                  {Silent: true, Dir: dir},
		`/D=C:\A  B - C /S`:               {Silent: true, Dir: `C:\A  B - C`},
		`/S "/D=C:\A B"`:                  {Silent: true, Dir: dir},
		`/S _?=C:\A B `:                   {Silent: true, Dir: dir},
		`"/DIR=\"C:\A B\\\"" /S`:          {Silent: true, Dir: dir + `\`},
		`"/D=\"C:\A B\"" /S`:              {Silent: true, Dir: dir},
		`--dir "C:\A B\\" --SILENT`:       {Silent: true, Dir: dir + `\`},
		`--dir "\\host\share\A B\"`:       {Dir: `\\host\share\A B\`},
		`--dir /tmp/x`:                    {Dir: "/tmp/x"},
		`/SILENT /LOG="C:\A B"`:           {Passive: true, Log: dir},
		`/SILENT /VERYSILENT`:             {Silent: true},
		`/LOG /DIR=x`:                     {tempLog: true, Dir: "x"},
		`/quiet /norestart /log "C:\l"`:   {Silent: true, Log: `C:\l`},
		`/qb! /L*V l.txt`:                 {Passive: true, Log: "l.txt"},
		`/qn TARGETDIR="C:\A B"`:          {Silent: true, Dir: dir},
		`/passive ALLUSERS=1`:             {Passive: true, Scope: manifest.ScopeMachine},
		`ALLUSERS=1 MSIINSTALLPERUSER=""`: {Scope: manifest.ScopeMachine},
		`/AllUsers`:                       {Scope: manifest.ScopeMachine},
		`/CURRENTUSER /NOICONS`:           {Scope: manifest.ScopeUser, Shortcuts: &manifest.Shortcuts{}},
		`/COMPONENTS="a, b"`:              {Components: []string{"a", "b"}},
		`/COMPONENTS=""`:                  {Components: []string{}},
		`--components ""`:                 {Components: []string{}},
		`--shortcuts Desktop`:             {Shortcuts: &manifest.Shortcuts{Desktop: true}},
		`/?`:                              {Help: true},
		`/repair`:                         {Repair: true},

		`/SP- /VERYSILENT /SUPPRESSMSGBOXES /NORESTART`: {Silent: true},
	} {
		for _, program := range []string{`setup.exe `, `"C:\My Files\setup.exe"  `} {
			if got, err := ParseWindows(program + line); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s%s\n got %+v, %v\nwant %+v", program, line, got, err, want)
			}
		}
	}
}

func TestMistakesKeepSilentAndLog(t *testing.T) {
	for line, want := range map[string]string{
		`/BOGUS`:                    "unknown switch /BOGUS",
		`--slient`:                  "unknown switch --slient",
		`--dir C:\A B`:              `unexpected argument "B"`,
		`""`:                        "unexpected argument",
		`--dir`:                     "--dir needs a value",
		`/DIR=""`:                   "--dir needs a value",
		`--dir a /DIR=b`:            "--dir is given twice",
		`/ALLUSERS /CURRENTUSER`:    "--scope is given twice",
		`--scope all`:               "user or machine",
		`--shortcuts none,menu`:     "menu, desktop, both or none",
		`--verify=no`:               "takes no value",
		`--repair --uninstall`:      "--repair and --uninstall exclude each other",
		`--extract x --verify`:      "--verify and --extract exclude each other",
		`/RESTARTEXITCODE=7 /qn /x`: "unknown switch /RESTARTEXITCODE",
	} {
		got, err := ParseWindows("setup " + line + " /S --log l.txt")
		if err == nil || !strings.Contains(err.Error(), want) || !got.Silent || got.Log != "l.txt" {
			t.Errorf("%s: got %+v, %v; want %q", line, got, err, want)
		}
	}
}

func TestParseTakesOnlyOurSwitches(t *testing.T) {
	if got, err := Parse([]string{"--dir", "/s", "-h"}); err != nil || got.Dir != "/s" || !got.Help {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Parse([]string{"/S"}); err == nil || !strings.Contains(err.Error(), "unexpected argument") {
		t.Errorf("got %v", err)
	}
}

func TestUsageNamesEverySwitch(t *testing.T) {
	for _, toggle := range new(Options).toggles() {
		if hidden := toggle.name == "relaunched"; strings.Contains(Usage, "--"+toggle.name) == hidden {
			t.Errorf("--%s", toggle.name)
		}
	}
}

// commandLine quotes as Windows programs do, for words that hold no quote.
func commandLine(words []string) string {
	line := "setup.exe"
	for _, word := range words {
		if strings.ContainsAny(word, " \t") {
			word = `"` + word + word[len(strings.TrimRight(word, `\`)):] + `"`
		}
		line += " " + word
	}
	return line
}

func TestArgsRoundTrip(t *testing.T) {
	path := rapid.StringOf(rapid.RuneFrom([]rune(`\\/ =-:,%&'Cö张`)))
	rapid.Check(t, func(t *rapid.T) {
		want := Options{
			Dir: path.Draw(t, "dir"), Log: path.Draw(t, "log"),
			Scope:      rapid.SampledFrom([]manifest.Scope{"", manifest.ScopeUser, manifest.ScopeMachine}).Draw(t, "scope"),
			Components: rapid.SampledFrom([][]string{nil, {}, {"a"}, {"a", "b-c"}}).Draw(t, "components"),
			Shortcuts:  rapid.Ptr(rapid.Make[manifest.Shortcuts](), true).Draw(t, "shortcuts"),
		}
		hasMode := false
		for _, toggle := range want.toggles() {
			*toggle.on = !(toggle.mode && hasMode) && rapid.Bool().Draw(t, toggle.name)
			hasMode = hasMode || toggle.mode && *toggle.on
		}
		if want.Passive = want.Passive && !want.Silent; !hasMode {
			want.Extract = path.Draw(t, "extract")
		}
		if got, err := Parse(want.Args()); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gave %+v, %v", want.Args(), got, err)
		}
		if got, err := ParseWindows(commandLine(want.Args())); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s gave %+v, %v", commandLine(want.Args()), got, err)
		}
	})
}

func FuzzParseWindows(f *testing.F) {
	for _, seed := range []string{`x /DIR="C:\A B\" /S`, `"x y" /D=C:\A B`, `x "/DIR=\"a\\\"" /l*v l --components=a,b`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		want, err := ParseWindows(line)
		if err != nil {
			return
		}
		want.tempLog = false
		if got, err := Parse(want.Args()); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%+v came back as %+v, %v", want, got, err)
		}
	})
}
