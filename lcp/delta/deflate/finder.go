package deflate

import (
	"encoding/binary"

	"github.com/stubsmith/stubsmith/lcp/delta/prefix"
)

const (
	minMatch   = 3
	maxMatch   = 258
	windowSize = 1 << 15
	// reach is the longest distance: the window less the input read ahead.
	reach = windowSize - (maxMatch + minMatch + 1)
	// longKey is how many bytes the second set of chains is keyed by.
	longKey = 5
)

// finder searches for matches. The result is defined by chains of positions
// whose first three bytes hash alike, tried newest first. Most of those share
// no more than the three bytes, so once a match is at hand the search moves to
// the much shorter chains of a longer key. Each position's rank in its
// defining chain tells how many tries that has skipped.
type finder struct {
	tuning
	data []byte
	// A place is a position plus origin. The origin moves on by more than the
	// window for each stream, which spares clearing the tables.
	origin                int
	shortHeads, longHeads [1 << 15]int32
	// Links hold the distance to the previous place in a chain.
	shortLinks, longLinks [windowSize]uint16
	ranks                 [windowSize]uint16
	counts                [1 << 15]uint16
}

func (f *finder) reset(data []byte, t tuning) {
	f.origin += len(f.data) + windowSize
	if f.origin > 1<<29 {
		*f = finder{} // any other literal would be stored in the stub, at its full size
		f.origin = windowSize
	}
	f.data, f.tuning = data, t
}

func shortHash(key uint64) uint64 { return (key<<10 ^ key>>8&0xFF<<5 ^ key>>16&0xFF) & (1<<15 - 1) }

func longHash(key uint64) uint64 { return key << (64 - 8*longKey) * 0x9E3779B185EBCA87 >> (64 - 15) }

// key returns the bytes from at on, padded with zeros.
func (f *finder) key(at int) uint64 {
	if at+8 <= len(f.data) {
		return binary.LittleEndian.Uint64(f.data[at:])
	}
	var tail [8]byte
	copy(tail[:], f.data[at:])
	return binary.LittleEndian.Uint64(tail[:])
}

// insert adds the positions from start to end to the chains.
func (f *finder) insert(start, end int) {
	for at := start; at < min(end, len(f.data)-minMatch+1); at++ {
		key, place := f.key(at), int32(at+f.origin)
		short, long, slot := shortHash(key), longHash(key), at&(windowSize-1)
		f.shortLinks[slot] = uint16(min(place-f.shortHeads[short], windowSize))
		f.longLinks[slot] = uint16(min(place-f.longHeads[long], windowSize))
		f.shortHeads[short], f.longHeads[long] = place, place
		f.counts[short]++
		f.ranks[slot] = f.counts[short]
	}
}

// longest returns the best match at the position last inserted, if that has
// more than beat bytes, and otherwise zeros.
func (f *finder) longest(at, beat int) (length, distance int) {
	const mask = windowSize - 1
	data := f.data
	want := data[at:min(at+maxMatch, len(data))]
	if len(want) <= beat {
		return 0, 0
	}
	tries, enough := f.tries, min(f.enough, len(want))
	if f.lazy && beat >= f.good {
		tries /= 4
	}
	// The first byte of a stream is never matched, and only the first try may
	// be a full reach away.
	from := at - int(f.shortLinks[at&mask])
	if from < max(at-reach, 1) {
		return 0, 0
	}
	oldest := min(max(at-reach+1, 1), from)
	for left := tries; beat < longKey-1; from -= int(f.shortLinks[from&mask]) {
		if left--; left < 0 || from < oldest {
			return length, distance
		}
		if data[from+beat] != want[beat] {
			continue
		}
		if n := prefix.Len(want, data[from:]); n > beat {
			if length, distance, beat = n, at-from, n; n >= enough {
				return length, distance
			}
		}
	}
	rank := f.ranks[at&mask]
	for from := at - int(f.longLinks[at&mask]); from >= oldest; from -= int(f.longLinks[from&mask]) {
		if binary.LittleEndian.Uint32(data[from+beat-3:]) != binary.LittleEndian.Uint32(want[beat-3:]) {
			continue
		}
		n := prefix.Len(want, data[from:])
		if n >= minMatch && int(rank-f.ranks[from&mask]) > tries {
			break
		}
		if n > beat {
			if length, distance, beat = n, at-from, n; n >= enough {
				break
			}
		}
	}
	return length, distance
}
