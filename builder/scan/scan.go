// Package scan lists a folder as the files of a release.
package scan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/builder/output"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Options say how a folder is read.
type Options struct {
	// Target decides what becomes of modes and links. If it is empty they stay as they are.
	Target  manifest.Target
	Exclude []string
	// Omit lists paths on disk that are never part of the release, such as the output.
	Omit []string
}

// File is a file of the release, and where its bytes are.
type File struct {
	manifest.File
	Disk string
	// written is the file's real time, which Time may have been capped from.
	written int64
}

// Folder lists all that lies below dir, sorted by path. It does not check the
// names: manifest.CheckFiles does.
func Folder(ctx context.Context, dir string, opt Options) ([]File, error) {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the folder %s does not exist", dir)
	} else if err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	w, err := newWalker(ctx, dir, opt)
	if err != nil {
		return nil, err
	}
	if err := w.walk(w.root, ""); err != nil {
		return nil, err
	}
	slices.SortFunc(w.files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return w.files, errors.Join(w.problems...)
}

// One describes the regular file at disk, which the release will hold at name.
func One(disk, name string, target manifest.Target) (File, error) {
	w, err := newWalker(context.Background(), disk, Options{Target: target})
	if err != nil {
		return File{}, err
	}
	info, err := os.Stat(disk)
	if err != nil {
		return File{}, err
	}
	if !info.Mode().IsRegular() {
		return File{}, fmt.Errorf("%s is not a file", disk)
	}
	return w.describe(disk, name, info), nil
}

// Unchanged returns an error if a file was written to since it was listed.
func Unchanged(files []File) error {
	for i := range files {
		f := &files[i]
		if f.Kind != manifest.Regular || f.written == 0 {
			continue
		}
		if info, err := os.Stat(f.Disk); err != nil || info.Size() != f.Size || info.ModTime().UnixNano() != f.written {
			return fmt.Errorf("%s changed while it was being packed; run again when nothing writes to it", f.Disk)
		}
	}
	return nil
}

type walker struct {
	Options
	ctx context.Context
	// root and omit have no links in them, and nor has any path that is walked.
	root     string
	omit     map[string]bool
	latest   int64
	open     []string // the folders being walked, to catch loops
	files    []File
	problems []error
}

func newWalker(ctx context.Context, root string, opt Options) (*walker, error) {
	w := &walker{Options: opt, ctx: ctx, omit: map[string]bool{}}
	var err error
	if w.root, err = RealPath(root); err != nil {
		return nil, err
	}
	for _, omitted := range opt.Omit {
		if dir, err := RealPath(filepath.Dir(omitted)); err == nil {
			w.omit[manifest.Host.Fold(filepath.Join(dir, filepath.Base(omitted)))] = true
		}
	}
	w.latest, err = latestTime()
	return w, err
}

// RealPath returns the full path of what name leads to, with no links in it.
func RealPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

func (w *walker) walk(dir, prefix string) error {
	entries, err := os.ReadDir(dir)
	if err = errors.Join(err, w.ctx.Err()); err != nil {
		return err
	}
	w.open = append(w.open, dir)
	defer func() { w.open = w.open[:len(w.open)-1] }()
	for _, entry := range entries {
		disk, name := filepath.Join(dir, entry.Name()), path.Join(prefix, entry.Name())
		if w.omit[manifest.Host.Fold(disk)] || Match(w.Exclude, name, w.Target) ||
			entry.IsDir() && strings.HasPrefix(entry.Name(), output.TempPrefix) {
			continue
		}
		info, err := entry.Info()
		if err == nil {
			err = w.add(disk, name, info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) add(disk, name string, info fs.FileInfo) error {
	if len(w.files) == manifest.MaxFiles {
		return fmt.Errorf("%s holds more than %d files and folders", w.root, manifest.MaxFiles)
	}
	// A Windows junction counts as irregular, and so does a cloud placeholder.
	if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		if target, err := os.Readlink(disk); err == nil {
			return w.addLink(disk, name, target, info)
		}
	}
	if info.Mode().Type()&^(fs.ModeDir|fs.ModeIrregular) != 0 {
		w.problems = append(w.problems, fmt.Errorf("%q is a pipe, socket or device: exclude it", name))
		return nil
	}
	w.files = append(w.files, w.describe(disk, name, info))
	if info.IsDir() {
		return w.walk(disk, name)
	}
	return nil
}

// addLink keeps a link, or for Windows adds a copy of what it leads to.
func (w *walker) addLink(disk, name, target string, info fs.FileInfo) error {
	if !w.Target.Windows() {
		link := manifest.File{Path: name, Kind: manifest.Link, Target: filepath.ToSlash(target), Time: w.time(info)}
		w.files = append(w.files, File{File: link, Disk: disk})
		return nil
	}
	end, problem := w.follow(disk, target)
	if problem != "" {
		w.problems = append(w.problems, fmt.Errorf("the link %q (to %s) %s, so Windows cannot get a copy", name, target, problem))
		return nil
	}
	info, err := os.Stat(end)
	if err != nil {
		return err
	}
	return w.add(end, name, info)
}

func (w *walker) follow(disk, target string) (end, problem string) {
	if filepath.IsAbs(target) {
		disk = target
	}
	end, err := filepath.EvalSymlinks(disk)
	if err != nil {
		return "", "leads nowhere"
	}
	if inside, err := filepath.Rel(w.root, end); err != nil || !filepath.IsLocal(inside) {
		return "", "leaves the source folder"
	}
	if slices.Contains(w.open, end) {
		return "", "forms a loop"
	}
	return end, ""
}
