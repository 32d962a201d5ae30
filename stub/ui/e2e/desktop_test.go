//go:build linux

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/scripts/wine"
)

// Virtual-key codes.
const (
	tab    = 0x09
	enter  = 0x0D
	escape = 0x1B
	space  = 0x20
	down   = 0x28
)

// desktop is Wine with a display, and the driver that looks at its dialogs.
type desktop struct {
	prefix  *wine.Prefix
	driver  string
	orders  io.Writer
	answers *json.Decoder
}

func newDesktop(t *testing.T) *desktop {
	d := &desktop{prefix: wine.ForGUITest(t, 1280, 900), driver: filepath.Join(t.TempDir(), "driver.exe")}
	compile := exec.Command("go", "build", "-ldflags=-s -w -H windowsgui", "-o", d.driver, "./testdata/driver")
	compile.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	// Wine would wait two seconds for a window manager as each window closes.
	must(t, d.prefix.Command("reg", "add", `HKCU\Software\Wine\X11 Driver`, "/v", "Managed", "/d", "N", "/f").Run())
	cmd := d.prefix.Command(d.driver)
	orders, err := cmd.StdinPipe()
	must(t, err)
	answers, err := cmd.StdoutPipe()
	must(t, err)
	d.orders, d.answers = orders, json.NewDecoder(answers)
	start(t, cmd)
	return d
}

// user is one test's use of the desktop, with a folder to install in.
type user struct {
	*desktop
	*process
	t *testing.T
	// dir and folder are its names on Linux and on Windows.
	dir, folder string
}

// newUser picks a folder on C:. Wine is always elevated, and an elevated setup
// runs no hook from below /tmp, which anyone may write to.
func (d *desktop) newUser(t *testing.T) *user {
	name := "ui-" + rand.Text()[:8]
	u := &user{desktop: d, t: t, dir: filepath.Join(d.prefix.DriveC(), name), folder: `C:\` + name}
	t.Cleanup(func() { must(t, os.RemoveAll(u.dir)) })
	return u
}

func (u *user) open(exe string, args ...string) {
	u.t.Helper()
	u.process = start(u.t, u.prefix.Command(exe, args...))
}

// setup opens an installer on the test's folder.
func (u *user) setup(exe string, args ...string) {
	u.t.Helper()
	u.open(exe, append(args, "--dir", u.folder)...)
}

func (u *user) install(exe string) {
	u.t.Helper()
	u.setup(exe, "--silent")
	u.wantExit(u.t, 0)
}

// do gives the driver an order, and returns the dialog with a line for each control.
func (u *user) do(verb string, argument any) string {
	u.t.Helper()
	_, err := fmt.Fprintln(u.orders, verb, argument)
	must(u.t, err)
	var lines []string
	must(u.t, u.answers.Decode(&lines))
	return strings.Join(lines, "\n") + "\n"
}

// see waits until the front dialog shows all the texts at once.
func (u *user) see(texts ...string) (screen string) {
	u.t.Helper()
	await(u.t, func() bool {
		screen = u.do("look", "")
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	}, func() string { return fmt.Sprintf("%q in:\n%s", texts, screen) })
	return screen
}

// key presses a key, and alt a mnemonic. Both then wait for the texts.
func (u *user) key(code int, texts ...string) {
	u.t.Helper()
	u.do("key", code)
	u.see(texts...)
}

func (u *user) alt(letter string, texts ...string) {
	u.t.Helper()
	u.do("alt", letter)
	u.see(texts...)
}

// leave presses Esc, and waits for the exit code.
func (u *user) leave(code int) {
	u.t.Helper()
	u.see("(focus)")
	u.key(escape)
	u.wantExit(u.t, code)
}
