package align

import (
	"math"
	"math/bits"
	"slices"

	"github.com/stubsmith/stubsmith/lcp/delta/prefix"
)

// Match says that Size new bytes at New are much like the old bytes at Old.
type Match struct{ New, Old, Size int }

// Append adds m to matches, joining it to the last one if it continues that.
func Append(matches []Match, m Match) []Match {
	if n := len(matches) - 1; n >= 0 {
		if last := &matches[n]; last.New+last.Size == m.New && last.Old+last.Size == m.Old {
			last.Size += m.Size
			return matches
		}
	}
	return append(matches, m)
}

// What things cost in a compressed program, in sixteenths of a bit. The values
// gave the smallest patches for a mix of programs, symbols and game data.
const (
	literalCost = 80
	// firstMissCost is for a differing byte after an equal one.
	firstMissCost = 160
	nextMissCost  = 110
	// copyCost is for a copy that returns to a recent shift; distanceCost is
	// added for each bit of the distance from one.
	copyCost     = 500
	distanceCost = 26
	// giveUpCost is how much a track may lose in one step.
	giveUpCost = 1500
)

const (
	unreachable = math.MaxInt32 / 2
	noShift     = math.MinInt32
)

// node is the cheapest known way to describe the new bytes before at: that of
// node from, then a copy with the given shift, or literals.
type node struct{ at, cost, from, shift int32 }

// track is a shift, from new positions to old, that is being followed.
type track struct {
	shift int
	// cost is that of the cheapest description that ends in a copy with this
	// shift, which starts at node from.
	cost int
	from int32
	// entry is the cost of starting a copy.
	entry int
	// useful is the last node at which the track was found, or was the best.
	useful int
}

// score returns the cost of the differences between the new bytes from start
// to end and the old ones at shift, or unreachable once that passes limit.
func (a *Aligner) score(start, end, shift, limit int) int {
	old := a.index.old
	if start+shift < 0 || end+shift > len(old) {
		return unreachable
	}
	cost := 0
	for at := start; at < end; at++ {
		if a.data[at] == old[at+shift] {
			if at++; at < end {
				at += prefix.Len(a.data[at:end], old[at+shift:])
			}
			if at == end {
				break
			}
		}
		if at > 0 && at+shift > 0 && a.data[at-1] != old[at+shift-1] {
			cost += nextMissCost
		} else {
			cost += firstMissCost
		}
		if cost > limit {
			return unreachable
		}
	}
	return cost
}

// entryCost estimates what it takes to start a copy with the given shift.
func (a *Aligner) entryCost(shift int) int {
	nearest := math.MaxInt
	for _, r := range a.recent {
		nearest = min(nearest, max(shift-r, r-shift))
	}
	if nearest == 0 {
		return copyCost
	}
	return copyCost + distanceCost*(3+bits.Len(uint(nearest)))
}

// follow starts a track. It looks back for the best node to start it at,
// since a match is often found some way past its beginning.
func (a *Aligner) follow(shift int) {
	const lookBack = 256
	here := len(a.nodes) - 1
	t := track{shift: shift, entry: a.entryCost(shift), from: int32(here), useful: here}
	best, behind := int(a.nodes[here].cost), 0
	for i := here - 1; i >= max(here-lookBack, 0); i-- {
		n := a.nodes[i]
		behind += a.score(int(n.at), int(a.nodes[i+1].at), shift, giveUpCost)
		if cost := int(n.cost) + behind; cost <= best {
			best, t.from = cost, int32(i)
		} else if cost > best+giveUpCost/2 {
			break
		}
	}
	t.cost = best + t.entry
	if len(a.tracks) < maxTracks {
		a.tracks = append(a.tracks, t)
		return
	}
	worst := 0
	for i, other := range a.tracks {
		if other.useful < a.tracks[worst].useful {
			worst = i
		}
	}
	a.tracks[worst] = t
}

// advance adds the node for the bytes from at to end.
func (a *Aligner) advance(at, end int) {
	here := len(a.nodes) - 1
	base := int(a.nodes[here].cost)
	next := node{at: int32(end), cost: int32(base + (end-at)*literalCost), from: int32(here), shift: noShift}
	kept, best := 0, -1
	for _, t := range a.tracks {
		if base+t.entry < t.cost {
			if here-t.useful > a.index.effort.Idle {
				continue
			}
			t.cost, t.from = base+t.entry, int32(here)
		}
		if t.cost += a.score(at, end, t.shift, giveUpCost); t.cost < int(next.cost) {
			next.cost, next.from, next.shift, best = int32(t.cost), t.from, int32(t.shift), kept
		}
		a.tracks[kept] = t
		kept++
	}
	a.tracks, a.nodes = a.tracks[:kept], append(a.nodes, next)
	if best >= 0 {
		t := &a.tracks[best]
		t.useful, t.entry, a.matched = here+1, copyCost, end
		a.remember(t.shift)
	}
}

func (a *Aligner) remember(shift int) {
	if a.recent[0] == shift {
		return
	}
	i := slices.Index(a.recent[:len(a.recent)-1], shift)
	if i < 0 {
		i = len(a.recent) - 1
	}
	copy(a.recent[1:i+1], a.recent[:i])
	a.recent[0] = shift
}

// matches returns the copies on the cheapest path.
func (a *Aligner) matches() []Match {
	var found []Match
	for n := a.nodes[len(a.nodes)-1]; n.from >= 0; n = a.nodes[n.from] {
		if start := int(a.nodes[n.from].at); n.shift != noShift {
			found = append(found, Match{New: start, Old: start + int(n.shift), Size: int(n.at) - start})
		}
	}
	slices.Reverse(found)
	kept, end := found[:0], int(a.nodes[0].at)
	for _, m := range found {
		if m = a.fitStart(m, end); m.Size > 0 {
			kept, end = append(kept, m), m.New+m.Size
		}
	}
	return kept
}

// fitStart moves the start of m, which long steps leave only roughly right, to
// the first of a run of equal bytes, but not before limit.
func (a *Aligner) fitStart(m Match, limit int) Match {
	old := a.index.old
	for m.New > limit && m.Size > 0 && a.data[m.New] != old[m.Old] {
		m = Match{New: m.New + 1, Old: m.Old + 1, Size: m.Size - 1}
	}
	for m.New > limit && m.Old > 0 && a.data[m.New-1] == old[m.Old-1] {
		m = Match{New: m.New - 1, Old: m.Old - 1, Size: m.Size + 1}
	}
	return m
}
