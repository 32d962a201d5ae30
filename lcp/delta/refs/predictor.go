package refs

import (
	"encoding/binary"
	"math/bits"
)

// Site is a 32-bit field in a copy. Its value is its target less an origin,
// or with Backward set the origin less its target.
type Site struct {
	OldOrigin, NewOrigin uint32
	Backward             bool
}

// Target returns the old address that the field's old value referred to.
func (s Site) Target(was uint32) uint32 {
	if s.Backward {
		return s.OldOrigin - was
	}
	return s.OldOrigin + was
}

// Value returns the field's new value for a target.
func (s Site) Value(target uint32) uint32 {
	if s.Backward {
		return s.NewOrigin - target
	}
	return target - s.NewOrigin
}

// WordSite returns the site for a word of the given kind whose old value is
// was. Words that count from somewhere do so from the new offset origin, which
// is shift before its old one.
func (m *Image) WordSite(kind Kind, was uint32, origin, shift int32) Site {
	switch {
	case kind != Absolute:
		return Site{m.Old.Address(uint32(origin + shift)), m.New.Address(uint32(origin)), kind == Backward}
	case was >= m.Old.Base:
		return Site{OldOrigin: -m.Old.Base, NewOrigin: -m.New.Base}
	}
	return Site{}
}

// memo is the latest news of an old target. It corrects the moves, which know
// nothing of variables that take no room in the file.
type memo struct {
	old, target uint32
	// trusted says that the last prediction was right, so that one wrong one
	// is taken for an edit and not for a move.
	trusted bool
}

const maxMemoBits = 18

// Memory returns an upper bound on what a Predictor and its Image hold, given
// bounds on the count of copies and of regions.
func Memory(copies, regions int) int64 {
	return 12<<maxMemoBits + 48*int64(min(copies, MaxCopies)) + 16*int64(min(regions, MaxRegions))
}

// coder is one direction of the transform.
type coder interface {
	// was returns the old value of field, which is at the given old offset.
	was(field []byte, old int32) uint32
	// settle rewrites field and returns its true target.
	settle(field []byte, site Site, was, predicted uint32) uint32
	// literal rewrites a field that counts from origin and is in no copy.
	literal(field []byte, origin uint32)
}

// predictor walks the references of an executable, frame by frame.
type predictor struct {
	image *Image
	moves Moves
	memos []memo
	shift int
	// copies and regions are those that have not been passed yet.
	copies  []Copy
	regions []Region
	// distance is from an offset to its address, for the first of copies.
	distance Site
}

func (p *predictor) reset(image *Image, copies []Copy, size int) {
	p.image, p.copies, p.regions = image, copies, image.Regions
	p.moves.Reset(image, copies)
	memoBits := min(bits.Len(uint(size/32)), maxMemoBits)
	if p.memos == nil {
		p.memos = make([]memo, 1<<maxMemoBits)
	}
	p.memos, p.shift = p.memos[:1<<memoBits], 32-memoBits
	clear(p.memos)
	p.measure()
}

func (p *predictor) measure() {
	if len(p.copies) > 0 {
		c := p.copies[0]
		p.distance.OldOrigin = p.image.Old.Address(uint32(c.Old)) - uint32(c.New)
		p.distance.NewOrigin = p.image.New.Address(uint32(c.New)) - uint32(c.New)
	}
}

// walk rewrites the references in the frame that starts at offset start.
func (p *predictor) walk(c coder, frame []byte, start int32) {
	end := start + int32(len(frame))
	for ; len(p.regions) > 0 && p.regions[0].Start < end; p.regions = p.regions[1:] {
		r := p.regions[0]
		if from := max(r.Start, start); r.Kind == Code {
			p.walkCode(c, frame[from-start:], from, min(r.End, end))
		} else {
			p.walkWords(c, frame[from-start:min(r.End, end)-start], from, r)
		}
		if r.End > end {
			break
		}
	}
}

func (p *predictor) walkCode(c coder, code []byte, start, end int32) {
	code = code[:end-start]
	for f := NextField(code, 0); f.Use != 0; f = NextField(code, f.End) {
		field, at, next := code[f.At:f.At+4], start+int32(f.At), uint32(start)+uint32(f.End)
		shift, copied := p.seek(at)
		switch {
		case copied && f.Use == Table:
			was := c.was(field, at+shift)
			p.visit(c, field, p.image.WordSite(Absolute, was, 0, 0), was)
		case copied:
			p.visit(c, field, Site{OldOrigin: next + p.distance.OldOrigin, NewOrigin: next + p.distance.NewOrigin}, c.was(field, at+shift))
		case f.Use == Call || f.Use == Operand:
			c.literal(field, p.image.New.Address(next))
		}
	}
}

func (p *predictor) walkWords(c coder, words []byte, start int32, r Region) {
	for i := (r.Start - start) & 3; int(i)+4 <= len(words); i += 4 {
		shift, copied := p.seek(start + i)
		if !copied {
			continue
		}
		field, origin := words[i:i+4], start+i
		if r.Kind == TableRelative {
			origin = r.Start
		}
		was := c.was(field, start+i+shift)
		site := p.image.WordSite(r.Kind, was, origin, shift)
		p.visit(c, field, site, was)
	}
}

// seek reports whether the field at offset at lies in one copy, and if so how
// far on its old offset is.
func (p *predictor) seek(at int32) (shift int32, copied bool) {
	for len(p.copies) > 0 {
		c := p.copies[0]
		if at < c.New+c.Size {
			return c.Old - c.New, at >= c.New && at+4 <= c.New+c.Size
		}
		p.copies = p.copies[1:]
		p.measure()
	}
	return 0, false
}

func (p *predictor) visit(c coder, field []byte, site Site, was uint32) {
	old := site.Target(was)
	m := &p.memos[uint64(old*0x9E3779B1)>>p.shift]
	if m.old != old {
		*m = memo{old: old, target: p.moves.Map(old)}
	}
	target := c.settle(field, site, was, m.target)
	right := target == m.target
	if !m.trusted {
		m.target = target
	}
	m.trusted = right
}

func load(field []byte) uint32         { return binary.LittleEndian.Uint32(field) }
func store(field []byte, value uint32) { binary.LittleEndian.PutUint32(field, value) }
