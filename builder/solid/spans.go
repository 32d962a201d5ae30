package solid

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/lcp/filter"
)

// pageSize is the step in which a block is searched for code and tables.
const pageSize = 4 << 10

// findSpans chooses a filter for each part of data by its content, so it also
// finds what lies inside libraries, paks and tars. It returns none if none helps.
func findSpans(data []byte) ([]filter.Span, error) {
	var spans []filter.Span
	var trial []byte
	last := filter.None
	for page := range slices.Chunk(data, pageSize) {
		kind := codeKind(page, last)
		if kind == filter.None {
			var err error
			if kind, err = tableKind(page, last, &trial); err != nil {
				return nil, err
			}
		}
		if kind != last || spans == nil {
			spans = append(spans, filter.Span{Kind: kind})
		}
		spans[len(spans)-1].Size += len(page)
		last = kind
	}
	if last == filter.None && len(spans) > 0 {
		spans = spans[:len(spans)-1]
	}
	return spans, nil
}

// codeKind tells x86 code by its calls, and 64-bit code by its prefixes. It
// takes less to stay in code than to enter it.
func codeKind(page []byte, last filter.Kind) filter.Kind {
	need := 8
	if last >= filter.X86 {
		need = 2
	}
	if countCalls(page) < need {
		return filter.None
	}
	wide := bytes.Count(page, []byte("\x48\x8b")) + bytes.Count(page, []byte("\x48\x8d")) + bytes.Count(page, []byte("\x48\x89"))
	if wide >= 4 {
		return filter.AMD64
	}
	if last == filter.X86 || bytes.Count(page, []byte{0x8b}) >= 32 {
		return filter.X86
	}
	return filter.None
}

// countCalls counts what looks like a call to within 16 MB.
func countCalls(page []byte) int {
	calls := 0
	for {
		i := bytes.IndexByte(page, 0xe8)
		if i < 0 || i+4 >= len(page) {
			return calls
		}
		if top := page[i+4]; top == 0 || top == 0xff {
			calls++
		}
		page = page[i+1:]
	}
}

// tablePercent is the size, against the plain page's, that a table must reach.
// The margin pays for the matches with other pages that the filter breaks: at
// 95, a file of debug symbols grew by a tenth.
const tablePercent = 82

// tableKind guesses the width of page's rows, and tries whether that filter pays.
func tableKind(page []byte, last filter.Kind, trial *[]byte) (filter.Kind, error) {
	if len(page) < pageSize {
		return filter.None, nil
	}
	kind := guessWidth(page, last)
	if kind == filter.None {
		return kind, nil
	}
	plain, err := block.Estimate(page)
	if err != nil {
		return kind, err
	}
	*trial = filter.Apply(append((*trial)[:0], page...), []filter.Span{{Kind: kind, Size: len(page)}})
	filtered, err := block.Estimate(*trial)
	percent := tablePercent
	if kind == last {
		percent = 100
	}
	if filtered*100 >= plain*percent {
		kind = filter.None
	}
	return kind, err
}

// guessWidth returns the width at which bytes differ least from those above
// them, if it stands out. It prefers narrow rows, and the width of the last page.
func guessWidth(page []byte, last filter.Kind) filter.Kind {
	best, least := filter.None, roughness(page, 7)*7/8
	for _, width := range []filter.Kind{2, 3, 4, 6, 8, 10, 12, 14, 16, 20, 24, 28, 32, 40, 48} {
		rough := roughness(page, int(width))
		if width == last {
			rough -= rough / 8
		}
		if rough < least {
			best, least = width, rough-rough/16
		}
	}
	return best
}

// roughness adds up the bits in the differences between a sample of page's
// bytes and those width before them.
func roughness(page []byte, width int) int {
	const samples, length = 8, 40
	sum := 0
	for at := pageSize / samples / 2; at < pageSize; at += pageSize / samples {
		above := page[at-width:][:length]
		for i, b := range page[at:][:length] {
			d := int8(b - above[i])
			sum += bits.Len8(uint8(d<<1 ^ d>>7))
		}
	}
	return sum
}
