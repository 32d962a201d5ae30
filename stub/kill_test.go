//go:build linux

package stub_test

import (
	"bufio"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/scripts/treetest"
)

// killAt starts a run, and kills it with SIGKILL once it has logged that many
// bytes. It returns the length of the log, and whether the run was still alive.
func (s *site) killAt(bytes int64, exe string, args ...string) (logged int64, killed bool) {
	log := filepath.Join(s.root, "kill.log")
	must(s.t, os.WriteFile(log, nil, 0o644))
	cmd, _ := s.command(exe, append(args, "--log", "kill.log")...)
	must(s.t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		info, err := os.Stat(log)
		must(s.t, err)
		if info.Size() >= bytes {
			_ = cmd.Process.Kill() // it may just have ended
			return info.Size(), <-ended != nil
		}
		select {
		case err := <-ended:
			if !s.is(err, busy) { // see recoverFully
				must(s.t, err)
			}
			return info.Size(), false
		case <-time.After(100 * time.Microsecond):
		}
	}
}

// recoverWith uses the program that a user would find first.
func (s *site) recoverWith(setup string) string {
	for _, name := range []string{s.target.Uninstaller(), ".stubsmith/work/recover" + filepath.Ext(s.target.Uninstaller())} {
		_, noJournal := os.Stat(filepath.Join(s.dir, ".stubsmith/work/journal.json"))
		_, noReceipt := os.Stat(filepath.Join(s.dir, ".stubsmith/receipt.json"))
		_, swapping := os.Stat(filepath.Join(s.dir, ".stubsmith/work/old"))
		if _, err := os.Stat(filepath.Join(s.dir, name)); err == nil && (noJournal == nil && swapping == nil || noReceipt == nil && name[0] != '.') {
			return filepath.Join(s.dir, name)
		}
	}
	return setup
}

// recoverFully runs a recovery. Wine frees a killed process's lock a moment late.
func (s *site) recoverFully(setup string) {
	s.t.Helper()
	for tries := 0; ; tries++ {
		cmd, output := s.command(s.recoverWith(setup), "--recover")
		if err := cmd.Run(); tries == 20 || !s.is(err, busy) {
			s.check(err, output, ok, "")
			return
		}
	}
}

func (s *site) wantNoDebris(installed bool) {
	s.t.Helper()
	var names, want []string
	entries, _ := os.ReadDir(filepath.Join(s.dir, manifest.StateDir)) // it may rightly be absent
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if installed {
		want = []string{"receipt.json"}
		s.run(ok, "intact", s.uninstaller(), "--verify")
	} else if _, err := os.Stat(s.uninstaller()); err == nil {
		s.t.Fatal("the uninstaller remains")
	}
	if !slices.Equal(names, want) {
		s.t.Fatalf("the state folder holds %q, want %q", names, want)
	}
}

func TestKillAtAnyTime(t *testing.T) {
	onBoth(t, func(s *site) {
		v1, v2 := s.build("1", version(1, 150)), s.build("2", version(2, 150))
		none, patch := release{tree: treetest.Tree{}}, s.patch(v1, v2)
		kills := map[bool]int{false: 12, true: 3}[s.prefix != nil]
		random, interrupted := rand.New(rand.NewPCG(1, 1)), 0
		for _, run := range []struct {
			from, to release
			exe      string
			args     []string
		}{{none, v1, v1.exe, nil}, {v1, v2, v2.exe, nil}, {v1, v2, patch, nil}, {v1, none, v1.exe, []string{"--uninstall"}}} {
			length := int64(1 << 40) // the first run is left alone, to measure its log
			for i := 0; i <= kills; i++ {
				if must(t, os.RemoveAll(s.dir)); run.from.exe != "" {
					s.run(ok, "", run.from.exe)
				}
				logged, killed := s.killAt(length-random.Int64N(length)*int64(min(i, 1)), run.exe, run.args...)
				if i == 0 {
					length = logged
				}
				if killed {
					interrupted++
					s.killAt(200+random.Int64N(100), v1.exe, "--recover")
				}
				s.recoverFully(v1.exe)
				got := s.read(s.dir)
				if old, updated := treetest.Diff(run.from.tree, got), treetest.Diff(run.to.tree, got); old != "" && updated != "" {
					s.t.Fatalf("%s, killed at %d of %d, left neither version:\n%s", run.exe, logged, length, old)
				}
				s.wantNoDebris(len(got) > 0)
			}
		}
		if interrupted == 0 {
			s.t.Fatal("every run ended before it could be killed")
		}
	})
}

// paused builds a version whose after-install hook waits until resume is called.
func (s *site) paused(name string, tree treetest.Tree) (r release, resume func()) {
	signal := filepath.Join(s.root, "go")
	r = s.build(name, tree, func(p *project.Project) {
		script := `touch "$1.waiting"; until [ -e "$1" ]; do sleep 0.02; done`
		p.App.Hooks.AfterInstall = []manifest.Hook{{Run: []string{"/bin/sh", "-c", script, "sh", signal}, Timeout: 300, OK: []int{0}}}
	})
	return r, func() { must(s.t, os.WriteFile(signal, nil, 0o644)) }
}

func (s *site) awaitPause() {
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(s.root, "go.waiting")); err == nil {
			return
		} else if time.Now().After(deadline) {
			s.t.Fatal("the hook never started")
		}
	}
}

func TestSecondInstallerIsBusy(t *testing.T) {
	s := newSite(t, manifest.Host)
	v1, resume := s.paused("1", version(1, 3))
	first, output := s.command(v1.exe)
	must(t, first.Start())
	s.awaitPause()
	s.run(busy, "another setup", v1.exe)
	s.run(busy, "another setup", s.uninstaller(), "--recover")
	resume()
	s.check(first.Wait(), output, ok, "Installed")
	s.want(v1.tree)
	s.wantNoDebris(true)
}

func TestSignalRollsBack(t *testing.T) {
	s := newSite(t, manifest.Host)
	v1 := s.build("1", version(1, 3))
	v2, _ := s.paused("2", version(2, 3))
	s.run(ok, "", v1.exe)
	cmd, output := s.command(v2.exe)
	must(t, cmd.Start())
	s.awaitPause()
	must(t, cmd.Process.Signal(syscall.SIGINT))
	s.check(cmd.Wait(), output, cancelled, "cancelled")
	s.want(v1.tree)
	s.wantNoDebris(true)
}

// hold has a Windows program keep a file of the install open, until release.
func (s *site) hold(program, file string) (release func()) {
	cmd := s.prefix.Command(program, file)
	cmd.Dir = s.dir
	stdin, err := cmd.StdinPipe()
	must(s.t, err)
	stdout, err := cmd.StdoutPipe()
	must(s.t, err)
	must(s.t, cmd.Start())
	if line, err := bufio.NewReader(stdout).ReadString('\n'); !strings.HasPrefix(line, "holding") {
		s.t.Fatalf("the holder said %q, %v", line, err)
	}
	return func() {
		must(s.t, stdin.Close())
		must(s.t, cmd.Wait())
	}
}

func TestFilesInUseOnWindows(t *testing.T) {
	s := newSite(t, manifest.DefaultTarget)
	holder := filepath.Join(s.root, "hold.exe")
	compile := exec.Command("go", "build", "-o", holder, "./testdata/hold")
	compile.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64")
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	program, err := os.ReadFile(holder)
	must(t, err)
	old, updated := version(1, 3), version(2, 3)
	old["app.exe"], updated["app.exe"] = treetest.File(string(program)), treetest.File(string(program)+"2")
	v1, v2 := s.build("1", old), s.build("2", updated)
	s.run(ok, "", v1.exe)

	release := s.hold(holder, "d1/f1")
	s.run(busy, `d1\f1`, v2.exe)
	release()
	release = s.hold(filepath.Join(s.dir, "app.exe"), "same")
	s.run(busy, "app.exe", v2.exe)
	release()
	s.want(v1.tree)
	s.wantNoDebris(true)

	// A lock that ends in time is only a delay.
	release = s.hold(holder, "d1/f1")
	cmd, output := s.command(v2.exe)
	must(t, cmd.Start())
	time.Sleep(2 * time.Second)
	release()
	s.check(cmd.Wait(), output, ok, "")
	s.want(v2.tree)
	s.run(ok, "", s.uninstaller())
}

func TestTheUninstallerDeletesItselfOnWindows(t *testing.T) {
	s := newSite(t, manifest.DefaultTarget)
	s.run(ok, "", s.build("1", version(1, 1)).exe)
	program, err := os.Stat(s.uninstaller())
	must(t, err)
	s.run(ok, "", s.uninstaller())
	parked := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && os.SameFile(info, program) && info.ModTime().Equal(program.ModTime())
	}
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		temporary, err := filepath.Glob(filepath.Join(s.prefix.DriveC(), "users/*/Temp/stubsmith-*.tmp"))
		must(t, err)
		if !slices.ContainsFunc(temporary, parked) {
			return
		} else if time.Now().After(deadline) {
			t.Fatal("the uninstaller is still in the temporary folder")
		}
	}
}
