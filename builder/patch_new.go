package builder

import (
	"cmp"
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
	p.gatherer = newGatherer(p.ctx, p.project, p.Output)
	if p.next == nil {
		p.next, err = projectRelease(p.gatherer)
	} else {
		err = p.amend()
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

// dropUnusedBundle leaves out the prerequisites if no hook of a patch runs them.
func (p *patcher) dropUnusedBundle() {
	hooks := slices.Concat(p.next.app.Hooks.BeforePatch, p.next.app.Hooks.AfterPatch)
	if !slices.ContainsFunc(hooks, func(h manifest.Hook) bool { return strings.Contains(strings.Join(h.Run, " "), "{bundle}") }) {
		p.next.files = slices.DeleteFunc(p.next.files, func(f scan.File) bool { return f.Bundled() })
	}
}
