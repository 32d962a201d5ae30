package engine

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// apply does a step. Files that are written in place are not its business.
func (d *disk) apply(s *step) error {
	switch s.Verb {
	case moveOut:
		if err := d.checkUnchanged(s); err != nil {
			return err
		}
		return d.move(s.Path, s.Slot, s.Path)
	case moveIn:
		return d.move(s.Slot, s.Path, s.Path)
	case makeDir:
		return d.mkdir(s.Path, fs.FileMode(s.Mode))
	case dropDir:
		_, err := d.rmdir(s.Path)
		return err
	case setAttrs:
		if s.file != nil {
			return d.setAttributes(s.Path, s.file)
		}
	case makeFile:
	}
	return nil
}

// checkUnchanged keeps us from discarding a file that was edited after we
// judged it to be ours.
func (d *disk) checkUnchanged(s *step) error {
	if s.file == nil {
		return nil
	}
	info, err := d.stat(s.Path)
	if info != nil && (info.Size() != s.file.Size || info.ModTime().UnixNano() != s.file.Time) {
		return failf(Busy, "another program has just changed %s", d.name(s.Path))
	}
	return err
}

// undoer reverses steps, whether or not they were done, any number of times.
type undoer struct {
	*disk
	// started is when the run that made the steps began, and lastAlive when it was
	// last known to be at work. If that is this very run, lastAlive is zero.
	started, lastAlive int64
	// rescue moves away something that is not ours.
	rescue func(path string) error
}

// undo reverses the steps, newest first. It goes on past a failure only as far
// as the files, so that one locked file does not hold up the rest.
func (u *undoer) undo(steps []step) error {
	var first error
	for i := range slices.Backward(steps) {
		s := &steps[i]
		if first != nil && s.Verb != moveOut && s.Verb != moveIn && s.Verb != makeFile {
			break
		}
		if err := u.undoStep(s); err != nil && first == nil {
			first = err
		}
	}
	return first
}

func (u *undoer) undoStep(s *step) error {
	switch s.Verb {
	case moveOut:
		return u.moveBack(s)
	case moveIn:
		if waiting, err := u.exists(s.Slot); waiting || err != nil {
			return err
		}
		return u.withdraw(s, func() error {
			// A disk cleaner may have removed the slot's folder, which was empty.
			return cmp.Or(u.mkdirAll(manifest.Parent(s.Slot), 0o700), u.move(s.Path, s.Slot, s.Path))
		})
	case makeFile:
		return u.withdraw(s, func() error { return u.remove(s.Path) })
	case makeDir:
		_, err := u.rmdir(s.Path)
		return err
	case dropDir:
		return u.restoreFolder(s.Path)
	case setAttrs:
		info, err := u.stat(s.Path)
		if info == nil || isLink(info) {
			return err
		}
		return u.setAttributes(s.Path, &manifest.File{Kind: kindOf(info), Mode: s.Mode, Time: s.Time})
	}
	return fmt.Errorf("the journal has the unknown step %q", s.Verb)
}

func (u *undoer) moveBack(s *step) error {
	if moved, err := u.exists(s.Slot); !moved {
		return err
	}
	if err := u.restoreFolder(manifest.Parent(s.Path)); err != nil {
		return err
	}
	if err := u.clear(s.Path); err != nil {
		return err
	}
	return u.move(s.Slot, s.Path, s.Path)
}

// restoreFolder makes path a real folder again, whatever has happened since.
func (u *undoer) restoreFolder(path string) error {
	if u.checkFolder(path) == nil {
		return nil
	}
	if err := u.restoreFolder(manifest.Parent(path)); err != nil {
		return err
	}
	if err := u.clear(path); err != nil {
		return err
	}
	return u.mkdir(path, 0o755)
}

func (u *undoer) clear(path string) error {
	if taken, err := u.exists(path); !taken {
		return err
	}
	return u.rescue(path)
}

// withdraw takes an incoming file away with remove, unless the user has made it
// theirs since the crash.
func (u *undoer) withdraw(s *step, remove func() error) error {
	info, err := u.stat(s.Path)
	if info == nil {
		return err
	}
	ours, err := u.stillOurs(s, info)
	if err != nil {
		return err
	}
	if !ours {
		return u.rescue(s.Path)
	}
	return remove()
}

func (u *undoer) stillOurs(s *step, info fs.FileInfo) (bool, error) {
	switch {
	case s.Verb == makeFile && info.IsDir():
		return false, nil
	case u.lastAlive == 0:
		return true, nil
	case s.Verb == makeFile:
		return u.leftByRun(s, info), nil
	case s.Sum == nil:
		return true, nil
	case kindOf(info) != manifest.Regular:
		return false, nil
	}
	sum, err := u.hash(s.Path, anySize, func(int) error { return nil })
	return sum.Matches(s.Sum), err
}

// leftByRun judges a file that was written in place. It may be half written, so no
// hash can tell. Its time is then the release's or the run's, and a write is not cut
// off within its first page.
func (u *undoer) leftByRun(s *step, info fs.FileInfo) bool {
	const page = 4 << 10
	if size := info.Size(); kindOf(info) == manifest.Regular && size > 0 && (size > s.Size || size < min(s.Size, page)) {
		return false
	}
	near := func(first, last int64) bool {
		return info.ModTime().After(time.Unix(0, first).Add(-pulseMargin)) && info.ModTime().Before(time.Unix(0, last).Add(pulseMargin))
	}
	return near(s.Time, s.Time) || near(u.started, u.lastAlive)
}
