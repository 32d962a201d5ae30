package archive

import (
	"bytes"
	"errors"

	"github.com/stubsmith/stubsmith/lcp/delta/deflate"
)

// Prover finds the style in which package deflate writes a given stream. Its
// zero value is ready to use.
type Prover struct {
	encoder deflate.Encoder
	// last is the style that worked last: an archive rarely has two.
	last deflate.Style
	// failures counts the streams in a row that no style gave.
	failures int
}

// Forget makes the next results independent of earlier streams.
func (p *Prover) Forget() { p.last, p.failures = 0, 0 }

// Style returns a style that turns content into exactly stored, or zero.
func (p *Prover) Style(content, stored []byte) deflate.Style {
	if p.last != 0 && p.gives(p.last, content, stored) {
		p.failures = 0
		return p.last
	}
	// An archive from another deflater would be tried eighteen times over, so
	// the tries thin out while they keep failing.
	if p.failures++; p.failures > 4 && p.failures%32 != 0 {
		return 0
	}
	for _, level := range [...]deflate.Style{6, 9, 1, 5, 7, 8, 4, 3, 2} {
		for _, style := range [...]deflate.Style{level, level + deflate.Gzip} {
			if style != p.last && p.gives(style, content, stored) {
				p.last, p.failures = style, 0
				return style
			}
		}
	}
	return 0
}

func (p *Prover) gives(style deflate.Style, content, stored []byte) bool {
	rest := expected(stored)
	return p.encoder.Encode(&rest, content, style) == nil && len(rest) == 0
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
