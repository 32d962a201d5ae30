package match

import (
	"context"
	"crypto/sha256"
	"hash/crc32"
	"slices"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/match/align"
	"github.com/stubsmith/stubsmith/lcp/delta"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/parallel"
)

// emit returns a block for each group of members that read from the same bases.
func (b *batch) emit(ctx context.Context) ([]result, error) {
	var order []uint64
	groups := map[uint64][]*member{}
	for i := range b.members {
		m := &b.members[i]
		m.matches = slices.DeleteFunc(m.matches, func(match align.Match) bool { return b.isBanned(match.Old) })
		bases := ^uint64(0)
		for _, match := range m.matches {
			bases &= b.catalog.old[b.fileAt(match.Old)].Bases
		}
		if groups[bases] == nil {
			order = append(order, bases)
		}
		groups[bases] = append(groups[bases], m)
	}
	results := make([]result, len(order))
	for i, bases := range order {
		var err error
		if results[i], err = b.emitBlock(ctx, groups[bases]); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (b *batch) emitBlock(ctx context.Context, members []*member) (result, error) {
	var r result
	sum := sha256.New()
	for _, m := range members {
		sum.Write(m.output)
		r.pieces, r.block.Row.Size = append(r.pieces, m.piece), r.block.Row.Size+m.size
	}
	p := &program{batch: b, files: map[int]int{}}
	weights := make([]int64, len(members))
	for i, m := range members {
		before := p.writer.Streams()
		if p.add(m); len(members) > 1 {
			weights[i] = weigh(before, p.writer.Streams())
		}
	}
	streams := p.writer.Finish()
	if len(p.reads) > 0 || p.transforms {
		r.block.Row.Coding, r.block.Row.Reads = manifest.Delta, p.reads
	} else {
		streams = [][]byte{p.writer.Literals()}
	}
	var err error
	r.block.Entry, err = b.compress(ctx, streams)
	if r.block.Row.Sum = sum.Sum(nil); r.block.Row.Coding != manifest.Delta {
		r.block.Row.Sum = manifest.SumOf(r.block.Stored)
	}
	r.costs = share(len(r.block.Stored), weights)
	return r, err
}

// compress is block.Compress with the streams done side by side.
func (e *encoder) compress(ctx context.Context, streams [][]byte) (block.Entry, error) {
	entry := block.Entry{Compressed: true}
	for _, stream := range streams {
		entry.Size, entry.CRC = entry.Size+int64(len(stream)), crc32.Update(entry.CRC, crc32.IEEETable, stream)
	}
	if entry.Size > e.programSize {
		return block.Entry{}, errTooLarge
	}
	frames := make([][]byte, len(streams))
	err := parallel.With(ctx, workers(), len(streams), func(_ context.Context, _ *struct{}, i int) error {
		// The last stream, of literals, takes longest.
		i = len(streams) - 1 - i
		packed, err := block.Frames(e.levelFor(entry.Size), streams[i])
		frames[i] = packed.Stored
		return err
	})
	if entry.Stored = slices.Concat(frames...); int64(len(entry.Stored)) >= entry.Size {
		entry.Stored, entry.Compressed = slices.Concat(streams...), false
	}
	return entry, err
}

// levelFor spends the most effort on short programs, where it takes little time.
func (e *encoder) levelFor(size int64) block.Level {
	if e.level == block.Default && size <= 2<<20 {
		return block.Max
	}
	return e.level
}

// program writes members into one delta program.
type program struct {
	*batch
	writer delta.Writer
	// files numbers the old files in reads.
	files map[int]int
	reads []string
	// transforms says that there is a part.
	transforms bool
}

func (p *program) add(m *member) {
	origin := p.writer.Len() - int64(m.start)
	for _, it := range m.items {
		if it.image != nil {
			m.matches = it.image.cutAtSections(m.matches)
		}
	}
	for _, it := range m.items {
		if it.image != nil {
			it.image.reduce(&p.writer, m.matches)
		}
	}
	at := m.start
	for _, match := range m.matches {
		i := p.window.stretchAt(match.Old)
		s := p.window.stretches[i]
		p.writer.Literal(p.content[at:match.New])
		at = match.New + match.Size
		p.writer.Copy(p.read(s.source), s.offset+int64(match.Old-p.window.starts[i]), p.window.data[match.Old:match.Old+match.Size], p.content[match.New:at])
	}
	p.writer.Literal(p.content[at:m.end])
	for _, it := range m.items {
		p.addPart(it, origin)
	}
}

// read returns a source as the program knows it, listing its file if it is new.
func (p *program) read(number int) delta.Source {
	s := p.catalog.sources[number].Source
	if _, known := p.files[s.File]; !known {
		p.files[s.File] = len(p.reads)
		p.reads = append(p.reads, p.catalog.old[s.File].Path)
	}
	s.File = p.files[s.File]
	return s
}

func (p *program) addPart(it item, origin int64) {
	if it.style == 0 && it.image == nil {
		return
	}
	part := delta.Part{Start: origin + int64(it.start), Size: it.end - it.start, Style: it.style}
	if it.image != nil {
		if part.Image = &it.image.description; it.image.copied {
			part.Source = p.read(it.partner)
		}
	}
	p.writer.Part(part)
	p.transforms = true
}
