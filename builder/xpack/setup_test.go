package xpack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/builder/xpack/xpacktest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// load is Open without the disk.
func load(r xpacktest.Release) (*Exe, error) {
	x := &Exe{name: xpacktest.ExeName, open: func(name string) (*io.SectionReader, error) {
		if r[name] == nil {
			return nil, fs.ErrNotExist
		}
		return section(r[name]), nil
	}}
	return x, x.read(section(r[xpacktest.ExeName]))
}

func verify(t *testing.T, r xpacktest.Release) error {
	x, err := load(r)
	switch {
	case err != nil:
		return err
	case x.Setup != nil:
		return x.Setup.Verify(t.Context())
	}
	return x.Patch.Verify(t.Context())
}

func game() xpacktest.Setup {
	return xpacktest.Setup{
		Components: []xpacktest.Component{
			{Label: "Music", Default: true, Sidecar: "extra.bin"},
			{Label: "German", Group: "Language", Default: true},
			{Label: "Français", Group: "Language", Default: true},
			{Label: "French voices", Requires: []int{3}, Sidecar: "extra.bin"},
		},
		Files: []xpacktest.File{
			{Path: "empty"}, {Path: "bin/game.dat", Content: strings.Repeat("game ", 999)}, {Path: "lang.txt", Content: "en"},
			{Path: "audio/theme.ogg", Content: "la la", Component: 1},
			{Path: "lang.txt", Content: "de", Component: 2},
			{Path: "LANG.txt", Content: "fr", Component: 3},
			{Path: "audio/voice.ogg", Content: "salut", Component: 4},
		},
	}
}

func install(t *testing.T, s *Setup, names []string) (map[string]string, error) {
	ids, err := s.Select(names)
	if err != nil {
		return nil, err
	}
	tree := map[string]string{}
	return tree, s.Walk(t.Context(), s.Installed(ids), func(f File, content io.Reader) error {
		data, err := io.ReadAll(content)
		tree[f.Path] = string(data)
		return err
	})
}

func TestEveryLayoutInstalls(t *testing.T) {
	for _, useXZ := range []bool{false, true} {
		for _, parts := range []int{0, 1, 7} {
			setup := game()
			setup.XZ, setup.Parts = useXZ, parts
			x, err := Open(setup.Build(t).Save(t))
			check(t, err)
			check(t, x.Setup.Verify(t.Context()))
			got, err := install(t, x.Setup, nil)
			check(t, errors.Join(err, x.Close()))
			want := map[string]string{"empty": "", "bin/game.dat": setup.Files[1].Content, "lang.txt": "de", "audio/theme.ogg": "la la"}
			if !maps.Equal(got, want) || x.App.Name != "Sample Game" || x.App.Size != 4997 {
				t.Errorf("xz %v, %d parts: got %v of %+v", useXZ, parts, slices.Sorted(maps.Keys(got)), x.App)
			}
		}
	}
}

func TestSelection(t *testing.T) {
	x, err := load(game().Build(t))
	check(t, err)
	for _, name := range []string{"french-voices", "FRENCH VOICES", "4"} {
		if got, err := install(t, x.Setup, []string{name}); err != nil || len(got) != 4 || got["lang.txt"] != "fr" || got["audio/voice.ogg"] != "salut" {
			t.Errorf("%s: got %d files, language %q, %v", name, len(got), got["lang.txt"], err)
		}
	}
	_, err = install(t, x.Setup, []string{"German", "Français"})
	wantError(t, err, "exclude each other")
	_, err = install(t, x.Setup, []string{"Klingon"})
	wantError(t, err, "choose from music, german")
}

func TestSidecarIsNeededOnlyWhenSelected(t *testing.T) {
	r := game().Build(t)
	delete(r, "extra.bin")
	x, err := load(r)
	check(t, err)
	if got, err := install(t, x.Setup, []string{}); err != nil || got["lang.txt"] != "en" {
		t.Errorf("the base alone: %q, %v", got["lang.txt"], err)
	}
	_, err = install(t, x.Setup, nil)
	wantError(t, err, "its part extra.bin is missing")
}

func TestUnpack(t *testing.T) {
	x, err := load(game().Build(t))
	check(t, err)
	dir := filepath.Join(t.TempDir(), "new")
	check(t, x.Setup.Unpack(t.Context(), "music", dir))
	names, err := fs.Glob(os.DirFS(dir), "*")
	check(t, err)
	if got, err := os.ReadFile(filepath.Join(dir, "audio", "theme.ogg")); string(got) != "la la" || len(names) != 1 {
		t.Errorf("got %q among %v, %v", got, names, err)
	}
}

func TestBadPartsAreNamed(t *testing.T) {
	setup := game()
	setup.Parts = 3
	for want, spoil := range map[string]func(r xpacktest.Release){
		"base.bin.002 is missing":   func(r xpacktest.Release) { delete(r, "base.bin.002") },
		"base.bin.001 is cut short": func(r xpacktest.Release) { r["base.bin.001"] = r["base.bin.001"][:9] },
		"base.bin.003 is cut short": func(r xpacktest.Release) { r["base.bin.003"] = r["base.bin.003"][:9] },
		"base.bin.001 is damaged":   func(r xpacktest.Release) { r["base.bin.001"][6] = 'E' },
		"extra.bin is cut short":    func(r xpacktest.Release) { r["extra.bin"] = r["extra.bin"][:9] },
	} {
		r := setup.Build(t)
		spoil(r)
		wantError(t, verify(t, r), want)
	}
}

func TestRefusedSetups(t *testing.T) {
	// The table of one file "a": count at 0, offset at 7, size at 15, component
	// at 23, CRC at 27; then the stream's component at 35 and its size at 39.
	edit := func(at int, with string) xpacktest.Setup {
		return xpacktest.Setup{Edit: func(b []byte) []byte { copy(b[at:], with); return b }}
	}
	meta := func(key string, value any) xpacktest.Setup { return xpacktest.Setup{Meta: xpacktest.Meta{key: value}} }
	dictionary := edit(47+16, "\x28")
	dictionary.XZ = true
	for want, setup := range map[string]xpacktest.Setup{
		"claims 4294967295 entries":        edit(0, "\xff\xff\xff\xff"),
		"the file table is cut short":      edit(4, "\xff\xff"),
		"starts at byte 1":                 edit(7, "\x01"),
		"the limit is 4 TiB":               edit(22, "\x80"),
		"inflates past its stated size":    edit(15, strings.Repeat("\x00", 16)),
		"a: its stream is cut short":       edit(15, "\x09"),
		"unknown component 5":              edit(23, "\x05"),
		"a: checksum mismatch":             edit(27, "junk"),
		"belongs to no component":          edit(35, "\x05"),
		"stream 0 (":                       edit(41, "\x05"),
		"a: its stream cannot be decoded":  edit(47, "junk"),
		"asks for a dictionary of 4095":    dictionary,
		"stray bytes":                      {Edit: func(b []byte) []byte { return append(b, 0) }},
		`unknown codec "rar"`:              meta("codec", "rar"),
		"its data (":                       meta("pack_data_offset", -1),
		"the backdrop (":                   meta("backdrop_size", int64(1)<<62),
		"its metadata is unreadable":       meta("version", 1),
		`unsafe sidecar "../x"`:            meta("bin_file", "../x"),
		`unsafe sidecar "a/b"`:             {Components: []xpacktest.Component{{Sidecar: "a/b"}}},
		"requires the unknown component 7": {Components: []xpacktest.Component{{Requires: []int{7}}}},
		`unsafe path "../x"`:               {Files: []xpacktest.File{{Path: "../x"}}},
		"a is listed twice":                {Files: []xpacktest.File{{Path: "a"}}},
	} {
		setup.Files = append(setup.Files, xpacktest.File{Path: "a", Content: "hello"})
		wantError(t, verify(t, setup.Build(t)), want)
	}
}

func TestOtherFilesAreNotXPack(t *testing.T) {
	for _, data := range []string{"", "short", "a file that ends in LCPSFX01"} {
		if _, err := Open(xpacktest.Release{xpacktest.ExeName: []byte(data)}.Save(t)); !errors.Is(err, ErrNotXPack) {
			t.Errorf("%q: %v", data, err)
		}
	}
	wantError(t, verify(t, xpacktest.Release{xpacktest.ExeName: []byte("\xff\xff\xff\xffXPATCH01")}), "claims 4294967295 bytes")
}

// The magic of an installer ends in a zero, like the padding before a signature.
func TestSignedExesOpen(t *testing.T) {
	const header, certificateEntry = 0x40, 0x40 + 24 + 128
	for padding := range 8 {
		release := game().Build(t)
		exe := append(release[xpacktest.ExeName], make([]byte, padding)...)
		binary.LittleEndian.PutUint32(exe[0x3c:], header)
		copy(exe[header:], "PE")
		binary.LittleEndian.PutUint64(exe[certificateEntry:], uint64(len(exe))|4<<32)
		release[xpacktest.ExeName] = append(exe, "cert"...)
		check(t, verify(t, release))
	}
}

// FuzzExe requires that whatever opens has safe paths and reads without a crash.
func FuzzExe(f *testing.F) {
	setup := game()
	setup.Meta = xpacktest.Meta{"bin_part_crcs": nil}
	f.Add(setup.Build(f)[xpacktest.ExeName])
	f.Add(update().Build(f)[xpacktest.ExeName])
	f.Fuzz(func(t *testing.T, exe []byte) {
		x, err := load(xpacktest.Release{xpacktest.ExeName: exe})
		if err != nil {
			return
		}
		var paths []string
		if x.Setup != nil {
			for _, file := range x.Setup.Files {
				paths = append(paths, file.Path)
			}
			_ = x.Setup.Verify(t.Context())
		} else {
			for _, c := range slices.Concat(x.Patch.Changes, x.Patch.Extras) {
				paths = append(paths, c.Path)
			}
			_ = x.Patch.Verify(t.Context())
		}
		if i := slices.IndexFunc(paths, func(path string) bool { return !fs.ValidPath(path) }); i >= 0 {
			t.Fatalf("unsafe path %q", paths[i])
		}
	})
}
