// Package wine runs Windows executables for the tests and the benchmark.
package wine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/stubsmith/stubsmith/scripts"
)

// ErrMissing means that this machine lacks a program that is needed.
var ErrMissing = errors.New("not installed")

// persistence keeps wineserver alive for five minutes after its last program.
const persistence = "-p300"

// A Prefix is one Windows installation: a C: drive and a registry.
type Prefix struct {
	// Dir is the prefix's folder.
	Dir string
	// Display is the X display for windows. If it is empty, none can open.
	Display string
}

// DefaultDir returns the folder of the shared prefix: $STUBSMITH_WINEPREFIX if
// that is set, or else one in the user's cache.
func DefaultDir() (string, error) {
	if dir := os.Getenv("STUBSMITH_WINEPREFIX"); dir != "" {
		return filepath.Abs(dir)
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "stubsmith", "wine"), err
}

// Default opens the shared prefix. Other processes use it at the same time, so
// callers keep to registry keys and folders of their own, and never stop it.
func Default() (*Prefix, error) {
	dir, err := DefaultDir()
	if err != nil {
		return nil, err
	}
	return Open(dir)
}

// Open returns the prefix in the absolute folder dir with Wine's services
// running. It makes the prefix if there is none, which takes some 20 seconds.
func Open(dir string) (*Prefix, error) {
	p, err := prepare(dir)
	if err != nil {
		return nil, err
	}
	return p, p.Start()
}

func prepare(dir string) (*Prefix, error) {
	if err := lookFor("wine", "wineserver", "x86_64-w64-mingw32-gcc", "i686-w64-mingw32-gcc"); err != nil {
		return nil, err
	}
	unlock, err := lock(dir + ".lock")
	if err != nil {
		return nil, err
	}
	defer unlock()
	if out, err := exec.Command("sh", "-c", scripts.SetupWine, "setup-wine.sh", dir).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("make the Wine prefix %s: %w\n%s", dir, err, out)
	}
	return &Prefix{Dir: dir}, nil
}

// Start starts wineserver and Wine's services unless they are running.
// Otherwise the first program would start them, slowly, and they would inherit
// its output pipes and keep them open.
func (p *Prefix) Start() error {
	// This fails if a server is running already. Any other cause shows below.
	_ = p.host("wineserver", persistence).Run()
	if err := p.Command("cmd", "/c", "exit").Run(); err != nil {
		return fmt.Errorf("start Wine in %s: %w", p.Dir, err)
	}
	return nil
}

// Stop ends every program in the prefix. Only its sole user may call it.
func (p *Prefix) Stop() error {
	// This fails if no server is running, which is the aim.
	_ = p.host("wineserver", "-k").Run()
	return p.host("wineserver", "-w").Run()
}

// Env returns the variables, as NAME=value, to add to the environment of wine.
func (p *Prefix) Env() []string {
	return []string{
		"WINEPREFIX=" + p.Dir,
		"PATH=" + filepath.Dir(p.launcher()) + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"HOME=" + filepath.Join(p.Dir, "home"),
		"WINEDEBUG=-all",
		"WINEDLLOVERRIDES=mscoree=;mshtml=;winemenubuilder.exe=",
		"DISPLAY=" + p.Display,
		"LC_ALL=C.UTF-8", // Wine decodes file names and arguments by the locale.
	}
}

// Command returns a command that runs exe, which is a Unix path, a Windows path
// or one of Wine's own programs, such as "reg". Its exit code is modulo 256.
// As a Go program exits, Wine may add a "wine client error" to standard error.
func (p *Prefix) Command(exe string, args ...string) *exec.Cmd {
	return p.host(p.launcher(), append([]string{exe}, args...)...)
}

// launcher is the prefix's own wine command. setup-wine.sh says why it has one.
func (p *Prefix) launcher() string {
	return filepath.Join(p.Dir, "bin", "wine")
}

// DriveC returns the Unix folder that holds the C: drive.
func (p *Prefix) DriveC() string {
	return filepath.Join(p.Dir, "drive_c")
}

// Path returns the name by which Windows programs know a Unix path.
func Path(unix string) string {
	name := strings.ReplaceAll(unix, "/", `\`)
	if strings.HasPrefix(unix, "/") {
		return "Z:" + name
	}
	return name
}

func (p *Prefix) host(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), p.Env()...)
	return cmd
}

func lookFor(programs ...string) error {
	if runtime.GOOS != "linux" {
		return fmt.Errorf("wine for Linux is %w", ErrMissing)
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%s is %w", program, ErrMissing)
		}
	}
	return nil
}

func lock(file string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(file).Lock()
}
