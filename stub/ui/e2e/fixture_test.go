//go:build linux

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// appName has all that a label, a format or a shell could take for syntax.
const appName = `R&D "100%" <Tool>`

// patience is how long a loaded machine may take over one step.
const patience = 90 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o755))
}

// build returns an installer with a version.txt and nothing to choose but the
// folder, unless edits add more.
func build(t *testing.T, target manifest.Target, version string, edits ...func(*project.Project)) string {
	t.Helper()
	p := project.New(project.Overrides{Name: appName, Version: version, Source: t.TempDir(), Target: target})
	p.App.ID = "com.example.ui-test"
	write(t, filepath.Join(p.Source, "version.txt"), version)
	for _, edit := range edits {
		edit(p)
	}
	exe := filepath.Join(t.TempDir(), "setup.exe")
	_, err := builder.Build(t.Context(), p, builder.Options{Output: exe, Level: block.Fast})
	must(t, err)
	return exe
}

// withChoices adds a licence, a choice of scope, two rival components and one
// that requires the second.
func withChoices(t *testing.T) func(*project.Project) {
	return func(p *project.Project) {
		p.App.License, p.App.Scope = "Be kind.\nShare & enjoy.", manifest.ScopeChoose
		p.App.Components = []manifest.Component{
			{ID: "en", Name: "English", Group: "language", Default: true},
			{ID: "de", Name: "Deutsch", Group: "language"},
			{ID: "voice", Name: "Voices", Requires: []string{"de"}},
		}
		p.Parts = map[string]project.Part{}
		for _, c := range p.App.Components {
			write(t, filepath.Join(p.Source, c.ID+".txt"), c.Name)
			p.Parts[c.ID] = project.Part{Files: []string{c.ID + ".txt"}}
		}
	}
}

func withHook(run ...string) func(*project.Project) {
	return func(p *project.Project) {
		p.App.Hooks.AfterInstall = []manifest.Hook{{Run: run, Timeout: 600, OK: []int{0}}}
	}
}

// wantFiles checks which text files are in dir, and what version.txt says.
func wantFiles(t *testing.T, dir, version, names string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.txt"))
	must(t, err)
	for i := range paths {
		paths[i] = strings.TrimSuffix(filepath.Base(paths[i]), ".txt")
	}
	got, _ := os.ReadFile(filepath.Join(dir, "version.txt")) // It is absent if version is empty.
	if string(got) != version || strings.Join(paths, " ") != names {
		t.Fatalf("the folder has version %q and %q, want %q and %q", got, paths, version, names)
	}
}

// await polls until done holds. If it never does, the test fails with state.
func await(t *testing.T, done func() bool, state func() string) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + state())
		}
	}
}

func awaitFile(t *testing.T, path string) {
	t.Helper()
	await(t, func() bool { _, err := os.Stat(path); return err == nil }, func() string { return path })
}

// process is a program that ends with the test at the latest.
type process struct {
	cmd   *exec.Cmd
	ended chan struct{}
	err   error
}

func start(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	must(t, cmd.Start())
	p := &process{cmd: cmd, ended: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		close(p.ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // It has usually ended.
		<-p.ended
	})
	return p
}

// wantExit waits for an exit code, of which Linux sees only the low byte.
func (p *process) wantExit(t *testing.T, code int) {
	t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		t.Fatal("the program does not end")
	}
	if exit := new(exec.ExitError); !errors.As(p.err, &exit) {
		must(t, p.err)
	}
	if got := p.cmd.ProcessState.ExitCode(); got != code%256 {
		t.Fatalf("exit code %d, want %d", got, code%256)
	}
}
