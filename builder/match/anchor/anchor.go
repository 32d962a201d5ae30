// Package anchor tells roughly where in a release of any size some bytes
// occur. It samples both by content, so moved data yields the same samples.
package anchor

import (
	"hash/crc32"
	"math"
	"math/bits"
	"slices"
)

const (
	// Window is how many bytes an anchor depends on.
	Window = 32
	// minSpacing is the mean distance between anchors in all but huge releases.
	minSpacing = 256
	// maxAnchors bounds an index at about 64 MB.
	maxAnchors = 8 << 20
)

// Sampler picks anchors.
type Sampler struct {
	// Spacing is the mean distance between anchors.
	Spacing int
	gear    [256]uint64
}

// NewSampler returns the sampler for an old release of size bytes.
func NewSampler(size int64) *Sampler {
	s := &Sampler{Spacing: int(min(max(size/maxAnchors, minSpacing), 1<<20))}
	state := uint64(1)
	for i := range s.gear {
		state = state*6364136223846793005 + 1442695040888963407
		s.gear[i] = (state ^ state>>29) * 0x9E3779B185EBCA87
	}
	return s
}

// Scan calls found with the position and hash of each anchor in data.
func (s *Sampler) Scan(data []byte, found func(at int, hash uint32)) {
	limit := ^uint64(0) / uint64(s.Spacing)
	// A pause after each anchor keeps repetitive data from flooding the index.
	pause := s.Spacing / 8
	var h uint64
	for at, next := 0, Window; at < len(data); {
		var n int
		n, h = s.roll(data[at:], h, limit)
		if at += n; h < limit && at >= next {
			found(at-1, uint32(h*0x9E3779B185EBCA87>>32))
			next = at + pause
		}
	}
}

// roll hashes bytes until the hash is below limit, and returns their count.
func (s *Sampler) roll(data []byte, h, limit uint64) (int, uint64) {
	for i, b := range data {
		if h = h<<(64/Window) + s.gear[b]; h < limit {
			return i + 1, h
		}
	}
	return len(data), h
}

// Head returns an anchor for the start of a file, which may be too short to
// have any other.
func Head(data []byte) uint32 { return crc32.ChecksumIEEE(data[:min(len(data), 16<<10)]) }

// Anchor is a hash and the number of the page that has it.
type Anchor uint64

// At returns the anchor with the given hash on page.
func At(hash uint32, page int) Anchor { return Anchor(hash)<<32 | Anchor(page) }

// Page returns the anchor's page.
func (a Anchor) Page() int { return int(uint32(a)) }

func (a Anchor) hash() uint32 { return uint32(a >> 32) }

// Index finds anchors by hash. It is safe for concurrent use.
type Index struct {
	// anchors[starts[b]:starts[b+1]] have hashes that give b when shifted.
	anchors []Anchor
	starts  []uint32
	shift   int
}

// NewIndex indexes the anchors of all lists.
func NewIndex(lists [][]Anchor) *Index {
	total := 0
	for _, list := range lists {
		total += len(list)
	}
	x := &Index{anchors: make([]Anchor, total), shift: 32 - bits.Len(uint(total/8))}
	x.starts = make([]uint32, 1<<(32-x.shift)+2)
	for _, list := range lists {
		for _, a := range list {
			x.starts[a.hash()>>x.shift+2]++
		}
	}
	for i := 2; i < len(x.starts); i++ {
		x.starts[i] += x.starts[i-1]
	}
	for _, list := range lists {
		for _, a := range list {
			next := &x.starts[a.hash()>>x.shift+1]
			x.anchors[*next] = a
			*next++
		}
	}
	for i := range len(x.starts) - 2 {
		slices.Sort(x.anchors[x.starts[i]:x.starts[i+1]])
	}
	return x
}

// Find returns the anchors with the given hash, in order of page.
func (x *Index) Find(hash uint32) []Anchor {
	bucket := x.anchors[x.starts[hash>>x.shift]:x.starts[hash>>x.shift+1]]
	first, _ := slices.BinarySearch(bucket, At(hash, 0))
	count, _ := slices.BinarySearch(bucket[first:], At(hash, 0)|math.MaxUint32)
	return bucket[first : first+count]
}
