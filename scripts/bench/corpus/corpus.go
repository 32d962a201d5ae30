// Package corpus provides the file trees that the benchmark works on: real
// releases from package registries, and generated trees of extreme shapes.
package corpus

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A Corpus is a release, and usually the one before it.
type Corpus struct {
	Name     string
	old, new source
}

// A source puts one release in dir, which does not exist yet. It may use the
// folder work, which is on the same volume.
type source interface {
	fetch(dir, work string) error
}

// Releases lists the real corpora. Those named "heldout-" check that gains
// carry over to other data, so nothing may be tuned on them.
func Releases() []Corpus {
	return []Corpus{
		{"app", conda{"win-64", "python", "3.12.12", "h0159041_2_cpython"}, conda{"win-64", "python", "3.12.13", "h0159041_0_cpython"}},
		{"node", conda{"win-64", "nodejs", "20.18.1", "h98b3114_0"}, conda{"win-64", "nodejs", "20.20.0", "h80290e7_0"}},
		{"jdk", conda{"win-64", "openjdk", "17.0.15", "ha3ebe1c_0"}, conda{"win-64", "openjdk", "17.0.18", "he453025_0"}},
		{"wad", debian{"bookworm", "freedoom"}, debian{"trixie", "freedoom"}},
		{"game", nil, debian{"bookworm", "supertux-data"}},
		{"heldout-cmake", conda{"linux-64", "cmake", "4.2.1", "hc85cc9f_0"}, conda{"linux-64", "cmake", "4.2.3", "hc85cc9f_0"}},
		{"heldout-maven", conda{"linux-64", "maven", "3.9.11", "ha770c72_0"}, conda{"linux-64", "maven", "3.9.12", "ha770c72_0"}},
	}
}

// HasOld reports whether the corpus has an earlier release.
func (c Corpus) HasOld() bool { return c.old != nil }

// Trees names the folders of a corpus. Old is empty if it has one release.
type Trees struct {
	Name, Old, New string
}

// Fetch returns the corpus's folders under root, and fills them on first use.
func (c Corpus) Fetch(root string) (Trees, error) {
	dir := filepath.Join(root, c.Name)
	trees := Trees{Name: c.Name, New: filepath.Join(dir, "new")}
	if c.HasOld() {
		trees.Old = filepath.Join(dir, "old")
	}
	ready := filepath.Join(dir, "ready")
	if _, err := os.Stat(ready); err == nil {
		return trees, nil
	}
	if err := c.fill(dir, trees); err != nil {
		return Trees{}, fmt.Errorf("fetch corpus %s: %w", c.Name, err)
	}
	return trees, os.WriteFile(ready, nil, 0o644)
}

func (c Corpus) fill(dir string, trees Trees) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if c.HasOld() {
		if err := fillTree(c.old, trees.Old); err != nil {
			return err
		}
	}
	return fillTree(c.new, trees.New)
}

func fillTree(s source, dir string) error {
	work := dir + ".work"
	if err := os.MkdirAll(work, 0o755); err != nil {
		return err
	}
	if err := s.fetch(dir, work); err != nil {
		return err
	}
	if err := removeLinks(dir); err != nil {
		return err
	}
	return os.RemoveAll(work)
}

// removeLinks leaves a tree that every peer can reproduce, on Windows too.
func removeLinks(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink == 0 {
			return err
		}
		return os.Remove(path)
	})
}
