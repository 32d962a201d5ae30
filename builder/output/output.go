// Package output writes a command's files under temporary names, and gives
// them their real ones only when all are whole.
package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Set is a group of files that appear together or not at all. They are written
// under their own names, in a hidden folder beside their destination, so they
// can be read back and signed as they will be shipped.
type Set struct {
	dir, temp, main string
	names           []string
	inputs          []string
}

// TempPrefix starts the name of every Set's folder.
const TempPrefix = ".stubsmith-"

// New starts a set whose main file will be at path, and makes its folder if
// need be. The caller must Close it.
func New(path string) (*Set, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() || os.IsPathSeparator(path[len(path)-1]) {
		return nil, fmt.Errorf("cannot write %s: it is a folder or a device; name a file", path)
	}
	dir := filepath.Dir(path)
	err := os.MkdirAll(dir, 0o777)
	var temp string
	if err == nil {
		temp, err = os.MkdirTemp(dir, TempPrefix)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	s := &Set{dir: dir, temp: temp, main: filepath.Base(path)}
	if err := os.Mkdir(s.Path(""), 0o700); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Protect names files that the command reads, which the set must not replace.
// It checks the main file at once, and Commit checks the others.
func (s *Set) Protect(inputs ...string) error {
	s.inputs = append(s.inputs, inputs...)
	return s.checkInputs([]string{s.main})
}

func (s *Set) checkInputs(names []string) error {
	for _, name := range names {
		path := filepath.Join(s.dir, filepath.Base(name))
		there, err := os.Stat(path)
		if err == nil && slices.ContainsFunc(s.inputs, func(input string) bool {
			info, err := os.Stat(input)
			return err == nil && os.SameFile(there, info)
		}) {
			return fmt.Errorf("%s is an input: give the output another name", path)
		}
	}
	return nil
}

// Create makes the file that will be called name. The caller closes it.
func (s *Set) Create(name string, perm fs.FileMode) (*os.File, error) {
	f, err := os.OpenFile(s.Path(name), os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	if err == nil {
		s.names = append(s.names, name)
	}
	return f, err
}

// Path returns where the file called name is until Commit.
func (s *Set) Path(name string) string { return filepath.Join(s.temp, "out", name) }

// Scratch returns a folder on the same volume, which Close removes.
func (s *Set) Scratch() string { return s.temp }

// Written is what a Set has become.
type Written struct {
	// Paths are in the order in which the files were created.
	Paths []string
	// Size is that of them all.
	Size int64
}

// Commit gives the files their real names, the main one last. If that fails, it
// puts back the files that it had replaced. Otherwise it removes what is left of
// earlier, the paths of the set that had the main file's name.
func (s *Set) Commit(earlier []string) (w Written, err error) {
	if err := s.checkInputs(slices.Concat(s.names, earlier)); err != nil {
		return w, err
	}
	if w.Paths, err = s.rename(); err != nil {
		return w, err
	}
	for _, path := range w.Paths {
		info, err := os.Stat(path)
		if err != nil {
			return w, err
		}
		w.Size += info.Size()
	}
	for _, path := range earlier {
		if !slices.Contains(s.names, filepath.Base(path)) {
			if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) && err != nil {
				return w, err
			}
		}
	}
	return w, nil
}

func (s *Set) rename() ([]string, error) {
	var paths, placed []string
	for _, name := range s.names {
		paths = append(paths, filepath.Join(s.dir, name))
		if name == s.main {
			continue
		}
		placed = append(placed, name)
		if err := s.replace(name); err != nil {
			return nil, errors.Join(err, s.restore(placed))
		}
	}
	if err := os.Rename(s.Path(s.main), filepath.Join(s.dir, s.main)); err != nil {
		return nil, errors.Join(err, s.restore(placed))
	}
	return paths, nil
}

func (s *Set) replaced(name string) string { return filepath.Join(s.temp, "replaced-"+name) }

func (s *Set) replace(name string) error {
	final := filepath.Join(s.dir, name)
	if info, err := os.Lstat(final); err == nil && !info.IsDir() {
		if err := os.Rename(final, s.replaced(name)); err != nil {
			return err
		}
	}
	return os.Rename(s.Path(name), final)
}

func (s *Set) restore(names []string) error {
	var errs []error
	for _, name := range names {
		final := filepath.Join(s.dir, name)
		if _, err := os.Lstat(s.replaced(name)); err == nil {
			errs = append(errs, os.Rename(s.replaced(name), final))
		} else if _, err := os.Lstat(s.Path(name)); err != nil {
			errs = append(errs, os.Remove(final))
		}
	}
	return errors.Join(errs...)
}

// Close removes all that was not committed.
func (s *Set) Close() error { return RemoveAll(s.temp) }

// RemoveAll removes a scratch folder. It stands in for os.RemoveAll, which needs
// a system call that Wine 8 lacks.
func RemoveAll(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		remove := os.Remove
		if entry.IsDir() {
			remove = RemoveAll
		}
		err = errors.Join(err, remove(filepath.Join(dir, entry.Name())))
	}
	if err != nil {
		return err
	}
	return os.Remove(dir)
}
