package refs

import (
	"encoding/binary"
	"math"

	"github.com/stubsmith/stubsmith/lcp/delta/varint"
)

// The codes of a miss. Any other is missNear plus the error of the prediction.
const (
	// missFar says that the target is spelt out.
	missFar = iota
	// missSame says that the field has kept its old value.
	missSame
	missNear
)

// near is the greatest error that is cheaper to give than the target itself.
const near = 1 << 13

// Restorer turns the frames that a program produces into an executable.
type Restorer struct {
	// Hits counts the right predictions before each miss, plus one; a zero says
	// that an executable has no more misses. Misses has each one's code, and
	// Targets those that are spelt out.
	Hits, Misses, Targets *varint.Reader

	predictor
	left int
}

// Reset starts on an executable of size bytes. copies are those from the old
// executable, in order.
func (r *Restorer) Reset(image *Image, copies []Copy, size int) {
	r.reset(image, copies, size)
	r.left = r.Hits.Count(math.MaxInt32)
}

// Restore rewrites the next frame, which starts at offset start.
func (r *Restorer) Restore(frame []byte, start int) { r.walk(r, frame, int32(start)) }

func (r *Restorer) was(field []byte, _ int32) uint32 { return load(field) }

func (r *Restorer) settle(field []byte, s site, was, target uint32) uint32 {
	if r.left--; r.left == 0 {
		target, r.left = r.miss(s, was, target), r.Hits.Count(math.MaxInt32)
	}
	store(field, s.value(target))
	return target
}

func (r *Restorer) miss(s site, was, predicted uint32) uint32 {
	switch code := r.Misses.Uint(); code {
	case missFar:
		var target [4]byte
		copy(target[:], r.Targets.Bytes(4))
		return load(target[:])
	case missSame:
		return s.newTarget(was)
	default:
		return predicted + uint32(varint.Signed(code-missNear))
	}
}

func (r *Restorer) literal(field []byte, origin uint32) { store(field, load(field)-origin) }

// Reducer is the inverse of Restorer, and writes the streams that it reads.
type Reducer struct {
	Hits, Misses, Targets *varint.Writer

	predictor
	old  []byte
	hits int
}

// Reduce rewrites an executable in place, so that each reference in a copy
// has its value from old, and each one in new code is the same for one target.
func (r *Reducer) Reduce(image *Image, copies []Copy, old, data []byte) {
	r.reset(image, copies, len(data))
	r.old, r.hits = old, 0
	for start := 0; start < len(data); start += FrameSize {
		r.walk(r, data[start:min(start+FrameSize, len(data))], int32(start))
	}
	r.Hits.Count(0)
}

func (r *Reducer) was(_ []byte, old int32) uint32 { return load(r.old[old:]) }

func (r *Reducer) settle(field []byte, s site, was, predicted uint32) uint32 {
	value := load(field)
	target := s.newTarget(value)
	store(field, was)
	if r.hits++; target == predicted {
		return target
	}
	r.Hits.Count(r.hits)
	r.hits = 0
	switch off := int32(target - predicted); {
	case value == was:
		r.Misses.Count(missSame)
	case off >= -near && off < near:
		r.Misses.Uint(missNear + varint.Unsigned(int64(off)))
	default:
		r.Misses.Count(missFar)
		*r.Targets = binary.LittleEndian.AppendUint32(*r.Targets, target)
	}
	return target
}

func (r *Reducer) literal(field []byte, origin uint32) { store(field, load(field)+origin) }
