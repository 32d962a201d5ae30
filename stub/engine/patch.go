package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

func (a *applier) patch(r *run) error {
	old, err := r.soundReceipt(nil)
	if err != nil {
		return err
	}
	adopted := old == nil
	var base *manifest.Base
	if adopted {
		old, base, err = a.adopt(r)
	} else {
		base, err = a.baseFor(r, old)
	}
	if base == nil || err != nil {
		return err
	}
	c, err := a.newChange(old)
	if err != nil {
		return err
	}
	c.adopted, c.source = adopted, &packageSource{pkg: a.Package, manifest: a.manifest, base: base}
	if err := a.addPatchGoals(c, base, r.disk.root); err != nil {
		return err
	}
	if signed := old.file(a.manifest.App.Target.Uninstaller()); signed != nil && old.Signed && a.manifest.Uninstaller.Signature == nil {
		c.next.Uninstaller, c.next.Signed = old.Uninstaller, true
		c.want = append(c.want, goal{file: signed, reach: settled})
	} else {
		a.addUninstaller(c)
	}
	current := base.Version == a.manifest.App.Version
	if !current {
		c.before, c.after = a.manifest.App.Hooks.BeforePatch, a.manifest.App.Hooks.AfterPatch
	}
	err = r.execute(c)
	r.report.UpToDate = current
	return err
}

// baseFor returns the base that a receipt describes. If the install is up to
// date there is neither a base nor an error.
func (a *applier) baseFor(r *run, old *receipt) (*manifest.Base, error) {
	app := &a.manifest.App
	if err := AdmitsPatch(r.disk.root, &old.App, a.Package); err != nil {
		return nil, err
	}
	if old.App.Version == app.Version {
		if asked, err := app.Select(a.Components); a.Components != nil && (err != nil || !slices.Equal(asked, old.Components)) {
			return nil, failf(WrongInstall, "%s has version %s already, and this patch cannot change its components", r.disk.root, app.Version)
		}
		have := byPath(old.files)
		for i := range a.manifest.Files {
			if f := &a.manifest.Files[i]; f.In(old.Components) && !f.Bundled() && !recorded(have[f.Path], f) {
				return nil, otherBuild(r.disk.root, old, f)
			}
		}
		r.report.To, r.report.UpToDate = app.Version, true
		return nil, nil
	}
	return baseOf(r.disk.root, &old.App, a.manifest)
}

func baseOf(dir string, installed *manifest.App, m *manifest.Manifest) (*manifest.Base, error) {
	var versions []string
	for i, base := range m.Bases {
		if base.Version == installed.Version {
			return &m.Bases[i], nil
		}
		versions = append(versions, base.Version)
	}
	return nil, failf(WrongInstall, "%s holds version %s, and this patch updates %s to %s",
		dir, installed.Version, strings.Join(versions, " or "), m.App.Version)
}

// AdmitsPatch returns why a patch is not for the app or the version in dir. In the
// usual cases it does not read the list of files.
func AdmitsPatch(dir string, installed *manifest.App, pkg *payload.Package) error {
	if !strings.EqualFold(installed.ID, pkg.App.ID) {
		return otherApp(WrongInstall, dir, installed)
	}
	if installed.Version == pkg.App.Version || installed.Version == pkg.Pack.ParentVersion {
		return nil
	}
	m, err := pkg.Manifest()
	if err == nil {
		_, err = baseOf(dir, installed, m)
	}
	return err
}

func byPath(files []*manifest.File) map[string]*manifest.File {
	index := make(map[string]*manifest.File, len(files))
	for _, f := range files {
		index[f.Path] = f
	}
	return index
}

// recorded reports whether a receipt's row, which may be nil, stands for f.
func recorded(row, f *manifest.File) bool {
	return row != nil && (row.SameContent(f) || row.Kind == f.Kind && (row.Keep || f.Keep))
}

func otherBuild(dir string, old *receipt, f *manifest.File) error {
	if !f.In(old.Components) {
		return failf(WrongInstall, "the new version needs the component %q, which %s lacks and this patch does not carry", f.Component, dir)
	}
	return failf(WrongInstall, "%s holds another build of version %s than this patch was made for: %s differs", dir, old.App.Version, f.Path)
}

// addPatchGoals lists the new release. What the patch does not carry must be in
// the receipt, and stays as the user has it.
func (a *applier) addPatchGoals(c *change, base *manifest.Base, dir string) error {
	writes := make(map[int][]manifest.Extent, len(base.Writes))
	for _, w := range base.Writes {
		writes[w.File] = w.Extents
	}
	have := byPath(c.old.files)
	for i := range a.manifest.Files {
		f := &a.manifest.Files[i]
		if !f.In(c.next.Components) || f.Bundled() {
			continue
		}
		row := have[f.Path]
		extents, written := writes[i]
		switch {
		case written || f.Kind != manifest.Regular && !recorded(row, f):
			c.add(f, extents, supplied)
		case !recorded(row, f):
			return otherBuild(dir, c.old, f)
		default:
			c.carry(f, row)
		}
	}
	c.openFolders()
	return nil
}

// carry makes a goal of a file that stays, though its mode may change.
func (c *change) carry(f, row *manifest.File) {
	reach := settled
	if c.adopted || f.Mode != row.Mode {
		if reach = modeOnly; f.Kind == manifest.Folder {
			reach = supplied
		}
	}
	if f.Kind == manifest.Folder {
		row = f
	} else if f.Key() != row.Key() || f.Mode != row.Mode || f.Keep != row.Keep {
		merged := *keptRow(f, row)
		merged.Time, row = row.Time, &merged
	}
	c.add(row, nil, reach)
}

// openFolders unsettles the folders above all that may change.
func (c *change) openFolders() {
	index := make(map[string]*goal, len(c.want))
	for i := range c.want {
		index[c.want[i].file.Path] = &c.want[i]
	}
	open := func(path string) {
		for dir := manifest.Parent(path); dir != ""; dir = manifest.Parent(dir) {
			if g := index[dir]; g != nil && g.file.Kind == manifest.Folder {
				g.reach = supplied
			}
		}
	}
	for _, g := range c.want {
		if g.reach != settled {
			open(g.file.Path)
		}
	}
	for _, f := range c.old.files {
		if index[f.Path] == nil {
			open(f.Path)
		}
	}
}

// checkLinks refuses to replace a folder that the user has made a link: a patch
// could not restore all that lies behind it.
func checkLinks(p *plan) error {
	for _, d := range p.departures {
		g, earlier := p.wanted[p.target.Fold(d.Path)], p.owner(d.Path)
		if d.Kind != manifest.Folder && g != nil && g.file.Kind == manifest.Folder && earlier != nil && earlier.Kind == manifest.Folder {
			return failf(WrongInstall, "%s is no longer a folder, and a patch never writes through a link", p.disk.name(d.Path))
		}
	}
	return nil
}

// readFiles returns the old files that payload.Reads has listed.
func readFiles(base *manifest.Base, reads []manifest.Key) []*manifest.File {
	if len(reads) == 0 {
		return nil
	}
	read := make(map[manifest.Key]bool, 2*len(reads))
	for _, key := range reads {
		read[key], read[manifest.Key{Path: key.Path}] = true, true
	}
	return slices.DeleteFunc(pointers(base.Old), func(f *manifest.File) bool { return !read[f.Key()] })
}

// checkReads makes sure that the old files that deltas read are as they were shipped.
func checkReads(s *survey, base *manifest.Base, reads []manifest.Key, meter *meter) error {
	wrong, err := s.differing(readFiles(base, reads), meter)
	if err != nil || len(wrong) == 0 {
		return err
	}
	return failf(WrongInstall, "this patch needs files of version %s as they were shipped, and in %s %s", base.Version, s.disk.root, s.complain(wrong))
}

func pointers(files []manifest.File) []*manifest.File {
	list := make([]*manifest.File, len(files))
	for i := range files {
		list[i] = &files[i]
	}
	return list
}

// differing returns those of the files that are not on disk with their content.
func (s *survey) differing(files []*manifest.File, meter *meter) ([]*manifest.File, error) {
	var questions []question
	asked := map[*node]bool{}
	for _, f := range files {
		n, err := s.find(f.Path)
		if err != nil {
			return nil, err
		}
		if n != nil && !asked[n] {
			asked[n], questions = true, append(questions, question{n, [2]int64{sizeOf(f), -1}})
		}
	}
	err := s.examine(questions, meter)
	return slices.DeleteFunc(slices.Clone(files), func(f *manifest.File) bool {
		n := s.at(f.Path)
		return n != nil && n.SameContent(f)
	}), err
}

// complain says what is wrong with the first few of these files.
func (s *survey) complain(files []*manifest.File) string {
	var parts []string
	for _, f := range files[:min(len(files), 3)] {
		if s.at(f.Path) == nil {
			parts = append(parts, f.Path+" is missing")
		} else {
			parts = append(parts, f.Path+" has changed")
		}
	}
	if more := len(files) - len(parts); more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more differ", more))
	}
	return strings.Join(parts, ", ")
}
