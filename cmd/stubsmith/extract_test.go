package main

import (
	"crypto/md5"
	"fmt"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stubsmith/stubsmith/builder/xpack/xpacktest"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// TestXPackScripts runs testdata/xpack, where `fixture NAME` writes a
// PatchForge exe as game.exe.
func TestXPackScripts(t *testing.T) {
	fixtures := xpackFixtures(t)
	runScripts(t, "xpack", manifest.Host, map[string]command{"fixture": func(ts *testscript.TestScript, _ bool, args []string) {
		for name, data := range fixtures[args[0]] {
			ts.Check(os.WriteFile(ts.MkAbs(name), data, 0o644))
		}
	}})
}

func xpackFixtures(t *testing.T) map[string]xpacktest.Release {
	const oneToTwo = "\xa7\xa3\x07\xa7\xa62\xa7\xa3\x00"
	meta := func(engine string) xpacktest.Meta {
		return xpacktest.Meta{
			"engine": engine, "run_after": "touch ran", "delete_extra_files": 1,
			"source_checksums": fmt.Sprintf("game.txt|%x", md5.Sum([]byte("version 1\n"))),
			"checksums":        fmt.Sprintf("game.txt|%x", md5.Sum([]byte("version 2\n"))),
		}
	}
	return map[string]xpacktest.Release{
		"setup": xpacktest.Setup{
			XZ: true, Parts: 2, Meta: xpacktest.Meta{"run_after_install": "touch ran\x1b[2J"},
			Components: []xpacktest.Component{
				{Label: "Music", Default: true, Sidecar: "Music.bin"},
				{Label: "German", Group: "Language", Default: true}, {Label: "French", Group: "Language"},
			},
			Files: []xpacktest.File{
				{Path: "game.txt", Content: "version 1\n"}, {Path: "old.txt", Content: "old\n"},
				{Path: "theme.ogg", Content: "la la\n", Component: 1},
				{Path: "lang.txt", Content: "de\n", Component: 2}, {Path: "lang.txt", Content: "fr\n", Component: 3},
			},
		}.Build(t),
		"container": xpacktest.Patch{
			Data: xpacktest.Container(
				xpacktest.Change{Op: xpacktest.Modify, Path: "game.txt", Data: oneToTwo},
				xpacktest.Change{Op: xpacktest.Create, Path: "new.txt", Data: "new\n"},
				xpacktest.Change{Op: xpacktest.Delete, Path: "old.txt"}),
			Extras: []xpacktest.File{{Path: "docs/notes.txt", Content: "notes\n"}},
			Meta:   meta("jojodiff"),
		}.Build(t),
		"single": xpacktest.Patch{Data: oneToTwo, Meta: meta("jojodiff")}.Build(t),
		"hdiff":  xpacktest.Patch{Data: "HDIFF19&\n", Meta: meta("hdiffpatch")}.Build(t),
	}
}
