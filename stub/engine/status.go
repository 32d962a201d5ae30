package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stubsmith/stubsmith/lcp/document"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Status is what a glance at a folder tells.
type Status struct {
	// Install is nil if the folder has no readable receipt. After a crash it is the
	// one that the run was replacing.
	Install *Install
	// Backup is the version that a rollback would return to, or "".
	Backup string
	// Interrupted is the scope of a run that was cut short, or "".
	Interrupted manifest.Scope
	// programs are the hashes of those that may act as the uninstaller.
	programs []manifest.Sum
}

// Peek reads the start of a folder's receipt and journal. It takes no lock and
// reports no errors: a run will.
func Peek(dir string) Status {
	var s Status
	d, err := newDisk(dir)
	if err != nil || d.checkFolder(stateDir) != nil {
		return s
	}
	receipts := []string{receiptPath}
	if undoing, _ := d.exists(journalPath); undoing {
		receipts = append(receipts, outgoingReceipt) // which recovery will put back
	}
	for _, path := range receipts {
		var head receiptHead
		if found, err := d.readDocument(path, receiptFormat, document.Value("install", &head)); found && err == nil {
			s.Install, s.programs = &head.Install, append(s.programs, head.Uninstaller)
		}
	}
	var previous receiptHead
	if found, err := d.readDocument(backupDir+backupReceipt, receiptFormat, document.Value("install", &previous)); found && err == nil {
		s.Backup = previous.App.Version
	}
	for _, path := range []string{journalPath, donePath} {
		var head journalHead
		if found, err := d.readDocument(path, journalFormat, document.Value("run", &head)); found && err == nil {
			s.Interrupted, s.programs = head.Scope, append(s.programs, head.Programs...)
			if path == journalPath && head.Direct {
				s.Install = nil // recovery will take it away
			}
		}
	}
	return s
}

// Owns reports whether the program with that SHA-256 is this folder's
// uninstaller, or its copy for recovery.
func (s Status) Owns(program manifest.Sum) bool {
	for _, sum := range s.programs {
		if sum.Whole() && sum.Matches(program) {
			return true
		}
	}
	return false
}

// Vacant reports whether dir has no sign of an install, whole or broken.
func Vacant(dir string) bool {
	for _, path := range []string{receiptPath, workDir, manifest.Host.Uninstaller()} {
		if _, err := os.Lstat(filepath.Join(dir, path)); !errors.Is(err, fs.ErrNotExist) {
			return false
		}
	}
	return true
}

// CheckPlace returns why there can be no folder at dir, a full path, as far as a glance tells.
func CheckPlace(dir string) error {
	for ; ; dir = filepath.Dir(dir) {
		info, err := os.Stat(dir)
		switch top := dir == filepath.Dir(dir); {
		case err == nil && !info.IsDir():
			return fmt.Errorf("%s is a file, not a folder", dir)
		case top && errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("there is no drive %s", dir)
		case err == nil || top:
			return nil
		case manifest.Host.Windows():
			if err := manifest.CheckPath(filepath.Base(dir), manifest.Host); err != nil {
				return err
			}
		}
	}
}
