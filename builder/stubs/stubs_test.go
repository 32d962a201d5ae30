//go:build !dist

package stubs

import (
	"bytes"
	"debug/buildinfo"
	"debug/pe"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/sync/errgroup"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// module returns the source of a stub that is quick to compile, and gives the
// test a cache of its own.
func module(t *testing.T) fstest.MapFS {
	t.Setenv("STUBSMITH_CACHE", filepath.Join(t.TempDir(), "cache"))
	return fstest.MapFS{
		"go.mod":           {Data: []byte("module tiny\n\ngo 1.26\n")},
		"cmd/stub/main.go": {Data: []byte("package main\n\nfunc main() { println(1) }\n")},
	}
}

func mustGet(t *testing.T, source fstest.MapFS) []byte {
	t.Helper()
	stub, err := cached(t.Context(), source, manifest.DefaultTarget)
	if err != nil {
		t.Fatal(err)
	}
	return stub
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestEmbeddedSourceCompilesFromAnyFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	stub, err := Get(t.Context(), manifest.DefaultTarget)
	if err != nil {
		t.Fatal(err)
	}
	info, err := buildinfo.Read(bytes.NewReader(stub))
	if err != nil || info.Path != shortModule+"/cmd/stub" {
		t.Fatalf("got %v, %v", info, err)
	}
	// The limit holds for the Go release in go.mod, with room for the default icon.
	if strings.HasPrefix(info.GoVersion, "go1.26") && len(stub) > 4_185_000 {
		t.Errorf("the stub has grown to %d bytes", len(stub))
	}
	exe, err := pe.NewFile(bytes.NewReader(stub))
	if err != nil {
		t.Fatal(err)
	}
	if header := exe.OptionalHeader.(*pe.OptionalHeader64); header.Subsystem != pe.IMAGE_SUBSYSTEM_WINDOWS_GUI || len(exe.Symbols) > 0 {
		t.Errorf("the stub has subsystem %d and %d symbols", header.Subsystem, len(exe.Symbols))
	}
}

func TestCacheHitNeedsNoGo(t *testing.T) {
	source := module(t)
	want := mustGet(t, source)
	t.Setenv("PATH", t.TempDir())
	source["cmd/stub/main_test.go"] = &fstest.MapFile{Data: []byte("a test")}
	source["cmd/stub/testdata/a"] = &fstest.MapFile{Data: []byte("a fixture")}
	if !bytes.Equal(mustGet(t, source), want) {
		t.Error("the cache gave another stub")
	}

	_, otherTarget := cached(t.Context(), source, "windows/386")
	source["go.mod"].Data = append(source["go.mod"].Data, '\n')
	_, otherSource := cached(t.Context(), source, manifest.DefaultTarget)
	for _, err := range []error{otherTarget, otherSource} {
		if err == nil || !strings.Contains(err.Error(), "install Go") {
			t.Errorf("got %v, want a miss that asks for Go", err)
		}
	}
}

func TestDamagedEntryIsReplacedByConcurrentBuilders(t *testing.T) {
	source := module(t)
	want := mustGet(t, source)
	entry, err := entryPath(source, manifest.DefaultTarget)
	if err != nil {
		t.Fatal(err)
	}
	flipped, err := os.ReadFile(entry)
	if err != nil {
		t.Fatal(err)
	}
	flipped[len(flipped)/2] ^= 1
	for _, damaged := range [][]byte{{0, 0, 0, 0}, want[:1000], flipped} {
		writeFile(t, entry, damaged)
		if _, ok := readEntry(entry); ok {
			t.Fatalf("a damaged entry of %d bytes passes", len(damaged))
		}
	}
	var builders errgroup.Group
	for range 3 {
		builders.Go(func() error {
			got, err := cached(t.Context(), source, manifest.DefaultTarget)
			if !bytes.Equal(got, want) {
				t.Error("a builder got another stub")
			}
			return err
		})
	}
	if err := builders.Wait(); err != nil {
		t.Fatal(err)
	}
	files, _ := os.ReadDir(filepath.Dir(entry))
	if got, ok := readEntry(entry); !ok || !bytes.Equal(got, want) || len(files) != 1 {
		t.Errorf("the cache was not healed: it holds %v", files)
	}
}

func TestUserSettingsDoNotChangeTheStub(t *testing.T) {
	source := module(t)
	want := mustGet(t, source)

	dir := t.TempDir()
	buildCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(dir, "env"), []byte("GOFLAGS=-tags=odd\nGOEXPERIMENT=nogreenteagc\nGOTOOLCHAIN=local\n"))
	writeFile(t, filepath.Join(dir, "go.work"), []byte("not a workspace"))
	for name, value := range map[string]string{
		"GOENV": filepath.Join(dir, "env"), "GOCACHE": strings.TrimSpace(string(buildCache)), "TMPDIR": dir,
		"GOFLAGS": "-gcflags=-N", "GOWORK": filepath.Join(dir, "go.work"), "GOAMD64": "v3", "CGO_ENABLED": "1", "GOOS": "plan9",
		// A cache that cannot be written is no obstacle either.
		"STUBSMITH_CACHE": filepath.Join(dir, "env", "below a file"),
	} {
		t.Setenv(name, value)
	}
	if !bytes.Equal(mustGet(t, source), want) {
		t.Error("the stub changed")
	}
}

func TestFailuresAreExplained(t *testing.T) {
	source := module(t)
	source["cmd/stub/main.go"].Data = []byte("package main\n\nfunc main() { missing() }\n")
	if _, err := cached(t.Context(), source, manifest.DefaultTarget); err == nil || !strings.Contains(err.Error(), "undefined: missing") {
		t.Errorf("got %v, want the compiler's message", err)
	}
	if _, err := Get(t.Context(), "darwin/arm64"); err == nil || !strings.Contains(err.Error(), "unknown target") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkCacheHit(b *testing.B) {
	get := func() {
		if _, err := Get(b.Context(), manifest.DefaultTarget); err != nil {
			b.Fatal(err)
		}
	}
	get()
	for b.Loop() {
		get()
	}
}
