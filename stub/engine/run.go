// Package engine takes a folder from one list of files to another, so that
// after a failure or a crash it holds exactly one of the two. Install, upgrade,
// patch, repair, rollback and uninstall are all such changes. docs/engine.md
// gives the invariants, and the order of writes that follows from them.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Options are what every run takes. Dir and System are required.
type Options struct {
	Dir    string
	System System
	// DryRun reports what the run would do.
	DryRun   bool
	Progress func(Progress)
	Log      func(format string, a ...any)
	// AskToClose names programs that use the app's files. It returns true to
	// look again. If it is nil or returns false, the run ends as Busy.
	AskToClose func(programs []string) bool

	// tamper lets this package's tests at the disk.
	tamper func(*disk)
}

// run is one use of a folder, from taking its lock to giving it back.
type run struct {
	Options
	ctx   context.Context
	disk  *disk
	meter *meter
	// made is the topmost folder that we made on the way to this one.
	made   string
	unlock func()
	report Report
}

// access is what a run needs of its folder.
type access int

const (
	reading  access = iota // it locks only if there is something to recover
	changing               // the folder must exist
	creating
)

// perform opens the folder, recovers it, and calls work.
func perform(ctx context.Context, opt Options, access access, scope manifest.Scope, work func(*run) error) (Report, error) {
	d, err := newDisk(opt.Dir)
	if err != nil {
		return Report{}, AsError(err)
	}
	if opt.tamper != nil {
		opt.tamper(d)
	}
	if opt.Log == nil {
		opt.Log = func(string, ...any) {}
	}
	if opt.DryRun {
		access = reading
	}
	r := &run{Options: opt, ctx: ctx, disk: d, meter: &meter{ctx: ctx, report: opt.Progress}}
	if err = r.open(access, scope); err == nil {
		err = work(r)
	}
	r.close()
	if err != nil {
		return r.report, AsError(err)
	}
	return r.report, nil
}

func (r *run) open(access access, scope manifest.Scope) error {
	if err := CheckPlace(r.disk.root); err != nil {
		return err
	}
	switch _, err := os.Stat(r.disk.native); {
	case err != nil && access != creating:
		return r.disk.explain("open", "", ignoreAbsent(err)) // the run will find nothing there
	case access == creating:
		if err := r.createRoot(scope); err != nil {
			return err
		}
	}
	if err := r.checkTrust(stateDir, receiptPath, workDir, journalPath, donePath); err != nil {
		return err
	}
	if interrupted, err := r.disk.exists(workDir); access == reading && !interrupted {
		return err
	}
	if err := r.lock(); err != nil {
		return err
	}
	return r.recover()
}

// createRoot makes the install folder. For the whole machine, it also sees to
// it that only administrators can write there.
func (r *run) createRoot(scope manifest.Scope) error {
	for dir := r.disk.root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(nativePath(dir)); err == nil {
			break
		}
		r.made = dir
	}
	if err := r.disk.do("create", "", func(full string) error { return os.MkdirAll(full, 0o755) }); err != nil {
		return err
	}
	if scope != manifest.ScopeMachine {
		return nil
	}
	if r.made != "" {
		return r.protect(r.disk.root)
	}
	entries, err := r.disk.list("")
	if err = ignoreAbsent(err); len(entries) == 0 && err == nil {
		return r.System.Protect(r.disk.root)
	}
	return errors.Join(err, r.checkFitFor(scope))
}

// checkFitFor checks that a folder that exists can hold an install of that scope.
func (r *run) checkFitFor(scope manifest.Scope) error {
	if scope != manifest.ScopeMachine {
		return nil
	}
	if err := r.System.Trust(r.disk.root); err != nil {
		return fmt.Errorf("an install for all users needs a folder that only administrators can change: %w", err)
	}
	return nil
}

// protect protects the folders that we made, from the topmost down to dir.
func (r *run) protect(dir string) error {
	if dir != r.made {
		if err := r.protect(filepath.Dir(dir)); err != nil {
			return err
		}
	}
	return r.System.Protect(dir)
}

func (r *run) checkTrust(paths ...string) error {
	for _, path := range paths {
		found, err := r.disk.exists(path)
		if found {
			err = r.System.Trust(r.disk.name(path))
		}
		if ignoreAbsent(err) != nil {
			return err
		}
	}
	return nil
}

func (r *run) lock() error {
	var err error
	// A run that is just ending may remove the state folder under our hands.
	for range 3 {
		r.disk.forget("")
		if err = r.disk.mkdirAll(stateDir, 0o755); err == nil {
			r.unlock, err = lockFile(r.disk.full(lockPath))
			err = r.disk.explain("lock", lockPath, err)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if isLocked(err) {
		r.made = "" // the other run is using it
		return failf(Busy, "another setup is at work in %s", r.disk.root)
	}
	return err
}

// close gives back the lock. If no install remains, the folders that we made go
// too, as far as they are empty.
func (r *run) close() {
	if r.unlock != nil {
		r.unlock()
		if gone, _ := r.disk.rmdir(stateDir); !gone {
			return
		}
	}
	for dir := r.disk.root; r.made != ""; dir = filepath.Dir(dir) {
		err := r.disk.do("remove", "", func(string) error { return removeFolder(nativePath(dir)) })
		// If the install was moved, only its own folder is still ours.
		if ignoreAbsent(err) != nil || !strings.HasPrefix(dir, r.made+string(filepath.Separator)) {
			return
		}
	}
}

// readReceipt returns the folder's receipt, or nil. See disk.readReceipt for like.
func (r *run) readReceipt(like []manifest.File) (*receipt, error) {
	old, err := r.disk.readReceipt(receiptPath, like)
	if old == nil {
		return nil, err
	}
	if err := r.checkFitFor(old.Scope); err != nil {
		return nil, err
	}
	r.report.From, r.made = old.App.Version, old.Made
	return old, nil
}

// soundReceipt is readReceipt for a run that can do without a damaged one.
func (r *run) soundReceipt(like []manifest.File) (*receipt, error) {
	old, err := r.readReceipt(like)
	if errors.Is(err, errBadReceipt) {
		r.Log("judging the files by their content alone: %v", err)
		return nil, nil
	}
	return old, err
}

// installed returns the receipt of the app with that id, or with "" of any app.
func (r *run) installed(id string) (*receipt, error) {
	old, err := r.readReceipt(nil)
	switch {
	case errors.Is(err, errBadReceipt):
		return nil, fmt.Errorf("%w; running the full installer writes a new one", err)
	case err != nil:
		return nil, err
	case old == nil:
		return nil, failf(WrongInstall, "nothing is installed in %s", r.disk.root)
	case id != "" && !strings.EqualFold(id, old.App.ID):
		return nil, otherApp(WrongInstall, r.disk.root, &old.App)
	}
	return old, nil
}

// savedFolder names a new folder for the user's files that are in our way.
func (r *run) savedFolder() (string, error) {
	stamp := savedDir + "/" + time.Now().UTC().Format("2006-01-02_150405Z")
	for name, n := stamp, 2; ; name, n = fmt.Sprintf("%s_%d", stamp, n), n+1 {
		if taken, err := r.disk.exists(name); !taken {
			return name, err
		}
	}
}
