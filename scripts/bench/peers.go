package main

import (
	_ "embed"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/stubsmith/stubsmith/scripts/bench/measure"
	"github.com/stubsmith/stubsmith/scripts/bench/report"
	"github.com/stubsmith/stubsmith/scripts/internal/shell"
	"github.com/stubsmith/stubsmith/scripts/wine"
)

const innoPackage = "innosetup@6.4.1"

// The peers' scripts do what ours does: files, an uninstaller and its registration.
var (
	//go:embed peers/setup.nsi
	nsisScript []byte
	//go:embed peers/setup.iss
	innoScript []byte
)

// A peer is another generator of installers.
type peer struct {
	flag, subject, file string
	build               func(out string) (*exec.Cmd, error)
	install             func(setup, dir string) *exec.Cmd
}

func (t *trial) installerPeers() []peer {
	return []peer{
		{"nsis-zlib", report.NSISZlib, "nsis-zlib.exe", t.nsisBuilder("zlib"), t.nsisInstall},
		{"nsis-lzma", report.NSISLzma, "nsis-lzma.exe", t.nsisBuilder("/SOLID lzma"), t.nsisInstall},
		{"inno", report.InnoSetup, "inno.exe", t.innoBuild, t.innoInstall},
		{"makeself", report.Makeself, "makeself.run", t.makeselfBuild, makeselfInstall},
	}
}

func (t *trial) nsisBuilder(compressor string) func(string) (*exec.Cmd, error) {
	return func(out string) (*exec.Cmd, error) {
		script := t.path("setup.nsi")
		cmd := exec.Command("makensis", "-V2", "-DCOMPRESSOR="+compressor, "-DTREE="+t.trees.New, "-DOUT="+out, script)
		cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
		return cmd, os.WriteFile(script, nsisScript, 0o644)
	}
}

func (t *trial) nsisInstall(setup, dir string) *exec.Cmd {
	return t.desktop.Command(setup, "/S", "/D="+wine.Path(dir))
}

func (t *trial) innoBuild(out string) (*exec.Cmd, error) {
	tools := filepath.Join(t.cache, "peers", innoPackage)
	compiler := filepath.Join(tools, "node_modules", "innosetup", "bin", "ISCC.exe")
	if _, err := os.Stat(compiler); err != nil {
		if err := shell.Run("npm", "install", "--ignore-scripts", "--no-audit", "--prefix", tools, innoPackage); err != nil {
			return nil, err
		}
	}
	script := t.path("setup.iss")
	cmd := t.desktop.Command(compiler, "/Q", "/DTree="+wine.Path(t.trees.New), "/O"+wine.Path(filepath.Dir(out)), wine.Path(script))
	return cmd, os.WriteFile(script, innoScript, 0o644)
}

func (t *trial) innoInstall(setup, dir string) *exec.Cmd {
	return t.desktop.Command(setup, "/SP-", "/VERYSILENT", "/SUPPRESSMSGBOXES", "/NORESTART", "/DIR="+wine.Path(dir))
}

func (t *trial) makeselfBuild(out string) (*exec.Cmd, error) {
	return exec.Command("makeself", "--quiet", "--zstd", "--complevel", "9", t.trees.New, out, appName, "true"), nil
}

func makeselfInstall(setup, dir string) *exec.Cmd {
	return exec.Command("sh", setup, "--quiet", "--noexec", "--target", dir)
}

// peerFile returns the path of a peer's file for this corpus, and records the
// cost of building it. Both are cached, since some peers take minutes.
func (t *trial) peerFile(subject, name string, build func(out string) (*exec.Cmd, error)) (string, error) {
	file := filepath.Join(t.cache, "peers", t.trees.Name, name)
	var cost measure.Cost
	saved, err := os.ReadFile(file + ".json")
	if err == nil && !t.rebuild {
		log.Printf("  %s: build and its time are from the cache", subject)
		err = json.Unmarshal(saved, &cost)
	} else {
		log.Printf("  %s: building", subject)
		cost, err = t.buildIntoCache(file, build)
	}
	t.recordBuild(subject, cost)
	return file, err
}

// buildIntoCache saves the cost last, so that it vouches for the file.
func (t *trial) buildIntoCache(file string, build func(out string) (*exec.Cmd, error)) (measure.Cost, error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return measure.Cost{}, err
	}
	if err := os.RemoveAll(file + ".json"); err != nil {
		return measure.Cost{}, err
	}
	cmd, err := build(file)
	if err != nil {
		return measure.Cost{}, err
	}
	cost, err := t.meter.Run(cmd)
	if err != nil {
		return cost, err
	}
	text, err := json.Marshal(cost)
	if err != nil {
		return cost, err
	}
	return cost, os.WriteFile(file+".json", text, 0o644)
}
