// Package treetest describes folders as data, for tests to write and compare.
package treetest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Entry is a file, a folder or a link.
type Entry struct {
	// Mode holds the type and the permissions.
	Mode fs.FileMode
	// Data is a file's content or a link's target.
	Data string
	// Time is that of the last write, in nanoseconds. Zero means unspecified.
	Time int64
}

// Tree maps paths, with forward slashes, to what is there.
type Tree map[string]Entry

// File returns an ordinary file.
func File(data string) Entry { return Entry{Mode: 0o644, Data: data} }

// Folder returns an ordinary folder.
func Folder() Entry { return Entry{Mode: fs.ModeDir | 0o755} }

// Link returns a symbolic link.
func Link(target string) Entry { return Entry{Mode: fs.ModeSymlink | 0o777, Data: target} }

// Write makes the tree in dir, with any folders that it only implies.
func (t Tree) Write(dir string) error {
	paths := slices.Sorted(maps.Keys(t))
	for _, path := range paths {
		if err := t[path].create(filepath.Join(dir, path)); err != nil {
			return err
		}
	}
	for _, path := range slices.Backward(paths) {
		if err := t[path].finish(filepath.Join(dir, path)); err != nil {
			return err
		}
	}
	return os.MkdirAll(dir, 0o755)
}

func (e Entry) create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	switch e.Mode.Type() {
	case fs.ModeDir:
		return os.MkdirAll(path, 0o755)
	case fs.ModeSymlink:
		return os.Symlink(e.Data, path)
	}
	return os.WriteFile(path, []byte(e.Data), 0o600)
}

func (e Entry) finish(path string) error {
	if e.Mode.Type() == fs.ModeSymlink {
		return nil
	}
	if e.Time != 0 {
		if err := os.Chtimes(path, time.Time{}, time.Unix(0, e.Time)); err != nil {
			return err
		}
	}
	return os.Chmod(path, e.Mode)
}

// Remove deletes dir, even if it holds read-only folders.
func Remove(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700) // if this matters, RemoveAll says so
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// Read returns all that is below dir. A folder that does not exist is empty.
func Read(dir string) (Tree, error) {
	tree := Tree{}
	if _, err := os.Lstat(dir); os.IsNotExist(err) {
		return tree, nil
	}
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return err
		}
		name, err := filepath.Rel(dir, path)
		if err == nil {
			tree[filepath.ToSlash(name)], err = readEntry(path, d)
		}
		return err
	})
	return tree, err
}

func readEntry(path string, d fs.DirEntry) (Entry, error) {
	info, err := d.Info()
	if err != nil {
		return Entry{}, err
	}
	e := Entry{Mode: info.Mode(), Time: info.ModTime().UnixNano()}
	switch d.Type() {
	case fs.ModeDir:
	case fs.ModeSymlink:
		e.Data, err = os.Readlink(path)
		e.Time = 0
	default:
		var data []byte
		data, err = os.ReadFile(path)
		e.Data = string(data)
	}
	return e, err
}

// Without returns the tree less these paths and all below them.
func (t Tree) Without(paths ...string) Tree {
	rest := maps.Clone(t)
	maps.DeleteFunc(rest, func(name string, _ Entry) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return name == path || strings.HasPrefix(name, path+"/") })
	})
	return rest
}

// App returns an install's tree less what the installer adds to it.
func (t Tree) App() Tree { return t.Without(".stubsmith", "uninstall", "uninstall.exe") }

// Map returns the tree with change applied to each entry.
func (t Tree) Map(change func(*Entry)) Tree {
	changed := make(Tree, len(t))
	for path, e := range t {
		change(&e)
		changed[path] = e
	}
	return changed
}

// Timeless returns the tree without its times.
func (t Tree) Timeless() Tree { return t.Map(func(e *Entry) { e.Time = 0 }) }

// Diff says how got differs from want, or returns "".
func Diff(want, got Tree) string {
	all := maps.Clone(want)
	maps.Copy(all, got)
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(all)) {
		w, wanted := want[path]
		g, there := got[path]
		switch {
		case !there:
			lines = append(lines, "missing: "+path)
		case !wanted:
			lines = append(lines, "unexpected: "+path)
		case w != g:
			lines = append(lines, fmt.Sprintf("%s: got %v, want %v", path, g, w))
		}
	}
	return strings.Join(lines, "\n")
}

func (e Entry) String() string {
	if len(e.Data) > 40 {
		return fmt.Sprintf("%v %d bytes %.4x at %d", e.Mode, len(e.Data), sha256.Sum256([]byte(e.Data)), e.Time)
	}
	return fmt.Sprintf("%v %q at %d", e.Mode, e.Data, e.Time)
}
