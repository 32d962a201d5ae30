// Package exe finds the references in x86-64 PE and ELF files. A mistake here
// makes a patch larger, never wrong.
package exe

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/stubsmith/stubsmith/lcp/delta/refs"
)

// Range is a range of offsets in a file.
type Range struct{ Start, End int }

// File is an executable in memory. Its zero value is one with no bytes.
type File struct {
	Data   []byte
	Layout refs.Layout
	// code has the ranges of instructions, in order.
	code []Range
	// Limit is where its addresses end.
	Limit uint32
	// fixedStart is where the addresses start, if they may be constants in code.
	fixedStart uint32
	// known has the regions that the headers tell of, besides code.
	known []refs.Region
	// tables finds the references outside code.
	tables func()
	// references has those in tables, then from inCode on those in code.
	references []reference
	inCode     int
	masked     bool
}

// reference is a 32-bit field, with its value and the address that means.
type reference struct {
	at            int32
	value, target uint32
}

// Likely reports whether a file that starts with head may be an executable.
func Likely(head []byte) bool {
	return bytes.HasPrefix(head, []byte("MZ")) || bytes.HasPrefix(head, []byte("\x7fELF"))
}

// Parse returns data as an x86-64 executable, or nil if it is not one.
func Parse(data []byte) *File {
	if !Likely(data) || len(data) > refs.MaxSize {
		return nil
	}
	f := &File{Data: data}
	if !f.parsePE() && !f.parseELF() || len(f.Layout.Sections) > refs.MaxSections {
		return nil
	}
	f.tidy()
	if len(f.code) == 0 {
		return nil
	}
	return f
}

// clip returns what the file has of size bytes at offset.
func (f *File) clip(offset, size uint64) Range {
	start := min(offset, uint64(len(f.Data)))
	return Range{int(start), int(start + min(size, uint64(len(f.Data))-start))}
}

// tidy sorts the sections and the code, and drops what adds nothing to them.
func (f *File) tidy() {
	slices.SortStableFunc(f.Layout.Sections, func(a, b refs.Section) int { return cmp.Compare(a.Offset, b.Offset) })
	f.Layout.Sections = slices.CompactFunc(f.Layout.Sections, func(a, b refs.Section) bool { return a.Address-a.Offset == b.Address-b.Offset })
	slices.SortStableFunc(f.code, func(a, b Range) int { return a.Start - b.Start })
	kept, end := f.code[:0], 0
	for _, r := range f.code {
		if r.Start >= end && r.End > r.Start && len(kept) < refs.MaxSections {
			kept, end = append(kept, r), r.End
		}
	}
	f.code = kept
}

// Run returns how many bytes from offset on have consecutive addresses.
func (f *File) Run(offset int) int {
	for _, s := range f.Layout.Sections {
		if int(s.Offset) > offset {
			return int(s.Offset) - offset
		}
	}
	return math.MaxInt
}

func (f *File) word(at int) uint32 { return binary.LittleEndian.Uint32(f.Data[at:]) }

// note records the field at offset at, which counts from origin.
func (f *File) note(at int, origin uint32) {
	// Sections that overlap could otherwise have each word noted many times.
	if len(f.references) < len(f.Data)/4 {
		f.references = append(f.references, reference{int32(at), f.word(at), origin + f.word(at)})
	}
}

// notePointers records the aligned 64-bit values in r that point into the file,
// given the pointer to address zero.
func (f *File) notePointers(r Range, base uint64) {
	// Small numbers are common, and the headers are rarely pointed to.
	const headers = 4096
	for at := (r.Start + 7) &^ 7; at+8 <= r.End; at += 8 {
		if address := binary.LittleEndian.Uint64(f.Data[at:]) - base; address >= uint64(f.fixedStart)+headers && address < uint64(f.Limit) {
			f.note(at, -f.Layout.Base)
		}
	}
}

func (f *File) noteCode(r Range) {
	code, address := f.Data[r.Start:r.End], f.Layout.Address(uint32(r.Start))
	for field := refs.NextField(code, 0); field.Use != 0; field = refs.NextField(code, field.End) {
		if at := r.Start + field.At; field.Use < refs.Table {
			f.note(at, address+uint32(field.End))
		} else if f.fixedStart != 0 && f.word(at) >= f.fixedStart && f.word(at) < f.Limit {
			f.note(at, 0)
		}
	}
}

// Mask sets every reference to zero, until Restore.
func (f *File) Mask() {
	if f.masked {
		return
	}
	f.tables()
	slices.SortFunc(f.references, func(a, b reference) int { return int(a.at - b.at) })
	f.inCode, f.masked = len(f.references), true
	for _, r := range f.code {
		f.noteCode(r)
	}
	for _, r := range f.references {
		f.set(r, 0)
	}
}

func (f *File) set(r reference, value uint32) { binary.LittleEndian.PutUint32(f.Data[r.at:], value) }

// Label sets the references of a masked file to what label makes of their
// targets. It returns the ranges, in order, that this has affected.
func (f *File) Label(label func(address uint32) uint32) []Range {
	for _, r := range f.references {
		f.set(r, label(r.target))
	}
	var tables, all []Range
	for _, r := range f.references[:f.inCode] {
		tables = extend(tables, f.clip(uint64(max(r.at-margin, 0)), 2*margin))
	}
	for _, r := range slices.SortedFunc(slices.Values(append(tables, f.code...)), func(a, b Range) int { return a.Start - b.Start }) {
		all = extend(all, r)
	}
	return all
}

// margin is how far from a reference its label may change the alignment.
const margin = 16 << 10

func extend(ranges []Range, r Range) []Range {
	if n := len(ranges) - 1; n >= 0 && r.Start <= ranges[n].End {
		ranges[n].End = max(ranges[n].End, r.End)
		return ranges
	}
	return append(ranges, r)
}

// Restore undoes Mask and Label.
func (f *File) Restore() {
	for _, r := range f.references {
		f.set(r, r.value)
	}
	f.references, f.inCode, f.masked = nil, 0, false
}
