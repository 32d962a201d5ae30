package engine

import (
	"errors"
	"path"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// bundleDir is where hooks find the prerequisites.
const bundleDir = workDir + "/bundle"

func (r *run) unpackBundle(s source, p *plan) error {
	items := s.bundle()
	if err := r.disk.mkdirAll(bundleDir, 0o700); err != nil || len(items) == 0 {
		return err
	}
	return s.fill(p, items, func(i int, again bool) (payload.Output, error) {
		return r.disk.create(bundleDir+"/"+path.Base(items[i].File.Path), items[i].File, again, false)
	}, r.meter)
}

func (r *run) runHooks(c *change, hooks []manifest.Hook) error {
	install := c.install()
	values := manifest.Placeholders{Dir: r.disk.root, Bundle: r.disk.name(bundleDir), Name: install.App.Name,
		Version: install.App.Version, PreviousVersion: r.report.From, Scope: string(install.Scope)}
	for _, hook := range hooks {
		r.meter.start(RunningHook, 0)
		restart, err := r.System.Run(r.ctx, hook, values)
		if r.ctx.Err() != nil {
			return r.ctx.Err()
		}
		if c.next == nil && errors.Is(err, ErrNoProgram) {
			r.Log("going on, so that a broken install can be removed: %v", err)
		} else if err != nil {
			return &Error{Cause: Failed, Err: err}
		}
		r.report.Restart = r.report.Restart || restart
	}
	return nil
}
