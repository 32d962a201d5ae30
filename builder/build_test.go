package builder_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/project"
)

func TestASourceThatChangesFailsTheBuild(t *testing.T) {
	for _, plain := range []bool{false, true} {
		for _, stage := range []string{"Compressing", "Writing"} {
			for _, content := range []string{"same size", "shorter", "a good deal longer"} {
				source, out := t.TempDir(), t.TempDir()
				file := filepath.Join(source, "file")
				if err := os.WriteFile(file, []byte("the first"), 0o644); err != nil || os.Chtimes(file, time.Time{}, time.Unix(1e9, 0)) != nil {
					t.Fatal(err)
				}
				meddle := func(now string, _ int64) func(int64) {
					if strings.HasPrefix(now, stage) && os.WriteFile(file, []byte(content), 0o644) != nil {
						t.Error("cannot change the file")
					}
					return func(int64) {}
				}
				p := project.New(project.Overrides{Name: "App", Version: "1", Source: source, Target: "linux/amd64"})
				_, err := builder.Build(context.Background(), p, builder.Options{
					Output: filepath.Join(out, "setup"), Plain: plain, Stub: []byte("stub"), Progress: meddle})
				if left, _ := os.ReadDir(out); err == nil || !strings.Contains(err.Error(), "changed") || len(left) > 0 {
					t.Errorf("%q while %s: got %v, and left %v", content, stage, err, left)
				}
			}
		}
	}
}
