// Package deflate writes the very bytes that zlib, gzip and Info-ZIP write at
// levels 1 to 9 with their other settings left alone. Patches rebuild archives
// with it, so its output must never change.
package deflate

import "io"

// Style is a level from 1 to 9, for zlib, or such a level plus Gzip.
type Style uint8

// Gzip stands for Info-ZIP and gzip, which end their blocks by other rules.
// gzip itself treats the last bytes of about one file in a hundred differently.
const Gzip Style = 16

// Valid reports whether Encode takes s.
func (s Style) Valid() bool { return s.level() >= 1 && s.level() <= 9 }

func (s Style) level() Style { return s &^ Gzip }

// Memory is an upper bound on what an Encoder allocates.
const Memory = 2 << 20

// tuning is what a level stands for.
type tuning struct {
	// lazy says that a match is held back to see if the next one is longer.
	lazy bool
	// After a match of good bytes, a search makes a quarter of its tries.
	good int
	// long is the length from which a lazy level keeps a match at once, and
	// above which any other level does not index the bytes inside it.
	long int
	// A search ends at a match of enough bytes, or after so many tries.
	enough, tries int
}

func tuningOf(level Style) tuning {
	return [...]tuning{
		{false, 4, 4, 8, 4}, {false, 4, 5, 16, 8}, {false, 4, 6, 32, 32},
		{true, 4, 4, 16, 16}, {true, 8, 16, 32, 32}, {true, 8, 16, 128, 128},
		{true, 8, 32, 128, 256}, {true, 32, 128, 258, 1024}, {true, 32, 258, 258, 4096},
	}[level-1]
}

// Encoder keeps its tables between streams. Its zero value is ready to use.
type Encoder struct {
	finder *finder
	block  *block
}

// Encode writes data, of less than 1 GiB, to out as one raw deflate stream.
// It writes block by block, and stops at the first error.
func (e *Encoder) Encode(out io.Writer, data []byte, style Style) error {
	if e.finder == nil {
		e.finder, e.block = new(finder), newBlock()
	}
	e.finder.reset(data, tuningOf(style.level()))
	e.block.reset(out, data, style)
	if e.finder.lazy {
		e.parseLazily(data)
	} else {
		e.parseGreedily(data)
	}
	return e.block.finish()
}

func (e *Encoder) parseGreedily(data []byte) {
	f, b := e.finder, e.block
	for at := 0; at < len(data) && b.err == nil; b.flushIfFull() {
		f.insert(at, at+1)
		length, distance := f.longest(at, minMatch-1)
		if length < minMatch {
			b.literal(data[at])
			at++
			continue
		}
		b.match(length, distance)
		if length <= f.long {
			f.insert(at+1, at+length)
		}
		at += length
	}
}

func (e *Encoder) parseLazily(data []byte) {
	// A match of the least length is not worth a distance above this.
	const far = 4096
	f, b := e.finder, e.block
	// held is the length of the match at the byte before at, which is 1 for a
	// literal and 0 if that byte has been written.
	var held, heldDistance int
	for at := 0; at < len(data) && b.err == nil; b.flushIfFull() {
		f.insert(at, at+1)
		var length, distance int
		if held < f.long {
			length, distance = f.longest(at, max(held, minMatch-1))
		}
		if length == 0 || length == minMatch && distance > far {
			length = 1
		}
		if held >= minMatch && length == 1 {
			b.match(held, heldDistance)
			f.insert(at+1, at+held-1)
			at, held = at+held-1, 0
			continue
		}
		if held > 0 {
			b.literal(data[at-1])
		}
		at, held, heldDistance = at+1, length, distance
	}
	if held > 0 && b.err == nil {
		b.literal(data[len(data)-1])
	}
}
