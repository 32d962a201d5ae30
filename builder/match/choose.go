package match

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/stubsmith/stubsmith/builder/match/anchor"
	"github.com/stubsmith/stubsmith/lcp/delta"
	"github.com/stubsmith/stubsmith/lcp/parallel"
)

// choose returns the stretches of old data that the batch is aligned against:
// first each item's partner, then the pages that share anchors with it, then
// the pages around those, for as long as there is room.
func (b *batch) choose(ctx context.Context) ([]stretch, error) {
	ballots := make([][]int, len(b.members))
	err := parallel.With(ctx, workers(), len(b.members), func(_ context.Context, _ *struct{}, i int) error {
		ballots[i] = b.poll(&b.members[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	s := selection{catalog: b.catalog, pages: map[int]bool{}, room: windowLimit(int64(len(b.content)), len(b.members)), inflatedRoom: delta.MaxInflated}
	for i := range b.members {
		s.addPartners(&b.members[i], b.inputs[b.members[i].input].Size)
	}
	voted := b.catalog.tally(slices.Concat(ballots...))
	for _, radius := range [...]int{0, 1, 4} {
		for _, page := range voted {
			s.add(b.catalog.sourceAt(page), page-radius, page+radius+1)
		}
	}
	return s.stretches(), nil
}

// poll sets the partner of each of a member's items, and returns an old page
// for each anchor that is in one.
func (b *batch) poll(m *member) (ballots []int) {
	for i := range m.items {
		it := &m.items[i]
		it.partner = b.catalog.namesake(it.name)
		data := b.content[it.start:it.end]
		if i == 0 && len(m.items) > 1 {
			// The entries vote for themselves.
			data = m.output
		}
		votes, unknown := b.catalog.vote(data, it.partner)
		m.known, m.unknown = m.known+len(votes), m.unknown+unknown
		if it.partner < 0 {
			it.partner = b.catalog.favourite(votes)
		}
		ballots = append(ballots, votes...)
	}
	return ballots
}

// vote returns a page for each anchor of data that the old release has: one in
// partner if it can, and else one of a changed file if it can. It counts the rest.
func (c *catalog) vote(data []byte, partner int) (pages []int, unknown int) {
	var first, end int
	if partner >= 0 {
		first, end = c.sources[partner].page, c.sources[partner].page+c.sources[partner].pages()
	}
	last := first
	cast := func(_ int, hash uint32) {
		found := c.anchors.Find(hash)
		if len(found) == 0 {
			unknown++
			return
		}
		// Of repeats, the one that follows the last vote is the likeliest.
		for _, from := range [...]int{last, first} {
			if i, _ := slices.BinarySearch(found, anchor.At(hash, from)); i < len(found) && found[i].Page() < end {
				last = max(found[i].Page(), first)
				pages = append(pages, found[i].Page())
				return
			}
		}
		pages = append(pages, found[0].Page())
	}
	cast(0, anchor.Head(data))
	c.sampler.Scan(data, cast)
	return pages, unknown
}

// favourite returns the source of a changed file with the most votes, or -1.
func (c *catalog) favourite(votes []int) int {
	best, counts := -1, map[int]int{}
	for _, page := range votes {
		if page >= c.unchanged {
			continue
		}
		source := c.sourceAt(page)
		if counts[source]++; counts[source] > counts[best] {
			best = source
		}
	}
	return best
}

// tally returns the pages that have votes, most first. It leaves out unchanged
// files that have too few to be likely to pay.
func (c *catalog) tally(ballots []int) []int {
	votes, unchanged := map[int]int{}, map[int]int{}
	for _, page := range ballots {
		if votes[page]++; page >= c.unchanged {
			unchanged[c.sourceAt(page)] += c.sampler.Spacing
		}
	}
	maps.DeleteFunc(votes, func(page, _ int) bool {
		return page >= c.unchanged && unchanged[c.sourceAt(page)] < UnchangedPrice/2
	})
	return slices.SortedFunc(maps.Keys(votes), func(a, b int) int { return cmp.Or(votes[b]-votes[a], a-b) })
}

// selection is a set of old pages that keeps within the limits of a block.
type selection struct {
	*catalog
	pages              map[int]bool
	room, inflatedRoom int64
}

// addPartners adds the partners of a member of an input of the given size. Of
// a partner that is far larger than the member, it adds the same range.
func (s *selection) addPartners(m *member, inputSize int64) {
	for _, it := range m.items {
		if it.partner < 0 {
			continue
		}
		partner := &s.sources[it.partner]
		first, end := partner.page, partner.page+partner.pages()
		if size := int64(it.end - it.start); !partner.Inflated && (partner.Size > 2*size+1<<20 || it.style == 0 && m.size < inputSize) {
			first += int(m.offset / pageSize)
			end = first + int(min(size, m.size)/pageSize) + 2
		}
		s.add(it.partner, first, end)
	}
}

// add adds what a source has of a range of pages, or all of an entry.
func (s *selection) add(number, first, end int) {
	source := &s.sources[number]
	first, end = max(first, source.page), min(end, source.page+source.pages())
	if source.Inflated {
		first, end = source.page, source.page+source.pages()
		full := source.Size > min(s.room, s.inflatedRoom) || len(s.pages)+end-first > delta.MaxSources
		if full || source.broken || s.pages[first] {
			return
		}
		s.inflatedRoom -= source.Size
	}
	for page := first; page < end && s.room > 0 && len(s.pages) < delta.MaxSources; page++ {
		if !s.pages[page] {
			s.pages[page] = true
			s.room -= min(pageSize, source.Size-int64(page-source.page)*pageSize)
		}
	}
}

// stretches returns the pages, in order, with neighbours joined.
func (s *selection) stretches() []stretch {
	var all []stretch
	for _, page := range slices.Sorted(maps.Keys(s.pages)) {
		number := s.sourceAt(page)
		offset := int64(page-s.sources[number].page) * pageSize
		size := min(pageSize, s.sources[number].Size-offset)
		if n := len(all) - 1; n >= 0 && all[n].source == number && all[n].offset+all[n].size == offset {
			all[n].size += size
		} else {
			all = append(all, stretch{source: number, offset: offset, size: size})
		}
	}
	return all
}
