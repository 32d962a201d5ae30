package deflate

import (
	"encoding/binary"
	"io"
	"math/bits"
)

const (
	// So many literals and matches fill a block.
	zlibTokens = 1<<14 - 1
	gzipTokens = 1<<15 - 1
	// gzipReview is how often gzip considers ending a block early.
	gzipReview = 1 << 12
	endOfBlock = 256
)

// token is a match, or with a distance of zero a literal held in length.
type token struct{ length, distance uint16 }

// block gathers tokens and writes them in the shortest of the three forms.
type block struct {
	out   io.Writer
	err   error
	w     bitWriter
	style Style
	// The tokens stand for size bytes of data, from start on.
	data        []byte
	start, size int
	// review is the count of tokens at which the block may next end.
	review         int
	tokens         []token
	literalCounts  [literalSymbols]int32
	distanceCounts [distanceSymbols]int32
	extraBits      int

	literals, distances           code
	fixedLiterals, fixedDistances code
	header                        header
}

func newBlock() *block {
	b := &block{tokens: make([]token, 0, gzipTokens)}
	b.fixedLiterals.used, b.fixedDistances.used = len(b.fixedLiterals.sizes), distanceSymbols
	for symbol := range b.fixedLiterals.sizes {
		size := uint8(8)
		if symbol >= 144 && symbol < 256 {
			size = 9
		} else if symbol >= 256 && symbol < 280 {
			size = 7
		}
		b.fixedLiterals.sizes[symbol], b.fixedDistances.sizes[symbol] = size, 5
	}
	b.fixedLiterals.assign()
	b.fixedDistances.assign()
	return b
}

func (b *block) reset(out io.Writer, data []byte, style Style) {
	b.out, b.err, b.w = out, nil, bitWriter{bytes: b.w.bytes[:0]}
	b.data, b.start, b.style, b.review = data, 0, style, gzipReview
}

// lengthSymbol returns the symbol for a match's length and its count of extra
// bits, which are the lowest of length-minMatch.
func lengthSymbol(length int) (symbol int, extraBits uint8) {
	if length == maxMatch {
		return 285, 0
	}
	extra := max(bits.Len(uint(length-minMatch))-3, 0)
	return 257 + 4*extra + (length-minMatch)>>extra, uint8(extra)
}

// distanceSymbol is lengthSymbol for a distance, with the bits of distance-1.
func distanceSymbol(distance int) (symbol int, extraBits uint8) {
	extra := max(bits.Len(uint(distance-1))-2, 0)
	return 2*extra + (distance-1)>>extra, uint8(extra)
}

func (b *block) literal(value byte) {
	b.tokens = append(b.tokens, token{length: uint16(value)})
	b.literalCounts[value]++
	b.size++
}

func (b *block) match(length, distance int) {
	b.tokens = append(b.tokens, token{uint16(length), uint16(distance)})
	l, lengthBits := lengthSymbol(length)
	d, distanceBits := distanceSymbol(distance)
	b.literalCounts[l]++
	b.distanceCounts[d]++
	b.extraBits += int(lengthBits + distanceBits)
	b.size += length
}

func (b *block) flushIfFull() {
	if len(b.tokens) == b.review {
		b.reconsider()
	}
}

func (b *block) reconsider() {
	full := zlibTokens
	if b.style&Gzip != 0 {
		full = gzipTokens
	}
	if len(b.tokens) == full || b.style > Gzip+2 && b.shrinksWell() {
		b.flush(0)
	}
	b.review = min(len(b.tokens)+gzipReview, full)
}

// shrinksWell is gzip's reason to end a block early: it is mostly literals,
// yet by a rough estimate it halves its input.
func (b *block) shrinksWell() bool {
	matches, estimate := 0, 8*len(b.tokens)
	for symbol, count := range b.distanceCounts {
		matches += int(count)
		estimate += int(count) * (5 + max(symbol/2-1, 0))
	}
	return matches < len(b.tokens)/2 && estimate/8 < b.scanned()/2
}

// scanned returns how far into the block the search was when it settled on the
// last token.
func (b *block) scanned() int {
	size := b.size - 1
	if last := b.tokens[len(b.tokens)-1]; last.distance != 0 {
		size = b.size - int(last.length)
	}
	if tuningOf(b.style.level()).lazy {
		size++
	}
	return size
}

// storable reports whether the originals would still hold the block's bytes.
// They keep two windows, and drop the older shortly before both are used up.
func (b *block) storable() bool {
	dropped := (b.start + b.scanned() - reach - 1) / windowSize * windowSize
	return b.start >= dropped
}

func (b *block) finish() error {
	if b.err == nil {
		b.flush(1)
	}
	return b.err
}

// flush writes the block. last is 1 if that ends the stream.
func (b *block) flush(last uint64) {
	b.write(last)
	if last == 1 {
		b.w.pad()
	}
	_, b.err = b.out.Write(b.w.bytes)
	b.w.bytes, b.tokens, b.start, b.size, b.extraBits = b.w.bytes[:0], b.tokens[:0], b.start+b.size, 0, 0
	clear(b.literalCounts[:])
	clear(b.distanceCounts[:])
}

func (b *block) write(last uint64) {
	b.literalCounts[endOfBlock] = 1
	b.literals.build(b.literalCounts[:], maxCodeSize)
	b.distances.build(b.distanceCounts[:], maxCodeSize)
	dynamic := b.bytesWith(&b.literals, &b.distances, b.header.build(&b.literals, &b.distances))
	fixed := b.bytesWith(&b.fixedLiterals, &b.fixedDistances, 0)
	switch {
	case b.size+4 <= min(dynamic, fixed) && b.storable():
		b.w.put(last, 3)
		b.w.pad()
		b.w.put(uint64(b.size)|uint64(^uint16(b.size))<<16, 32)
		b.w.bytes = append(b.w.bytes, b.data[b.start:b.start+b.size]...)
	case fixed <= dynamic:
		b.w.put(last|1<<1, 3)
		b.writeTokens(&b.fixedLiterals, &b.fixedDistances)
	default:
		b.w.put(last|2<<1, 3)
		b.header.write(&b.w, &b.literals, &b.distances)
		b.writeTokens(&b.literals, &b.distances)
	}
}

func (b *block) bytesWith(literals, distances *code, headerBits int) int {
	return (3 + headerBits + literals.cost(b.literalCounts[:]) + distances.cost(b.distanceCounts[:]) + b.extraBits + 7) / 8
}

func (b *block) writeTokens(literals, distances *code) {
	for _, t := range b.tokens {
		if t.distance == 0 {
			b.w.put(uint64(literals.words[t.length]), literals.sizes[t.length])
			continue
		}
		symbol, extraBits := lengthSymbol(int(t.length))
		b.w.symbol(literals, symbol, int(t.length)-minMatch, extraBits)
		symbol, extraBits = distanceSymbol(int(t.distance))
		b.w.symbol(distances, symbol, int(t.distance)-1, extraBits)
	}
	b.w.symbol(literals, endOfBlock, 0, 0)
}

// bitWriter packs bits into bytes, lowest first.
type bitWriter struct {
	bytes   []byte
	pending uint64
	count   uint8
}

// put writes a value of at most 32 bits.
func (w *bitWriter) put(value uint64, size uint8) {
	w.pending |= value << (w.count & 63)
	if w.count += size; w.count >= 32 {
		w.bytes = binary.LittleEndian.AppendUint32(w.bytes, uint32(w.pending))
		w.pending, w.count = w.pending>>32, w.count-32
	}
}

// symbol writes a symbol's word, then the lowest extraBits bits of extra.
func (w *bitWriter) symbol(c *code, symbol, extra int, extraBits uint8) {
	size := c.sizes[symbol]
	w.put(uint64(c.words[symbol])|uint64(extra&(1<<(extraBits&15)-1))<<(size&15), size+extraBits)
}

// pad writes out what is pending, filling the last byte with zeros.
func (w *bitWriter) pad() {
	for ; w.count > 0; w.count -= min(w.count, 8) {
		w.bytes = append(w.bytes, byte(w.pending))
		w.pending >>= 8
	}
}
