package refs

import (
	"math/bits"
	"sort"
)

// Copy says that Size bytes at offset New come from the old offset Old.
type Copy struct{ New, Old, Size int32 }

// move says that the old addresses from start to end have moved by shift.
type move struct{ start, end, shift uint32 }

// Moves maps old addresses to new ones. Its zero value is ready for Reset.
type Moves struct {
	list []move
	keys []uint64
	// list[firsts[a>>scale]] is the last move that starts by a>>scale<<scale.
	firsts []int32
	scale  int
	limit  uint32
}

// Reset derives the map from copies. Where copies overlap the longer one
// counts, and an address in none moves as the one before it does.
func (m *Moves) Reset(image *Image, copies []Copy) {
	m.keys = m.keys[:0]
	for i, c := range copies {
		m.keys = append(m.keys, uint64(image.Old.Address(uint32(c.Old)))<<32|uint64(i))
	}
	sort.Slice(m.keys, func(i, j int) bool { return m.keys[i] < m.keys[j] }) // the stub has this sort already
	m.list = append(m.list[:0], move{})
	for _, key := range m.keys {
		c, start := copies[uint32(key)], uint32(key>>32)
		if start < image.Limit {
			m.add(move{start: start, end: start + uint32(c.Size), shift: image.New.Address(uint32(c.New)) - start})
		}
	}
	m.limit = image.Limit
	m.indexMoves()
}

func (m *Moves) add(next move) {
	for len(m.list) > 1 {
		last := &m.list[len(m.list)-1]
		if last.end <= next.start {
			break
		}
		if last.end-last.start >= next.end-next.start || next.end <= last.end {
			if next.start = last.end; next.start >= next.end {
				return
			}
			break
		}
		if last.start < next.start {
			last.end = next.start
			break
		}
		m.list = m.list[:len(m.list)-1]
	}
	m.list = append(m.list, next)
}

func (m *Moves) indexMoves() {
	m.scale = max(bits.Len32(m.limit)-bits.Len(uint(len(m.list))), 0)
	m.firsts = m.firsts[:0]
	i := 0
	for cell := range uint64(m.limit>>m.scale) + 2 {
		for i+1 < len(m.list) && uint64(m.list[i+1].start) <= cell<<m.scale {
			i++
		}
		m.firsts = append(m.firsts, int32(i))
	}
}

// Map returns the new address of what was at address.
func (m *Moves) Map(address uint32) uint32 {
	if address >= m.limit {
		return address
	}
	cell := address >> m.scale
	low, high := m.firsts[cell], m.firsts[cell+1]
	for low < high {
		if middle := (low + high + 1) / 2; m.list[middle].start <= address {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return address + m.list[low].shift
}
