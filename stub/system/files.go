package system

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/stubsmith/stubsmith/stub/engine"
)

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

func isFullPath(path string) bool { return filepath.IsAbs(path) && filepath.Clean(path) == path }

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func parentFolder(path string) (engine.Setting, bool) {
	parent := filepath.Dir(path)
	return engine.Setting{Kind: kindFolder, Path: parent}, parent != filepath.Dir(parent)
}

func getFolder(path string) (*engine.Value, error) {
	info, err := os.Stat(path)
	if absent(err) {
		return nil, nil
	}
	return presence(err == nil && info.IsDir()), err
}

func setFolder(path string, value *engine.Value) error {
	if value != nil {
		return makeFolder(path)
	}
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		_ = os.Remove(path) // a folder that is not empty stays
	}
	return nil
}

// makeFolder makes a folder and its parents. Whatever the umask, all users can
// enter them, as they must after an install for the whole machine.
func makeFolder(path string) error {
	if _, err := os.Stat(path); !absent(err) || path == filepath.Dir(path) {
		return err
	}
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.MkdirAll(path, 0o755); err != nil {
		return err
	}
	return os.Chmod(path, 0o755)
}

// draft is where a file is written before it takes its name. The name is fixed,
// so that recovery, which sets the file again, also clears away a half-written one.
func draft(path string) string { return path + ".stubsmith~" }

// replaceFile puts what write makes in the place of path, in one step.
func replaceFile(path string, write func(draft string) error) error {
	if err := errors.Join(makeFolder(filepath.Dir(path)), remove(draft(path))); err != nil {
		return err
	}
	err := write(draft(path))
	if err == nil {
		err = os.Rename(draft(path), path)
	}
	if err != nil {
		return errors.Join(err, remove(draft(path)))
	}
	return nil
}

func writeFile(path string, data []byte, mode fs.FileMode) error {
	return replaceFile(path, func(draft string) error {
		f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
		_, err = f.Write(data)
		return errors.Join(err, f.Chmod(mode), f.Sync(), f.Close())
	})
}

func removeFile(path string) error { return errors.Join(remove(draft(path)), remove(path)) }

func remove(path string) error {
	if err := os.Remove(path); !absent(err) {
		return err
	}
	return nil
}
