package builder

import (
	"context"
	"fmt"
	"slices"

	"github.com/stubsmith/stubsmith/builder/xpack"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// unnamedFile stands for the file that a single-file patch does not name.
const unnamedFile = "(the file given to --file)"

func (l *Listing) addForeign(ctx context.Context, exe *xpack.Exe) error {
	if exe.Patch != nil {
		return l.addXPatch(ctx, exe.Patch)
	}
	for _, f := range exe.Setup.Files {
		row := listed(Change{File: manifest.File{Path: f.Path, Component: f.Component, Size: f.Size}}, "")
		row.CRC32 = fmt.Sprintf("%08x", f.CRC32)
		l.Files = append(l.Files, row)
	}
	return nil
}

func (l *Listing) addXPatch(ctx context.Context, p *xpack.Patch) error {
	changes := p.Changes
	if p.Form == xpack.SingleFile {
		changes = []xpack.Change{p.Single(unnamedFile)}
	}
	var update Update
	for i, c := range slices.Concat(changes, p.Extras) {
		size, err := c.Size(ctx)
		if err != nil {
			return err
		}
		change := Change{File: manifest.File{Path: c.Path, Size: size}, Op: c.Op, Stored: c.StoredSize}
		row := listed(change, "")
		if row.Extra = i >= len(changes); !row.Extra {
			update.Changes = append(update.Changes, change)
		}
		if c.Op == lcp.Modify {
			update.Needs = append(update.Needs, c.Path)
		}
		l.Files = append(l.Files, row)
	}
	// An opaque patch says how many files it deletes, but not which.
	for range p.Deleted - update.Count(lcp.Delete) {
		update.Changes = append(update.Changes, Change{Op: lcp.Delete})
	}
	slices.Sort(update.Needs)
	l.Updates = []Update{update}
	return nil
}

func (s *Summary) describeForeign(exe *xpack.Exe) {
	s.describeApp(&exe.App)
	s.AppID, s.Target, s.BackdropSize = "", "", exe.BackdropSize // the exe states neither
	for _, c := range exe.Commands {
		s.Commands = append(s.Commands, NamedCommand(c))
	}
	if setup := exe.Setup; setup != nil {
		s.Format, s.Layout, s.Codec, s.Parts = "xpack01", "solid", setup.Codec, setup.Sidecars
		return
	}
	p := exe.Patch
	s.Format, s.Kind, s.Layout, s.Codec, s.Checksums = "xpatch01", "patch", string(p.Form), p.Engine, p.VerifyMethod
	if p.Form == xpack.Opaque {
		s.Size = 0 // only the extra files' is known
	}
	for _, extra := range p.Extras {
		s.ExtraFiles = append(s.ExtraFiles, extra.Path)
	}
}
