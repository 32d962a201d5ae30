package refs

import (
	"encoding/binary"
	"math/bits"
)

// site is a 32-bit field in a copy. Its value is its target less an origin,
// or if it is backward the origin less its target.
type site struct {
	oldOrigin, newOrigin uint32
	backward             bool
}

func (s site) target(origin, value uint32) uint32 {
	if s.backward {
		return origin - value
	}
	return origin + value
}

func (s site) oldTarget(was uint32) uint32   { return s.target(s.oldOrigin, was) }
func (s site) newTarget(value uint32) uint32 { return s.target(s.newOrigin, value) }

// value undoes newTarget.
func (s site) value(target uint32) uint32 {
	if s.backward {
		return s.newOrigin - target
	}
	return target - s.newOrigin
}

// absolute returns the site of an address or a pointer whose old value is was.
func (m *Image) absolute(was uint32) site {
	if was < m.Old.Base {
		return site{}
	}
	return site{oldOrigin: -m.Old.Base, newOrigin: -m.New.Base}
}

// relative returns the site of a word that counts from the new offset origin,
// in a copy that takes its bytes from shift further on.
func (m *Image) relative(origin, shift int32) site {
	return site{oldOrigin: m.Old.Address(uint32(origin + shift)), newOrigin: m.New.Address(uint32(origin))}
}

// Predict returns what moves make of an Absolute or SelfRelative word at the
// new offset at, which is copied from shift further on.
func (m *Image) Predict(moves *Moves, kind Kind, was uint32, at, shift int32) uint32 {
	s := m.absolute(was)
	if kind == SelfRelative {
		s = m.relative(at, shift)
	}
	return s.value(moves.Map(s.oldTarget(was)))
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
	settle(field []byte, s site, was, predicted uint32) uint32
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
	distance site
	// record is the offset of the next record in a region of Frames.
	record int64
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
		p.distance.oldOrigin = p.image.Old.Address(uint32(c.Old)) - uint32(c.New)
		p.distance.newOrigin = p.image.New.Address(uint32(c.New)) - uint32(c.New)
	}
}

// walk rewrites the references in the frame that starts at offset start.
func (p *predictor) walk(c coder, frame []byte, start int32) {
	end := start + int32(len(frame))
	for ; len(p.regions) > 0 && p.regions[0].Start < end; p.regions = p.regions[1:] {
		r := p.regions[0]
		from := max(r.Start, start)
		switch data := frame[from-start : min(r.End, end)-start]; r.Kind {
		case Code, FixedCode:
			p.walkCode(c, data, from, r.Kind)
		case Frames:
			p.walkFrames(c, data, from, r)
		default:
			p.walkWords(c, data, from, r)
		}
		if r.End > end {
			break
		}
	}
}

func (p *predictor) walkCode(c coder, code []byte, start int32, kind Kind) {
	for f := NextField(code, 0); f.Use != 0; f = NextField(code, f.End) {
		if f.Use == Constant && kind != FixedCode {
			continue
		}
		field, at, next := code[f.At:f.At+4], start+int32(f.At), uint32(start)+uint32(f.End)
		shift, copied := p.seek(at)
		switch {
		case copied && f.Use >= Table:
			was := c.was(field, at+shift)
			p.visit(c, field, p.image.absolute(was), was)
		case copied:
			p.visit(c, field, site{oldOrigin: next + p.distance.oldOrigin, newOrigin: next + p.distance.newOrigin}, c.was(field, at+shift))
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
		field := words[i : i+4]
		was := c.was(field, start+i+shift)
		s := p.image.absolute(was)
		switch r.Kind {
		case SelfRelative:
			s = p.image.relative(start+i, shift)
		case TableRelative:
			s = p.image.relative(r.Start, shift)
		}
		p.visit(c, field, s, was)
	}
}

// walkFrames follows records that begin with their size. Each counts back to a
// shared record, and on to its function and perhaps to an exception table.
func (p *predictor) walkFrames(c coder, data []byte, start int32, r Region) {
	const sharedAt, functionAt, extraSizeAt, tableAt = 4, 8, 16, 17
	if start == r.Start {
		p.record = int64(start)
	}
	for at := p.record - int64(start); at >= 0 && at+4 <= int64(len(data)); at = p.record - int64(start) {
		size := 4 + int64(load(data[at:]))
		record, offset := data[at:min(at+size, int64(len(data)))], int32(p.record)
		p.record += size
		p.visitRelative(c, record, sharedAt, offset, true)
		p.visitRelative(c, record, functionAt, offset, false)
		if len(record) > extraSizeAt && record[extraSizeAt] == 4 {
			p.visitRelative(c, record, tableAt, offset, false)
		}
	}
}

func (p *predictor) visitRelative(c coder, record []byte, i, offset int32, backward bool) {
	if int(i)+4 > len(record) {
		return
	}
	if shift, copied := p.seek(offset + i); copied {
		s := p.image.relative(offset+i, shift)
		s.backward = backward
		p.visit(c, record[i:], s, c.was(record[i:], offset+i+shift))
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

func (p *predictor) visit(c coder, field []byte, s site, was uint32) {
	old := s.oldTarget(was)
	m := &p.memos[uint64(old*0x9E3779B1)>>p.shift]
	if m.old != old {
		*m = memo{old: old, target: p.moves.Map(old)}
	}
	target := c.settle(field, s, was, m.target)
	right := target == m.target
	if !m.trusted {
		m.target = target
	}
	m.trusted = right
}

func load(field []byte) uint32         { return binary.LittleEndian.Uint32(field) }
func store(field []byte, value uint32) { binary.LittleEndian.PutUint32(field, value) }
