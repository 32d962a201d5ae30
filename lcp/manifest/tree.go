package manifest

import (
	"errors"
	"fmt"
	"strings"
)

// maxProblems bounds the list that CheckFiles returns.
const maxProblems = 200

// CheckFiles checks that files form a tree that the app's target can hold,
// with any selection of components. Its error lists every problem.
func CheckFiles(files []File, app *App) error {
	if len(files) > MaxFiles {
		return fmt.Errorf("a release may have %d files and folders, not %d", MaxFiles, len(files))
	}
	t := tree{app: app, files: files, latest: make(map[string]int32, len(files)), earlier: make([]int32, len(files))}
	var problems []error
	for i := range files {
		if err := t.add(i); err != nil {
			problems = append(problems, err)
		}
		if len(problems) == maxProblems {
			problems = append(problems, errors.New("and perhaps more"))
			break
		}
	}
	return errors.Join(problems...)
}

// tree indexes files by their folded paths. Those that share one are chained,
// by their index plus one.
type tree struct {
	app     *App
	files   []File
	latest  map[string]int32
	earlier []int32
}

func (t *tree) add(i int) error {
	f := &t.files[i]
	key := t.app.Target.Fold(f.Path)
	t.earlier[i], t.latest[key] = t.latest[key], int32(i+1)
	if err := checkFile(f, t.app.Target); err != nil {
		return err
	}
	if c := t.app.Component(f.Component); f.Component != "" && (c == nil || c.ID != f.Component) {
		return fmt.Errorf("%q belongs to the unknown component %q", f.Path, f.Component)
	}
	for j := t.earlier[i]; j > 0; j = t.earlier[j-1] {
		if err := t.clash(&t.files[j-1], f); err != nil {
			return err
		}
	}
	return t.checkPlace(f)
}

// clash says why two files cannot share a name, if they cannot.
func (t *tree) clash(a, b *File) error {
	one, other := t.app.Component(a.Component), t.app.Component(b.Component)
	switch {
	case one != nil && other != nil && one != other && one.Group != "" && one.Group == other.Group:
		return nil
	case a.Path != b.Path:
		return fmt.Errorf("%q and %q differ only in letter case, which Windows ignores", a.Path, b.Path)
	case a.Component == b.Component:
		return fmt.Errorf("%q is in the release twice", a.Path)
	case a.Kind == Folder && b.Kind == Folder:
		return nil
	}
	return fmt.Errorf("%q is in both %s and %s; only components of one group may share a path", a.Path, owner(a), owner(b))
}

func owner(f *File) string {
	if f.Component == "" {
		return "the base"
	}
	return fmt.Sprintf("component %q", f.Component)
}

// checkPlace checks that f lies in a folder that is installed whenever f is.
func (t *tree) checkPlace(f *File) error {
	parent := Parent(f.Path)
	switch {
	case parent == BundleDir:
		return nil
	case parent == "" && t.reserved(f.Path):
		return fmt.Errorf("%q is a name that the installer keeps for itself: rename it or exclude it", f.Path)
	case parent == "":
		return nil
	}
	for j := t.latest[t.app.Target.Fold(parent)]; j > 0; j = t.earlier[j-1] {
		if p := &t.files[j-1]; p.Kind == Folder && p.Path == parent && (p.Component == "" || p.Component == f.Component) {
			return nil
		}
	}
	return fmt.Errorf("%q is an unsafe path: %q is not a folder of the release", f.Path, parent)
}

func (t *tree) reserved(name string) bool {
	folded := t.app.Target.Fold(name)
	return strings.EqualFold(name, StateDir) || t.app.Target != "" && (folded == "uninstall" || folded == "uninstall.exe")
}

// WithFolders returns files, sorted, with a folder added wherever one's parent
// is not listed for the base or for its own component.
func WithFolders(files []File) []File {
	listed := make(map[Key]bool, len(files))
	Sort(files)
	for i := range files {
		listed[files[i].Key()] = true
	}
	for _, inBase := range []bool{true, false} {
		for _, f := range files {
			if (f.Component == "") != inBase || f.Bundled() {
				continue
			}
			for dir := Parent(f.Path); dir != "" && !listed[Key{"", dir}] && !listed[Key{f.Component, dir}]; dir = Parent(dir) {
				listed[Key{f.Component, dir}] = true
				files = append(files, File{Path: dir, Component: f.Component, Kind: Folder, Mode: 0o755, Time: f.Time})
			}
		}
	}
	Sort(files)
	return files
}
