package engine

import (
	"fmt"
	"io"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/document"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// journalFormat is the version of the journals that this engine writes.
const journalFormat = 1

// journal lists all that a run is about to do, in a form from which any later
// run can undo it by looking at the disk alone.
type journal struct {
	journalHead
	// out steps clear the way, and all come before the in steps.
	out, in []step
}

type journalHead struct {
	Scope manifest.Scope `json:"scope"`
	// Made is as in a receipt.
	Made string `json:"made,omitempty"`
	// Programs are the hashes of the uninstallers and the recovery program.
	Programs []manifest.Sum `json:"programs"`
	// Direct says that nothing moves out, so files are written in place.
	Direct bool `json:"direct,omitempty"`
	// Started is when such a run began, in nanoseconds since 1970.
	Started int64    `json:"started,omitempty"`
	Changes []Change `json:"changes,omitempty"`
}

type verb string

const (
	moveOut  verb = "out"    // Path moves to Slot; done if Slot exists
	moveIn   verb = "in"     // Slot moves to Path; done if Slot is gone
	makeFile verb = "write"  // Path is written in place
	makeDir  verb = "mkdir"  // with Mode
	dropDir  verb = "rmdir"  // if it is empty
	setAttrs verb = "change" // from Mode and Time
)

type step struct {
	Verb verb   `json:"do"`
	Path string `json:"path"`
	Slot string `json:"slot,omitempty"`
	Mode uint32 `json:"mode,omitempty"`
	Time int64  `json:"time,omitempty"`
	// Sum, or for makeFile Size and Time, let recovery tell our incoming file from
	// a later edit of it.
	Size int64        `json:"size,omitempty"`
	Sum  manifest.Sum `json:"sha256,omitempty"`

	// file is what setAttrs changes to, or what moveOut expects to find.
	file *manifest.File
	// together marks a step that depends on no other such step of its verb: the move
	// of a file, or the last touch to a folder that can still be entered afterwards.
	together bool
}

func stepList(key string, steps *[]step) document.Field {
	row := func(i int) any { return &(*steps)[i] }
	return document.List(key, len(*steps), row, func(decode func(any) error) error {
		var s step
		if err := decode(&s); err != nil {
			return err
		}
		*steps = append(*steps, s)
		return s.check()
	})
}

func (j *journal) fields() []document.Field {
	return []document.Field{document.Value("run", &j.journalHead), stepList("out", &j.out), stepList("in", &j.in)}
}

func (j *journal) encode(w io.Writer) error { return document.Write(w, journalFormat, j.fields()...) }

// check makes sure that a step read from disk stays inside the folder.
func (s *step) check() error {
	rules := rulesFor("")
	if s.Verb == moveIn || s.Verb == moveOut {
		if !strings.HasPrefix(s.Slot, stateDir+"/") {
			return fmt.Errorf("%q is not a place of ours", s.Slot)
		}
		if err := manifest.CheckPath(s.Slot, rules); err != nil {
			return err
		}
	}
	return manifest.CheckPath(s.Path, rules)
}

// touched returns the folders whose entries the steps change, for flushing.
func touched(steps []step) []string {
	seen := map[string]bool{}
	var folders []string
	for i := range steps {
		for _, path := range []string{steps[i].Path, steps[i].Slot} {
			if dir := manifest.Parent(path); path != "" && !seen[dir] {
				seen[dir] = true
				folders = append(folders, dir)
			}
		}
	}
	return folders
}
