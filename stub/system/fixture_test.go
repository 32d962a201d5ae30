package system

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

const (
	oddName   = `R&D "100%" <Tool>`
	oddFolder = "Björn 张三 & O'Neil"
)

// machine plays the engine on a sandbox of the OS's settings.
type machine struct {
	*testing.T
	*System
	sandbox
	top      string
	installs map[string]*engine.Install
}

func newMachine(t *testing.T) *machine {
	m := &machine{T: t, System: New(t.Logf), top: tempDir(t), installs: map[string]*engine.Install{}}
	m.installIn = func(dir string) *engine.Install { return m.installs[dir] }
	m.isolate()
	return m
}

func (m *machine) dir(name string) string { return filepath.Join(m.top, oddFolder, name) }

func (m *machine) release(version string) *engine.Install {
	return &engine.Install{Scope: manifest.ScopeUser, Shortcuts: manifest.Shortcuts{Menu: true, Desktop: true}, App: manifest.App{
		ID: "com.example.tool", Name: oddName + m.suffix, Version: version, Publisher: "Example", Size: 5000, Icon: []byte("png"),
		Launch: "bin/tool.exe", Path: []string{"bin"}, Protocols: []string{"tool"},
		FileTypes: []manifest.FileType{{Extension: ".tool", Description: "A <tool> file"}},
		Registry: []manifest.RegistryValue{
			{Key: `Software\Example\Tool`, Name: "Home", Value: "{dir}"},
			{Key: `Software\Example\Tool`, Name: "From", Value: "{previous_version}"},
			{Key: `Software\Example\Tool\Deep`, Name: "Count", Type: "dword", Value: "7"},
		},
	}}
}

// move takes a folder to next, which is nil for an uninstall.
func (m *machine) move(dir string, next *engine.Install, repair bool) []engine.Change {
	m.Helper()
	changes, records, err := m.Plan(dir, m.installs[dir], next, repair)
	must(m, err)
	if next != nil {
		next.Records = records
	}
	changes, m.installs[dir] = stored(m, changes), stored(m, next)
	for _, c := range changes {
		must(m, m.Set(c.Setting, c.After))
	}
	return changes
}

// undo rolls back as a recovery does that is itself interrupted.
func (m *machine) undo(changes []engine.Change) {
	m.Helper()
	for range 2 {
		for _, c := range slices.Backward(changes) {
			must(m, m.Set(c.Setting, c.Before))
		}
	}
}

func (m *machine) expect(want map[string]string) {
	m.Helper()
	got := m.state()
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if got[name] != want[name] {
			m.Errorf("%s is %.200q, want %.200q", name, got[name], want[name])
		}
	}
}

// stored returns v as it comes back from a receipt or journal.
func stored[T any](t testing.TB, v T) (back T) {
	data, err := json.Marshal(v)
	must(t, err)
	must(t, json.Unmarshal(data, &back))
	return back
}

// tempDir empties the folder by itself, as os.RemoveAll fails under Wine 8.
func tempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "system") //nolint:usetesting // t.TempDir calls os.RemoveAll
	must(t, err)
	t.Cleanup(func() { removeTree(dir) })
	return dir
}

func removeTree(path string) {
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		removeTree(filepath.Join(path, entry.Name()))
	}
	_ = os.Remove(path) // a daemon may still be ending
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %q", err, text)
	}
}

func put(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}
