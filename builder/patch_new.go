package builder

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// openNew opens the new release, and starts the output.
func (p *patcher) openNew() (err error) {
	shipped := project.Overrides{Source: p.To}
	if !isFolder(p.To) {
		if p.next, err = openShipped(p.ctx, p.To); err != nil {
			return err
		}
		shipped.Version, shipped.Target = p.next.app.Version, p.next.app.Target
	}
	if p.project, err = p.LoadProject(shipped); err != nil {
		return err
	}
	if p.next != nil && p.next.app.Target != "" {
		err = p.inheritSettings()
	} else {
		err = p.project.Complete()
	}
	if err != nil {
		return err
	}
	p.Output = cmp.Or(p.Output, defaultName(&p.project.App, p.project.App.Version+"-patch"))
	if g := newGatherer(p.ctx, p.project, p.Output); p.next == nil {
		p.next, err = projectRelease(g)
	} else {
		err = p.amend(g)
	}
	if err != nil {
		return err
	}
	p.dropUnusedBundle()
	if err := p.start(); err != nil {
		return err
	}
	return p.next.hash(p.ctx, p.Progress, "Reading "+p.To)
}

// inheritSettings makes the project describe a shipped installer. What it says
// of hooks, of where to look and of files to keep still counts.
func (p *patcher) inheritSettings() error {
	given, app := p.project.App, p.next.app
	if given.ID != "" && !strings.EqualFold(given.ID, app.ID) || given.ID == "" && given.Name != "" && given.Name != app.Name && project.DeriveID(given.Name) != app.ID {
		return fmt.Errorf("%s installs %s (%s), but the project file or --name describes %s", p.To, app.Name, app.ID, cmp.Or(given.ID, given.Name))
	}
	if given.Target != app.Target || given.Version != app.Version {
		return fmt.Errorf("%s is version %s for %s; a patch to it takes no other --version or --target", p.To, app.Version, app.Target)
	}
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

// amend applies the project to a shipped release: it loses what is excluded, and
// gains the extra and bundled files that it lacks.
func (p *patcher) amend(g *gatherer) error {
	r, app := p.next, p.project.App
	extras, err := g.extras()
	if err != nil {
		return err
	}
	bundle, err := g.bundle()
	if err != nil {
		return err
	}
	extras = slices.DeleteFunc(extras, func(f scan.File) bool { return len(r.at(f.Path)) > 0 })
	files := slices.DeleteFunc(r.files, func(f scan.File) bool {
		if f.Bundled() {
			return len(bundle) > 0
		}
		return scan.Match(p.project.Exclude, f.Path, app.Target)
	})
	if r.app.Target == "" {
		if files, err = p.adapt(g, files); err != nil {
			return err
		}
	}
	r.app = app
	if r.files, err = finish(slices.Concat(files, extras, bundle), &r.app); err != nil {
		return err
	}
	return r.brand(p.project)
}

// adapt fits the files of a pack, which was made for no system, to the project.
func (p *patcher) adapt(g *gatherer, files []scan.File) ([]scan.File, error) {
	if p.project.App.Target.Windows() {
		for i := range files {
			files[i].Mode = files[i].WindowsMode()
		}
	}
	return g.assign(files)
}

// dropUnusedBundle leaves out the prerequisites if no hook of a patch runs them.
func (p *patcher) dropUnusedBundle() {
	hooks := slices.Concat(p.next.app.Hooks.BeforePatch, p.next.app.Hooks.AfterPatch)
	if !slices.ContainsFunc(hooks, func(h manifest.Hook) bool { return strings.Contains(strings.Join(h.Run, " "), "{bundle}") }) {
		p.next.files = slices.DeleteFunc(p.next.files, func(f scan.File) bool { return f.Bundled() })
	}
}
