package engine

import (
	"path"
	"slices"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// goal is a file, folder or link that the folder must end up with.
type goal struct {
	// file is also the row for the receipt. Planning may swap it for another.
	file    *manifest.File
	extents []manifest.Extent
	reach   reach
}

// reach says how much a run can do about a goal.
type reach uint8

const (
	supplied reach = iota // it has the content
	modeOnly              // it lacks the content, but may correct the mode
	settled               // it does not even look
)

// policy says what becomes of a file of ours that the user has edited.
type policy uint8

const (
	saveEdits      policy = iota // it is moved to the saved folder
	overwriteEdits               // it is discarded if we replace it: a repair
	leaveEdits                   // it stays: an uninstall
	ignoreEdits                  // no content is compared, and no file is spared: an extraction
)

// fate is what becomes of a node that leaves its place.
type fate uint8

const (
	discarded fate = iota
	saved
	emptied   // a folder that can be removed
	respelled // it comes back, under a name in other letter case
)

type departure struct {
	*node
	fate fate
	// goal is where a respelled node goes.
	goal *goal
}

// plan is the difference between a folder and a list of goals.
type plan struct {
	*survey
	policy policy
	owned  map[string]*manifest.File
	wanted map[string]*goal
	goals  []goal

	departures []departure
	// arrivals are the goals to create, each folder before what it holds.
	arrivals []*goal
	// retouched are files that are right but for their mode.
	retouched []*goal
	removed   []string
	left      []string
	// recognised says that a file here already had a goal's content.
	recognised bool
}

// makePlan compares the folder, in which have is ours, with want. Both lists
// have each folder before what it holds.
func makePlan(s *survey, have []*manifest.File, want []goal, policy policy, meter *meter) (*plan, error) {
	p := &plan{survey: s, policy: policy, goals: want,
		owned: make(map[string]*manifest.File, len(have)), wanted: make(map[string]*goal, len(want))}
	for _, f := range have {
		p.owned[s.target.Fold(f.Path)] = f
	}
	for i := range want {
		p.wanted[s.target.Fold(want[i].file.Path)] = &want[i]
	}
	dropped := slices.DeleteFunc(slices.Clone(have), func(f *manifest.File) bool {
		key := s.target.Fold(f.Path)
		return p.wanted[key] != nil || p.owned[key] != f
	})
	if err := p.look(dropped, meter); err != nil {
		return nil, err
	}
	for _, f := range slices.Backward(dropped) {
		if err := p.drop(f); err != nil {
			return nil, err
		}
	}
	for i := range want {
		if err := p.reach(&want[i]); err != nil {
			return nil, err
		}
	}
	p.disownFolders()
	return p, nil
}

// look examines all that the plan will judge.
func (p *plan) look(dropped []*manifest.File, meter *meter) error {
	var questions []question
	ask := func(path string, sizes [2]int64) error {
		n, err := p.find(path)
		if p.policy == ignoreEdits {
			sizes = [2]int64{-1, -1}
		}
		if n != nil {
			questions = append(questions, question{n, sizes})
		}
		return err
	}
	for _, f := range dropped {
		if err := ask(f.Path, [2]int64{sizeOf(f), -1}); err != nil {
			return err
		}
	}
	for _, g := range p.goals {
		if g.reach == settled {
			continue
		}
		sizes := [2]int64{sizeOf(g.file), sizeOf(p.owner(g.file.Path))}
		if g.reach == modeOnly || g.file.Keep {
			sizes = [2]int64{-1, -1}
		}
		if err := ask(g.file.Path, sizes); err != nil {
			return err
		}
	}
	return p.examine(questions, meter)
}

func (p *plan) owner(path string) *manifest.File { return p.owned[p.target.Fold(path)] }

// ours reports whether n is, provably, what we installed there.
func (p *plan) ours(n *node) bool {
	f := p.owner(n.Path)
	return f != nil && (n.SameContent(f) || p.policy == ignoreEdits && n.Kind != manifest.Folder)
}

// drop plans for something of ours that the new list lacks.
func (p *plan) drop(f *manifest.File) error {
	n := p.at(f.Path)
	switch {
	case n == nil:
	case n.Kind == manifest.Folder:
		if err := p.list(n); err != nil {
			return err
		}
		if f.Kind == manifest.Folder && !f.Keep && n.children == 0 {
			p.depart(n, emptied, nil)
		}
	case p.ours(n):
		p.depart(n, discarded, nil)
		p.removed = append(p.removed, f.Path)
	case p.belowFile(f.Path): // it is saved along with its folder
	case p.policy == leaveEdits || f.Keep || f.Kind == manifest.Folder:
		if p.policy != ignoreEdits {
			p.left = append(p.left, n.Path)
		}
	default:
		p.depart(n, saved, nil)
	}
	return nil
}

// belowFile reports whether a folder above path must make way for a file.
func (p *plan) belowFile(path string) bool {
	for dir := manifest.Parent(path); dir != ""; dir = manifest.Parent(dir) {
		if g := p.wanted[p.target.Fold(dir)]; g != nil {
			return g.file.Kind != manifest.Folder
		}
	}
	return false
}

// reach plans for one goal.
func (p *plan) reach(g *goal) error {
	if g.reach == settled {
		return nil
	}
	f, n := g.file, p.at(g.file.Path)
	switch {
	case g.reach == modeOnly:
		if n != nil && n.Kind == f.Kind && !f.Keep {
			p.retouch(g, n)
		}
	case n == nil:
		p.arrive(g)
	case f.Kind == manifest.Folder && n.Kind == manifest.Folder:
		p.stay(g, n)
	case f.Keep && f.Kind != manifest.Folder && n.Kind != manifest.Folder:
		p.stay(g, n)
		g.file = keptRow(f, p.owner(f.Path))
	case n.SameContent(f) && sameName(n, f) && !p.hidingChanges(f):
		p.recognised = p.recognised || f.Size > 0
		p.retouch(g, n)
	default:
		p.arrive(g)
		return p.displace(n, f)
	}
	return nil
}

// keptRow is the receipt's row for a file that we leave alone: it goes on
// describing what we once wrote.
func keptRow(f, earlier *manifest.File) *manifest.File {
	if earlier == nil || earlier.Kind != f.Kind {
		return f
	}
	row := *f
	row.Size, row.Sum, row.Target = earlier.Size, earlier.Sum, earlier.Target
	return &row
}

// hidingChanges reports whether the new release hides f and the installed one did
// not, or the reverse. The flag on disk is not asked: a user may set it at will.
func (p *plan) hidingChanges(f *manifest.File) bool {
	earlier := p.owner(f.Path)
	return earlier != nil && earlier.Hidden != f.Hidden
}

func sameName(n *node, f *manifest.File) bool { return path.Base(n.Path) == path.Base(f.Path) }

func (p *plan) stay(g *goal, n *node) {
	if !sameName(n, g.file) && p.policy != ignoreEdits {
		p.depart(n, respelled, g)
	}
}

func (p *plan) retouch(g *goal, n *node) {
	if n.Kind == manifest.Regular && !sameMode(n.Mode, g.file.Mode) {
		p.retouched = append(p.retouched, g)
	}
}

// displace plans for a node that is in f's way.
func (p *plan) displace(n *node, f *manifest.File) error {
	if err := p.list(n); err != nil {
		return err
	}
	sameKind := n.Kind == manifest.Regular && f.Kind == manifest.Regular
	switch {
	case n.Kind == manifest.Folder && n.children == 0:
		p.depart(n, emptied, nil)
	case n.Kind == manifest.Folder:
		p.depart(n, saved, nil)
	case p.ours(n), n.SameContent(f),
		p.policy == overwriteEdits && sameKind && p.owner(n.Path) != nil,
		p.policy == ignoreEdits && f.Kind != manifest.Folder:
		p.depart(n, discarded, nil)
	default:
		p.depart(n, saved, nil)
	}
	return nil
}

func (p *plan) depart(n *node, fate fate, g *goal) {
	p.departures = append(p.departures, departure{n, fate, g})
	n.parent.changing = true
	if fate != respelled {
		n.parent.children--
	}
	if n.Kind == manifest.Folder {
		n.changing = true // moving or restoring it needs its mode and time
	}
}

func (p *plan) arrive(g *goal) {
	p.arrivals = append(p.arrivals, g)
	if parent := p.at(manifest.Parent(g.file.Path)); parent != nil && parent.Kind == manifest.Folder {
		parent.changing = true
	}
}

// disownFolders marks the folders that were there before us, so that we never
// change or remove them. Those in a copy of the app itself are ours.
func (p *plan) disownFolders() {
	for i := range p.goals {
		g := &p.goals[i]
		if g.file.Kind != manifest.Folder {
			continue
		}
		n, earlier := p.at(g.file.Path), p.owner(g.file.Path)
		foreign := earlier == nil && (len(p.owned) > 0 || !p.recognised) || earlier != nil && earlier.Keep
		if p.policy == ignoreEdits {
			foreign = g.file.Keep
		}
		stays := n != nil && n.Kind == manifest.Folder || g.reach == settled
		if keep := foreign && stays; keep != g.file.Keep {
			row := *g.file
			row.Keep = keep
			g.file = &row
		}
	}
}
