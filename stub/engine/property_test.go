//go:build linux

package engine_test

import (
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/scripts/treetest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

func TestMain(m *testing.M) {
	// Seeded, unless the command line says otherwise.
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.checks", "60") != nil {
		panic("rapid has no such flags")
	}
	os.Exit(m.Run())
}

// content draws from few pieces, so that files share and move data.
func content(t *rapid.T) string {
	var text strings.Builder
	for _, seed := range rapid.SliceOfN(rapid.IntRange(0, 7), 0, 3).Draw(t, "pieces") {
		piece := make([]byte, []int{1, 8, 700, 3000}[seed%4])
		_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(piece)
		text.Write(piece)
	}
	return text.String()
}

// anyTree draws from few names, so that two trees clash in every way.
func anyTree(t *rapid.T) treetest.Tree {
	tree := treetest.Tree{"run": {Mode: 0o755, Data: "#!/bin/sh\n"}}
	var fill func(dir string, depth int)
	fill = func(dir string, depth int) {
		for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "A", "a.b", "é"}), 0, 4, rapid.ID).Draw(t, "names") {
			when := rapid.Int64Range(1, 3).Draw(t, "time") * 1e17
			switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
			case kind < 2 && depth < 2:
				tree[dir+name] = treetest.Entry{Mode: fs.ModeDir | rapid.SampledFrom([]fs.FileMode{0o755, 0o700, 0o555}).Draw(t, "mode"), Time: when}
				fill(dir+name+"/", depth+1)
			case kind == 2:
				tree[dir+name] = treetest.Link(rapid.SampledFrom([]string{"a", "..", "/nowhere"}).Draw(t, "target"))
			default:
				tree[dir+name] = treetest.Entry{Mode: rapid.SampledFrom([]fs.FileMode{0o644, 0o444, 0o750}).Draw(t, "mode"), Data: content(t), Time: when}
			}
		}
	}
	fill("", 0)
	return tree
}

// wantFresh checks that a run has left what a fresh install would: the same
// bytes, names, modes, links and folders, and the same times for what it wrote.
func (m *machine) wantFresh(r release, report engine.Report) {
	m.t.Helper()
	want, got := read(m.t, r.source), m.app()
	wantTree(m.t, "version "+r.App.Version, want.Timeless(), got.Timeless())
	for _, path := range report.Written {
		if want[path].Time != got[path].Time {
			m.t.Fatalf("%s has the time %d, want %d", path, got[path].Time, want[path].Time)
		}
	}
	if len(report.Saved)+len(report.Left) > 0 {
		m.t.Fatalf("took our own files for the user's: %+v", report)
	}
	m.do(verify)
}

func (m *machine) wantCleanUninstall() {
	m.t.Helper()
	m.do(uninstall)
	wantTree(m.t, "after the uninstall", treetest.Tree{}, m.state())
}

func TestAnyUpgradeEqualsAFreshInstall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v1, v2 := build(t, "1", anyTree(t)), build(t, "2", anyTree(t))
		m := newMachine(t)
		m.do(apply(v1.Package))
		wantTree(t, "a fresh install", read(t, v1.source), m.app())
		m.wantFresh(v2, m.do(apply(v2.Package)))
		if !m.do(apply(v2.Package)).UpToDate {
			t.Fatalf("the second run found work to do")
		}
		m.wantFresh(v1, m.do(apply(v1.Package)))
		m.wantCleanUninstall()
	})
}

func TestAnyPatchEqualsAFreshInstall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bases := []release{build(t, "1", anyTree(t)), build(t, "2", anyTree(t))}
		next := build(t, "3", anyTree(t))
		update, err := tryPatch(t, rapid.Bool().Draw(t, "plain"), next, bases...)
		if err != nil && strings.Contains(err.Error(), "identical releases") {
			t.Skip(err)
		}
		must(t, err)
		for _, base := range bases {
			m := newMachine(t)
			m.do(apply(base.Package))
			m.wantFresh(next, m.do(apply(update, keepBackup)))
			if !m.do(apply(update)).UpToDate {
				t.Fatalf("the second run found work to do")
			}
			m.wantFresh(base, m.do(rollback))
			m.do(apply(update))
			m.wantCleanUninstall()
		}
	})
}

func TestAnyPatchFindsAnInstallWithoutAReceipt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base, next := build(t, "1", anyTree(t)), build(t, "2", anyTree(t))
		update, err := tryPatch(t, false, next, base)
		if err != nil && strings.Contains(err.Error(), "identical releases") {
			t.Skip(err)
		}
		must(t, err)
		m := newMachine(t)
		m.write(read(t, base.source))
		m.wantFresh(next, m.do(apply(update)))
		m.wantCleanUninstall()
	})
}

// Whatever the user has put in the folder, their bytes are still there, in
// place or saved, after an upgrade and an uninstall.
func TestNoFileOfTheUsersIsEverLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v1, v2 := build(t, "1", anyTree(t)), build(t, "2", anyTree(t))
		m := newMachine(t)
		m.do(apply(v1.Package))
		installed, mine := m.app(), map[string]bool{}
		for path, e := range anyTree(t) {
			parent, there := installed[manifest.Parent(path)]
			if e.Mode.IsRegular() && !installed[path].Mode.IsDir() && (!strings.Contains(path, "/") || there && parent.Mode == fs.ModeDir|0o755) {
				mine["mine: "+path] = true
				m.write(treetest.Tree{path: treetest.File("mine: " + path)})
			}
		}
		m.do(apply(v2.Package))
		m.do(verify)
		m.do(uninstall)
		for path, e := range read(t, m.dir) {
			if !e.Mode.IsDir() && !mine[e.Data] {
				t.Fatalf("the uninstall left %s", path)
			}
			delete(mine, e.Data)
		}
		if len(mine) > 0 {
			t.Fatalf("lost %v", mine)
		}
	})
}
