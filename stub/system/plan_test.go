package system

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

func TestUninstallLeavesNothing(t *testing.T) {
	for _, scope := range []manifest.Scope{manifest.ScopeUser, manifest.ScopeMachine} {
		t.Run(string(scope), func(t *testing.T) {
			m := newMachine(t)
			before, dir := m.state(), m.dir("a")
			for _, version := range []string{"1", "2"} {
				for run := range 2 {
					next := m.release(version)
					next.Scope = scope
					if changes := m.move(dir, next, false); run == 1 && len(changes) > 0 {
						t.Errorf("a second run of version %s changes %v", version, changes)
					}
				}
			}
			if got := m.find(&m.release("3").App); !slices.Equal(got, []Found{{dir, scope}}) {
				t.Errorf("found %v", got)
			}
			m.move(dir, nil, false)
			m.expect(before)
		})
	}
}

func TestEveryStepRollsBack(t *testing.T) {
	m := newMachine(t)
	dir, moved, bare := m.dir("a"), m.release("2"), m.release("3")
	moved.App.Launch, moved.App.Path = "new.exe", []string{"."}
	bare.App = manifest.App{ID: bare.App.ID, Name: "Bare", Version: "3"}
	for _, next := range []*engine.Install{m.release("1"), moved, bare, nil} {
		before, old := m.state(), m.installs[dir]
		m.undo(m.move(dir, next, false))
		m.expect(before)
		m.installs[dir] = old
		m.move(dir, next, false)
	}
}

func TestDeletedShortcutStaysDeletedUntilRepair(t *testing.T) {
	m := newMachine(t)
	m.move(m.dir("a"), m.release("1"), false)
	must(t, os.Remove(m.desktopShortcut()))
	next := m.release("2")
	next.App.Launch = "new.exe"
	if m.move(m.dir("a"), next, false); isFile(m.desktopShortcut()) {
		t.Error("an upgrade brought the shortcut back")
	}
	if m.move(m.dir("a"), next, true); !isFile(m.desktopShortcut()) {
		t.Error("a repair did not")
	}
	m.move(m.dir("a"), nil, false)
}

func TestAnothersShortcutSurvives(t *testing.T) {
	m := newMachine(t)
	put(t, m.desktopShortcut(), "earlier")
	before := m.state()
	m.move(m.dir("a"), m.release("1"), false)
	m.move(m.dir("a"), nil, false)
	m.expect(before)

	m.move(m.dir("a"), m.release("1"), false)
	put(t, m.desktopShortcut(), "later")
	if m.move(m.dir("a"), nil, false); read(t, m.desktopShortcut()) != "later" {
		t.Error("the later shortcut is gone")
	}
	must(t, os.Remove(m.desktopShortcut()))
}

func TestTwoFoldersOfOneApp(t *testing.T) {
	for _, order := range [][2]string{{"a", "b"}, {"b", "a"}} {
		t.Run(order[0]+" goes first", func(t *testing.T) {
			m := newMachine(t)
			before, stays := m.state(), m.dir(order[1])
			m.move(m.dir("a"), m.release("1"), false)
			m.move(m.dir("b"), m.release("1"), false)
			if changes := m.move(m.dir("a"), m.release("2"), false); len(changes) > 0 {
				t.Errorf("upgrading the folder that is not registered changes %v", changes)
			}
			m.move(m.dir(order[0]), nil, false)
			if changes := m.move(stays, stored(t, m.installs[stays]), true); len(changes) > 0 {
				t.Errorf("the install that stays lacks %v", changes)
			}
			m.move(stays, nil, false)
			m.expect(before)
		})
	}
}

func TestFolderDeletedByHandLeavesNoRegistration(t *testing.T) {
	for _, again := range []string{"a", "b"} {
		t.Run(again, func(t *testing.T) {
			m := newMachine(t)
			m.move(m.dir("a"), m.release("1"), false)
			delete(m.installs, m.dir("a"))
			m.move(m.dir(again), m.release("2"), false)
			m.move(m.dir(again), nil, false)
			if found := m.find(&m.release("1").App); len(found) > 0 || isFile(m.desktopShortcut()) {
				t.Errorf("the shortcut or %v is left", found)
			}
		})
	}
}

func TestForgedRecordsAreRefused(t *testing.T) {
	m := newMachine(t)
	victim := filepath.Join(m.top, "notes.txt")
	put(t, victim, "mine")
	forged := m.release("1")
	for _, kind := range []string{kindFile, kindShortcut, kindPath, kindKey, kindValue, "other"} {
		setting := engine.Setting{Kind: kind, Path: victim, Name: m.top}
		wantError(t, m.Set(setting, nil), "no installer makes such a setting")
		forged.Records = append(forged.Records, engine.Record{Setting: setting, Ours: &engine.Value{Data: []byte("mine")}})
	}
	m.installs[m.top] = forged
	if changes := m.move(m.top, nil, false); len(changes) > 0 || read(t, victim) != "mine" {
		t.Errorf("an uninstall changes %v", changes)
	}
}

func TestFolderThatPathCannotHold(t *testing.T) {
	m := newMachine(t)
	_, _, err := m.Plan(m.dir("a"+string(filepath.ListSeparator)+"b"), nil, m.release("1"), false)
	wantError(t, err, "cannot be put on PATH")
}

func TestDefaultDirIsOneSafeName(t *testing.T) {
	newMachine(t)
	for name, want := range map[string]string{
		oddName: "R&D 100% Tool", "../AC/DC: Live.": "AC DC Live", "con.x": "_con.x", "COM1": "_COM1", "..": "id", "Björn 张三": "Björn 张三",
		strings.Repeat("张", 100): strings.Repeat("张", 66),
	} {
		dir, err := DefaultDir(&manifest.App{ID: "id", Name: name}, manifest.ScopeUser)
		if err != nil || filepath.Base(dir) != want || !strings.EqualFold(filepath.Base(filepath.Dir(dir)), "programs") {
			t.Errorf("%s: got %s, %v", name, dir, err)
		}
	}
}

func TestLocateReadsINIAsSaved(t *testing.T) {
	top := tempDir(t)
	game, file := filepath.Join(top, "My Game #2 é"), filepath.Join(top, "game.ini")
	put(t, filepath.Join(game, "game.exe"), "")
	app := &manifest.App{Locate: []manifest.Location{
		{INI: filepath.Join(top, "missing.ini"), Section: "Paths", Name: "Home"},
		{INI: file, Section: "Paths", Name: "Home"},
	}}
	for _, text := range []string{
		"[Paths]\nHome=" + game,
		"[Other]\r\nHome=x\r\n; note\r\nstray line\r\n[PATHS]\r\n home = \"" + game + "\"\r\n",
		"[Paths]\r\nHome=" + game + string(filepath.Separator) + "\r\nNext=1\r\n",
		"[Paths]\nHome=" + filepath.Join(game, "game.exe"),
		"[Paths]\nHome=My Game #2 é\n",
	} {
		put(t, file, "\ufeff"+text)
		if got := Locate(app); !slices.Equal(got, []string{game}) {
			t.Errorf("%q gave %q", text, got)
		}
	}
}
