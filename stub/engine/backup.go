package engine

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/document"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/parallel"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// writeBackupIndex adds to the outgoing files what a rollback needs: their
// receipt, and where each of them went.
func (t *transaction) writeBackupIndex() error {
	var kept []step
	for _, s := range t.out {
		if s.Verb == moveOut && !strings.HasPrefix(s.Path, stateDir+"/") {
			kept = append(kept, step{Verb: moveOut, Path: s.Path, Slot: strings.Replace(s.Slot, oldDir, backupDir, 1)})
		}
	}
	if err := t.disk.writeState(oldDir+backupReceipt, t.old.encode); err != nil {
		return err
	}
	return t.disk.writeState(oldDir+backupIndex, func(w io.Writer) error {
		return document.Write(w, journalFormat, stepList("out", &kept))
	})
}

// backupSource supplies the files of the version before. It copies them, so the
// backup stays whole until the rollback has succeeded.
type backupSource struct {
	// slots says where each outgoing file went, by its folded path. One that
	// the user had edited went to the saved folder, and comes back as it was.
	slots map[string]string
}

func (r *run) openBackup() (*receipt, *backupSource, error) {
	if err := r.checkTrust(backupDir, backupDir+backupReceipt, backupDir+backupIndex); err != nil {
		return nil, nil, err
	}
	previous, err := r.disk.readReceipt(backupDir+backupReceipt, nil)
	if err != nil {
		return nil, nil, err
	}
	if previous == nil {
		return nil, nil, failf(Failed, "%s has no backup to return to; a patch keeps one only with --keep-backup", r.disk.root)
	}
	var kept []step
	if _, err := r.disk.readDocument(backupDir+backupIndex, journalFormat, stepList("out", &kept)); err != nil {
		return nil, nil, err
	}
	source := &backupSource{slots: map[string]string{}}
	for _, s := range kept {
		if r.disk.checkFolder(s.Slot) != nil {
			source.slots[previous.App.Target.Fold(s.Path)] = s.Slot
		}
	}
	return previous, source, nil
}

func (*backupSource) bundle() []payload.Item { return nil }

func (b *backupSource) check(p *plan, items []payload.Item, meter *meter) error {
	meter.start(Checking, sizeOfItems(items))
	err := parallel.Each(meter.ctx, len(items), func(_ context.Context, i int) error {
		f := items[i].File
		slot := b.slots[p.target.Fold(f.Path)]
		sum, err := manifest.Sum(nil), fs.ErrNotExist
		if slot != "" {
			sum, err = p.disk.hash(slot, anySize, func(n int) error { return meter.add(int64(n)) })
		}
		if errors.Is(err, fs.ErrNotExist) {
			return failf(Failed, "the backup lacks %s; run the installer of that version with --allow-downgrade instead", f.Path)
		}
		if err == nil && strings.HasPrefix(slot, backupDir) && !sum.Matches(f.Sum) {
			return failf(Failed, "the backup of %s is damaged; run the installer of that version with --allow-downgrade instead", f.Path)
		}
		return err
	})
	return errors.Join(err, checkLinks(p))
}

func (b *backupSource) fill(p *plan, items []payload.Item, sink payload.Sink, meter *meter) error {
	meter.start(Writing, sizeOfItems(items))
	return parallel.Each(meter.ctx, len(items), func(_ context.Context, i int) error {
		return p.disk.read(b.slots[p.target.Fold(items[i].File.Path)], func(kept io.Reader) error {
			out, err := sink(i, false)
			if err != nil {
				return err
			}
			err = fillOutput(out, func(w io.Writer) error {
				_, err := io.Copy(w, kept)
				return err
			})
			return errors.Join(err, meter.add(items[i].File.Size))
		})
	})
}
