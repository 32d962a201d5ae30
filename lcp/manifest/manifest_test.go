package manifest_test

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

func sample() *manifest.Manifest {
	sum := manifest.SumOf(nil)
	return &manifest.Manifest{
		App: manifest.App{ID: "app", Name: "App", Version: "1", Target: "linux/amd64", Components: []manifest.Component{{ID: "extra"}}},
		Files: []manifest.File{
			{Path: "bin", Kind: manifest.Folder, Mode: 0o755},
			{Path: "bin/app", Mode: 0o755, Size: 30, Sum: sum, Extents: []manifest.Extent{{Offset: 5, Size: 10}, {Size: 20}}},
			{Path: "bin/more", Component: "extra", Size: 9, Sum: sum, Extents: []manifest.Extent{{Block: 1, Size: 9}}},
			{Path: "link", Kind: manifest.Link, Target: "bin"},
		},
		Blocks: []manifest.Block{{Size: 20, Sum: sum}, {Component: "extra", Size: 9, Sum: sum}},
	}
}

func encode(tb testing.TB, m *manifest.Manifest) []byte {
	tb.Helper()
	var text bytes.Buffer
	if err := m.Encode(&text); err != nil {
		tb.Fatal(err)
	}
	return text.Bytes()
}

func TestRoundTrip(t *testing.T) {
	got, err := manifest.Decode(bytes.NewReader(encode(t, sample())))
	if err != nil || !reflect.DeepEqual(got, sample()) {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestDecodeRefuses(t *testing.T) {
	type m = manifest.Manifest
	for want, spoil := range map[string]func(*m){
		"unsafe path: it has a part":  func(m *m) { m.Files[1].Path = "bin/../../x" },
		"it is absolute":              func(m *m) { m.Files[1].Path = "C:/x" },
		`"link" is not a folder`:      func(m *m) { m.Files = append(m.Files, manifest.File{Path: "link/x"}) },
		"keeps for itself":            func(m *m) { m.Files[3].Path = ".STUBSMITH" },
		"twice":                       func(m *m) { m.Files[3].Path = "bin" },
		"unknown component":           func(m *m) { m.Files[2].Component = "other" },
		"unknown kind":                func(m *m) { m.Files[3].Kind = "pipe" },
		"Windows release has none":    func(m *m) { m.App.Target = manifest.DefaultTarget },
		"has an impossible size;":     func(m *m) { m.Files[1].Size = 1 << 60 },
		"extent outside":              func(m *m) { m.Files[1].Extents[0].Offset = 11 },
		"in no extent":                func(m *m) { m.Files[1].Extents = nil },
		"no SHA-256":                  func(m *m) { m.Files[1].Sum = m.Files[1].Sum[:4] },
		"data from the component":     func(m *m) { m.Blocks[0].Component = "extra" },
		"impossible size or checksum": func(m *m) { m.Blocks[0].Size = manifest.MaxBlockSize + 1 },
		"is not in the release":       func(m *m) { m.Bases = []manifest.Base{{Writes: []manifest.Write{{File: 4}}}} },
		"reads a file that is not listed": func(m *m) {
			m.Blocks[1].Reads = []string{"/etc/passwd"}
			m.Bases = []manifest.Base{{Writes: []manifest.Write{{File: 2, Extents: m.Files[2].Extents}}}}
		},
	} {
		spoiled := sample()
		spoil(spoiled)
		if _, err := manifest.Decode(bytes.NewReader(encode(t, spoiled))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCheckPath(t *testing.T) {
	for _, c := range []struct {
		paths          []string
		linux, windows bool
	}{
		{[]string{"a", "a/b.c", "é/张", " a", "com10", "console", "auxiliary.c", ".git", strings.Repeat("a", 255)}, true, true},
		{[]string{"aux.c", "x/NUL", "Com1 .txt", "lpt²", "conout$", "a:b", "x:stream", "dot.", "space ", "a*", "a\tb", `"`}, true, false},
		{[]string{strings.Repeat("é", 200)}, false, true},
		{[]string{"", "/x", "../x", "a/../b", "a//b", "a/", "./a", `a\..\..\x`, "C:/x", "a\x00", "\xff", strings.Repeat("a/", 3000) + "a"}, false, false},
	} {
		for _, path := range c.paths {
			linux, windows := manifest.CheckPath(path, "linux/amd64"), manifest.CheckPath(path, manifest.DefaultTarget)
			if (linux == nil) != c.linux || (windows == nil) != c.windows {
				t.Errorf("%.20q: on Linux %v; on Windows %v", path, linux, windows)
			}
		}
	}
}

func TestSelection(t *testing.T) {
	old := &manifest.App{Components: []manifest.Component{{ID: "en"}, {ID: "de"}, {ID: "music"}, {ID: "gone"}}}
	app := &manifest.App{Components: []manifest.Component{
		{ID: "en", Group: "language"}, {ID: "de", Group: "language"}, {ID: "fr", Group: "language", Default: true},
		{ID: "music", Default: true}, {ID: "remix", Default: true, Requires: []string{"music"}}, {ID: "hd", Default: true},
	}}
	for _, c := range []struct{ had, want []string }{
		{[]string{"de", "gone"}, []string{"de", "hd"}},
		{[]string{"music"}, []string{"fr", "music", "remix", "hd"}},
	} {
		if got := app.Carry(old, c.had); !slices.Equal(got, c.want) {
			t.Errorf("from %q: got %q, want %q", c.had, got, c.want)
		}
	}
	if got, err := app.Select([]string{"REMIX"}); err != nil || !slices.Equal(got, []string{"music", "remix"}) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := app.Select([]string{"en", "fr"}); err == nil || !strings.Contains(err.Error(), "exclude each other") {
		t.Errorf("got %v", err)
	}
}

func TestPlaceholdersAreExpandedOnce(t *testing.T) {
	got := manifest.Placeholders{Dir: "/{name}", Name: "N"}.Expand("{dir} {name} {{name} {guid}")
	if want := "/{name} N {name} {guid}"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(f, sample()))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := manifest.Decode(bytes.NewReader(text))
		if err != nil {
			return
		}
		first := encode(t, m)
		again, err := manifest.Decode(bytes.NewReader(first))
		if err != nil || !bytes.Equal(encode(t, again), first) {
			t.Fatalf("an accepted manifest does not survive a round trip: %v", err)
		}
	})
}
