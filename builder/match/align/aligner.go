package align

import (
	"encoding/binary"

	"github.com/stubsmith/stubsmith/lcp/delta/prefix"
)

const (
	// MaxSpan is the most bytes that one call of Align takes.
	MaxSpan = 1 << 20
	// AlignerMemory is the most that an Aligner holds.
	AlignerMemory = 16 * MaxSpan

	maxTracks = 6
)

// Range is a range of positions.
type Range struct{ Start, End int }

// Span is a range of new bytes to align.
type Span struct {
	Range
	// Shift is a first guess at an old position less the new one.
	Shift int
	// Banned, if set, reports old positions at which no match is to be sought.
	Banned func(at int) bool
}

// Aligner is a shortest-path search over a few promising shifts at a time. It
// keeps its buffers between calls. Its zero value is ready to use.
type Aligner struct {
	index  *Index
	data   []byte
	banned func(int) bool
	nodes  []node
	tracks []track
	// recent holds the shifts that were last the best, newest first.
	recent [6]int
	// matched is where a copy was last the best choice.
	matched int
	// searched is where the last search was; flaws counts those within a copy.
	searched, flaws int
	// warmed is how far the index has been read ahead, into sink.
	warmed int
	sink   uint32
}

// Align returns matches, in order, for a span of data.
func (a *Aligner) Align(index *Index, data []byte, span Span) []Match {
	if need := span.End - span.Start + 1; cap(a.nodes) < need {
		a.nodes = make([]node, 0, max(need, min(2*cap(a.nodes), MaxSpan+1)))
	}
	*a = Aligner{
		index: index, data: data[:span.End], banned: span.Banned, matched: span.Start, searched: span.Start,
		nodes: append(a.nodes[:0], node{at: int32(span.Start), from: -1}), tracks: a.tracks[:0],
	}
	for i := range a.recent {
		a.recent[i] = span.Shift
	}
	for at := span.Start; at < span.End; {
		end := at + a.step(at)
		a.advance(at, end)
		at = end
	}
	return a.matches()
}

// step looks for new tracks if there is a need, and returns how many bytes
// can be taken at once: those on which a good track is exact.
func (a *Aligner) step(at int) int {
	if run := a.leadingRun(at); run > 0 {
		return run
	}
	// An odd step meets every residue of the index's stride.
	step := min(1+(at-a.matched)>>a.index.effort.Patience*2, 61)
	if at >= a.warmed && at > a.matched {
		a.sink += a.index.warm(a.data[at:], step)
		a.warmed = at + warmCount*step
	}
	if at+maxSeed <= len(a.data) && a.search(at) {
		if run := a.leadingRun(at); run > 0 {
			return run
		}
	}
	return min(step, len(a.data)-at)
}

// leadingRun returns the exact run of the cheapest track that has a long
// enough one to beat literals, or zero.
func (a *Aligner) leadingRun(at int) int {
	base := int(a.nodes[len(a.nodes)-1].cost)
	lead, cheapest := 0, unreachable
	for _, t := range a.tracks {
		cost := min(t.cost, base+t.entry)
		if cost >= cheapest || !a.startsAlike(at, at+t.shift) {
			continue
		}
		if run := a.run(at, at+t.shift, 4096); run*literalCost > cost-base {
			lead, cheapest = run, cost
		}
	}
	return lead
}

func (a *Aligner) startsAlike(at, oldAt int) bool {
	old := a.index.old
	return oldAt >= 0 && oldAt+4 <= len(old) && at+4 <= len(a.data) &&
		binary.LittleEndian.Uint32(a.data[at:]) == binary.LittleEndian.Uint32(old[oldAt:])
}

func (a *Aligner) run(at, oldAt, limit int) int {
	return prefix.Len(a.data[at:min(at+limit, len(a.data))], a.index.old[oldAt:])
}

// search follows the recent shifts that match again and the best new one. It
// reports whether it found any.
func (a *Aligner) search(at int) bool {
	found := false
	for _, shift := range a.recent {
		if a.startsAlike(at, at+shift) && a.open(at, shift) {
			a.follow(shift)
			found = true
		}
	}
	for from := at - a.lookBehind(at); from <= at; from++ {
		if shift, ok := a.bestSeed(from); ok {
			a.follow(shift)
			found = true
		}
	}
	return found
}

// lookBehind returns how many earlier positions to search from too. A match
// that is nearly right leaves only single positions to search from, and in
// data of regular size those may always fall between the index's strides.
func (a *Aligner) lookBehind(at int) int {
	const every = 4
	behind := min(a.index.effort.Stride-1, at-a.searched-1)
	if a.searched = at; at != a.matched || behind <= 0 {
		return 0
	}
	if a.flaws++; a.flaws%every != 0 {
		return 0
	}
	return behind
}

func (a *Aligner) bestSeed(at int) (shift int, ok bool) {
	seeds, check := a.index.candidates(a.index.key(a.data[at:]), at+a.recent[0])
	best := -unreachable
	for _, seed := range seeds {
		oldAt := a.index.position(seed, check)
		if oldAt < 0 {
			continue
		}
		run := a.run(at, oldAt, 512)
		if run < a.index.effort.Seed || run*literalCost <= best {
			continue
		}
		if gain := run*literalCost - a.entryCost(oldAt-at); gain > best && a.open(at, oldAt-at) {
			best, shift, ok = gain, oldAt-at, true
		}
	}
	return shift, ok
}

// open reports whether shift is neither followed already nor banned.
func (a *Aligner) open(at, shift int) bool {
	for i := range a.tracks {
		if a.tracks[i].shift == shift {
			return false
		}
	}
	return a.banned == nil || !a.banned(at+shift)
}
