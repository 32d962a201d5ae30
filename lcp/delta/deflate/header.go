package deflate

// The symbols of a block's header that stand for runs of code sizes.
const (
	repeatLast = 16
	fewZeros   = 17
	manyZeros  = 18
)

// headerOrder is the order in which the header's own code is sent.
const headerOrder = "\x10\x11\x12\x00\x08\x07\x09\x06\x0a\x05\x0b\x04\x0c\x03\x0d\x02\x0e\x01\x0f"

// header describes the two codes of a dynamic block.
type header struct {
	items  []headerItem
	counts [headerSymbols]int32
	code   code
	// sent is how many sizes of its own code the header has.
	sent int
}

type headerItem struct{ symbol, extra, extraBits uint8 }

// build describes the codes, and returns how many bits that takes.
func (h *header) build(literals, distances *code) int {
	h.items, h.counts = h.items[:0], [headerSymbols]int32{}
	h.describe(literals.sizes[:literals.used])
	h.describe(distances.sizes[:distances.used])
	h.code.build(h.counts[:], 7)
	h.sent = headerSymbols
	for h.sent > 4 && h.code.sizes[headerOrder[h.sent-1]] == 0 {
		h.sent--
	}
	return 14 + 3*h.sent + h.code.cost(h.counts[:]) + int(2*h.counts[repeatLast]+3*h.counts[fewZeros]+7*h.counts[manyZeros])
}

func (h *header) describe(sizes []uint8) {
	for len(sizes) > 0 {
		run := 1
		for run < len(sizes) && sizes[run] == sizes[0] {
			run++
		}
		h.describeRun(sizes[0], run)
		sizes = sizes[run:]
	}
}

func (h *header) describeRun(size uint8, run int) {
	if size != 0 {
		h.add(size, 0, 0)
		run--
	}
	for run > 0 {
		n := min(run, 138)
		switch {
		case run < 3:
			n = 1
			h.add(size, 0, 0)
		case size != 0:
			n = min(run, 6)
			h.add(repeatLast, n-3, 2)
		case run <= 10:
			h.add(fewZeros, n-3, 3)
		default:
			h.add(manyZeros, n-11, 7)
		}
		run -= n
	}
}

func (h *header) add(symbol uint8, extra int, extraBits uint8) {
	h.items = append(h.items, headerItem{symbol, uint8(extra), extraBits})
	h.counts[symbol]++
}

func (h *header) write(w *bitWriter, literals, distances *code) {
	w.put(uint64(literals.used-257|(distances.used-1)<<5|(h.sent-4)<<10), 14)
	for i := range h.sent {
		w.put(uint64(h.code.sizes[headerOrder[i]]), 3)
	}
	for _, item := range h.items {
		w.symbol(&h.code, int(item.symbol), int(item.extra), item.extraBits)
	}
}
