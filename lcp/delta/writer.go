package delta

import (
	"math"
	"math/bits"

	"github.com/stubsmith/stubsmith/lcp/delta/deflate"
	"github.com/stubsmith/stubsmith/lcp/delta/prefix"
	"github.com/stubsmith/stubsmith/lcp/delta/refs"
	"github.com/stubsmith/stubsmith/lcp/delta/varint"
)

// Writer assembles a program. Its zero value is ready to use. The caller
// keeps within the limits of the format.
type Writer struct {
	streams [streamCount]varint.Writer
	numbers map[Source]int
	// file and offset are what the next source is listed relative to.
	file   int
	offset int64
	recent recent
	// at is the size of the content so far, of which the last pending bytes
	// are literals.
	at      int64
	pending int
	// parted is where in the content the last part ended.
	parted  int64
	reducer refs.Reducer
}

// Part says how a range of the content is transformed on its way out.
type Part struct {
	// Start is its position in the content.
	Start int64
	Size  int
	// Style is that in which it is deflated, or zero.
	Style deflate.Style
	// Image is set if it is an executable that has been through Reduce. Source
	// then has the old executable.
	Image  *refs.Image
	Source Source
}

// Len returns the size of the content so far.
func (w *Writer) Len() int64 { return w.at }

// Streams returns the streams so far. Later calls only add to them.
func (w *Writer) Streams() [][]byte {
	streams := make([][]byte, len(w.streams))
	for i, stream := range w.streams {
		streams[i] = stream
	}
	return streams
}

// Literals returns the literals so far: all the content, if nothing is copied.
func (w *Writer) Literals() []byte { return w.streams[streamLiterals] }

// Reduce rewrites an executable in place into the content that stands for it.
// copies are exactly those that will be made within it from old.
func (w *Writer) Reduce(image *refs.Image, copies []refs.Copy, old, data []byte) {
	w.reducer.Hits, w.reducer.Misses, w.reducer.Targets = &w.streams[streamHits], &w.streams[streamMisses], &w.streams[streamTargets]
	w.reducer.Reduce(image, copies, old, data)
}

// Part adds the next part, once its content has been added.
func (w *Writer) Part(p Part) {
	out, flags := &w.streams[streamParts], int(p.Style)
	if p.Image != nil {
		flags |= flagImage
	}
	out.Count(flags)
	out.Uint(uint64(p.Start - w.parted))
	out.Count(p.Size)
	w.parted = p.Start + int64(p.Size)
	if p.Image == nil {
		return
	}
	number, known := w.numbers[p.Source]
	if !known {
		number = literal
	}
	out.Count(number + 1)
	p.Image.Write(out)
}

// Literal adds data to the content.
func (w *Writer) Literal(data []byte) {
	w.streams[streamLiterals] = append(w.streams[streamLiterals], data...)
	w.at += int64(len(data))
	w.pending += len(data)
}

// Copy adds data to the content, as its differences from old: the bytes at
// offset in source. Both have the same length, which is not zero.
func (w *Writer) Copy(source Source, offset int64, old, data []byte) {
	w.streams[streamLiteralSizes].Count(w.pending)
	w.place(source, offset)
	if offset+int64(len(data)) == source.Size {
		w.streams[streamCopySizes].Count(0)
	} else {
		w.streams[streamCopySizes].Count(len(data))
	}
	w.differences(old, data)
	w.at, w.pending = w.at+int64(len(data)), 0
}

// place says where a copy starts, against the closest base.
func (w *Writer) place(source Source, offset int64) {
	number, known := w.numbers[source]
	base, distance := baseNamedSource+number, offset
	if !known {
		number, base = w.list(source), baseNextSource
	}
	a := alignment{source: number, shift: offset - w.at}
	best := math.MaxInt
	for i, r := range w.recent {
		// An older base must save a few bits to be worth its rarer code.
		cost := bits.Len64(varint.Unsigned(a.shift-r.shift)) + bits.Len(uint(i))
		if known && r.source == number && cost < best {
			base, distance, best = i, a.shift-r.shift, cost
		}
	}
	w.streams[streamBases].Count(base)
	w.streams[streamOffsets].Int(distance)
	w.recent.note(base, a)
}

// list adds source to the list of sources and returns its number.
func (w *Writer) list(source Source) int {
	if w.numbers == nil {
		w.numbers = map[Source]int{}
	}
	number := len(w.numbers)
	w.numbers[source] = number
	out := &w.streams[streamSources]
	code := varint.Unsigned(int64(source.File-w.file)) << 2
	w.file = source.File
	if !source.Inflated {
		out.Uint(code)
		return number
	}
	out.Uint(code | 1)
	out.Int(source.Offset - w.offset)
	out.Uint(uint64(source.Size))
	w.offset = source.Offset
	return number
}

// differences writes data less old. Each difference is a signed digit whose
// carry runs on, so that adding the same amount to two numbers gives the same
// digits, whichever of their bytes it changes.
func (w *Writer) differences(old, data []byte) {
	runs, digits := &w.streams[streamRuns], &w.streams[streamDigits]
	gap, size := 0, 0
	for at, carry := 0, 0; at < len(data); at++ {
		digit := int8(int(data[at]) - int(old[at]) - carry)
		carry = (int(old[at]) + int(digit) + carry) >> 8
		if digit != 0 {
			*digits, size = append(*digits, byte(digit)), size+1
			continue
		}
		if size > 0 {
			writeRun(runs, gap, size)
			gap, size = 0, 0
		}
		if gap++; carry == 0 {
			same := prefix.Len(old[at+1:], data[at+1:])
			gap, at = gap+same, at+same
		}
	}
	if size > 0 {
		writeRun(runs, gap, size)
	}
	runs.Count(0)
}

func writeRun(runs *varint.Writer, gap, size int) {
	runs.Uint(1 + uint64(gap)*longRun + uint64(min(size, longRun)-1))
	if size >= longRun {
		runs.Count(size - longRun)
	}
}

// Finish returns the program, in pieces that compress best one by one.
func (w *Writer) Finish() [][]byte {
	if w.pending > 0 {
		w.streams[streamLiteralSizes].Count(w.pending)
	}
	header := varint.Writer{0}
	for _, stream := range w.streams {
		header.Count(len(stream))
	}
	// A frame of its own costs a short stream more than it saves.
	const short = 64
	pieces := [][]byte{header}
	for _, stream := range w.streams {
		if last := &pieces[len(pieces)-1]; len(stream) < short {
			*last = append(*last, stream...)
		} else {
			pieces = append(pieces, stream)
		}
	}
	return pieces
}
