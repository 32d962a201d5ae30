//go:build linux

package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/scripts/treetest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

const format1 = "../../testdata/format1"

// contents leaves out what a checkout does not preserve.
func contents(tree treetest.Tree) treetest.Tree {
	return tree.Timeless().Map(func(e *treetest.Entry) { e.Mode = e.Mode.Type() })
}

func (m *machine) wantStored(version string) {
	m.t.Helper()
	wantTree(m.t, version, contents(read(m.t, filepath.Join(format1, version))), contents(m.app()))
}

func stored(t *testing.T, name string) *machine {
	m := newMachine(t)
	must(t, os.CopyFS(m.dir, os.DirFS(filepath.Join(format1, name))))
	return m
}

func TestFormat1StillOpens(t *testing.T) {
	setup, update := open(t, filepath.Join(format1, "setup-1")), open(t, filepath.Join(format1, "patch-2"))
	m := newMachine(t)
	m.do(apply(setup))
	m.wantStored("v1")
	m.do(apply(update))
	m.wantStored("v2")

	m = stored(t, "patched")
	m.do(rollback)
	m.wantStored("v1")
	m.wantCleanUninstall()

	m = stored(t, "interrupted")
	m.do(recoverOnly)
	m.wantStored("v1")
	m.do(apply(update))
	m.wantStored("v2")
	m.wantCleanUninstall()
}

// replaceIn edits one of the engine's own files.
func (m *machine) replaceIn(name, old, new string) {
	path := filepath.Join(m.dir, ".stubsmith", name)
	text, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(text), old) {
		m.t.Fatalf("%s lacks %s: %v", name, old, err)
	}
	must(m.t, os.WriteFile(path, []byte(strings.Replace(string(text), old, new, 1)), 0o644))
}

func TestALaterFormatIsLeftAlone(t *testing.T) {
	setup := open(t, filepath.Join(format1, "setup-1"))
	for folder, name := range map[string]string{"patched": "receipt.json", "interrupted": "work/journal.json"} {
		m := stored(t, folder)
		m.replaceIn(name, `"format":1`, `"format":2`)
		m.refuses(apply(setup), engine.Failed, "newer Stubsmith")
		m.refuses(uninstall, engine.Failed, "newer Stubsmith")
	}
}

func TestAJournalCannotReachOutside(t *testing.T) {
	for old, forged := range map[string]string{`"path":"gone.txt"`: `"path":"../gone.txt"`, `"slot":".stubsmith/work/old`: `"slot":"/etc`} {
		m := stored(t, "interrupted")
		m.replaceIn("work/journal.json", old, forged)
		m.refuses(recoverOnly, engine.Failed, "unsafe path|not a place of ours")
	}
}

func FuzzReceiptAndJournal(f *testing.F) {
	names := []string{"receipt.json", "work/journal.json"}
	for i, name := range names {
		text, err := os.ReadFile(filepath.Join(format1, "interrupted/.stubsmith", name))
		must(f, err)
		f.Add(i == 1, text)
	}
	f.Fuzz(func(t *testing.T, journal bool, text []byte) {
		m, name := stored(t, "interrupted"), ".stubsmith/work/journal.json"
		if !journal {
			m, name = stored(t, "patched"), ".stubsmith/receipt.json"
		}
		parent := filepath.Dir(m.dir)
		must(t, treetest.Tree{"neighbour/gone.txt": treetest.File("gone\n"), "app/" + name: {Mode: 0o644, Data: string(text)}}.Write(parent))
		before := read(t, parent).Without("app")
		_, _ = uninstall(m.options()) // it may fail in any way
		wantTree(t, "outside the install", before, read(t, parent).Without("app"))
	})
}
