// Package align finds, in memory, the approximate matches that describe new
// bytes most cheaply in terms of old ones.
package align

import (
	"encoding/binary"
	"math/bits"
	"runtime"
	"sync"
)

const (
	// maxSeed is how many bytes are read to hash a position.
	maxSeed = 16
	// maxSeeds bounds an index at 192 MB.
	maxSeeds = 32 << 20
)

// Effort trades time for smaller matches.
type Effort struct {
	// Seed is how many bytes must agree for a match to be found: 8 to 16.
	Seed int
	// Stride is the distance between indexed old positions: a power of two.
	Stride int
	// Tries is how many places with the same seed are compared.
	Tries int
	// Patience is the base 2 logarithm of how many unmatched bytes go by before
	// the search starts to take longer steps.
	Patience int
	// Idle is for how many steps a match that has stopped paying is followed.
	Idle int
}

// Index finds seeds in old bytes. It is safe for concurrent use.
type Index struct {
	old    []byte
	effort Effort
	// seeds[starts[b]:starts[b+1]] is bucket b, in order of position. A seed is
	// its position in strides, above checkBits more bits of its hash.
	starts, seeds         []uint32
	bucketBits, checkBits uint
	// tailMask picks a seed's bytes after the first eight.
	tailMask uint64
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
	x.tailMask = 1<<(8*(effort.Seed-8)) - 1
	x.bucketBits = uint(max(bits.Len(uint(size/effort.Stride))-2, 4))
	x.starts = make([]uint32, 1<<x.bucketBits+2)
	x.eachSeed(ranges, func(seeds []placed) {
		for _, s := range seeds {
			x.starts[s.bucket+2]++
		}
	})
	for i := 2; i < len(x.starts); i++ {
		x.starts[i] += x.starts[i-1]
	}
	x.seeds = make([]uint32, x.starts[len(x.starts)-1])
	x.eachSeed(ranges, x.fill)
	return x
}

// placed is a seed and its bucket.
type placed struct{ bucket, seed uint32 }

// fill takes two short loops, in which the processor overlaps cache misses.
func (x *Index) fill(seeds []placed) {
	next := x.starts[1:]
	for i, s := range seeds {
		seeds[i].bucket = next[s.bucket]
		next[s.bucket]++
	}
	for _, s := range seeds {
		x.seeds[s.bucket] = s.seed
	}
}

// eachSeed passes all seeds to use, on several goroutines. Each has a share of
// the buckets to itself, and meets their seeds in order.
func (x *Index) eachSeed(ranges []Range, use func([]placed)) {
	shareBits := uint(min(bits.Len(uint(runtime.GOMAXPROCS(0)))-1, 2))
	if x.bucketBits < 18 {
		shareBits = 0
	}
	var group sync.WaitGroup
	for share := range uint32(1) << shareBits {
		group.Go(func() {
			for _, r := range ranges {
				x.scan(r, x.bucketBits-shareBits, share, use)
			}
		})
	}
	group.Wait()
}

// scan passes on the seeds whose buckets give share when shifted. It leaves out
// one that repeats the one before it: padding would make buckets of millions.
func (x *Index) scan(r Range, shift uint, share uint32, use func([]placed)) {
	var found [1024]placed
	old, stride, last, count := x.old[:r.End], x.effort.Stride, ^uint64(0), 0
	for n := r.Start / stride; n*stride+maxSeed <= len(old); n++ {
		seed := x.key(old[n*stride:])
		if seed == last {
			continue
		}
		bucket, check := x.hash(seed)
		found[count%len(found)], last = placed{bucket, uint32(n)<<(x.checkBits&31) | check}, seed
		if bucket>>(shift&31) == share {
			count++
		}
		if count == len(found) {
			use(found[:])
			count = 0
		}
	}
	use(found[:count])
}

// warmCount is how many positions warm covers.
const warmCount = 16

// warm reads what the searches for the first positions of data will read, so
// that their cache misses overlap. Its result only keeps the reads alive.
func (x *Index) warm(data []byte, step int) (sum uint32) {
	if len(data) < warmCount*step+maxSeed || len(x.seeds) == 0 {
		return 0
	}
	var firsts [warmCount]uint32
	for i := range firsts {
		bucket, _ := x.hash(x.key(data[i*step:]))
		firsts[i] = x.starts[bucket]
	}
	for _, first := range firsts {
		sum += x.seeds[min(int(first), len(x.seeds)-1)]
	}
	return sum
}

// key condenses the seed at the start of data.
func (x *Index) key(data []byte) uint64 {
	return binary.LittleEndian.Uint64(data) + binary.LittleEndian.Uint64(data[8:])&x.tailMask*0xC2B2AE3D27D4EB4F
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
