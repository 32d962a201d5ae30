package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/parallel"
)

// lockPatience is how long an operation waits for a file that another program
// holds. An antivirus scan takes a second or two.
const lockPatience = 6 * time.Second

// disk is the only way in which the engine changes a folder. Its paths are
// relative, with forward slashes, and none may pass through a link.
type disk struct {
	// root is absolute. native is the same in the form that has no length limit.
	root, native string
	patience     time.Duration
	// fault is set by this package's tests alone, to fail an operation.
	fault func(verb, path string) error

	mu sync.Mutex
	// folders are those known to be real folders, all the way up to the root.
	folders map[string]bool
}

func newDisk(dir string) (*disk, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return &disk{root: root, native: nativePath(root), patience: lockPatience, folders: map[string]bool{}}, nil
}

// name returns a path as users and other programs know it.
func (d *disk) name(path string) string { return filepath.Join(d.root, filepath.FromSlash(path)) }

// full returns a path for system calls.
func (d *disk) full(path string) string {
	if path == "" {
		return d.native
	}
	if os.IsPathSeparator(d.native[len(d.native)-1]) {
		return d.native + filepath.FromSlash(path)
	}
	return d.native + filepath.FromSlash("/"+path)
}

// do runs one operation on path, again if a brief lock stops it.
func (d *disk) do(verb, path string, op func(full string) error) error {
	err := d.checkFolder(manifest.Parent(path))
	if err == nil {
		err = d.retry(func() error {
			if d.fault != nil {
				if err := d.fault(verb, path); err != nil {
					return err
				}
			}
			return op(d.full(path))
		})
	}
	return d.explain(verb, path, err)
}

func (d *disk) retry(op func() error) error {
	var waited time.Duration
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		if err := op(); err == nil || !mayPass(err) || waited >= d.patience {
			return err
		}
		time.Sleep(pause)
		waited += pause
	}
}

func (d *disk) explain(verb, path string, err error) error {
	if err == nil {
		return nil
	}
	var pathError *fs.PathError
	var linkError *os.LinkError
	if errors.As(err, &pathError) {
		err = pathError.Err
	} else if errors.As(err, &linkError) {
		err = linkError.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, d.name(path), err)
}

// errNotFolder counts as absence: what lies behind a link is not there for us.
type errNotFolder string

func (e errNotFolder) Error() string        { return string(e) + " is a link or a file, not a folder" }
func (e errNotFolder) Is(target error) bool { return target == fs.ErrNotExist }

func (d *disk) checkFolder(path string) error {
	d.mu.Lock()
	known := path == "" || d.folders[path]
	d.mu.Unlock()
	if known {
		return nil
	}
	if err := d.checkFolder(manifest.Parent(path)); err != nil {
		return err
	}
	info, err := os.Lstat(d.full(path))
	if err != nil {
		return err
	}
	if kindOf(info) != manifest.Folder {
		return errNotFolder(d.name(path))
	}
	d.remember(path)
	return nil
}

func (d *disk) remember(folder string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.folders[folder] = true
}

// forget drops what is known, if path is a folder that has gone, or the root.
func (d *disk) forget(path string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if path == "" || d.folders[path] {
		d.folders = map[string]bool{}
	}
}

// stat describes path itself. It returns nil if nothing is there.
func (d *disk) stat(path string) (fs.FileInfo, error) {
	var info fs.FileInfo
	err := d.do("examine", path, func(full string) (err error) {
		info, err = os.Lstat(full)
		return err
	})
	return info, ignoreAbsent(err)
}

func (d *disk) exists(path string) (bool, error) {
	info, err := d.stat(path)
	return info != nil, err
}

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// list returns a folder's entries, with their names as their paths.
func (d *disk) list(path string) (entries []node, err error) {
	err = d.do("list", path, func(full string) error {
		entries, err = listFolder(full)
		return err
	})
	return entries, err
}

// read hands an open file to use.
func (d *disk) read(path string, use func(io.Reader) error) error {
	var h handle
	if err := d.do("read", path, func(full string) (err error) {
		h, err = openRead(full)
		return err
	}); err != nil {
		return err
	}
	defer h.close() //nolint:errcheck // nothing was written
	return use(reader{h, d.name(path)})
}

type reader struct {
	handle handle
	name   string
}

func (r reader) Read(p []byte) (int, error) {
	n, err := r.handle.read(p)
	switch {
	case err != nil:
		return 0, &fs.PathError{Op: "cannot read", Path: r.name, Err: err}
	case n == 0 && len(p) > 0:
		return 0, io.EOF
	}
	return n, nil
}

// move renames, and never replaces. An error names the end that users know.
func (d *disk) move(from, to, known string) error {
	err := errors.Join(d.checkFolder(manifest.Parent(from)), d.checkFolder(manifest.Parent(to)))
	if err != nil {
		return d.explain("move", known, err)
	}
	defer d.forget(from)
	return d.do("move", known, func(string) error { return renameNew(d.full(from), d.full(to)) })
}

func (d *disk) mkdir(path string, mode fs.FileMode) error {
	err := d.do("create", path, func(full string) error { return os.Mkdir(full, mode) })
	if err == nil {
		d.remember(path)
	}
	return err
}

// mkdirAll makes path a real folder, with all above it, unless it is one.
func (d *disk) mkdirAll(path string, mode fs.FileMode) error {
	if d.checkFolder(path) == nil {
		return nil
	}
	if err := d.mkdirAll(manifest.Parent(path), mode); err != nil {
		return err
	}
	err := d.mkdir(path, mode)
	if err != nil && d.checkFolder(path) == nil {
		return nil // another goroutine or process made it
	}
	return err
}

// rmdir removes a folder if it is a real one and empty, and says whether it is gone.
func (d *disk) rmdir(path string) (gone bool, err error) {
	if err := d.checkFolder(path); err != nil {
		return true, d.explain("remove", path, ignoreAbsent(err))
	}
	defer d.forget(path)
	err = d.do("remove", path, removeFolder)
	if isNotEmpty(err) {
		return false, nil
	}
	return err == nil, err
}

// link gives a file a second name.
func (d *disk) link(existing, path string) error {
	return d.do("create", path, func(full string) error { return os.Link(d.full(existing), full) })
}

// remove removes a file or a link, if there is one. A program that is running
// is left to go when it ends.
func (d *disk) remove(path string) error {
	return ignoreAbsent(d.do("remove", path, func(full string) error { return discard(full, d.root) }))
}

// removeAll removes a tree of our own.
func (d *disk) removeAll(path string) error {
	info, err := d.stat(path)
	if info == nil {
		return err
	}
	return d.removeEntry(path, kindOf(info))
}

func (d *disk) removeEntry(path string, kind manifest.Kind) error {
	if kind != manifest.Folder {
		return d.remove(path)
	}
	_ = setMode(d.full(path), folderWith(0o700)) // if this matters and fails, so does what follows
	entries, err := d.list(path)
	if err != nil {
		return err
	}
	workers := 1
	if path == oldDir {
		workers = parallel.Workers()
	}
	err = parallel.With(context.Background(), workers, len(entries), func(_ context.Context, _ *struct{}, i int) error {
		return d.removeEntry(path+"/"+entries[i].Path, entries[i].Kind)
	})
	if err != nil {
		return err
	}
	defer d.forget(path)
	return d.do("remove", path, removeFolder)
}

// flush returns once these files and folders would survive a power cut.
func (d *disk) flush(paths []string) error {
	return d.do("flush", "", func(root string) error { return flushPaths(root, paths) })
}
