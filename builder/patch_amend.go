package builder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// inheritSettings makes the project describe a shipped installer. What it says
// of hooks, of where to look and of files to keep still counts.
func (p *patcher) inheritSettings() error {
	given, app := p.project.App, p.next.app
	if given.ID != "" && !strings.EqualFold(given.ID, app.ID) || given.ID == "" && given.Name != "" && given.Name != app.Name && project.DeriveID(given.Name) != app.ID {
		return fmt.Errorf("%s installs %s (%s), but the project file or --name describes %s", p.To, app.Name, app.ID, cmp.Or(given.ID, given.Name))
	}
	if given.Version != app.Version {
		return fmt.Errorf("%s is version %s; a patch to it takes no other --version", p.To, app.Version)
	}
	p.otherSystem = cmp.Or(given.Target, manifest.DefaultTarget).OS() != app.Target.OS()
	if p.project.Has("hooks") {
		app.Hooks = given.Hooks
	}
	if p.project.Has("locate") {
		app.Locate = given.Locate
	}
	for _, pattern := range given.Keep {
		if !slices.Contains(app.Keep, pattern) {
			app.Keep = append(slices.Clone(app.Keep), pattern)
		}
	}
	p.project.App = app
	return p.next.readPictures()
}

// amend applies the project to a shipped release: it loses what is excluded, but
// for extra files, and gains the extra and bundled files that it lacks.
func (p *patcher) amend() error {
	r, app := p.next, p.project.App
	extras, err := p.gatherer.extras()
	if err != nil {
		return err
	}
	bundle, err := p.gatherer.bundle()
	if err != nil {
		return err
	}
	extras, shipped, err := p.splitExtras(extras)
	if err != nil {
		return err
	}
	var dropped []scan.File
	files := slices.DeleteFunc(r.files, func(f scan.File) bool {
		if f.Bundled() {
			return len(bundle) > 0
		}
		excluded := !shipped[f.Path] && scan.Match(p.project.Exclude, f.Path, app.Target)
		if excluded {
			dropped = append(dropped, f)
		}
		return excluded
	})
	if p.otherSystem && (len(extras)+len(dropped) > 0 || !sameSettings(app, r.app)) {
		return fmt.Errorf("%s is for %s, and the project file, which is not, would change it; name the right one with -c, or confirm this one with --target %[2]s", p.To, app.Target)
	}
	p.warnOfChange("exclude drops", dropped)
	p.warnOfChange("extra_files adds", extras)
	if r.app.Target == "" {
		if files, err = p.adapt(files); err != nil {
			return err
		}
	}
	r.app = app
	if r.files, err = finish(slices.Concat(files, extras, bundle), &r.app); err != nil {
		return err
	}
	r.advise(p.project)
	return r.brand(p.project)
}

// splitExtras returns the extra files that the shipped release lacks, and the paths
// of the others and of the folders above them.
func (p *patcher) splitExtras(extras []scan.File) (lacking []scan.File, shipped map[string]bool, err error) {
	var rivals release
	shipped = map[string]bool{}
	for _, f := range extras {
		if len(p.next.at(f.Path)) == 0 {
			lacking = append(lacking, f)
			continue
		}
		rivals.files = append(rivals.files, f)
		for path := f.Path; path != ""; path = manifest.Parent(path) {
			shipped[path] = true
		}
	}
	if err := rivals.hash(p.ctx, nil, ""); err != nil {
		return nil, nil, err
	}
	for _, f := range regular(rivals.files) {
		if !slices.ContainsFunc(p.next.at(f.Path), func(twin scan.File) bool { return twin.SameContent(&f.File) }) {
			p.next.warn("the extra file %s is left out, as %s has another %s", f.Disk, p.To, f.Path)
		}
	}
	return lacking, shipped, nil
}

func (p *patcher) warnOfChange(how string, files []scan.File) {
	changed := regular(files)
	if len(changed) == 0 {
		return
	}
	name := changed[0].Path
	if len(changed) > 1 {
		name += fmt.Sprintf(" and %d more", len(changed)-1)
	}
	p.next.warn("%s %s, so a patched install will differ from %s", how, name, p.To)
}

// adapt fits the files of a pack, which was made for no system, to the project.
func (p *patcher) adapt(files []scan.File) ([]scan.File, error) {
	if p.project.App.Target.Windows() {
		for i := range files {
			files[i].Mode = files[i].WindowsMode()
		}
	}
	return p.gatherer.assign(files)
}
