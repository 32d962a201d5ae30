//go:build linux

package stub_test

import (
	"bufio"
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
	"github.com/stubsmith/stubsmith/scripts/treetest"
)

func TestAnyFlippedByteIsFoundOrHarmless(t *testing.T) {
	s := newSite(t, manifest.Host)
	v1 := s.build("1", treetest.Tree{"a": treetest.File(strings.Repeat("text ", 50)), "b/c": treetest.File("more")})
	pkg, err := payload.Open(v1.exe)
	must(t, err)
	must(t, pkg.Close())
	exe, err := os.ReadFile(v1.exe)
	must(t, err)
	flip := func(at int) {
		exe[at] ^= 1 << (at % 8)
		f, err := os.OpenFile(v1.exe, os.O_WRONLY, 0)
		must(t, err)
		_, err = f.WriteAt(exe[at:at+1], int64(at))
		must(t, err)
		must(t, f.Close())
	}
	found := 0
	for at := int(pkg.Locator.Pack.Offset); at < len(exe); at += 3 {
		flip(at)
		cmd, output := s.command(v1.exe)
		if err := cmd.Run(); err == nil {
			s.want(v1.tree)
			must(t, os.RemoveAll(s.dir))
		} else if _, absent := os.Stat(s.dir); !s.is(err, damaged) || absent == nil {
			t.Fatalf("byte %d from the end: %v, and the folder: %v\n%s", len(exe)-at, err, absent, output)
		} else {
			found++
		}
		flip(at)
	}
	if found < 100 {
		t.Fatalf("only %d flips were found", found)
	}
}

// smallDisk mounts a file system of that many megabytes.
func smallDisk(t *testing.T, megabytes int) string {
	t.Helper()
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprintf("size=%dm,mode=755", megabytes)); err != nil {
		t.Skipf("cannot mount a small disk: %v", err)
	}
	t.Cleanup(func() { must(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	return dir
}

func noise(megabytes int) treetest.Entry {
	data := make([]byte, megabytes<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return treetest.File(string(data))
}

func TestFullDisk(t *testing.T) {
	onBoth(t, func(s *site) {
		s.dir = filepath.Join(smallDisk(s.t, 40), "app")
		large := version(2, 3)
		large["large"] = noise(41)
		v1, v2 := s.build("1", version(1, 3)), s.build("2", large)
		s.run(diskFull, "MB of free space", v2.exe)
		if _, err := os.Stat(s.dir); err == nil {
			s.t.Fatal("the folder was left behind")
		}
		s.run(ok, "", v1.exe)
		s.run(diskFull, "MB of free space", v2.exe)
		s.want(v1.tree)

		// With only a little room left, the app can still be removed.
		filler := filepath.Join(filepath.Dir(s.dir), "filler")
		if os.WriteFile(filler, []byte(large["large"].Data), 0o644) == nil {
			s.t.Fatal("the disk is too large")
		}
		info, err := os.Stat(filler)
		must(s.t, err)
		must(s.t, os.Truncate(filler, info.Size()-64<<10))
		s.run(ok, "", s.uninstaller())
		s.want(treetest.Tree{})
	})
}

func TestDiskFillsUpDuringTheRun(t *testing.T) {
	s := newSite(t, manifest.Host)
	s.dir = filepath.Join(smallDisk(t, 40), "app")
	v1, v2 := s.build("1", version(1, 3)), s.build("2", version(2, 3000))
	s.run(ok, "", v1.exe)
	// The log is a pipe, which holds less than the names of all the files. So
	// the run is still writing when its first file has been heard of.
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	_, err = unix.FcntlInt(reader.Fd(), unix.F_SETPIPE_SZ, 4096)
	must(t, err)
	cmd, output := s.command(v2.exe, "--log", "/dev/fd/3")
	cmd.ExtraFiles = []*os.File{writer}
	must(t, cmd.Start())
	must(t, writer.Close())
	filled := false
	for lines := bufio.NewScanner(reader); lines.Scan(); {
		if strings.Contains(lines.Text(), " write ") && !filled {
			filled = os.WriteFile(filepath.Join(filepath.Dir(s.dir), "filler"), make([]byte, 40<<20), 0o644) != nil
		}
	}
	s.check(cmd.Wait(), output, diskFull, "no space left")
	s.want(v1.tree)
	s.wantNoDebris(true)
}

func TestBuildOntoAFullDisk(t *testing.T) {
	out, source := smallDisk(t, 2), t.TempDir()
	must(t, treetest.Tree{"large": noise(3)}.Write(source))
	p := project.New(project.Overrides{Name: "App", Version: "1", Source: source, Target: manifest.Host})
	_, err := builder.Build(context.Background(), p, builder.Options{Output: filepath.Join(out, "setup")})
	if left, _ := os.ReadDir(out); err == nil || !strings.Contains(err.Error(), "no space") || len(left) > 0 {
		t.Fatalf("got %v, and left %v", err, left)
	}
}

const nobody = 65534

// asUser runs exe as an ordinary user, who owns the site's root.
func (s *site) asUser(want outcome, says, exe string, args ...string) {
	s.t.Helper()
	cmd, output := s.command(exe, args...)
	if os.Geteuid() == 0 {
		must(s.t, os.Chmod(filepath.Dir(s.root), 0o755))
		must(s.t, os.Chown(s.root, nobody, nobody))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	s.check(cmd.Run(), output, want, says)
}

// Root may write in any folder, so only an ordinary user proves this.
func TestReadOnlyFoldersAsAnOrdinaryUser(t *testing.T) {
	s := newSite(t, manifest.Host)
	sealed := treetest.Entry{Mode: fs.ModeDir | 0o555}
	v1 := s.build("1", treetest.Tree{"a": sealed, "a/b": sealed, "a/b/f": {Mode: 0o444, Data: "1"}, "gone": sealed, "gone/f": treetest.File("")})
	v2 := s.build("2", treetest.Tree{"a": sealed, "a/b": sealed, "a/b/f": {Mode: 0o400, Data: "2"}, "a/new": sealed, "a/new/f": treetest.File("")})
	s.asUser(ok, "", v1.exe)
	s.asUser(ok, "", s.patch(v1, v2), "--keep-backup")
	s.want(v2.tree)
	s.asUser(ok, "", s.uninstaller(), "--rollback")
	s.want(v1.tree)
	s.asUser(ok, "", v2.exe)
	if info, err := os.Stat(filepath.Join(s.dir, "a/new")); err != nil || info.Mode() != sealed.Mode {
		t.Fatalf("a/new is %v, %v", info, err)
	}
	s.asUser(ok, "", s.uninstaller())
	s.want(treetest.Tree{})
	s.asUser(failed, "sudo", v1.exe, "--scope", "machine")
}

func TestRootTrustsNoOrdinaryUsersReceipt(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	s := newSite(t, manifest.Host)
	proof := filepath.Join(t.TempDir(), "ran")
	v1 := s.build("1", version(1, 3), func(p *project.Project) {
		p.App.Hooks.BeforeUninstall = []manifest.Hook{{Run: []string{"/bin/touch", proof}, Timeout: 60, OK: []int{0}}}
	})
	s.asUser(ok, "", v1.exe)
	s.run(failed, "ordinary user", v1.exe, "--uninstall")
	s.run(failed, "ordinary user", v1.exe, "--scope", "user")
	if _, err := os.Stat(proof); err == nil {
		t.Fatal("root ran a hook from the user's receipt")
	}
	s.want(v1.tree)

	// Under sudo it is known whose install this is, and that user updates it.
	v2 := s.build("2", version(2, 3))
	cmd, output := s.command(v2.exe)
	cmd.Env = append(cmd.Env, fmt.Sprint("SUDO_UID=", nobody), fmt.Sprint("SUDO_GID=", nobody))
	s.check(cmd.Run(), output, ok, "Updated")
	s.want(v2.tree)
	s.asUser(ok, "", s.uninstaller())
}
