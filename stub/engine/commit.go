package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/parallel"
)

const (
	incomingReceipt = workDir + "/receipt.new"
	outgoingReceipt = workDir + "/receipt.old"

	// A run that writes in place touches its journal every pulse. A file whose time
	// is more than pulseMargin later, or before the run's start, was not being written
	// by that run. The margin also covers FAT, whose times have steps of 2 seconds.
	pulse       = 500 * time.Millisecond
	pulseMargin = 3 * time.Second
)

// commit carries out the transaction, or undoes all of it.
func (t *transaction) commit() error {
	var err error
	if t.Direct {
		err = t.writeInPlace()
	} else {
		err = t.stageAndSwap()
	}
	if err == nil {
		err = t.conclude()
	}
	if err == nil {
		t.reportSaved()
		return nil
	}
	if !t.journalled {
		return err
	}
	t.meter.start(RollingBack, 0)
	t.Log("rolling back: %v", err)
	if undoErr := t.undo(&t.journal, 0); undoErr != nil {
		return unfinished(fmt.Errorf("%w; and then, undoing the run: %w", err, undoErr))
	}
	return err
}

// writeInPlace installs where there is nothing to lose. Decoding starts at once,
// and the first file waits for the journal and the folders, but not the receipt.
func (t *transaction) writeInPlace() error {
	t.Started = time.Now().UnixNano()
	early := slices.IndexFunc(t.in, func(s step) bool { return s.Verb != makeDir })
	ready := sync.OnceValue(func() error {
		if err := t.begin(nil); err != nil {
			return err
		}
		return errors.Join(t.applyAll(t.out, false), t.applyAll(t.in[:early], false))
	})
	receipt := make(chan error, 1)
	go func() {
		err := ready()
		if err == nil {
			err = cmp.Or(t.disk.writeState(incomingReceipt, t.next.encode), t.disk.flush([]string{incomingReceipt}))
		}
		receipt <- err
	}()
	stop := t.showLife()
	err := t.writeFiles(ready)
	stop()
	if err := cmp.Or(<-receipt, err); err != nil {
		return err
	}
	return t.applyAll(t.in[early:], false)
}

func (t *transaction) showLife() (stop func()) {
	var stopped atomic.Bool
	go func() {
		for {
			if time.Sleep(pulse); stopped.Load() {
				return
			}
			_ = os.Chtimes(t.disk.full(journalPath), time.Time{}, time.Now()) // at worst, recovery saves too much
		}
	}()
	return func() { stopped.Store(true) }
}

func (t *transaction) stageAndSwap() error {
	for _, dir := range append([]string{oldDir}, t.shelves...) {
		if err := t.disk.mkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	if err := t.writeFiles(func() error { return nil }); err != nil {
		return err
	}
	staged := slices.Clone(t.shelves)
	for _, w := range t.writes {
		if w.file.Kind == manifest.Regular {
			staged = append(staged, w.at)
		}
	}
	if t.next != nil {
		if err := t.disk.writeState(incomingReceipt, t.next.encode); err != nil {
			return err
		}
	}
	if t.keepBackup {
		if err := t.writeBackupIndex(); err != nil {
			return err
		}
		staged = append(staged, oldDir+backupReceipt, oldDir+backupIndex)
	}
	if err := t.begin(append(staged, incomingReceipt, recoveryPath(), newDir, oldDir)); err != nil {
		return err
	}
	t.meter.start(Committing, int64(len(t.out)+len(t.in)))
	if err := t.applyAll(t.out, true); err != nil {
		return err
	}
	if err := t.markEmptied(); err != nil {
		return err
	}
	return t.applyAll(t.in, true)
}

// begin writes the journal, and puts it in force once it and the staged files
// are safely on disk.
func (t *transaction) begin(staged []string) error {
	if err := t.provideRecovery(); err != nil {
		return err
	}
	if err := t.disk.writeState(draftPath, t.journal.encode); err != nil {
		return err
	}
	if err := t.disk.flush(append(staged, draftPath)); err != nil {
		return err
	}
	if err := t.disk.move(draftPath, journalPath, journalPath); err != nil {
		return err
	}
	t.journalled = true
	return t.disk.flush([]string{workDir, stateDir})
}

// provideRecovery leaves a program that can recover, and has it run at logon.
func (t *transaction) provideRecovery() error {
	for _, r := range []*receipt{t.old, t.next} {
		if r != nil && r.Uninstaller != nil {
			t.Programs = append(t.Programs, r.Uninstaller)
		}
	}
	program, err := t.program()
	if err != nil {
		return err
	}
	if !t.Direct { // there it is the new uninstaller
		t.Programs = append(t.Programs, manifest.SumOf(program))
	}
	copied := &manifest.File{Path: recoveryPath(), Mode: 0o700, Time: noTime}
	if err := t.disk.write(copied.Path, copied, !t.Direct, bytesOf(program)); err != nil {
		if t.next == nil && isDiskFull(err) {
			return t.disk.remove(copied.Path) // a full disk is a good reason to uninstall
		}
		return err
	}
	t.watched = t.Scope
	if err := t.System.Watch(t.disk.name(copied.Path), t.Scope); err != nil {
		t.Log("cannot arrange recovery at logon: %v", err)
	}
	return nil
}

// applyAll does the steps in order, but for runs of those that may go together.
func (t *transaction) applyAll(steps []step, metered bool) error {
	for len(steps) > 0 {
		n, workers := 1, 1
		for n < len(steps) && steps[n].together == steps[0].together && steps[n].Verb == steps[0].Verb {
			n++
		}
		if steps[0].together {
			workers = parallel.Workers()
		}
		err := parallel.With(context.Background(), workers, n, func(_ context.Context, _ *struct{}, i int) error {
			return t.applyStep(&steps[i], metered)
		})
		if err != nil {
			return err
		}
		steps = steps[n:]
	}
	return nil
}

func (t *transaction) applyStep(s *step, metered bool) error {
	if s.Verb == makeFile {
		return nil
	}
	t.Log("%s %s %s", s.Verb, s.Path, s.Slot)
	err := t.disk.apply(s)
	if err == nil && metered {
		err = t.meter.add(1)
	}
	return err
}

// markEmptied records that every name to be filled is now free.
func (t *transaction) markEmptied() error {
	if err := t.disk.flush(touched(t.out)); err != nil {
		return err
	}
	if err := t.disk.writeState(emptiedPath, bytesOf(nil)); err != nil {
		return err
	}
	return t.disk.flush([]string{workDir})
}

// conclude tells the system, runs the last hooks, and retires the journal. That
// rename is the moment at which the change takes effect.
func (t *transaction) conclude() error {
	for _, c := range t.Changes {
		if err := t.System.Set(c.Setting, c.After); err != nil {
			return err
		}
	}
	if err := errors.Join(t.runHooks(t.change, t.after), t.ctx.Err()); err != nil {
		return err
	}
	if !t.Direct {
		if err := t.disk.flush(touched(t.in)); err != nil {
			return err
		}
	}
	if err := t.disk.move(journalPath, donePath, journalPath); err != nil {
		return err
	}
	t.journalled = false
	if t.Direct {
		return nil
	}
	// The outgoing files must not vanish while a power cut could revive the journal.
	if err := t.disk.flush([]string{workDir}); err != nil {
		if t.disk.move(donePath, journalPath, journalPath) == nil {
			t.journalled = true
			return err
		}
		return unfinished(err)
	}
	return nil
}
