package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/stubsmith/stubsmith/lcp/document"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// recoveryPath is where a copy of the uninstaller waits while a run commits.
func recoveryPath() string {
	if manifest.Host.Windows() {
		return workDir + "/recover.exe"
	}
	return workDir + "/recover"
}

// HomeOf returns the install folder that a program would belong to as its
// uninstaller, or as the copy for recovery.
func HomeOf(program string) string {
	dir := filepath.Dir(program)
	if state := filepath.Dir(dir); filepath.Join(filepath.Dir(state), recoveryPath()) == program {
		return filepath.Dir(state)
	}
	return dir
}

// Recover clears up after an interrupted run, as every run does first.
func Recover(ctx context.Context, opt Options) (Report, error) {
	access := reading
	if _, err := os.Lstat(filepath.Join(opt.Dir, stateDir)); err == nil {
		access = changing // a killed run may have left no more than its lock
	}
	return perform(ctx, opt, access, "", func(r *run) error {
		if install := Peek(opt.Dir).Install; install != nil {
			r.report.From, r.report.To = install.App.Version, install.App.Version
		}
		r.report.UpToDate = !r.report.Recovered
		return nil
	})
}

// recover undoes the run whose journal is here, and removes what it left.
func (r *run) recover() error {
	if interrupted, err := r.disk.exists(workDir); !interrupted {
		return err
	}
	r.meter.start(Recovering, 0)
	r.Log("an earlier run was interrupted")
	r.report.Recovered = true
	info, err := r.disk.stat(journalPath)
	if err != nil {
		return err
	}
	j := new(journal)
	if info == nil {
		// Only tidying is left, which can do without the journal.
		_, _ = r.disk.readDocument(donePath, journalFormat, document.Value("run", &j.journalHead))
	} else if _, err = r.disk.readDocument(journalPath, journalFormat, j.fields()...); err == nil {
		err = r.undo(j, info.ModTime().UnixNano())
	}
	if err != nil {
		return unfinished(fmt.Errorf("cannot undo an interrupted run: %w", err))
	}
	if j.Made != "" {
		r.made = j.Made
	}
	return r.clean(j.Scope)
}

func unfinished(err error) error {
	e := AsError(err)
	e.Unfinished = true
	return e
}

// undo takes the folder back to where it was before the journal's run, and
// retires the journal. See undoer for lastAlive.
func (r *run) undo(j *journal, lastAlive int64) error {
	r.disk.forget("")
	u := &undoer{r.disk, j.Started, lastAlive, r.rescuer()}
	begun, err := r.disk.exists(emptiedPath)
	if err != nil {
		return err
	}
	if begun || j.Direct {
		if err := r.undoIncoming(j, u); err != nil {
			return err
		}
	}
	if err := u.undo(j.out); err != nil {
		return err
	}
	if err := r.disk.flush(touched(j.out)); err != nil {
		return err
	}
	r.Log("undid the run")
	return r.disk.move(journalPath, donePath, journalPath)
}

func (r *run) undoIncoming(j *journal, u *undoer) error {
	for _, c := range slices.Backward(j.Changes) {
		// A setting that cannot be restored must not keep the files in pieces.
		if err := r.System.Set(c.Setting, c.Before); err != nil {
			r.Log("cannot restore %s %s: %v", c.Kind, c.Path, err)
		}
	}
	if err := u.undo(j.in); err != nil {
		return err
	}
	if err := r.disk.flush(touched(j.in)); err != nil {
		return err
	}
	// From here on, what is under a name is no longer the incoming file.
	if err := r.disk.remove(emptiedPath); err != nil {
		return err
	}
	return r.disk.flush([]string{workDir})
}

// rescuer returns a function that moves a file of the user's to safety.
func (r *run) rescuer() func(path string) error {
	var dir string
	return func(path string) (err error) {
		if taken, _ := r.disk.exists(dir + "/" + path); dir == "" || taken {
			if dir, err = r.savedFolder(); err != nil {
				return err
			}
		}
		if err := r.disk.mkdirAll(manifest.Parent(dir+"/"+path), 0o700); err != nil {
			return err
		}
		r.Log("save %s in %s", path, dir)
		r.report.Saved, r.report.SavedIn = append(r.report.Saved, path), r.disk.name(dir)
		return r.disk.move(path, dir+"/"+path, path)
	}
}

// clean removes the work folder, whose journal must have been retired. That
// goes last, since it says which folders we made.
func (r *run) clean(scope manifest.Scope) error {
	// This can take long, so the recovery at logon stays arranged until it is done.
	if err := r.disk.removeAll(oldDir); err != nil {
		return err
	}
	if scope != "" {
		if err := r.System.Unwatch(r.disk.name(recoveryPath()), scope); err != nil {
			r.Log("cannot withdraw the recovery at logon: %v", err)
		}
	}
	entries, err := r.disk.list(workDir)
	if err != nil {
		return ignoreAbsent(err)
	}
	for _, entry := range entries {
		if path := workDir + "/" + entry.Path; path != donePath {
			if err := r.disk.removeEntry(path, entry.Kind); err != nil {
				return err
			}
		}
	}
	return r.disk.removeAll(workDir)
}
