// Package align finds, in memory, the approximate matches that describe new
// bytes most cheaply in terms of old ones.
package align

import (
	"encoding/binary"
	"math/bits"
)

const (
	// seedSize is how many bytes must agree for a match to be found.
	seedSize = 8
	// maxSeeds bounds an index at 192 MB.
	maxSeeds = 32 << 20
)

// Effort trades time for smaller matches.
type Effort struct {
	// Stride is the distance between indexed old positions: a power of two.
	Stride int
	// Tries is how many places with the same seed are compared.
	Tries int
	// Patience is the base 2 logarithm of how many unmatched bytes go by before
	// the search starts to take longer steps.
	Patience int
}

// Index finds seeds in old bytes. It is safe for concurrent use.
type Index struct {
	old    []byte
	effort Effort
	// seeds[starts[b]:starts[b+1]] is bucket b, in order of position. A seed is
	// its position in strides, above checkBits more bits of its hash.
	starts, seeds         []uint32
	bucketBits, checkBits uint
}

// Memory returns the size of the index of size old bytes.
func (e Effort) Memory(size int64) int64 { return 6 * min(size/int64(e.Stride), maxSeeds) }

// NewIndex indexes some ranges, in order, of old, which is shorter than 1 GiB.
func NewIndex(old []byte, effort Effort, ranges ...Range) *Index {
	size := 0
	for _, r := range ranges {
		size += r.End - r.Start
	}
	for size/effort.Stride >= maxSeeds {
		effort.Stride *= 2
	}
	x := &Index{old: old, effort: effort, checkBits: uint(32 - bits.Len(uint(len(old)/effort.Stride|1)))}
	x.bucketBits = uint(max(bits.Len(uint(size/effort.Stride))-2, 4))
	x.starts = make([]uint32, 1<<x.bucketBits+2)
	for _, r := range ranges {
		x.count(x.starts[2:], r)
	}
	for i := 2; i < len(x.starts); i++ {
		x.starts[i] += x.starts[i-1]
	}
	x.seeds = make([]uint32, x.starts[len(x.starts)-1])
	for _, r := range ranges {
		x.fill(x.starts[1:], r)
	}
	return x
}

// count and fill pass over a seed that repeats the one before it: padding
// would otherwise make buckets of millions.
func (x *Index) count(sizes []uint32, r Range) {
	old, stride, last := x.old[:r.End], x.effort.Stride, ^uint64(0)
	for at := r.Start / stride * stride; at+seedSize <= len(old); at += stride {
		if seed := binary.LittleEndian.Uint64(old[at:]); seed != last {
			bucket, _ := x.hash(seed)
			sizes[bucket]++
			last = seed
		}
	}
}

func (x *Index) fill(next []uint32, r Range) {
	old, stride, last := x.old[:r.End], x.effort.Stride, ^uint64(0)
	for at, n := r.Start/stride*stride, uint32(r.Start/stride); at+seedSize <= len(old); at, n = at+stride, n+1 {
		if seed := binary.LittleEndian.Uint64(old[at:]); seed != last {
			bucket, check := x.hash(seed)
			x.seeds[next[bucket]] = n<<(x.checkBits&31) | check
			next[bucket]++
			last = seed
		}
	}
}

func (x *Index) hash(seed uint64) (bucket, check uint32) {
	h := uint32(seed * 0x9E3779B185EBCA87 >> 32)
	return h >> ((32 - x.bucketBits) & 31), h & (1<<(x.checkBits&31) - 1)
}

// candidates returns the seeds worth trying for seed. Of too many, it picks
// those around the old position near, where edits most often continue.
func (x *Index) candidates(seed uint64, near int) (seeds []uint32, check uint32) {
	bucket, check := x.hash(seed)
	seeds = x.seeds[x.starts[bucket]:x.starts[bucket+1]]
	tries := x.effort.Tries
	if len(seeds) <= tries {
		return seeds, check
	}
	key := uint32(min(max(near, 0), len(x.old))/x.effort.Stride) << x.checkBits
	for len(seeds) > tries {
		// Each round keeps half, and a margin on the far side of the middle.
		keep := max((len(seeds)+tries)/2, tries)
		if seeds[len(seeds)/2] < key {
			seeds = seeds[len(seeds)-keep:]
		} else {
			seeds = seeds[:keep]
		}
	}
	return seeds, check
}

// position returns where seed is, or -1 if its hash is not the one sought.
func (x *Index) position(seed, check uint32) int {
	if seed&(1<<(x.checkBits&31)-1) != check {
		return -1
	}
	return int(seed>>(x.checkBits&31)) * x.effort.Stride
}
