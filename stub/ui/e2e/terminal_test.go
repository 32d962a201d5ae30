//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

const (
	ctrlC, ctrlD = "\x03", "\x04"

	exitBadArguments, exitCancelled = 2, 8
)

// console is a pseudo-terminal with a program on it.
type console struct {
	*process
	t      *testing.T
	master *os.File
	// unread is what has been printed since the last thing that was expected.
	unread string
}

func command(home, exe string, args ...string) *exec.Cmd {
	cmd := exec.Command(exe, args...)
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "TMPDIR=" + home, "PATH=" + os.Getenv("PATH")}
	return cmd
}

func openConsole(t *testing.T, home, exe string, args ...string) *console {
	t.Helper()
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	must(t, err)
	c := &console{t: t, master: os.NewFile(uintptr(fd), "ptmx")}
	t.Cleanup(func() { must(t, c.master.Close()) })
	must(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	must(t, err)
	tty, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	defer tty.Close()
	// Otherwise Ctrl-C flushes the output, and may take a quick reply with it.
	modes, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	must(t, err)
	modes.Lflag |= unix.NOFLSH
	must(t, unix.IoctlSetTermios(fd, unix.TCSETS, modes))

	cmd := command(home, exe, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	c.process = start(t, cmd)
	return c
}

// expect waits for each text in turn.
func (c *console) expect(texts ...string) {
	c.t.Helper()
	must(c.t, c.master.SetReadDeadline(time.Now().Add(patience)))
	buffer := make([]byte, 4096)
	for _, text := range texts {
		for !strings.Contains(c.unread, text) {
			n, err := c.master.Read(buffer)
			if c.unread += string(buffer[:n]); err != nil {
				c.t.Fatalf("waiting for %q: %v, after:\n%s", text, err, c.unread)
			}
		}
		_, c.unread, _ = strings.Cut(c.unread, text)
	}
}

func (c *console) answer(question, keys string) {
	c.t.Helper()
	c.expect(question)
	_, err := c.master.WriteString(keys)
	must(c.t, err)
}

func TestTerminalInstallModifyAndUninstall(t *testing.T) {
	home := t.TempDir()
	dir := filepath.Join(home, "my games")
	exe := build(t, manifest.Host, "1.0", withChoices(t), func(p *project.Project) {
		p.App.Launch = "app"
		write(t, filepath.Join(p.Source, "app"), "#!/bin/sh\n: >launched\n")
	})
	c := openConsole(t, home, exe)
	c.expect(appName, "Version 1.0")
	c.answer("For all users?", "perhaps\n")
	c.answer("Answer y or n.", "\n")
	c.answer("Folder ["+home, "~/my games\n")
	c.expect("That is "+dir, "[x] English", "Pick one: language.", "[ ] Voices", "Needs Deutsch.")
	c.answer("Numbers", "7\n")
	c.answer(`"7" is not a number from 1 to 3.`, "3, 2\n")
	c.expect("[ ] English", "[x] Deutsch", "[x] Voices")
	c.answer("Numbers", "\n")
	c.answer("applications menu?", "n\n")
	c.answer("desktop shortcut?", "n\n")
	c.expect(" needed, ", "Share & enjoy.")
	c.answer("accept the licence? [y/N]", "YES\n")
	c.answer("Install? [Y/n]", "\n")
	c.expect("Installed " + appName + " 1.0 in " + dir)
	c.answer("Launch "+appName, "y\n")
	c.wantExit(t, 0)
	wantFiles(t, dir, "1.0", "de version voice")
	awaitFile(t, filepath.Join(dir, "launched"))

	c = openConsole(t, home, exe, "--dir", dir)
	c.answer("Folder", "\n")
	c.expect("Version 1.0 is installed", "1  Repair", "2  Modify", "3  Uninstall")
	c.answer("Choose", "2\n")
	c.answer("Numbers", "2\n")
	c.answer("Numbers", "\n\n\n")
	c.answer("Modify?", "\n")
	c.answer("Launch", "\n")
	c.wantExit(t, 0)
	wantFiles(t, dir, "1.0", "version")

	c = openConsole(t, home, filepath.Join(dir, "uninstall"))
	c.answer("from "+dir+"? [y/N]", "y\n")
	c.expect("Uninstalled")
	c.wantExit(t, 0)
	wantFiles(t, dir, "", "")
}

func TestTerminalLeavingChangesNothing(t *testing.T) {
	exe := build(t, manifest.Host, "1.0", withChoices(t))
	for name, keys := range map[string]string{
		"Ctrl-C": ctrlC, "Ctrl-D": ctrlD, "q": "q\n", "licence not accepted": "\n\n\n\n", "no at the end": "\n\n\ny\nn\n",
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			c := openConsole(t, home, exe, "--dir", "app")
			c.answer("For all users?", keys)
			c.expect("Cancelled. Nothing was changed.")
			c.wantExit(t, exitCancelled)
			wantFiles(t, filepath.Join(home, "app"), "", "")
		})
	}
}

func TestTerminalCtrlCRollsAnUpdateBack(t *testing.T) {
	home := t.TempDir()
	must(t, command(home, build(t, manifest.Host, "1.0"), "--silent", "--dir", "app").Run())
	c := openConsole(t, home, build(t, manifest.Host, "1.1", withHook("/bin/sleep", "600")), "--dir", "app")
	c.answer("Folder", "\n")
	c.answer("Update 1.0 to 1.1?", "\n")
	c.answer("Running a setup step", ctrlC)
	c.expect("Nothing was changed.")
	c.wantExit(t, exitCancelled)
	wantFiles(t, filepath.Join(home, "app"), "1.0", "version")
}

func TestTerminalRetriesAfterAnError(t *testing.T) {
	home := t.TempDir()
	needed := filepath.Join(home, "needed")
	c := openConsole(t, home, build(t, manifest.Host, "1.0", withHook("/bin/cat", needed)), "--dir", "app")
	c.answer("Folder", "\n\n")
	c.expect("Error: ", "Nothing was changed.", "Log: ")
	write(t, needed, "")
	c.answer("Retry?", "y\n")
	c.wantExit(t, 0)
	wantFiles(t, filepath.Join(home, "app"), "1.0", "version")
}

func TestWithoutATerminalOnlyWhatAsksNothingRuns(t *testing.T) {
	home, exe := t.TempDir(), build(t, manifest.Host, "1.0")
	var output strings.Builder
	cmd := command(home, exe, "--dir", "app")
	cmd.Stderr = &output
	start(t, cmd).wantExit(t, exitBadArguments)
	if !strings.Contains(output.String(), "--silent") {
		t.Errorf("it says %q", output.String())
	}
	wantFiles(t, filepath.Join(home, "app"), "", "")

	start(t, command(home, exe, "--extract", "app")).wantExit(t, 0)
	wantFiles(t, filepath.Join(home, "app"), "1.0", "version")
}
