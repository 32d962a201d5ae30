package deflate

import "math/bits"

const (
	literalSymbols  = 286
	distanceSymbols = 30
	headerSymbols   = 19
	maxCodeSize     = 15
)

// code is a prefix code, with each word's bits in the order of writing.
type code struct {
	sizes [288]uint8
	words [288]uint16
	// used is one more than the last symbol that has a word.
	used int
}

// assign gives out the canonical words for the code's sizes.
func (c *code) assign() {
	var next [maxCodeSize + 2]uint16
	for _, size := range c.sizes[:c.used] {
		next[size+1]++
	}
	next[1] = 0
	for size := 2; size <= maxCodeSize; size++ {
		next[size] = (next[size-1] + next[size]) << 1
	}
	for symbol, size := range c.sizes[:c.used] {
		c.words[symbol] = bits.Reverse16(next[size]) >> (16 - size)
		next[size]++
	}
}

// cost returns the bits that symbols with the given counts take.
func (c *code) cost(counts []int32) int {
	total := 0
	for symbol, count := range counts {
		total += int(count) * int(c.sizes[symbol])
	}
	return total
}

// subtree packs a weight, a height and a node's number, from the top down.
// Subtrees compare by the first two. Which of two equals goes first shapes the
// code, and follows from how a binary heap moves them.
type subtree uint64

func newSubtree(weight, height, node int) subtree {
	return subtree(weight)<<32 | subtree(height)<<16 | subtree(node)
}

func (s subtree) weight() int { return int(s >> 32) }
func (s subtree) height() int { return int(uint16(s >> 16)) }
func (s subtree) node() int   { return int(uint16(s)) }

// sink moves heap[i] down to its place. The heap's root is at 1.
func sink(heap []subtree, i int) {
	moving := heap[i]
	for child := 2 * i; child < len(heap); i, child = child, 2*child {
		if child+1 < len(heap) && heap[child+1]>>16 <= heap[child]>>16 {
			child++
		}
		if moving>>16 <= heap[child]>>16 {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = moving
}

// build makes c the code for counts, with no word above limit bits.
func (c *code) build(counts []int32, limit uint8) {
	var (
		room    [literalSymbols + 1]subtree
		parents [2 * literalSymbols]uint16
		joined  [2 * literalSymbols]uint16
	)
	heap := c.leaves(room[:1], counts)
	for i := (len(heap) - 1) / 2; i >= 1; i-- {
		sink(heap, i)
	}
	order := joined[:0]
	for node := literalSymbols; len(heap) > 2; node++ {
		a := heap[1]
		heap[1], heap = heap[len(heap)-1], heap[:len(heap)-1]
		sink(heap, 1)
		b := heap[1]
		heap[1] = newSubtree(a.weight()+b.weight(), max(a.height(), b.height())+1, node)
		sink(heap, 1)
		parents[a.node()], parents[b.node()] = uint16(node), uint16(node)
		order = append(order, uint16(a.node()), uint16(b.node()))
	}
	c.measure(order, &parents, limit)
	c.assign()
}

// leaves adds the symbols that occur to heap, and low ones to make two.
func (c *code) leaves(heap []subtree, counts []int32) []subtree {
	c.used = 0
	for symbol, count := range counts {
		if count > 0 {
			heap, c.used = append(heap, newSubtree(int(count), 0, symbol)), symbol+1
		}
	}
	for len(heap) < 3 {
		symbol := 0
		if c.used <= 2 {
			symbol = c.used
			c.used++
		}
		heap = append(heap, newSubtree(1, 0, symbol))
	}
	return heap
}

// measure sets the sizes from a tree whose nodes were joined in order.
func (c *code) measure(order []uint16, parents *[2 * literalSymbols]uint16, limit uint8) {
	var depths [2 * literalSymbols]uint8
	var perSize [maxCodeSize + 1]int
	c.sizes = [288]uint8{}
	tooDeep := 0
	for i := len(order) - 1; i >= 0; i-- {
		node := order[i]
		if depths[node] = depths[parents[node]] + 1; depths[node] > limit {
			depths[node] = limit
			tooDeep++
		}
		if node < literalSymbols {
			c.sizes[node] = depths[node]
			perSize[depths[node]]++
		}
	}
	if tooDeep > 0 {
		c.shorten(order, perSize[:limit+1], tooDeep)
	}
}

// shorten makes room for words that were cut to the limit, by lengthening the
// longest of the others, and deals the sizes out again, rarest symbol first.
func (c *code) shorten(order []uint16, perSize []int, tooDeep int) {
	limit := len(perSize) - 1
	for ; tooDeep > 0; tooDeep -= 2 {
		size := limit - 1
		for perSize[size] == 0 {
			size--
		}
		perSize[size]--
		perSize[size+1] += 2
		perSize[limit]--
	}
	size := limit
	for _, node := range order {
		if node >= literalSymbols {
			continue
		}
		for perSize[size] == 0 {
			size--
		}
		perSize[size]--
		c.sizes[node] = uint8(size)
	}
}
