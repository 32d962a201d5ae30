package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/stubsmith/stubsmith/lcp/trailer"
	"github.com/stubsmith/stubsmith/scripts/bench/measure"
	"github.com/stubsmith/stubsmith/scripts/internal/shell"
	"github.com/stubsmith/stubsmith/scripts/wine"
)

// The app that every contender installs.
const (
	appName    = "Bench"
	oldVersion = "1.0"
	newVersion = "1.1"
)

// A platform is where our installers run.
type platform struct {
	name, target, exeSuffix string
}

func onWine() platform  { return platform{"Wine", "windows/amd64", ".exe"} }
func onLinux() platform { return platform{"Linux", "linux/amd64", ""} }

func (t *trial) stubsmith(args ...string) *exec.Cmd {
	cmd := exec.Command(t.builder(), args...)
	cmd.Dir = t.dir
	return cmd
}

func (t *trial) buildCommand(tree, version, target, level, out string) *exec.Cmd {
	return t.stubsmith("build", tree, "--name", appName, "--version", version,
		"--target", target, "--level", level, "-o", out)
}

func (t *trial) patchCommand(level, out string) *exec.Cmd {
	return t.stubsmith("patch", "--from", t.trees.Old, "--to", t.trees.New, "--name", appName,
		"--from-version", oldVersion, "--version", newVersion,
		"--target", onLinux().target, "--level", level, "-o", out)
}

// buildTiny builds an installer of one small file. It also makes the builder
// compile the target's stub, which must not count towards a timed build.
func (t *trial) buildTiny(target string) (string, error) {
	tree, out := t.path("tiny"), t.path("tiny.exe")
	if err := os.MkdirAll(tree, 0o755); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(tree, "file.txt"), []byte("text"), 0o644); err != nil {
		return "", err
	}
	_, err := shell.Output(t.buildCommand(tree, newVersion, target, "fast", out))
	return out, err
}

// buildUntimed builds an installer that only sets the scene for a measurement.
func (t *trial) buildUntimed(p platform, tree, version, level string) (string, error) {
	out := t.path("setup-" + version + p.exeSuffix)
	_, err := shell.Output(t.buildCommand(tree, version, p.target, level, out))
	return out, err
}

// timeBuild times a command that makes a subject's file. Builds are long, so
// they run once.
func (t *trial) timeBuild(subject string, cmd *exec.Cmd) error {
	cost, err := t.meter.Run(cmd)
	if err == nil {
		log.Printf("  %s: built in %.2f s", subject, cost.Seconds)
		t.recordBuild(subject, cost)
	}
	return err
}

// installer returns the command that runs one of our exes silently on dir.
func (t *trial) installer(p platform, exe, dir string, flags ...string) *exec.Cmd {
	if p == onWine() {
		return t.desktop.Command(exe, append([]string{"--silent", "--dir", wine.Path(dir)}, flags...)...)
	}
	cmd := exec.Command(exe, append([]string{"--silent", "--dir", dir}, flags...)...)
	// Keep what it registers out of the real home folder.
	cmd.Env = append(os.Environ(), "HOME="+t.dir,
		"XDG_DATA_HOME="+t.path("data"), "XDG_STATE_HOME="+t.path("state"), "XDG_CONFIG_HOME="+t.path("config"))
	return cmd
}

func (t *trial) installUntimed(p platform, exe, dir string) error {
	_, err := measure.Meter{Cold: true}.Run(t.installer(p, exe, dir))
	return err
}

// weigh divides the size of one of our exes into its stub and the rest.
func weigh(exe string) (stub, payload int64, err error) {
	size, err := fileSize(exe)
	if err != nil {
		return 0, 0, err
	}
	file, err := os.Open(exe)
	if err != nil {
		return 0, 0, err
	}
	defer file.Close()
	locator, err := trailer.Read(file, size)
	if err != nil {
		return 0, 0, fmt.Errorf("%s: %w", exe, err)
	}
	if len(locator.Sidecars) > 0 {
		return 0, 0, fmt.Errorf("%s has sidecars, which the benchmark does not weigh", exe)
	}
	return locator.Pack.Offset, size - locator.Pack.Offset, nil
}
