package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"sync"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// Extraction unpacks files into a folder, with no receipt and no journal. It
// stages them in a hidden folder there, and Commit puts all of them in place or
// none. A file of the same name is replaced; a folder or a link that is in the
// way of something else is an error.
//
// Files are staged in layers, one for each pack: a later layer overrules and
// may read an earlier one. Create, Write, Add and Delete are safe for
// concurrent use within a layer.
type Extraction struct {
	// KeepTimes, which is set at first, restores the times of last write.
	KeepTimes bool

	run   *run
	stage string

	mu    sync.Mutex
	layer int
	// files is the outcome so far, and deleted what must go from the folder.
	files   map[string]*stagedFile
	deleted map[string]*manifest.File
	// revised says that the first layer's tree no longer equals the outcome.
	revised bool
}

type stagedFile struct {
	manifest.File
	layer int
}

// NewExtraction makes dir if need be. The caller must Close the extraction.
func NewExtraction(ctx context.Context, dir string) (*Extraction, error) {
	d, err := newDisk(dir)
	if err != nil {
		return nil, err
	}
	r := &run{ctx: ctx, disk: d, meter: &meter{ctx: ctx}}
	if err := r.createRoot(""); err != nil {
		return nil, err
	}
	stage, err := os.MkdirTemp(d.native, stateDir+"-")
	if err != nil {
		r.close()
		return nil, d.explain("write in", "", err)
	}
	return &Extraction{KeepTimes: true, run: r, stage: filepath.Base(stage),
		files: map[string]*stagedFile{}, deleted: map[string]*manifest.File{}}, nil
}

// NextLayer starts the layer for another pack.
func (x *Extraction) NextLayer() {
	if len(x.files)+len(x.deleted) > 0 {
		x.layer++
		x.revised = true
	}
}

func (x *Extraction) slot(layer int, path string) string {
	return x.stage + "/" + strconv.Itoa(layer) + "/" + path
}

// record notes f and the folders above it, and makes those in the stage.
func (x *Extraction) record(f *manifest.File) (*stagedFile, error) {
	if err := checkOwned(f.Path, ""); err != nil {
		return nil, err
	}
	staged := &stagedFile{File: *f, layer: x.layer}
	staged.Keep, staged.Extents = false, nil
	if !x.KeepTimes {
		staged.Time = noTime
	}
	if err := x.note(staged); err != nil {
		return nil, err
	}
	dir := x.slot(x.layer, f.Path)
	if f.Kind != manifest.Folder {
		dir = manifest.Parent(dir)
	}
	return staged, x.run.disk.mkdirAll(dir, 0o777)
}

func (x *Extraction) note(f *stagedFile) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	fold := manifest.Host.Fold
	if earlier := x.files[fold(f.Path)]; earlier != nil && earlier.layer == x.layer && (f.Kind != manifest.Folder || earlier.Kind != f.Kind) {
		return fmt.Errorf("%q and %q are in one pack, and have the same name here", earlier.Path, f.Path)
	}
	x.files[fold(f.Path)] = f
	for dir := manifest.Parent(f.Path); dir != ""; dir = manifest.Parent(dir) {
		above := x.files[fold(dir)]
		if above != nil && above.layer == x.layer {
			if above.Kind != manifest.Folder {
				return fmt.Errorf("%q is an unsafe path: %q is not a folder", f.Path, dir)
			}
			break
		}
		if above == nil || above.Kind != manifest.Folder {
			// A folder that is only implied keeps the mode and time that it gets.
			x.files[fold(dir)] = &stagedFile{manifest.File{Path: dir, Kind: manifest.Folder, Mode: 0o755, Time: noTime, Keep: true}, x.layer}
		}
	}
	return nil
}

// Create stages a regular file, as a payload.Sink does.
func (x *Extraction) Create(f *manifest.File, again bool) (payload.Output, error) {
	var staged *stagedFile
	if again {
		x.mu.Lock()
		staged = x.files[manifest.Host.Fold(f.Path)]
		x.mu.Unlock()
	} else {
		var err error
		if staged, err = x.record(f); err != nil {
			return nil, err
		}
	}
	return x.run.disk.create(x.slot(x.layer, f.Path), &staged.File, again, false)
}

// Write stages a regular file with all that fill writes.
func (x *Extraction) Write(f *manifest.File, fill func(io.Writer) error) error {
	out, err := x.Create(f, false)
	if err != nil {
		return err
	}
	return fillOutput(out, fill)
}

// Add stages a folder or a link.
func (x *Extraction) Add(f *manifest.File) error {
	staged, err := x.record(f)
	if err != nil || f.Kind == manifest.Folder {
		return err
	}
	return x.run.disk.symlink(x.slot(x.layer, f.Path), &staged.File)
}

// Delete removes a file, a link or, if it ends up empty, a folder. The folders
// above it go too if that empties them, unless they are staged.
func (x *Extraction) Delete(f *manifest.File) error {
	if err := checkOwned(f.Path, ""); err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	key := manifest.Host.Fold(f.Path)
	if earlier := x.files[key]; earlier != nil && earlier.layer < x.layer {
		delete(x.files, key)
	}
	err := x.doom(f.Path, f.Kind)
	for dir := manifest.Parent(f.Path); err == nil && dir != ""; dir = manifest.Parent(dir) {
		if above := x.files[manifest.Host.Fold(dir)]; above != nil && above.layer < x.layer && above.Kind == manifest.Folder {
			above.Keep = true // from now on it is only implied
		}
		if x.deleted[dir] == nil {
			err = x.doom(dir, manifest.Folder)
		}
	}
	return err
}

// doom marks what the folder has at path, if it is of the kind that is meant:
// a link or a file that stands where a pack had a folder is the user's.
func (x *Extraction) doom(path string, kind manifest.Kind) error {
	info, err := x.run.disk.stat(path)
	if info != nil && (kindOf(info) == manifest.Folder) == (kind == manifest.Folder) {
		x.deleted[path] = &manifest.File{Path: path, Kind: kind}
	}
	return err
}

// Changes reports whether Commit would write or delete what is at path.
func (x *Extraction) Changes(path string) bool {
	return x.files[manifest.Host.Fold(path)] != nil || x.deleted[path] != nil
}

// Current returns where on disk the regular file at path is, as things stand:
// staged, or in the folder. It returns "" if there is none, or only behind a link.
func (x *Extraction) Current(path string) (string, error) {
	if err := checkOwned(path, ""); err != nil {
		return "", err
	}
	x.mu.Lock()
	staged, deleted := x.files[manifest.Host.Fold(path)], x.deleted[path] != nil
	x.mu.Unlock()
	if staged != nil {
		path = x.slot(staged.layer, staged.Path)
	} else if deleted {
		return "", nil
	}
	info, err := x.run.disk.stat(path)
	if info == nil || kindOf(info) != manifest.Regular {
		return "", err
	}
	return x.run.disk.full(path), nil
}

// outcome returns what must go and what must come, each folder before what it holds.
func (x *Extraction) outcome() (have []*manifest.File, want []goal) {
	keys := make([]string, 0, len(x.files))
	for key := range x.files {
		keys = append(keys, key)
	}
	sort.Slice(keys, func(i, j int) bool { return keys[i] < keys[j] })
	// What lies in a folder that a later layer took away has gone with it.
	for _, key := range keys {
		if dir := manifest.Parent(key); dir != "" && (x.files[dir] == nil || x.files[dir].Kind != manifest.Folder) {
			delete(x.files, key)
		}
	}
	// A folder that is only implied counts if something remains in it.
	used := map[string]bool{}
	for _, key := range slices.Backward(keys) {
		if f := x.files[key]; f != nil && (!f.Keep || used[key]) {
			used[manifest.Parent(key)], want = true, append(want, goal{file: &f.File})
		}
	}
	slices.Reverse(want)
	for _, f := range x.deleted {
		have = append(have, f)
	}
	sort.Slice(have, func(i, j int) bool { return have[i].Path < have[j].Path })
	return have, want
}

// Commit puts all that is staged in place. If it fails, the folder is as it was.
func (x *Extraction) Commit() error {
	d := x.run.disk
	have, want := x.outcome()
	p, err := makePlan(newSurvey(d, ""), have, want, ignoreEdits, x.run.meter)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(p.departures, func(d departure) bool { return d.fate == saved }); i >= 0 {
		return fmt.Errorf("%s is in the way: extracting never replaces a folder that holds files, nor makes a folder of a file or a link", d.name(p.departures[i].Path))
	}
	var s schedule
	s.fill(p, layout{old: x.stage + "/old", whole: !x.revised, staged: func(_ int, g *goal) string {
		f := x.files[manifest.Host.Fold(g.file.Path)]
		return x.slot(f.layer, f.Path)
	}})
	for _, shelf := range s.shelves {
		if err := d.mkdirAll(shelf, 0o700); err != nil {
			return err
		}
	}
	steps := slices.Concat(s.out, s.in)
	for i := range steps {
		if err := d.apply(&steps[i]); err != nil {
			u := undoer{disk: d, rescue: func(path string) error { return d.explain("restore", path, fs.ErrExist) }}
			if undoErr := u.undo(steps[:i]); undoErr != nil {
				err = errors.Join(err, undoErr, fmt.Errorf("the replaced files are in %s", d.name(x.stage)))
				x.stage = ""
			}
			return err
		}
	}
	x.run.made = ""
	return nil
}

// Close removes the stage and, unless Commit succeeded, the folders that
// NewExtraction made.
func (x *Extraction) Close() (err error) {
	if x.stage != "" {
		err = x.run.disk.removeAll(x.stage)
	}
	x.run.close()
	return err
}
