//go:build linux

package engine_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
	"github.com/stubsmith/stubsmith/scripts/treetest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// tb is what testing.T and rapid.T share.
type tb interface {
	Helper()
	Fatalf(format string, a ...any)
	Cleanup(func())
}

func must(t tb, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// tempDir prefers a folder in memory: these tests flush thousands of times.
func tempDir(t tb) string {
	dir, err := os.MkdirTemp("/dev/shm", "stubsmith-test-")
	if err != nil {
		dir, err = os.MkdirTemp("", "stubsmith-test-")
	}
	must(t, err)
	t.Cleanup(func() { removeTree(t, dir) })
	return dir
}

func removeTree(t tb, dir string) { must(t, treetest.Remove(dir)) }

func read(t tb, dir string) treetest.Tree {
	t.Helper()
	tree, err := treetest.Read(dir)
	must(t, err)
	return tree
}

func wantTree(t tb, what string, want, got treetest.Tree) {
	t.Helper()
	if diff := treetest.Diff(want, got); diff != "" {
		t.Fatalf("%s:\n%s", what, diff)
	}
}

func wantCause(t tb, err error, cause engine.Cause, message string) {
	t.Helper()
	if e := engine.AsError(err); e == nil || e.Cause != cause || !regexp.MustCompile(message).MatchString(e.Error()) {
		t.Fatalf("got the error %#v (%v), want cause %d and %q", e, err, cause, message)
	}
}

// release is a built setup, and the tree that it was built from.
type release struct {
	*payload.Package
	source string
}

// options stand in a few bytes for the stub, which the engine only copies.
func options(t tb, version string) builder.Options {
	return builder.Options{Output: filepath.Join(tempDir(t), "out"), Level: block.Fast, Stub: []byte("the stub of " + version)}
}

func open(t tb, path string) *payload.Package {
	pkg, err := payload.Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, pkg.Close()) })
	return pkg
}

func build(t tb, version string, tree treetest.Tree, edits ...func(*project.Project)) release {
	t.Helper()
	source := tempDir(t)
	must(t, tree.Write(source))
	p := project.New(project.Overrides{Name: "Test", Version: version, Source: source, Target: "linux/amd64"})
	p.App.Keep = []string{"**/*.cfg"}
	for _, edit := range edits {
		edit(p)
	}
	opt := options(t, version)
	_, err := builder.Build(context.Background(), p, opt)
	must(t, err)
	return release{open(t, opt.Output), source}
}

func tryPatch(t tb, plain bool, to release, from ...release) (*payload.Package, error) {
	opt := builder.PatchOptions{Options: options(t, to.App.Version), To: to.Path,
		LoadProject: func(o project.Overrides) (*project.Project, error) { return project.New(o), nil }}
	opt.Plain = plain
	for _, r := range from {
		opt.From = append(opt.From, builder.Source{Path: r.Path})
	}
	if _, err := builder.Patch(context.Background(), opt); err != nil {
		return nil, err
	}
	return open(t, opt.Output), nil
}

func patch(t tb, to release, from ...release) *payload.Package {
	t.Helper()
	pkg, err := tryPatch(t, false, to, from...)
	must(t, err)
	return pkg
}

// fakeSystem registers an install as one setting that holds its version.
type fakeSystem struct {
	mu       sync.Mutex
	settings map[string]string
	fault    func(verb, path string) error
	hook     func(manifest.Hook, manifest.Placeholders) error
	users    []string
}

func (s *fakeSystem) Plan(_ string, old, next *engine.Install, _ bool) ([]engine.Change, []engine.Record, error) {
	value := func(i *engine.Install) *engine.Value {
		if i == nil {
			return nil
		}
		return &engine.Value{Data: []byte(i.App.Version)}
	}
	if old != nil && next != nil && old.App.Version == next.App.Version {
		return nil, nil, nil
	}
	return []engine.Change{{Setting: engine.Setting{Path: "version"}, Before: value(old), After: value(next)}}, nil, nil
}

func (s *fakeSystem) Set(setting engine.Setting, value *engine.Value) error {
	if s.fault != nil {
		if err := s.fault("set", setting.Path); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.settings, setting.Path); value != nil {
		s.settings[setting.Path] = string(value.Data)
	}
	return nil
}

func (s *fakeSystem) Run(_ context.Context, hook manifest.Hook, values manifest.Placeholders) (bool, error) {
	return false, s.hook(hook, values)
}

func (*fakeSystem) Watch(string, manifest.Scope) error   { return nil }
func (*fakeSystem) Unwatch(string, manifest.Scope) error { return nil }
func (s *fakeSystem) Users([]string) []string            { return s.users }
func (*fakeSystem) Protect(string) error                 { return nil }
func (*fakeSystem) Trust(string) error                   { return nil }

// machine is an install folder, which does not exist at first, and its system.
type machine struct {
	t      tb
	dir    string
	system *fakeSystem
}

func newMachine(t tb) *machine {
	return &machine{t, filepath.Join(tempDir(t), "app"), &fakeSystem{settings: map[string]string{}}}
}

func (m *machine) options() engine.Options { return engine.Options{Dir: m.dir, System: m.system} }

// action is one run of the engine.
type action func(engine.Options) (engine.Report, error)

func apply(pkg *payload.Package, edits ...func(*engine.Request)) action {
	request := engine.Request{Package: pkg, Scope: manifest.ScopeUser, AllowDowngrade: true}
	for _, edit := range edits {
		edit(&request)
	}
	return func(opt engine.Options) (engine.Report, error) {
		return engine.Apply(context.Background(), opt, request)
	}
}

func program() ([]byte, error) { return []byte("a stub"), nil }

func keepBackup(r *engine.Request) { r.KeepBackup = true }
func repair(r *engine.Request)     { r.Repair = true }

func uninstall(opt engine.Options) (engine.Report, error) {
	return engine.Uninstall(context.Background(), opt, "", program)
}

func rollback(opt engine.Options) (engine.Report, error) {
	return engine.Rollback(context.Background(), opt, "", program)
}

func verify(opt engine.Options) (engine.Report, error) {
	return engine.Verify(context.Background(), opt, "")
}

func recoverOnly(opt engine.Options) (engine.Report, error) {
	return engine.Recover(context.Background(), opt)
}

func (m *machine) do(a action) engine.Report {
	m.t.Helper()
	report, err := a(m.options())
	must(m.t, err)
	return report
}

// refuses checks that an action fails so, and changes nothing.
func (m *machine) refuses(a action, cause engine.Cause, message string) {
	m.t.Helper()
	before := m.state()
	_, err := a(m.options())
	wantCause(m.t, err, cause, message)
	wantTree(m.t, "after the refusal", before, m.state())
}

func (m *machine) write(tree treetest.Tree) {
	m.t.Helper()
	for path, e := range tree {
		if !e.Mode.IsDir() {
			if err := os.Remove(filepath.Join(m.dir, path)); !errors.Is(err, os.ErrNotExist) {
				must(m.t, err)
			}
		}
	}
	must(m.t, tree.Write(m.dir))
}

func (m *machine) app() treetest.Tree { return read(m.t, m.dir).App() }

var savedStamp = regexp.MustCompile(`saved/[^/]+`)

// state returns the folder and the system, less what differs from run to run:
// the times of our own files, and the names of saved folders.
func (m *machine) state() treetest.Tree {
	whole := read(m.t, m.dir)
	state := whole.App()
	maps.DeleteFunc(whole, func(path string, _ treetest.Entry) bool { _, app := state[path]; return app })
	for path, e := range whole.Timeless() {
		if filepath.Ext(path) == ".json" {
			e.Data = ""
		}
		state[savedStamp.ReplaceAllString(path, "saved/*")] = e
	}
	if install := engine.Peek(m.dir).Install; install != nil {
		state["<receipt>"] = treetest.File(install.App.Version)
	}
	for name, value := range m.system.settings {
		state["<system>/"+name] = treetest.File(value)
	}
	return state
}

func TestNewerComparesOnlyNumbers(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"1.10", "1.9", true}, {"1.9", "1.10", false}, {"1.0", "1", false}, {"1", "1.0.0", false}, {"1.0.1", "1", true},
		{"v2", "1.9", true}, {"01.2", "1.1", true}, {"20270102030405060708090", "20270102030405060708089", true},
		{"Gold", "1.0", false}, {"2.0", "Gold", false}, {"2.0-rc1", "1.0", false}, {"2..0", "1", false},
	} {
		if got := engine.Newer(c.a, c.b); got != c.want {
			t.Errorf("Newer(%q, %q) = %v", c.a, c.b, got)
		}
	}
}
