//go:build linux

package engine_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stubsmith/stubsmith/scripts/treetest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// twoVersions has one of each kind of change.
func twoVersions(t tb) (v1, v2 release) {
	big := strings.Repeat("a line that the patch copies from the old file\n", 300)
	file, sealed := treetest.File, treetest.Entry{Mode: fs.ModeDir | 0o555}
	v1 = build(t, "1", treetest.Tree{
		"same": file("same"), "big": file(big), "gone/deep/x": file("x"), "edited": file("one"), "server.cfg": file("port 1"),
		"ui": file("a file"), "lib/a": file("in a folder"), "link": treetest.Link("same"), "mode": {Mode: 0o755, Data: "m"},
		"sealed": sealed, "sealed/ro": {Mode: 0o444, Data: "1"},
	})
	v2 = build(t, "2", treetest.Tree{
		"same": file("same"), "big": file(big + "more"), "new/deep/y": file("y"), "edited": file("two"), "server.cfg": file("port 2"),
		"ui/main": file("in a folder now"), "lib": file("a file now"), "link": treetest.Link("big"), "mode": {Mode: 0o700, Data: "m"},
		"sealed": sealed, "sealed/ro": {Mode: 0o444, Data: "2"}, "empty": treetest.Folder(),
	})
	return v1, v2
}

// journey is a run, and how to get a machine ready for it.
type journey struct {
	name    string
	prepare func(*machine)
	run     action
}

func journeys(t tb) []journey {
	v1, v2 := twoVersions(t)
	update := patch(t, v2, v1)
	past := time.Unix(1e9, 0).UnixNano()
	usersFiles := treetest.Tree{
		"edited": {Mode: 0o644, Data: "mine", Time: past}, "server.cfg": {Mode: 0o644, Data: "my port", Time: past},
		"lib": {Mode: fs.ModeDir | 0o755, Time: past}, "lib/mine": {Mode: 0o644, Data: "mine too", Time: past},
	}
	used := func(m *machine) {
		m.do(apply(v1.Package))
		m.write(usersFiles)
	}
	return []journey{
		{"install", func(*machine) {}, apply(v1.Package)},
		{"install over files", func(m *machine) { m.write(usersFiles) }, apply(v1.Package)},
		{"upgrade", used, apply(v2.Package)},
		{"repair", used, apply(v1.Package, repair)},
		{"patch", used, apply(update, keepBackup)},
		{"patch without a receipt", func(m *machine) { m.write(read(t, v1.source)) }, apply(update)},
		{"rollback", func(m *machine) { m.do(apply(v1.Package)); m.do(apply(update, keepBackup)) }, rollback},
		{"uninstall", used, uninstall},
	}
}

// ends returns the machine's state before and after an undisturbed run.
func (j journey) ends(t tb) (before, after treetest.Tree) {
	m := newMachine(t)
	j.prepare(m)
	before = m.state()
	m.do(j.run)
	return before, settled(m.state())
}

// settled leaves out the times of folders, which a run that finishes may leave at the present.
func settled(state treetest.Tree) treetest.Tree {
	return state.Map(func(e *treetest.Entry) {
		if e.Mode.IsDir() {
			e.Time = 0
		}
	})
}

var errDead = errors.New("the process is dead")

// crash runs an action that dies before its nth change: from then on nothing
// that it tries has any effect. It returns false if the run made fewer changes.
func (m *machine) crash(a action, n int) bool {
	var changes atomic.Int64
	fault := func(verb, _ string) error {
		if verb != "examine" && verb != "list" && verb != "read" {
			changes.Add(1)
		}
		if changes.Load() > int64(n) {
			return errDead
		}
		return nil
	}
	m.system.fault = fault
	_, err := a(engine.WithFault(m.options(), fault))
	m.system.fault = nil
	if changes.Load() <= int64(n) {
		must(m.t, err)
		return false
	}
	return true
}

// wantEither checks that the machine is in exactly one of two states.
func (m *machine) wantEither(what string, before, after treetest.Tree) {
	m.t.Helper()
	got := m.state()
	old, updated := treetest.Diff(before, got), treetest.Diff(after, settled(got))
	if old != "" && updated != "" {
		m.t.Fatalf("%s: the folder is in neither state.\nFrom the old one:\n%s\nFrom the new one:\n%s", what, old, updated)
	}
}

func TestCrashAtEveryOperation(t *testing.T) {
	for _, j := range journeys(t) {
		t.Run(j.name, func(t *testing.T) {
			t.Parallel()
			before, after := j.ends(t)
			random := rand.New(rand.NewPCG(1, 2))
			n := 0
			for ; ; n++ {
				m := newMachine(t)
				j.prepare(m)
				if !m.crash(j.run, n) {
					break
				}
				// Recovery dies too, a little later each time, until it gets through.
				for at := random.IntN(4); m.crash(recoverOnly, at); {
					at += 1 + random.IntN(6)
				}
				m.wantEither("crash at change "+strconv.Itoa(n), before, after)
				if treetest.Diff(before, m.state()) == "" {
					m.do(j.run)
					m.wantEither("running again after change "+strconv.Itoa(n), after, after)
				}
				removeTree(t, m.dir)
			}
			if n < 20 {
				t.Fatalf("the run made only %d changes", n)
			}
		})
	}
}

// crashBeforeCommit leaves a machine with the most that recovery can have to undo.
func (j journey) crashBeforeCommit(t tb) *machine {
	m := newMachine(t)
	j.prepare(m)
	var dead atomic.Bool
	m.system.fault = func(string, string) error {
		if dead.Load() {
			return errDead
		}
		return nil
	}
	journalled := false
	_, err := j.run(engine.WithFault(m.options(), func(verb, path string) error {
		if verb == "move" && strings.HasSuffix(path, "journal.json") {
			dead.Store(journalled)
			journalled = true
		}
		return m.system.fault(verb, path)
	}))
	if e := engine.AsError(err); e == nil || !e.Unfinished {
		t.Fatalf("got %v, want an unfinished run", err)
	}
	m.system.fault = nil
	return m
}

func TestCrashAtEveryOperationOfRecovery(t *testing.T) {
	for _, j := range journeys(t) {
		t.Run(j.name, func(t *testing.T) {
			t.Parallel()
			before, _ := j.ends(t)
			for n, more := 0, true; more; n++ {
				m := j.crashBeforeCommit(t)
				more = m.crash(recoverOnly, n)
				m.do(recoverOnly)
				wantTree(t, "crash at change "+strconv.Itoa(n)+" of recovery", before, m.state())
				removeTree(t, m.dir)
			}
		})
	}
}

func TestFailureOfEveryOperation(t *testing.T) {
	for _, j := range journeys(t) {
		t.Run(j.name, func(t *testing.T) {
			t.Parallel()
			before, after := j.ends(t)
			for n, hit := 0, true; hit; n++ {
				for failure, cause := range map[syscall.Errno]engine.Cause{syscall.ENOSPC: engine.DiskFull, syscall.EACCES: engine.Failed} {
					m := newMachine(t)
					j.prepare(m)
					var count atomic.Int64
					var failed string
					fault := func(verb, path string) error {
						if verb == "read" && failure == syscall.EACCES || count.Add(1) != int64(n+1) {
							return nil // a file that cannot be read is saved, not an error
						}
						failed = verb + " " + path
						return failure
					}
					m.system.fault = fault
					_, err := j.run(engine.WithFault(m.options(), fault))
					m.system.fault, hit = nil, hit && (failed != "" || failure == syscall.EACCES)
					if err != nil {
						wantCause(t, err, cause, failure.Error())
						wantTree(t, "after failing to "+failed, before, m.state())
					} else {
						m.do(recoverOnly) // tidying up may be left to the next run
						m.wantEither("after failing to "+failed, after, after)
					}
					removeTree(t, m.dir)
				}
			}
		})
	}
}

func TestRecoverySavesWhatTheUserDidSinceTheCrash(t *testing.T) {
	for _, j := range journeys(t)[:3] {
		// An edit has a later time, if only just. A file that was copied in may have an earlier one.
		for _, age := range []time.Duration{-time.Minute, 0, 48 * time.Hour} {
			t.Run(j.name, func(t *testing.T) {
				before, _ := j.ends(t)
				m := j.crashBeforeCommit(t)
				m.write(treetest.Tree{"big": {Mode: 0o644, Data: "a day's work", Time: time.Now().Add(-age).UnixNano()}})
				report := m.do(recoverOnly)
				saved, err := os.ReadFile(filepath.Join(report.SavedIn, "big"))
				if err != nil || string(saved) != "a day's work" {
					t.Fatalf("saved %q, %v; the report is %+v", saved, err, report)
				}
				wantTree(t, "after recovery", before.Without(".stubsmith"), m.state().Without(".stubsmith"))
			})
		}
	}
}

func TestAGlanceSeesTheInstallThatRecoveryWillRestore(t *testing.T) {
	v1, v2 := twoVersions(t)
	for n := 0; ; n++ {
		m := newMachine(t)
		m.do(apply(v1.Package))
		if !m.crash(apply(v2.Package), n) {
			return
		}
		glanced := engine.Peek(m.dir).Install
		if recovered := m.do(recoverOnly).To; glanced == nil || glanced.App.Version != recovered {
			t.Fatalf("crash at change %d: saw %+v, and recovery gave version %s", n, glanced, recovered)
		}
		removeTree(t, m.dir)
	}
}

func TestAGlanceSeesNoInstallInAFirstOneThatCrashed(t *testing.T) {
	m := journeys(t)[0].crashBeforeCommit(t)
	if status := engine.Peek(m.dir); status.Install != nil || status.Interrupted == "" {
		t.Errorf("saw %+v", status)
	}
}

func TestLocksAreRetriedAndThenNamed(t *testing.T) {
	v1, v2 := twoVersions(t)
	m := newMachine(t)
	m.do(apply(v1.Package))
	lockedFor := func(tries int) action {
		return func(opt engine.Options) (engine.Report, error) {
			return apply(v2.Package)(engine.WithFault(opt, func(verb, path string) error {
				if verb == "move" && path == "big" && tries > 0 {
					tries--
					return syscall.EBUSY
				}
				return nil
			}))
		}
	}
	m.refuses(lockedFor(1000), engine.Busy, `cannot move .*/app/big`)
	m.do(lockedFor(2))
	wantTree(t, "after a brief lock", read(t, v2.source).Without("server.cfg").Timeless(), m.app().Without("server.cfg").Timeless())
}
