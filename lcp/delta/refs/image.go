// Package refs predicts how the references in an x86-64 executable change
// when what they refer to moves. It knows no file format: the builder
// describes each executable as an Image.
package refs

import (
	"math"

	"github.com/stubsmith/stubsmith/lcp/delta/varint"
)

// Limits of the format.
const (
	MaxSize     = 1 << 30
	MaxSections = 128
	MaxRegions  = 1 << 18
	MaxCopies   = 1 << 19
	// FrameSize is how much of an executable is worked on at a time.
	FrameSize = 1 << 20
)

// Image describes an executable and the old one that it is copied from.
type Image struct {
	Old, New Layout
	// Limit is where the old one's addresses end. A greater value is a number.
	Limit uint32
	// Regions are the parts of the new one that hold references, in order.
	Regions []Region
}

// Layout says where an executable's bytes are once it is loaded.
type Layout struct {
	// Base is the low half of the pointer to address zero.
	Base uint32
	// Sections are in order of offset. Each runs up to the next.
	Sections []Section
}

// Section pairs an offset in the file with an address.
type Section struct{ Offset, Address uint32 }

// Address returns the address of the byte at offset.
func (l *Layout) Address(offset uint32) uint32 {
	for i := len(l.Sections) - 1; i >= 0; i-- {
		if s := l.Sections[i]; s.Offset <= offset {
			return offset - s.Offset + s.Address
		}
	}
	return offset
}

// Kind says what a region holds.
type Kind uint8

// The kinds of region.
const (
	// Code is x86-64 instructions.
	Code Kind = iota
	// FixedCode is code for a fixed address, whose constants may be addresses.
	FixedCode
	// Absolute words are addresses, or the low halves of pointers.
	Absolute
	// SelfRelative words count from their own address.
	SelfRelative
	// TableRelative words count from the start of their region.
	TableRelative
	// Frames is the records of an ELF file's .eh_frame.
	Frames
	kindCount
)

// Region is a range of offsets in the new executable.
type Region struct {
	Start, End int32
	Kind       Kind
}

// Write appends the description to w.
func (m *Image) Write(w *varint.Writer) {
	for _, l := range [...]Layout{m.Old, m.New} {
		w.Uint(uint64(l.Base >> 16))
		w.Count(len(l.Sections))
		var last Section
		for _, s := range l.Sections {
			w.Uint(uint64(s.Offset - last.Offset))
			w.Int(int64(int32(s.Address - s.Offset - (last.Address - last.Offset))))
			last = s
		}
	}
	w.Uint(uint64(m.Limit))
	w.Count(len(m.Regions))
	var end int32
	for _, r := range m.Regions {
		w.Count(int(r.Start - end))
		w.Uint(uint64(r.End-r.Start)<<4 | uint64(r.Kind))
		end = r.End
	}
}

// Read reads the description of an executable of size bytes, reusing m's
// memory. It reports whether all kinds were known; r tells of other faults.
func (m *Image) Read(r *varint.Reader, size int) (known bool) {
	for _, l := range [...]*Layout{&m.Old, &m.New} {
		l.Base, l.Sections = uint32(r.Count(math.MaxUint16))<<16, l.Sections[:0]
		var s Section
		for range r.Count(MaxSections) {
			step := uint32(r.Count(MaxSize))
			s = Section{Offset: s.Offset + step, Address: s.Address + step + uint32(r.Int())}
			l.Sections = append(l.Sections, s)
		}
	}
	m.Limit, m.Regions, known = uint32(r.Count(MaxSize)), m.Regions[:0], true
	for left, end := r.Count(MaxRegions), 0; left > 0 && !r.Failed(); left-- {
		start := end + r.Count(size-end)
		code := r.Uint()
		end = start + int(min(code>>4, uint64(size-start)))
		m.Regions = append(m.Regions, Region{Start: int32(start), End: int32(end), Kind: Kind(code & 15)})
		known = known && Kind(code&15) < kindCount
	}
	return known
}
