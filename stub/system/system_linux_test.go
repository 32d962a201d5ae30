package system

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/scripts/wine"
)

type sandbox struct{ suffix, home string }

func (m *machine) isolate() {
	m.root = m.TempDir()
	m.home = filepath.Join(m.root, "home")
	m.Setenv("HOME", m.home)
	m.Setenv("XDG_DATA_HOME", "")
	m.Setenv("XDG_CONFIG_HOME", "")
	put(m, filepath.Join(m.home, ".config/user-dirs.dirs"), "# note\nXDG_DESKTOP_DIR=\"$HOME/Bureau\"\n")
	must(m, os.Mkdir(filepath.Join(m.home, "Bureau"), 0o755))
}

func (m *machine) desktopShortcut() string {
	return filepath.Join(m.home, "Bureau/com.example.tool.desktop")
}

func (m *machine) state() map[string]string {
	state := map[string]string{}
	must(m, filepath.Walk(m.root, func(path string, info fs.FileInfo, err error) error {
		if state[path] = info.Mode().String(); info.Mode().IsRegular() {
			state[path] += read(m, path)
		}
		return err
	}))
	return state
}

func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// TestUnderWine runs this package's tests as a Windows program.
func TestUnderWine(t *testing.T) {
	prefix := wine.ForTest(t)
	for arch, tests := range map[string]string{"amd64": ".", "386": "Uninstall|ExitCodes|Stopping|Views|Layouts"} {
		t.Run(arch, func(t *testing.T) {
			t.Parallel()
			exe := filepath.Join(t.TempDir(), "system.exe")
			build := exec.Command("go", "test", "-c", "-vet=off", "-o", exe)
			build.Env = append(os.Environ(), "GOOS=windows", "GOARCH="+arch, "CGO_ENABLED=0")
			for _, cmd := range []*exec.Cmd{build, prefix.Command(exe, "-test.run", tests, "-test.timeout=3m")} {
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
			}
		})
	}
}

func TestDesktopEntriesAreValid(t *testing.T) {
	wine.Need(t, "desktop-file-validate")
	for _, folder := range []string{"plain", "a \"b\" $c `d` \\e", "100% x=y"} {
		m := newMachine(t)
		next := m.release("1")
		next.App.Description = " Two\nlines; \\ "
		m.move(m.dir(folder), next, false)
		entry := filepath.Join(m.home, ".local/share/applications/com.example.tool.desktop")
		if out, err := exec.Command("desktop-file-validate", entry, m.desktopShortcut()).CombinedOutput(); err != nil || len(out) > 0 {
			t.Errorf("%s: %v\n%s", folder, err, out)
		}
		text := []byte(read(t, entry))
		if entryValue(text, "Name") != oddName || read(t, entryValue(text, "Icon")) != "png" ||
			entryValue(text, "MimeType") != "application/x-com.example.tool.tool;x-scheme-handler/tool;" {
			t.Errorf("the entry is\n%s", text)
		}
	}
}

func TestDesktopEntryStartsItsProgram(t *testing.T) {
	if _, err := exec.LookPath("gio"); err != nil {
		t.Skip(err)
	}
	for _, folder := range []string{"a \"b\" $c `d` \\e", "100% x=y"} {
		m := newMachine(t)
		program := filepath.Join(m.dir(folder), "bin/tool.exe")
		put(t, program, "#!/bin/sh\nprintf 'got %s' \"$1\"\n")
		must(t, os.Chmod(program, 0o755))
		m.move(m.dir(folder), m.release("1"), false)
		entry := filepath.Join(m.home, ".local/share/applications/com.example.tool.desktop")
		if out, err := exec.Command("gio", "launch", entry, program).CombinedOutput(); err != nil || string(out) != "got "+program {
			t.Errorf("%s: got %s, %v", folder, out, err)
		}
	}
}

func TestKnownExtensionKeepsItsType(t *testing.T) {
	m := newMachine(t)
	put(t, filepath.Join(m.root, "usr/share/mime/globs2"), "# note\n50:text/x-tools:*.tools\n50:text/plain:*.tool\n")
	if types, definitions := m.mimeTypes(&m.release("1").App); types[0] != "text/plain" || definitions != "" {
		t.Errorf("got %q and %q", types, definitions)
	}
}

func TestPathLineInALinkedProfile(t *testing.T) {
	m := newMachine(t)
	profile := filepath.Join(m.home, ".profile")
	put(t, filepath.Join(m.home, "dotfiles/profile"), "export A=1\n")
	must(t, os.Chmod(filepath.Join(m.home, "dotfiles/profile"), 0o600))
	must(t, os.Symlink("dotfiles/profile", profile))
	before, dir := m.state(), m.dir("$(false) * `x`")
	m.move(dir, m.release("1"), false)
	out, err := exec.Command("sh", "-c", `PATH=/bin; . "$0"; . "$0"; echo "$A $PATH"`, profile).CombinedOutput()
	if err != nil || string(out) != "1 /bin:"+dir+"/bin\n" {
		t.Errorf("got %s, %v", out, err)
	}
	m.move(dir, nil, false)
	m.expect(before)
}

func TestUnusableHomeIsLeftOut(t *testing.T) {
	m := newMachine(t)
	put(t, filepath.Join(m.root, "file"), "")
	must(t, os.Mkdir(filepath.Join(m.root, "locked"), 0o555))
	for _, home := range []string{"", "relative", m.root + "/missing", m.root + "/file", m.root + "/locked"} {
		t.Setenv("HOME", home)
		if changes, _, err := m.Plan(m.dir("a"), nil, m.release("1"), false); err != nil || len(changes) > 0 {
			t.Errorf("HOME=%s: got %v, %v", home, changes, err)
		}
	}
}

const nobody = 65534

func needRoot(t *testing.T) {
	if !Elevated() {
		t.Skip("only root distrusts files")
	}
}

func TestProtectMakesAFolderTrusted(t *testing.T) {
	needRoot(t)
	s, dir := New(t.Logf), t.TempDir()
	for _, spoil := range []func() error{
		func() error { return os.Chown(dir, nobody, 0) },
		func() error { return os.Chmod(dir, 0o777|fs.ModeSticky) },
		func() error { return errors.Join(os.Chown(dir, 0, nobody), os.Chmod(dir, 0o775)) },
	} {
		must(t, spoil())
		if err := s.Trust(dir); !errors.Is(err, ErrUntrusted) {
			t.Errorf("got %v", err)
		}
		must(t, s.Protect(dir))
		must(t, s.Trust(dir))
	}
}

func TestRootRunsNoHookThatAUserCouldSwap(t *testing.T) {
	needRoot(t)
	r := newHookRig(t)
	script, link := filepath.Join(r.dir, "setup.sh"), filepath.Join(r.dir, "link")
	put(t, script, "")
	must(t, os.Symlink("bin/hook.exe", link))
	hook := manifest.Hook{Run: []string{"link", "act", "echo", "setup.sh"}}
	for _, path := range []string{r.program(), filepath.Dir(r.program()), filepath.Dir(r.dir), script, link} {
		must(t, os.Lchown(path, nobody, 0))
		if _, err := r.run(t.Context(), hook); !errors.Is(err, ErrUntrusted) || !strings.Contains(err.Error(), path+" is not safe") {
			t.Errorf("%s: got %v", path, err)
		}
		must(t, os.Lchown(path, 0, 0))
	}
	_, err := r.run(t.Context(), hook)
	must(t, err)
}

func TestSudoIsGivenUp(t *testing.T) {
	needRoot(t)
	t.Setenv("SUDO_UID", "")
	_, err := Unelevate(nil)
	wantError(t, err, "not started with sudo")

	t.Setenv("SUDO_UID", "65534")
	t.Setenv("SUDO_GID", "65534")
	var out strings.Builder
	cmd := exec.Command("sh", "-c", "id -u; id -G")
	cmd.Dir, cmd.Stdout = "/", &out
	must(t, startAsUser(cmd))
	if must(t, cmd.Wait()); out.String() != "65534\n65534\n" {
		t.Errorf("the child ran as %q", out.String())
	}
}
