package main

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/scripts/internal/shell"
	"github.com/stubsmith/stubsmith/scripts/wine"
)

const testVersion = "9.8.7"

func TestRelease(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("compiles every stub and two builders, and runs them on Linux")
	}
	out, host := t.TempDir(), platform{runtime.GOOS, runtime.GOARCH}
	must(t, dist(t.Context(), testVersion, out, []platform{host, {"windows", "amd64"}}))
	hostName := "stubsmith-" + testVersion + "-linux-" + host.arch
	runIn(t, out, exec.Command("sha256sum", "--check", "--strict", "SHA256SUMS"))
	runIn(t, out, exec.Command("tar", "-xf", hostName+".tar.gz"))

	t.Run("Linux builder needs no Go", func(t *testing.T) {
		testLinuxBuilder(t, filepath.Join(out, hostName, "stubsmith"))
	})
	t.Run("Windows builder needs no Go", func(t *testing.T) {
		testWindowsBuilder(t, out, "stubsmith-"+testVersion+"-windows-amd64")
	})
	t.Run("notices", func(t *testing.T) {
		text := string(read(t, out, hostName, "THIRD-PARTY-NOTICES.txt"))
		for _, want := range []string{"\nGo, LICENSE (also in installers)\n", "\ngithub.com/klauspost/compress ", "\ngithub.com/spf13/cobra ", "Apache License"} {
			if !strings.Contains(text, want) {
				t.Errorf("the notices lack %q", want)
			}
		}
	})
	t.Run("reproducible", func(t *testing.T) {
		again := t.TempDir()
		must(t, dist(t.Context(), testVersion, again, []platform{host, {"windows", "amd64"}}))
		if first, second := read(t, out, "SHA256SUMS"), read(t, again, "SHA256SUMS"); !bytes.Equal(first, second) {
			t.Errorf("checksums differ:\n%s\n%s", first, second)
		}
	})
}

func testLinuxBuilder(t *testing.T, builder string) {
	dir := sampleProject(t)
	isolated := func(program string, args ...string) string {
		cmd := exec.Command(program, args...)
		cmd.Env = []string{"PATH=" + dir, "HOME=" + dir}
		return runIn(t, dir, cmd)
	}
	if got := isolated(builder, "--version"); !strings.Contains(got, testVersion) {
		t.Errorf("--version printed %q, want %s in it", got, testVersion)
	}
	for _, target := range manifest.Targets() {
		isolated(builder, "build", "app", "--name", "Sample", "--version", "1.0",
			"--target", string(target), "-o", target.OS()+"-"+target.Arch()+".exe")
	}
	isolated(filepath.Join(dir, "linux-"+runtime.GOARCH+".exe"), "--silent", "--dir", filepath.Join(dir, "installed"))
	checkInstalled(t, dir)
}

func testWindowsBuilder(t *testing.T, out, name string) {
	prefix := wine.ForTest(t)
	archive, err := zip.OpenReader(filepath.Join(out, name+".zip"))
	must(t, err)
	defer archive.Close()
	dir := sampleProject(t)
	must(t, os.CopyFS(dir, archive))

	// The prefix has no Go, and Wine does not pass on the host's PATH.
	runIn(t, dir, prefix.Command(filepath.Join(dir, name, "stubsmith.exe"),
		"build", "app", "--name", "Release Sample", "--version", "1.0", "-o", "setup.exe"))
	runIn(t, dir, prefix.Command(filepath.Join(dir, "setup.exe"),
		"--silent", "--extract", wine.Path(filepath.Join(dir, "installed"))))
	checkInstalled(t, dir)
}

func TestVersionMustSuitAFileName(t *testing.T) {
	for _, version := range []string{"", "1.0 beta", "release/1.0"} {
		if err := dist(t.Context(), version, t.TempDir(), nil); err == nil || !strings.Contains(err.Error(), "must be letters, digits") {
			t.Errorf("version %q: got %v", version, err)
		}
	}
}

func sampleProject(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(dir, "app", "data"), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "app", "data", "hello.txt"), []byte("hello"), 0o644))
	return dir
}

func checkInstalled(t *testing.T, dir string) {
	t.Helper()
	if got := read(t, dir, "installed", "data", "hello.txt"); string(got) != "hello" {
		t.Errorf("installed %q, want hello", got)
	}
}

func runIn(t *testing.T, dir string, cmd *exec.Cmd) string {
	t.Helper()
	cmd.Dir = dir
	out, err := shell.Output(cmd)
	must(t, err)
	return out
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
