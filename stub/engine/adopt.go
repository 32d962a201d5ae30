package engine

import (
	"slices"
	"sort"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// candidate is a release that a folder without a receipt might hold.
type candidate struct {
	base  *manifest.Base
	files []*manifest.File
	// proof lists the files whose content must be as shipped.
	proof []*manifest.File
}

// candidates returns the bases, those with most to prove first: a folder may
// pass for a newer base only because its differences go unexamined. The new
// release itself comes last.
func candidates(m *manifest.Manifest) []candidate {
	var list []candidate
	current := candidate{base: &manifest.Base{Version: m.App.Version}, files: slices.DeleteFunc(pointers(m.Files), (*manifest.File).Bundled)}
	for i := range m.Bases {
		base := &m.Bases[i]
		list = append(list, candidate{base, pointers(m.Before(base)), pointers(base.Old)})
		for _, w := range base.Writes {
			current.proof = append(current.proof, &m.Files[w.File])
		}
	}
	for _, c := range m.App.Components {
		current.base.Components = append(current.base.Components, c.ID)
	}
	// What only other bases have written is already new in this one.
	for i := range list {
		unwritten := byPath(list[i].files)
		for _, f := range current.proof {
			if g := unwritten[f.Path]; g != nil && g.Key() == f.Key() && g.SameContent(f) {
				list[i].proof = append(list[i].proof, g)
			}
		}
	}
	sort.SliceStable(list, func(i, j int) bool { return len(list[i].base.Old) > len(list[j].base.Old) })
	return append(list, current)
}

// optional reports whether f may be absent or edited in a sound install.
func optional(f *manifest.File) bool { return f.Keep || f.Kind != manifest.Regular || f.Bundled() }

// Recognise tells by the folder's files which version the patch m meets, and which
// of the new release's components follow from those that are there. Only the paths
// that matter are compared, and only if m has several bases. version is "" if none fits.
func (x *Extraction) Recognise(m *manifest.Manifest, matters func(path string) bool) (version string, components []string, err error) {
	s, a := newSurvey(x.run.disk, ""), &applier{manifest: m}
	for _, c := range candidates(m) {
		c.proof = slices.DeleteFunc(c.proof, func(f *manifest.File) bool { return len(m.Bases) == 1 || !matters(f.Path) })
		if _, err := c.missing(s); err != nil { // which lists the folders
			return "", nil, err
		}
		if old, _, err := a.prove(&c, s, x.run.meter); err != nil {
			return "", nil, err
		} else if old != nil {
			return c.base.Version, m.App.Carry(&old.App, old.Components), nil
		}
	}
	return "", nil, nil
}

// Fits reports whether dir has, by name, the files of a release that the patch
// m knows.
func Fits(dir string, m *manifest.Manifest) bool {
	d, err := newDisk(dir)
	if err != nil {
		return false
	}
	s := newSurvey(d, m.App.Target)
	return slices.ContainsFunc(candidates(m), func(c candidate) bool {
		missing, err := c.missing(s)
		return err == nil && len(missing) == 0
	})
}

// missing returns the base's files that are not there by name. A release that
// has none to look for is never found.
func (c *candidate) missing(s *survey) (missing []*manifest.File, err error) {
	found := false
	for _, f := range c.files {
		n, err := s.find(f.Path)
		if err != nil {
			return nil, err
		}
		if n == nil && f.Component == "" && !optional(f) {
			missing = append(missing, f)
		}
		found = found || n != nil && f.Kind == manifest.Regular
	}
	if !found {
		return c.files, nil
	}
	return missing, nil
}

// adopt recognises an install by its files, and returns the receipt that it
// would have had.
func (a *applier) adopt(r *run) (*receipt, *manifest.Base, error) {
	app := &a.manifest.App
	s := newSurvey(r.disk, app.Target)
	var nearest []*manifest.File
	var version string
	for _, c := range candidates(a.manifest) {
		wrong, err := c.missing(s)
		if err == nil && len(wrong) == 0 {
			var old *receipt
			if old, wrong, err = a.prove(&c, s, r.meter); old != nil {
				r.Log("found version %s by its files", c.base.Version)
				r.report.From = c.base.Version
				return old, c.base, r.checkFitFor(a.Scope)
			}
		}
		if err != nil {
			return nil, nil, err
		}
		if c.base.Version != app.Version && (nearest == nil || len(wrong) < len(nearest)) {
			nearest, version = wrong, c.base.Version
		}
	}
	return nil, nil, failf(WrongInstall, "found no install of %s %s in %s: %s", app.Name, version, r.disk.root, s.complain(nearest))
}

// prove returns the candidate's receipt, or else the files that speak against it.
func (a *applier) prove(c *candidate, s *survey, meter *meter) (*receipt, []*manifest.File, error) {
	old := new(receipt)
	old.Install = Install{App: a.manifest.App, Scope: a.Scope, Shortcuts: a.Shortcuts}
	old.App.Version, old.App.Components = c.base.Version, nil
	for _, id := range c.base.Components {
		old.App.Components = append(old.App.Components, manifest.Component{ID: id})
	}
	var err error
	if old.Components, err = c.components(s, meter); err != nil {
		return nil, nil, err
	}
	unselected := func(f *manifest.File) bool { return !f.In(old.Components) }
	proof := slices.DeleteFunc(slices.Clone(c.proof), func(f *manifest.File) bool { return unselected(f) || optional(f) })
	if wrong, err := s.differing(proof, meter); err != nil || len(wrong) > 0 {
		return nil, wrong, err
	}
	old.files = slices.DeleteFunc(slices.Clone(c.files), unselected)
	for i, f := range old.files {
		// A patch carries no old times, and a rollback would need them.
		if n := s.at(f.Path); n != nil && !n.vague && f.Time == 0 {
			row := *f
			row.Time, old.files[i] = n.Time, &row
		}
	}
	return old, nil, nil
}

// components returns those that have a file here. Where several ship one path,
// only the content can tell whose it is.
func (c *candidate) components(s *survey, meter *meter) ([]string, error) {
	shippers := map[string]int{}
	present := slices.DeleteFunc(slices.Clone(c.files), func(f *manifest.File) bool {
		return f.Component == "" || f.Kind != manifest.Regular || s.at(f.Path) == nil
	})
	for _, f := range present {
		shippers[f.Path]++
	}
	found := map[string]bool{}
	var rivals []*manifest.File
	for _, f := range present {
		if shippers[f.Path] == 1 {
			found[f.Component] = true
		} else {
			rivals = append(rivals, f)
		}
	}
	ruledOut := map[string]bool{}
	for _, f := range rivals {
		wrong, err := s.differing([]*manifest.File{f}, meter)
		if err != nil {
			return nil, err
		}
		if len(wrong) == 0 {
			found[f.Component] = true
		} else if !f.Keep {
			ruledOut[f.Component] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(c.base.Components), func(id string) bool { return !found[id] || ruledOut[id] }), nil
}
