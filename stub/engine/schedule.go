package engine

import (
	"fmt"
	"slices"
	"sort"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// slotsPerFolder keeps staging folders small. Wine searches the whole folder
// for each new name, and Linux locks it.
const slotsPerFolder = 256

// layout tells a schedule where things wait.
type layout struct {
	// old receives the outgoing files, and saved those that are the user's.
	old, saved string
	// staged returns where an incoming file waits, or "" to write it in place.
	staged func(i int, g *goal) string
	// whole says that staged also has the new folders, with all that they hold.
	whole bool
}

// schedule is a plan as steps.
type schedule struct {
	journal
	// writes are the files and links to make, and where.
	writes []write
	// shelves are the folders that the slots need.
	shelves []string
}

type write struct {
	*goal
	at string
}

func (s *schedule) slot(dir string, i int) string {
	shelf := fmt.Sprintf("%s/%x", dir, i/slotsPerFolder)
	if n := len(s.shelves); n == 0 || s.shelves[n-1] != shelf {
		s.shelves = append(s.shelves, shelf)
	}
	return fmt.Sprintf("%s/%x", shelf, i%slotsPerFolder)
}

// fill orders the plan: files out, then folders out, deepest first; folders in, then
// files in; and last the modes and times of folders, which the other steps disturb.
func (s *schedule) fill(p *plan, l layout) {
	changing := p.changingFolders()
	for _, n := range changing {
		s.out = append(s.out, openUp(n))
	}
	s.prepareSaved(p, l.saved)
	s.addDepartures(p, l)
	slices.Reverse(s.in) // what was respelled comes back, folders first
	s.addArrivals(p, l)
	for _, g := range p.retouched {
		n := p.at(g.file.Path)
		s.in = append(s.in, step{Verb: setAttrs, Path: g.file.Path, Mode: n.Mode, Time: noTime,
			file: &manifest.File{Mode: g.file.Mode, Time: noTime}})
	}
	s.closeFolders(p, changing)
}

func (p *plan) changingFolders() []*node {
	var folders []*node
	for _, n := range p.nodes {
		if n.changing && n.parent != nil {
			folders = append(folders, n)
		}
	}
	sort.Slice(folders, func(i, j int) bool { return folders[i].Path < folders[j].Path })
	return folders
}

// openUp records a folder's mode and time for undoing, and lets us write in it.
func openUp(n *node) step {
	s := step{Verb: setAttrs, Path: n.Path, Mode: n.Mode, Time: n.Time}
	if n.Mode&0o700 != 0o700 {
		s.file = folderWith(n.Mode | 0o700)
	}
	return s
}

// folderWith is the attributes of a folder that changes only its mode.
func folderWith(mode uint32) *manifest.File {
	return &manifest.File{Kind: manifest.Folder, Mode: mode, Time: noTime}
}

// openMode is the mode of a new folder while it is being filled.
func openMode(f *manifest.File) uint32 { return 0o700 | f.Mode&0o755 }

// prepareSaved makes the folders that will hold the user's files.
func (s *schedule) prepareSaved(p *plan, dir string) {
	made := map[string]bool{stateDir: true}
	var mkdir func(path string)
	mkdir = func(path string) {
		if !made[path] {
			made[path] = true
			mkdir(manifest.Parent(path))
			if path != savedDir || p.disk.checkFolder(path) != nil {
				s.out = append(s.out, step{Verb: makeDir, Path: path, Mode: 0o700})
			}
		}
	}
	for _, d := range p.departures {
		if d.fate == saved {
			mkdir(manifest.Parent(dir + "/" + d.Path))
		}
	}
}

func (s *schedule) addDepartures(p *plan, l layout) {
	sort.Slice(p.departures, func(i, j int) bool {
		a, b := p.departures[i], p.departures[j]
		if (a.Kind == manifest.Folder) != (b.Kind == manifest.Folder) {
			return b.Kind == manifest.Folder
		}
		return a.Path > b.Path
	})
	slots := 0
	for _, d := range p.departures {
		out := step{Verb: moveOut, Path: d.Path, together: d.Kind != manifest.Folder}
		switch d.fate {
		case emptied:
			out.Verb = dropDir
		case saved:
			out.Slot = l.saved + "/" + d.Path
		case discarded, respelled:
			out.Slot = s.slot(l.old, slots)
			slots++
		}
		if d.fate == discarded && d.Sum != nil {
			out.file = &d.File
		}
		if d.fate == respelled {
			s.in = append(s.in, step{Verb: moveIn, Path: d.goal.file.Path, Slot: out.Slot})
		}
		s.out = append(s.out, out)
	}
}

func (s *schedule) addArrivals(p *plan, l layout) {
	s.in = slices.Grow(s.in, len(p.arrivals))
	for _, g := range p.arrivals {
		if g.file.Kind == manifest.Folder && !l.whole {
			s.in = append(s.in, step{Verb: makeDir, Path: g.file.Path, Mode: openMode(g.file)})
		}
	}
	carried := map[string]bool{}
	for _, g := range p.arrivals {
		f := g.file
		if l.whole && !carried[manifest.Parent(f.Path)] || !l.whole && f.Kind != manifest.Folder {
			in := step{Verb: moveIn, Path: f.Path, Slot: l.staged(len(s.writes), g), Sum: f.Sum, together: true}
			at := in.Slot
			if at == "" {
				in, at = step{Verb: makeFile, Path: f.Path, Time: f.Time, Size: f.Size}, f.Path
			}
			s.in, s.writes = append(s.in, in), append(s.writes, write{g, at})
		}
		if l.whole && f.Kind == manifest.Folder {
			carried[f.Path] = true
		}
	}
}

// closeFolders gives folders their final modes and times, deepest first.
func (s *schedule) closeFolders(p *plan, changing []*node) {
	gone := map[*node]bool{}
	for _, d := range p.departures {
		gone[d.node] = d.fate != respelled
	}
	for _, n := range slices.Backward(changing) {
		if g := p.wanted[p.target.Fold(n.Path)]; n.Mode&0o700 != 0o700 && !gone[n] && (g == nil || g.file.Keep) {
			s.in = append(s.in, step{Verb: setAttrs, Path: n.Path, Mode: n.Mode | 0o700, Time: noTime, file: folderWith(n.Mode)})
		}
	}
	for _, g := range slices.Backward(p.goals) {
		if g.file.Kind != manifest.Folder || g.file.Keep || g.reach == settled {
			continue
		}
		last := step{Verb: setAttrs, Path: g.file.Path, Mode: openMode(g.file), Time: noTime, file: g.file, together: g.file.Mode&0o100 != 0}
		if n := p.at(g.file.Path); n != nil && n.Kind == manifest.Folder {
			if last.Mode, last.Time = n.Mode, n.Time; n.changing {
				last.Mode |= 0o700
			} else if manifest.Host.Windows() || n.Mode == g.file.Mode {
				continue
			}
		}
		s.in = append(s.in, last)
	}
}
