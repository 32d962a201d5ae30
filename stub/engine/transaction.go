package engine

import (
	"bytes"
	"slices"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// transaction is a change with its plan, ready to commit.
type transaction struct {
	*run
	*change
	schedule
	plan *plan
	// saved is the folder for the user's files.
	saved string
	// watched is the scope in which recovery at logon was arranged, or "".
	watched manifest.Scope
	// journalled says that the journal is in force.
	journalled bool
}

// arrange turns the plan into steps, and adds those for the engine's own files.
func (t *transaction) arrange() (err error) {
	hasReceipt, err := t.disk.exists(receiptPath)
	if err != nil {
		return err
	}
	hasBackup, err := t.disk.exists(backupDir)
	if err != nil {
		return err
	}
	if t.saved, err = t.savedFolder(); err != nil {
		return err
	}
	t.Direct = !hasReceipt && !hasBackup && !t.adopted && len(t.plan.departures) == 0
	t.Scope, t.Made = t.install().Scope, t.made
	t.fill(t.plan, layout{old: oldDir, saved: t.saved, staged: func(i int, _ *goal) string {
		if t.Direct {
			return ""
		}
		return t.slot(newDir, i)
	}})
	if len(t.out)+len(t.in)+len(t.Changes) == 0 && t.sameReceipt() {
		t.report.UpToDate = true
		return nil
	}
	t.uninstallerLast()
	if hasReceipt {
		t.out = append(t.out, step{Verb: moveOut, Path: receiptPath, Slot: outgoingReceipt})
	}
	if t.next != nil {
		t.in = append(t.in, step{Verb: moveIn, Path: receiptPath, Slot: incomingReceipt})
	}
	t.arrangeBackup(hasBackup)
	return nil
}

// uninstallerLast keeps the uninstaller in its place for as long as can be, so
// that after most crashes it is there to recover with.
func (t *transaction) uninstallerLast() {
	name := t.install().App.Target.Uninstaller()
	if i := slices.IndexFunc(t.out, func(s step) bool { return s.Path == name && s.Verb == moveOut }); i >= 0 {
		last := t.out[i]
		last.together = false
		t.out = append(slices.Delete(t.out, i, i+1), last)
	}
}

// arrangeBackup drops a backup that no longer leads back from the install, and
// keeps the outgoing files as the new one if that was asked for.
func (t *transaction) arrangeBackup(hasBackup bool) {
	stillFits := t.old != nil && t.next != nil && t.old.App.Version == t.next.App.Version &&
		slices.Equal(t.old.Components, t.next.Components)
	t.keepBackup = t.keepBackup && t.old != nil && !stillFits
	if hasBackup && !stillFits {
		t.out = append(t.out, step{Verb: moveOut, Path: backupDir, Slot: workDir + "/backup"})
	}
	if t.keepBackup {
		t.in = append(t.in, step{Verb: moveIn, Path: backupDir, Slot: oldDir})
	}
}

// contents returns the writes whose bytes come from the source.
func (t *transaction) contents() []write {
	return slices.DeleteFunc(slices.Clone(t.writes), func(w write) bool { return w.file.Kind == manifest.Link || t.ownUninstaller(w.file) })
}

func itemsOf(writes []write) []payload.Item {
	items := make([]payload.Item, len(writes))
	for i, w := range writes {
		items[i] = payload.Item{File: w.file, Extents: w.extents}
	}
	return items
}

func (t *transaction) items() []payload.Item { return itemsOf(t.contents()) }

func (t *transaction) planSystem() (err error) {
	var old, next *Install
	if t.old != nil && !t.adopted {
		old = &t.old.Install
	}
	if t.next != nil {
		next = &t.next.Install
		if app := &next.App; t.plan.wanted[app.Target.Fold(app.Launch)] == nil {
			app.Launch, t.report.NoProgram = "", true
		}
	}
	var records []Record
	t.Changes, records, err = t.System.Plan(t.disk.root, old, next, t.policy == overwriteEdits)
	if t.next != nil {
		t.next.Records, t.next.Made = records, t.made
		t.next.files = make([]*manifest.File, len(t.plan.goals))
		for i, g := range t.plan.goals {
			t.next.files[i] = g.file
		}
	}
	return err
}

// sameReceipt reports whether the receipt on disk needs no update.
func (t *transaction) sameReceipt() bool {
	if t.old == nil || t.next == nil || t.adopted {
		return false
	}
	var before, after bytes.Buffer
	_, _ = (&receipt{receiptHead: t.old.receiptHead}).encode(&before), (&receipt{receiptHead: t.next.receiptHead}).encode(&after)
	return bytes.Equal(before.Bytes(), after.Bytes()) && slices.EqualFunc(t.old.files, t.next.files, sameRow)
}

// describe puts the plan in the report.
func (t *transaction) describe() {
	report := &t.report
	report.Written, report.Bytes = make([]string, 0, len(t.writes)), 0
	for _, w := range t.writes {
		report.Written, report.Bytes = append(report.Written, w.file.Path), report.Bytes+w.file.Size
	}
	report.Removed, report.Left = t.plan.removed, t.plan.left
	slices.Reverse(report.Removed)
	slices.Reverse(report.Left)
	if t.next != nil {
		report.To = t.next.App.Version
	}
	if t.DryRun {
		t.reportSaved()
	}
}

func (t *transaction) reportSaved() {
	for _, d := range slices.Backward(t.plan.departures) {
		if d.fate == saved {
			t.report.Saved, t.report.SavedIn = append(t.report.Saved, d.Path), t.disk.name(t.saved)
		}
	}
}
