//go:build linux

package stub_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/scripts/treetest"
	"github.com/stubsmith/stubsmith/scripts/wine"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site is a scratch machine on which one app's real installers run.
type site struct {
	t      *testing.T
	target manifest.Target
	prefix *wine.Prefix
	name   string
	// root holds everything, and dir is the install folder.
	root, dir string
}

// onBoth runs a test for Linux, and for Windows under Wine.
func onBoth(t *testing.T, test func(*site)) {
	t.Helper()
	t.Run("linux", func(t *testing.T) { test(newSite(t, manifest.Host)) })
	t.Run("windows", func(t *testing.T) { test(newSite(t, manifest.DefaultTarget)) })
}

func newSite(t *testing.T, target manifest.Target) *site {
	t.Helper()
	s := &site{t: t, target: target, name: "App" + rand.Text()[:10], root: t.TempDir()}
	if s.dir = filepath.Join(s.root, "app"); target.Windows() {
		s.prefix = wine.ForTest(t)
	}
	return s
}

// version returns a tree in which most files differ from every other version's.
func version(n, files int) treetest.Tree {
	tree := treetest.Tree{"same": {Mode: 0o755, Data: "#!/bin/sh\n"}, fmt.Sprint("only-", n): treetest.File("x")}
	for i := range files {
		data := make([]byte, 2000)
		_, _ = mathrand.NewChaCha8([32]byte{byte(i), byte(i >> 8)}).Read(data)
		tree[fmt.Sprintf("d%d/f%d", i%7, i)] = treetest.File(fmt.Sprint(string(data), n))
	}
	return tree
}

// release is an installer, and what it installs.
type release struct {
	exe  string
	tree treetest.Tree
}

func (s *site) build(version string, tree treetest.Tree, edits ...func(*project.Project)) release {
	s.t.Helper()
	source := s.t.TempDir()
	s.t.Cleanup(func() { must(s.t, treetest.Remove(source)) })
	must(s.t, tree.Write(source))
	p := project.New(project.Overrides{Name: s.name, Version: version, Source: source, Target: s.target})
	for _, edit := range edits {
		edit(p)
	}
	exe := filepath.Join(s.root, "setup-"+version+".exe")
	_, err := builder.Build(context.Background(), p, builder.Options{Output: exe, Level: block.Fast})
	must(s.t, err)
	return release{exe, s.read(source)}
}

func (s *site) patch(from, to release) string {
	s.t.Helper()
	exe := filepath.Join(s.root, "patch.exe")
	_, err := builder.Patch(context.Background(), builder.PatchOptions{
		Options: builder.Options{Output: exe, Level: block.Fast}, From: []builder.Source{{Path: from.exe}}, To: to.exe,
		LoadProject: func(o project.Overrides) (*project.Project, error) { return project.New(o), nil },
	})
	must(s.t, err)
	return exe
}

// read returns the names and bytes of the app's files in dir.
func (s *site) read(dir string) treetest.Tree {
	s.t.Helper()
	tree, err := treetest.Read(dir)
	must(s.t, err)
	return tree.App().Timeless().Map(func(e *treetest.Entry) { e.Mode = e.Mode.Type() })
}

func (s *site) want(tree treetest.Tree) {
	s.t.Helper()
	if diff := treetest.Diff(tree, s.read(s.dir)); diff != "" {
		s.t.Fatalf("the install differs:\n%s", diff)
	}
}

func (s *site) uninstaller() string { return filepath.Join(s.dir, s.target.Uninstaller()) }

// command returns a silent run of exe on the install folder.
func (s *site) command(exe string, args ...string) (*exec.Cmd, *bytes.Buffer) {
	args = append([]string{"--silent", "--dir", filepath.Base(s.dir)}, args...)
	cmd := exec.Command(exe, args...)
	cmd.Env = []string{"HOME=" + filepath.Join(s.root, "home"), "TMPDIR=" + s.root, "PATH=" + os.Getenv("PATH")}
	if s.prefix != nil {
		cmd = s.prefix.Command(exe, args...)
	}
	output := new(bytes.Buffer)
	cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.Dir(s.dir), output, output
	return cmd, output
}

// outcome is an exit code on Linux and on Windows.
type outcome [2]int

var (
	ok        = outcome{0, 0}
	failed    = outcome{1, 1603}
	damaged   = outcome{3, 1620}
	diskFull  = outcome{6, 112}
	busy      = outcome{7, 1618}
	cancelled = outcome{8, 1602}
)

func (s *site) is(err error, want outcome) bool {
	s.t.Helper()
	got := 0
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		must(s.t, err)
	}
	if s.prefix != nil {
		return got == want[1]%256
	}
	return got == want[0]
}

// check checks how a command ended, and that it said something.
func (s *site) check(err error, output *bytes.Buffer, want outcome, says string) {
	s.t.Helper()
	if !s.is(err, want) || !strings.Contains(output.String(), says) {
		s.t.Fatalf("got %v, want the outcome %v and %q in:\n%s", err, want, says, output)
	}
}

func (s *site) run(want outcome, says, exe string, args ...string) {
	s.t.Helper()
	cmd, output := s.command(exe, args...)
	s.check(cmd.Run(), output, want, says)
}
