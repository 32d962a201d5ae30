package exe

import (
	"github.com/stubsmith/stubsmith/lcp/delta/prefix"
	"github.com/stubsmith/stubsmith/lcp/delta/refs"
)

// Regions returns the regions of file that hold references. Tables are found
// by trial: wherever words have changed just as the copies predict.
func Regions(image *refs.Image, old, file *File, copies []refs.Copy) []refs.Region {
	s := &survey{image: image, old: old, file: file}
	s.moves.Reset(image, copies)
	for _, c := range copies {
		s.scan(c)
	}
	s.close()
	regions := overlay(file.codeRegions(), s.regions)
	for _, r := range file.known {
		regions = overlay(regions, []refs.Region{r})
	}
	return regions
}

// survey grows one table at a time.
type survey struct {
	image     *refs.Image
	old, file *File
	moves     refs.Moves
	regions   []refs.Region
	// open is the table being grown, and hits counts its right predictions.
	open refs.Region
	hits int
	// harm is what the words since its end would lose by being in it.
	harm int
}

// A table is kept once it has minHits, and ends when its harm passes maxHarm.
// A right prediction of a changed word makes up for one and a half wrong ones.
const (
	minHits  = 3
	hitWorth = 3
	missHarm = 2
	maxHarm  = 32
)

func (s *survey) scan(c refs.Copy) {
	shift := c.Old - c.New
	for at, end := (c.New+3)&^3, c.New+c.Size; at+4 <= end; at += 4 {
		if s.hits == 0 {
			at += int32(prefix.Len(s.file.Data[at:end], s.old.Data[at+shift:])) &^ 3
			if at+4 > end {
				return
			}
		}
		s.try(at, shift)
	}
}

// try considers the word at offset at.
func (s *survey) try(at, shift int32) {
	was, is := s.old.word(int(at+shift)), s.file.word(int(at))
	if s.hits > 0 {
		right := s.predict(s.open.Kind, was, at, shift) == is
		if right && was != is {
			if s.harm = max(s.harm-hitWorth, 0); s.harm == 0 {
				s.open.End, s.hits = at+4, s.hits+1
			}
			return
		}
		if !right {
			s.harm += missHarm
		}
		if s.harm > maxHarm || at-s.open.End > s.patience(at) {
			s.close()
		}
	}
	if was == is || s.hits >= minHits {
		return
	}
	for _, kind := range [...]refs.Kind{refs.Absolute, refs.SelfRelative} {
		if s.predict(kind, was, at, shift) == is {
			s.open, s.hits, s.harm = refs.Region{Start: at, End: at + 4, Kind: kind}, 1, 0
			return
		}
	}
}

// patience is how many bytes a table at offset at may go without a hit.
func (s *survey) patience(at int32) int32 {
	if s.file.isCode(int(at)) {
		return 8
	}
	return 4096
}

func (s *survey) predict(kind refs.Kind, was uint32, at, shift int32) uint32 {
	return s.image.Predict(&s.moves, kind, was, at, shift)
}

func (s *survey) close() {
	// In code, calls pass for self-relative words.
	inCode := s.open.Kind != refs.Absolute && s.file.isCode(int(s.open.Start))
	if s.hits >= minHits && !inCode && len(s.regions) < refs.MaxRegions/2-2*refs.MaxSections {
		s.regions = append(s.regions, s.open)
	}
	s.hits = 0
}

func (f *File) isCode(at int) bool {
	for _, r := range f.code {
		if at >= r.Start && at < r.End {
			return true
		}
	}
	return false
}

func (f *File) codeRegions() (regions []refs.Region) {
	kind := refs.Code
	if f.fixedStart != 0 {
		kind = refs.FixedCode
	}
	for _, r := range f.code {
		regions = append(regions, refs.Region{Start: int32(r.Start), End: int32(r.End), Kind: kind})
	}
	return regions
}

// overlay returns the regions of top, and what they leave of those under them.
func overlay(under, top []refs.Region) (all []refs.Region) {
	var at int32
	fill := func(end int32) {
		for ; len(under) > 0 && under[0].Start < end; under = under[1:] {
			r := under[0]
			if from, to := max(at, r.Start), min(end, r.End); from < to {
				all = append(all, refs.Region{Start: from, End: to, Kind: r.Kind})
			}
			if r.End > end {
				break
			}
		}
	}
	for _, r := range top {
		fill(r.Start)
		all, at = append(all, r), r.End
	}
	fill(refs.MaxSize)
	return all
}
