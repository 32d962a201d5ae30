package engine

import (
	"context"
	"slices"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Uninstall removes the app with that id, or with "" whichever is installed.
// A copy of program is left there while a crash would need one.
func Uninstall(ctx context.Context, opt Options, id string, program Program) (Report, error) {
	return perform(ctx, opt, changing, "", func(r *run) error {
		old, err := r.installed(id)
		if e := AsError(err); e != nil && e.Cause == WrongInstall && r.report.Recovered && r.report.From == "" {
			r.report.UpToDate = true // the interrupted run had as good as finished
			return nil
		}
		if err != nil {
			return err
		}
		return r.execute(&change{old: old, policy: leaveEdits, program: program, before: old.App.Hooks.BeforeUninstall})
	})
}

// Verify compares an install with its receipt. If they differ, the report lists
// how and the error's cause is Differs.
func Verify(ctx context.Context, opt Options, id string) (Report, error) {
	return perform(ctx, opt, reading, "", func(r *run) error {
		old, err := r.installed(id)
		if err != nil {
			return err
		}
		want := make([]goal, len(old.files))
		for i, f := range old.files {
			want[i].file = f
		}
		p, err := makePlan(newSurvey(r.disk, old.App.Target), old.files, want, saveEdits, r.meter)
		if err != nil {
			return err
		}
		report := &r.report
		for _, g := range slices.Concat(p.arrivals, p.retouched) {
			if p.at(g.file.Path) == nil {
				report.Missing = append(report.Missing, g.file.Path)
			} else {
				report.Changed = append(report.Changed, g.file.Path)
			}
		}
		if report.To = report.From; len(report.Missing)+len(report.Changed) == 0 {
			return nil
		}
		return failf(Differs, "%s differs from what was installed: %d missing, %d changed", r.disk.root, len(report.Missing), len(report.Changed))
	})
}

// Rollback returns to the version before the last run that kept a backup.
// program is as for Uninstall.
func Rollback(ctx context.Context, opt Options, id string, program Program) (Report, error) {
	return perform(ctx, opt, changing, "", func(r *run) error {
		old, err := r.installed(id)
		if err != nil {
			return err
		}
		previous, source, err := r.openBackup()
		if err != nil {
			return err
		}
		c := &change{old: old, next: previous, source: source, program: program}
		have := byPath(old.files)
		for _, f := range previous.files {
			switch _, kept := source.slots[old.App.Target.Fold(f.Path)]; {
			case !kept && recorded(have[f.Path], f):
				c.carry(f, have[f.Path])
			case !kept && have[f.Path] == nil && f.Kind == manifest.Regular:
				c.add(f, nil, settled) // the update dropped it, and found nothing of ours to move
			default:
				c.add(f, nil, supplied)
			}
		}
		// An install that was adopted had no uninstaller, and must keep one.
		if name := old.App.Target.Uninstaller(); previous.file(name) == nil && have[name] != nil {
			previous.Uninstaller, previous.Signed = old.Uninstaller, old.Signed
			c.add(have[name], nil, settled)
		}
		c.openFolders()
		return r.execute(c)
	})
}
