package output_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stubsmith/stubsmith/builder/output"
	"github.com/stubsmith/stubsmith/scripts/treetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write writes a set of three files over before, and returns what is there afterwards.
func write(t *testing.T, before treetest.Tree, commit bool) (after treetest.Tree, err error) {
	t.Helper()
	dir := t.TempDir()
	must(t, before.Write(dir))
	set, err := output.New(filepath.Join(dir, "main"))
	must(t, err)
	for _, name := range []string{"main", "part1", "part2"} {
		f, err := set.Create(name, 0o644)
		must(t, err)
		must(t, f.Close())
		must(t, os.WriteFile(set.Path(name), []byte("new"), 0))
		must(t, os.Chmod(set.Path(name), 0o644))
	}
	if commit {
		_, err = set.Commit(nil)
	}
	must(t, set.Close())
	after, readErr := treetest.Read(dir)
	must(t, readErr)
	return after.Timeless(), err
}

func TestFilesAppearTogetherOrNotAtAll(t *testing.T) {
	old, updated := treetest.File("old"), treetest.File("new")
	before := treetest.Tree{"main": old, "part1": old}
	blocked := treetest.Tree{"main": old, "part1": old, "part2": treetest.Folder(), "part2/x": old}
	for name, c := range map[string]struct {
		before, want  treetest.Tree
		commit, fails bool
	}{
		"committed": {before, treetest.Tree{"main": updated, "part1": updated, "part2": updated}, true, false},
		"abandoned": {before, before, false, false},
		"blocked":   {blocked, blocked, true, true},
	} {
		after, err := write(t, c.before, c.commit)
		if diff := treetest.Diff(c.want, after); diff != "" || (err != nil) != c.fails {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}
