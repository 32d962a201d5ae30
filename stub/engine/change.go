package engine

import (
	"slices"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// change describes a run to the part of the engine that all runs share.
type change struct {
	// old lists what is ours, and next what will be: its files come from want.
	// old is nil before a first install, and next for an uninstall.
	old, next *receipt
	// adopted says that old was inferred from the files, and is not on disk.
	adopted bool
	want    []goal
	policy  policy
	source  source
	// program can recover. In a setup or a patch it is also the new uninstaller.
	program       Program
	before, after []manifest.Hook
	keepBackup    bool
}

// Program returns the running stub, without what is appended to it.
type Program func() ([]byte, error)

// source supplies the content of goals.
type source interface {
	// check says why these items cannot be made, before anything changes.
	check(p *plan, items []payload.Item, meter *meter) error
	fill(p *plan, items []payload.Item, sink payload.Sink, meter *meter) error
	// bundle returns the prerequisites that hooks may run.
	bundle() []payload.Item
}

// install returns the receipt that best describes the app.
func (c *change) install() *receipt {
	if c.next != nil {
		return c.next
	}
	return c.old
}

// ownUninstaller reports whether f is the uninstaller that the change carries.
func (c *change) ownUninstaller(f *manifest.File) bool {
	_, fromPackage := c.source.(*packageSource)
	return fromPackage && f.Path == c.next.App.Target.Uninstaller()
}

// execute plans a change, checks the plan, and carries it out.
func (r *run) execute(c *change) error {
	t, err := r.prepare(c)
	if err != nil || r.report.UpToDate || r.DryRun {
		return err
	}
	if err = r.beforeCommit(c, t); err == nil && len(c.before) > 0 {
		r.disk.forget("")
		t, err = r.prepare(c) // the hooks may have changed anything
	}
	if err == nil {
		err = r.awaitPrograms(t.plan, c)
	}
	if err == nil {
		err = t.commit()
	}
	if e := AsError(err); e != nil && e.Unfinished {
		return err
	}
	r.meter.start(Cleaning, 0)
	if err := r.clean(t.watched); err != nil {
		r.Log("the next run will tidy up: %v", err)
	}
	return err
}

func (r *run) beforeCommit(c *change, t *transaction) error {
	if err := r.disk.mkdirAll(workDir, 0o700); err != nil {
		return err
	}
	if c.install().Scope == manifest.ScopeMachine { // all may read the receipt, whatever the umask
		if err := r.disk.setAttributes(stateDir, folderWith(0o755)); err != nil {
			return err
		}
	}
	if len(c.before)+len(c.after) > 0 && c.source != nil {
		if err := r.unpackBundle(c.source, t.plan); err != nil {
			return err
		}
	}
	return r.runHooks(c, c.before)
}

// prepare works out all that a change involves, and checks that it can be done.
// The transaction is never nil.
func (r *run) prepare(c *change) (t *transaction, err error) {
	t = &transaction{run: r, change: c}
	var have []*manifest.File
	if c.old != nil {
		have = c.old.files
	}
	want := c.want
	if len(c.before) > 0 {
		want = slices.Clone(want) // planning rewrites it, and will be done twice
	}
	if t.plan, err = makePlan(newSurvey(r.disk, c.install().App.Target), have, want, c.policy, r.meter); err != nil {
		return t, err
	}
	if err := t.planSystem(); err != nil {
		return t, err
	}
	if err := t.arrange(); err != nil {
		return t, err
	}
	if c.source != nil {
		if err := c.source.check(t.plan, t.items(), r.meter); err != nil {
			return t, err
		}
	}
	t.describe()
	if r.report.UpToDate || c.next == nil {
		return t, nil
	}
	return t, checkSpace(r.disk.root, t.need)
}
