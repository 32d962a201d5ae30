package match

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/match/align"
	"github.com/stubsmith/stubsmith/builder/match/archive"
)

const (
	// maxExecutable is the largest file that is kept whole for being one.
	maxExecutable = 256 << 20
	// A batch ends between two types of file once it has enoughContent, so that
	// several cores can apply a patch while like files still compress together.
	enoughContent = 8 << 20
	// batchDeflates is the most that a batch deflates, unless in one entry.
	batchDeflates = 16 << 20
	batchPieces   = 4096
)

// piece is a range of an input.
type piece struct {
	input        int
	offset, size int64
	// entries are the deflate streams in it that may be worth inflating.
	entries []archive.Entry
}

// content returns the most bytes that the piece is aligned as, and how many of
// those are deflated again.
func (p piece) content() (size, deflated int64) {
	size = p.size
	for _, e := range p.entries {
		size, deflated = size+max(e.Size-e.Stored, 0), deflated+e.Size
	}
	return size, deflated
}

func contentOf(batch []piece) (total int64) {
	for _, p := range batch {
		size, _ := p.content()
		total += size
	}
	return total
}

// plan divides the inputs into batches. The pieces of an input that is divided
// have batches to themselves: what it reads is known only after the last one.
func (e *encoder) plan(known []facts) [][]piece {
	var (
		batches        [][]piece
		open           []piece
		size, deflated int64
		lastType       string
	)
	for _, f := range e.byType() {
		whole := piece{input: f.input, size: e.inputs[f.input].Size, entries: e.worthInflating(f.input, known[f.input].entries)}
		moreSize, moreDeflated := whole.content()
		if known[f.input].executable && moreDeflated == 0 && whole.size > e.batchSize && whole.size <= maxExecutable {
			batches = append(batches, []piece{whole})
			continue
		}
		if moreSize > e.batchSize || moreDeflated > batchDeflates {
			batches = append(batches, divide(whole, e.batchSize/2)...)
			continue
		}
		full := size+moreSize > e.batchSize || deflated+moreDeflated > batchDeflates || len(open) == batchPieces
		if full || size >= enoughContent && f.extension != lastType {
			batches, open, size, deflated = append(batches, open), nil, 0, 0
		}
		open, size, deflated, lastType = append(open, whole), size+moreSize, deflated+moreDeflated, f.extension
	}
	if len(open) > 0 {
		batches = append(batches, open)
	}
	return batches
}

type typedInput struct {
	input     int
	extension string
}

func (e *encoder) byType() []typedInput {
	order := make([]typedInput, len(e.inputs))
	for i, in := range e.inputs {
		order[i] = typedInput{i, strings.ToLower(path.Ext(in.Path))}
	}
	slices.SortFunc(order, func(a, b typedInput) int {
		return cmp.Or(strings.Compare(a.extension, b.extension), strings.Compare(e.inputs[a.input].Path, e.inputs[b.input].Path), a.input-b.input)
	})
	return order
}

// worthInflating drops the entries that are new and that deflate barely
// shrank: deflating those again would cost users time and save nothing.
func (e *encoder) worthInflating(input int, entries []archive.Entry) []archive.Entry {
	return slices.DeleteFunc(entries, func(entry archive.Entry) bool {
		return entry.Stored > entry.Size*31/32 && e.catalog.namesake(name{e.inputs[input].Path, entry.Name}) < 0
	})
}

// divide cuts p, between entries, into batches of about limit bytes of content.
func divide(p piece, limit int64) [][]piece {
	var batches [][]piece
	for p.size > 0 {
		head := p.head(limit)
		batches = append(batches, []piece{head})
		p = piece{input: p.input, offset: p.offset + head.size, size: p.size - head.size, entries: p.entries[len(head.entries):]}
	}
	return batches
}

// head returns the start of p, with at most limit bytes of content or one entry.
func (p piece) head(limit int64) piece {
	head := piece{input: p.input, offset: p.offset}
	var deflated int64
	for i, e := range p.entries {
		before := e.Offset - p.offset - head.size
		if before >= limit {
			break
		}
		if i > 0 && (before+e.Size > limit || deflated+e.Size > batchDeflates) {
			return head
		}
		head.size, head.entries = head.size+before+e.Stored, p.entries[:i+1]
		limit, deflated = limit-before-e.Size, deflated+e.Size
	}
	head.size = min(head.size+max(limit, 0), p.size)
	return head
}

// windowLimit returns how many old bytes are loaded for a batch. However small
// a piece is, it may need a page or two.
func windowLimit(content int64, pieces int) int64 {
	return min(2*(content+int64(pieces)*pageSize)+24<<20, max(content*5/4, 144<<20))
}

// cost estimates the memory that a batch needs.
func (e *encoder) cost(batch []piece) block.Cost {
	content := contentOf(batch)
	window := min(windowLimit(content, len(batch)), int64(e.catalog.pages())*pageSize)
	compress := e.level.Cost(min(content, e.programSize))
	aligners := int64(workers()) * min(align.AlignerMemory, 16*content)
	return block.Cost{Working: content*3/2 + window + max(e.effort.Memory(window)+aligners, compress.Working), Result: compress.Result}
}
