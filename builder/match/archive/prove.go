package archive

import (
	"bytes"
	"errors"

	"github.com/stubsmith/stubsmith/lcp/delta/deflate"
)

// Prover finds the level at which package deflate writes a given stream. Its
// zero value is ready to use.
type Prover struct {
	encoder deflate.Encoder
	// last is the level that worked last: an archive rarely has two.
	last int
	// failures counts the streams in a row that no level gave.
	failures int
}

// Forget makes the next results independent of earlier streams.
func (p *Prover) Forget() { p.last, p.failures = 0, 0 }

// Level returns a level that turns content into exactly stored, or zero.
func (p *Prover) Level(content, stored []byte) int {
	if p.last != 0 && p.gives(p.last, content, stored) {
		p.failures = 0
		return p.last
	}
	// An archive from another deflater would be tried nine times over, so the
	// tries thin out while they keep failing.
	if p.failures++; p.failures > 8 && p.failures%16 != 0 {
		return 0
	}
	for _, level := range [...]int{6, 9, 1, 5, 7, 8, 4, 3, 2} {
		if level != p.last && p.gives(level, content, stored) {
			p.last, p.failures = level, 0
			return level
		}
	}
	return 0
}

func (p *Prover) gives(level int, content, stored []byte) bool {
	rest := expected(stored)
	return p.encoder.Encode(&rest, content, level) == nil && len(rest) == 0
}

// expected is a writer that stops the encoder at its first wrong block.
type expected []byte

var errDiffers = errors.New("the streams differ")

func (e *expected) Write(p []byte) (int, error) {
	rest, ok := bytes.CutPrefix(*e, p)
	if !ok {
		return 0, errDiffers
	}
	*e = rest
	return len(p), nil
}
