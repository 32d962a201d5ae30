package match

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/stubsmith/stubsmith/builder/match/align"
	"github.com/stubsmith/stubsmith/builder/match/archive"
	"github.com/stubsmith/stubsmith/lcp/delta/deflate"
	"github.com/stubsmith/stubsmith/lcp/parallel"
)

// batch is the state of the work on some pieces.
type batch struct {
	*encoder
	// content is the pieces, joined, with their entries inflated.
	content []byte
	members []member
	window  *window
	// banned has the old files that have been found not to pay.
	banned map[int]bool
}

// member is a piece in a batch.
type member struct {
	piece
	// output is the piece as it is on disk.
	output []byte
	// start and end bound it in the content.
	start, end int
	// items are the piece itself, then each entry that has been inflated.
	items []item
	// known and unknown count its anchors that the old release has, and has not.
	known, unknown int
	// matches pair positions in the content with positions in the window.
	matches []align.Match
}

// item is a range of the content that has a name.
type item struct {
	name       name
	start, end int
	// style is that in which it is deflated, or zero.
	style deflate.Style
	// partner is the source that it is most like, or -1.
	partner int
	// image is set if it is an executable.
	image *image
}

var errTooLarge = errors.New("a delta does not fit in a block")

// encodeBatch returns the blocks for pieces.
func (e *encoder) encodeBatch(ctx context.Context, pieces []piece) ([]result, error) {
	results, err := (&batch{encoder: e}).run(ctx, pieces)
	size := contentOf(pieces)
	if size > 2*enoughContent {
		// Left to itself, the collector lets the heap double first.
		runtime.GC()
	}
	if !errors.Is(err, errTooLarge) {
		return results, err
	}
	smaller := [][]piece{pieces[:len(pieces)/2], pieces[len(pieces)/2:]}
	if len(pieces) == 1 {
		if smaller = divide(pieces[0], min(size+1, e.batchSize)/2); len(smaller) == 1 {
			pieces[0].entries = nil
			smaller = divide(pieces[0], (pieces[0].size+1)/2)
		}
	}
	for _, part := range smaller {
		more, err := e.encodeBatch(ctx, part)
		if err != nil {
			return nil, err
		}
		results = append(results, more...)
	}
	return results, nil
}

func (b *batch) run(ctx context.Context, pieces []piece) ([]result, error) {
	if err := b.load(ctx, pieces); err != nil {
		return nil, err
	}
	stretches, err := b.choose(ctx)
	if err != nil {
		return nil, err
	}
	if b.window, err = b.catalog.open(ctx, stretches); err != nil {
		return nil, err
	}
	if err := b.align(ctx); err != nil {
		return nil, err
	}
	return b.emit(ctx)
}

// load reads the pieces and inflates the entries that can be rebuilt.
func (b *batch) load(ctx context.Context, pieces []piece) error {
	b.content, b.members = make([]byte, contentOf(pieces)), make([]member, len(pieces))
	at := 0
	for i, p := range pieces {
		size, _ := p.content()
		b.members[i] = member{piece: p, start: at}
		at += int(size)
	}
	return parallel.With(ctx, workers(), len(pieces), func(_ context.Context, x *expander, i int) error {
		m := &b.members[i]
		in := b.inputs[m.input]
		if m.output = b.content[m.start : m.start+int(m.size)]; len(m.entries) > 0 {
			m.output = make([]byte, m.size)
		}
		if err := readAt(in, m.output, m.offset); err != nil {
			return err
		}
		m.items, m.end = []item{{name: name{path: in.Path}, start: m.start}}, m.start+int(m.size)
		if len(m.entries) > 0 {
			x.expand(m, b.content)
		}
		m.items[0].end = m.end
		return nil
	})
}

// expander inflates entries, reusing its buffers.
type expander struct {
	inflater archive.Inflater
	prover   archive.Prover
}

// expand writes a member's content, and lists the entries inflated in it.
func (x *expander) expand(m *member, content []byte) {
	x.prover.Forget()
	at, done := m.start, int64(0)
	for _, e := range m.entries {
		start := e.Offset - m.offset
		at += copy(content[at:], m.output[done:start])
		done = start
		inflated, stored := content[at:at+int(e.Size)], m.output[start:start+e.Stored]
		if !x.inflater.Inflate(inflated, stored) {
			continue
		}
		if style := x.prover.Style(inflated, stored); style != 0 {
			m.items = append(m.items, item{name: name{m.items[0].name.path, e.Name}, start: at, end: at + len(inflated), style: style})
			at, done = at+len(inflated), start+e.Stored
		}
	}
	m.end = at + copy(content[at:], m.output[done:])
}

// job is a span of a member to align.
type job struct {
	member *member
	span   align.Span
}

// align finds the members' matches.
func (b *batch) align(ctx context.Context) error {
	images := b.findImages()
	restore := mask(images)
	defer restore()
	index := align.NewIndex(b.window.data, b.firstEffort(len(images)), align.Range{End: len(b.window.data)})
	var jobs []job
	for i := range b.members {
		m := &b.members[i]
		jobs = b.addJobs(jobs, m, align.Range{Start: m.start, End: m.end}, b.window.shiftTo(m.items[0].partner, m.offset, m.start))
	}
	if err := b.realign(ctx, index, jobs); err != nil {
		return err
	}
	if err := b.dropUnpaidReads(ctx, index); err != nil {
		return err
	}
	return b.refine(ctx, images)
}

// firstEffort thins the index out for part of a huge file that has barely
// changed: indexing would take most of the time, and find next to nothing.
func (b *batch) firstEffort(images int) align.Effort {
	effort, m := b.effort, &b.members[0]
	if m.size < b.inputs[m.input].Size && images == 0 && m.unknown*1000 < m.known {
		effort.Stride *= 8
	}
	return effort
}

func (b *batch) addJobs(jobs []job, m *member, r align.Range, shift int) []job {
	for at := r.Start; at < r.End; at += align.MaxSpan {
		span := align.Span{Range: align.Range{Start: at, End: min(at+align.MaxSpan, r.End)}, Shift: shift}
		if len(b.banned) > 0 {
			span.Banned = b.isBanned
		}
		jobs = append(jobs, job{m, span})
	}
	return jobs
}

// realign replaces the matches in the jobs' spans. Jobs are in order.
func (b *batch) realign(ctx context.Context, index *align.Index, jobs []job) error {
	found := make([][]align.Match, len(jobs))
	err := parallel.With(ctx, workers(), len(jobs), func(_ context.Context, a *align.Aligner, i int) error {
		found[i] = a.Align(index, b.content, jobs[i].span)
		return nil
	})
	if err != nil {
		return err
	}
	for i := 0; i < len(jobs); {
		m, done := jobs[i].member, 0
		var merged []align.Match
		for ; i < len(jobs) && jobs[i].member == m; i++ {
			merged = join(join(merged, within(m.matches, done, jobs[i].span.Start)), found[i])
			done = jobs[i].span.End
		}
		m.matches = b.window.separate(join(merged, within(m.matches, done, m.end)))
	}
	return nil
}

func join(matches, more []align.Match) []align.Match {
	if len(more) == 0 {
		return matches
	}
	return append(align.Append(matches, more[0]), more[1:]...)
}

// within returns what there is of matches between two new positions.
func within(matches []align.Match, start, end int) []align.Match {
	first, _ := slices.BinarySearchFunc(matches, start, func(m align.Match, at int) int { return m.New + m.Size - 1 - at })
	var clipped []align.Match
	for _, m := range matches[first:] {
		from, to := max(m.New, start), min(m.New+m.Size, end)
		if from >= to {
			break
		}
		clipped = append(clipped, align.Match{New: from, Old: m.Old + from - m.New, Size: to - from})
	}
	return clipped
}
