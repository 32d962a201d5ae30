package match

import (
	"context"
	"slices"

	"github.com/stubsmith/stubsmith/builder/match/align"
	"github.com/stubsmith/stubsmith/builder/match/exe"
	"github.com/stubsmith/stubsmith/lcp/delta"
	"github.com/stubsmith/stubsmith/lcp/delta/refs"
)

// image is a new executable and the old one that it is like.
type image struct {
	member *member
	// old is empty if there is none. The files' bytes lie in the content from
	// start on, and in the window from oldStart on.
	file, old       *exe.File
	start, oldStart int
	description     refs.Image
	// copied says that the program copies from old.
	copied bool
}

// findImages marks the items that are executables.
func (b *batch) findImages() (images []*image) {
	if !b.executables {
		return nil
	}
	parsed := map[int]*exe.File{}
	for i := range b.members {
		m := &b.members[i]
		for j := range m.items {
			it := &m.items[j]
			if j == 0 && (len(m.items) > 1 || m.size < b.inputs[m.input].Size) {
				continue
			}
			if file := exe.Parse(b.content[it.start:it.end]); file != nil {
				it.image = &image{member: m, file: file, start: it.start}
				it.image.old, it.image.oldStart = b.oldImage(it.partner, parsed)
				it.image.description = refs.Image{Old: it.image.old.Layout, New: file.Layout, Limit: it.image.old.Limit}
				images = append(images, it.image)
			}
		}
	}
	return images
}

// oldImage returns a source as an executable, if it is one and is all loaded.
func (b *batch) oldImage(source int, parsed map[int]*exe.File) (file *exe.File, start int) {
	i := b.window.find(source, 0)
	if i < 0 || b.window.stretches[i].size < b.catalog.sources[source].Size {
		return new(exe.File), 0
	}
	if parsed[source] == nil {
		if parsed[source] = exe.Parse(b.window.data[b.window.starts[i]:b.window.starts[i+1]]); parsed[source] == nil {
			parsed[source] = new(exe.File)
		}
	}
	return parsed[source], b.window.starts[i]
}

// mask blanks the references of the images that have an old one, on both
// sides, so that code matches exactly wherever it has moved.
func mask(images []*image) (restore func()) {
	var files []*exe.File
	for _, m := range images {
		if len(m.old.Data) > 0 {
			files = append(files, m.file, m.old)
		}
	}
	for _, f := range files {
		f.Mask()
	}
	return func() {
		for _, f := range files {
			f.Restore()
		}
	}
}

// refine aligns executables again, now that it is known where things have
// moved: with each reference set to the new address of its target, tables of
// nothing but references can be told apart. So can functions that differ only
// in what they call.
func (b *batch) refine(ctx context.Context, images []*image) error {
	// Little is left to search for, so a finer index takes little time.
	effort := b.effort
	effort.Seed, effort.Stride = min(effort.Seed, 12), max(effort.Stride/2, 1)
	for _, m := range images {
		if len(m.old.Data) == 0 {
			continue
		}
		var moves refs.Moves
		moves.Reset(&m.description, m.copies(m.cutAtSections(within(m.member.matches, m.start, m.start+len(m.file.Data)))))
		oldRanges := shifted(m.old.Label(moves.Map), m.oldStart)
		var jobs []job
		for _, r := range shifted(m.file.Label(func(address uint32) uint32 { return address }), m.start) {
			jobs = b.addJobs(jobs, m.member, r, m.oldStart-m.start)
		}
		if err := b.realign(ctx, align.NewIndex(b.window.data, effort, oldRanges...), jobs); err != nil {
			return err
		}
	}
	return nil
}

func shifted(ranges []exe.Range, by int) []align.Range {
	moved := make([]align.Range, len(ranges))
	for i, r := range ranges {
		moved[i] = align.Range{Start: r.Start + by, End: r.End + by}
	}
	return moved
}

// inOld reports whether match copies from the old executable.
func (m *image) inOld(match align.Match) bool {
	return match.Old >= m.oldStart && match.Old < m.oldStart+len(m.old.Data)
}

// copies returns those of matches that pair the two executables.
func (m *image) copies(matches []align.Match) (copies []refs.Copy) {
	for _, match := range within(matches, m.start, m.start+len(m.file.Data)) {
		if m.inOld(match) {
			copies = append(copies, refs.Copy{New: int32(match.New - m.start), Old: int32(match.Old - m.oldStart), Size: int32(match.Size)})
		}
	}
	return copies
}

// cutAtSections cuts matches where either side enters another section, since
// a copy moves all its addresses alike. It drops those that exceed the most
// that an executable may have.
func (m *image) cutAtSections(matches []align.Match) []align.Match {
	cut, count := make([]align.Match, 0, len(matches)), 0
	for _, match := range matches {
		if !m.inOld(match) || match.New+match.Size <= m.start || match.New >= m.start+len(m.file.Data) {
			cut = append(cut, match)
			continue
		}
		for ; match.Size > 0 && count < refs.MaxCopies; count++ {
			size := min(match.Size, m.file.Run(match.New-m.start), m.old.Run(match.Old-m.oldStart))
			cut = append(cut, align.Match{New: match.New, Old: match.Old, Size: size})
			match = align.Match{New: match.New + size, Old: match.Old + size, Size: match.Size - size}
		}
	}
	return slices.Clip(cut)
}

// reduce rewrites the executable into the content that stands for it.
func (m *image) reduce(w *delta.Writer, matches []align.Match) {
	copies := m.copies(matches)
	if m.copied = len(copies) > 0; !m.copied {
		m.description.Old, m.description.Limit = refs.Layout{}, 0
	}
	m.description.Regions = exe.Regions(&m.description, m.old, m.file, copies)
	w.Reduce(&m.description, copies, m.old.Data, m.file.Data)
}
