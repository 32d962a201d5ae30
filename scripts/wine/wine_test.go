package wine_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stubsmith/stubsmith/scripts/wine"
)

func TestGoProgramsRun(t *testing.T) {
	prefix := wine.ForTest(t)
	file := filepath.Join(t.TempDir(), "größe 日本.txt")
	if err := os.WriteFile(file, []byte("hello"), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, arch := range []string{"amd64", "386"} {
		t.Run(arch, func(t *testing.T) {
			exe := filepath.Join(t.TempDir(), "echo.exe")
			build := exec.Command("go", "build", "-trimpath", "-o", exe, "./testdata/echo")
			build.Env = append(os.Environ(), "GOOS=windows", "GOARCH="+arch, "CGO_ENABLED=0")
			if out, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			out, err := prefix.Command(exe, wine.Path(file)).Output()
			if err != nil || string(out) != "hello" {
				t.Errorf("got %q, %v; want hello", out, err)
			}
		})
	}
}

func TestWindowsOpenOnTheDisplay(t *testing.T) {
	wine.Need(t, "xdotool", "timeout")
	prefix := wine.ForGUITest(t, 800, 600)
	notepad := prefix.Command("notepad")
	if err := notepad.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = notepad.Process.Kill()
		_ = notepad.Wait()
	}()
	search := exec.Command("timeout", "120", "xdotool", "search", "--sync", "--name", "Notepad")
	search.Env = append(os.Environ(), prefix.Env()...)
	if out, err := search.CombinedOutput(); err != nil {
		t.Errorf("no window appeared: %v\n%s", err, out)
	}
}

func TestMissingWineIsRecognised(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := wine.Open(t.TempDir()); !errors.Is(err, wine.ErrMissing) {
		t.Errorf("got %v, want ErrMissing", err)
	}
}
