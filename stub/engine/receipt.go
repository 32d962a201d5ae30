package engine

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/document"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// The engine's own files, in the install folder.
const (
	stateDir    = manifest.StateDir
	lockPath    = stateDir + "/lock"
	receiptPath = stateDir + "/receipt.json"
	savedDir    = stateDir + "/saved"

	workDir = stateDir + "/work"
	newDir  = workDir + "/new"
	oldDir  = workDir + "/old"
	// A journal is written as a draft, named when whole, and renamed when done.
	draftPath   = workDir + "/draft.json"
	journalPath = workDir + "/journal.json"
	donePath    = workDir + "/done.json"
	// emptiedPath exists while the journal's In steps may have begun.
	emptiedPath = workDir + "/emptied"

	// backupDir is oldDir, kept, with the outgoing receipt and an index added.
	backupDir     = stateDir + "/backup"
	backupReceipt = "/receipt.json"
	backupIndex   = "/index.json"
)

// receiptFormat is the version of the receipts that this engine writes.
const receiptFormat = 1

// receipt records an install. Whatever it does not list is not ours.
type receipt struct {
	receiptHead
	// files have no extents. A folder marked Keep was there before us.
	files []*manifest.File
}

type receiptHead struct {
	Install
	// Made is the topmost folder that we made on the way to the install folder.
	Made string `json:"made,omitempty"`
	// Uninstaller is the SHA-256 of the program that may act as one here.
	Uninstaller manifest.Sum `json:"uninstaller"`
	Signed      bool         `json:"signed,omitempty"`
}

func (r *receipt) encode(w io.Writer) error {
	row := func(i int) any {
		f := *r.files[i]
		f.Extents = nil
		return &f
	}
	return document.Write(w, receiptFormat, document.Value("install", &r.receiptHead), document.List("files", len(r.files), row, nil))
}

// errBadReceipt marks a receipt that is there but makes no sense.
var errBadReceipt = errors.New("is damaged")

// readReceipt returns nil if there is none. Given a release that is likely to
// be much the same, it shares the rows that are equal, to save memory.
func (d *disk) readReceipt(path string, like []manifest.File) (*receipt, error) {
	r := new(receipt)
	add := func(decode func(any) error) error {
		f := new(manifest.File)
		if err := decode(f); err != nil {
			return err
		}
		for len(like) > 0 && like[0].Path < f.Path {
			like = like[1:]
		}
		if len(like) > 0 && sameRow(f, &like[0]) {
			f = &like[0]
		}
		r.files = append(r.files, f)
		return checkOwned(f.Path, r.App.Target)
	}
	found, err := d.readDocument(path, receiptFormat, document.Value("install", &r.receiptHead), document.List("files", 0, nil, add))
	if !found || err != nil {
		return nil, err
	}
	return r, nil
}

func (d *disk) readDocument(path string, format int, fields ...document.Field) (found bool, err error) {
	err = d.read(path, func(f io.Reader) error {
		found = true
		err := document.Read(f, format, fields...)
		var unreadable *fs.PathError
		if err == nil || errors.Is(err, document.ErrNewer) || errors.As(err, &unreadable) {
			return d.explain("read", path, err)
		}
		return fmt.Errorf("%s %w: %w", d.name(path), errBadReceipt, err)
	})
	return found, ignoreAbsent(err)
}

// checkOwned checks a path from a receipt as one from a pack is checked.
func checkOwned(path string, target manifest.Target) error {
	if top, _, _ := strings.Cut(path, "/"); strings.EqualFold(top, stateDir) {
		return fmt.Errorf("%q is not a file of a release", path)
	}
	return manifest.CheckPath(path, rulesFor(target))
}

// rulesFor returns the target whose rules for names hold here. On Windows they
// are Windows's, whatever a release or a receipt claims.
func rulesFor(target manifest.Target) manifest.Target {
	if manifest.Host.Windows() {
		return manifest.Host
	}
	return target
}

func sameRow(a, b *manifest.File) bool {
	return a.Key() == b.Key() && a.SameContent(b) && len(a.Sum) == len(b.Sum) &&
		a.Mode == b.Mode && a.Time == b.Time && a.Keep == b.Keep && a.Hidden == b.Hidden
}
