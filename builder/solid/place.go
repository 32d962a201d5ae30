package solid

import (
	"crypto/sha256"
	"hash"
	"io/fs"
	"slices"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// minShared is the shortest part of a file that is shared instead of stored
// again. Each such part costs two extents, and an install more writes.
const minShared = 4 << 10

// spot is a place in the blocks, which it counts in the order of their making.
type spot struct{ block, offset int32 }

// pieceKey tells the two kinds of piece.key apart, since a file could hold
// exactly the hashes of another's chunks.
type pieceKey struct {
	key  digest
	size int64
}

// index remembers what one component has stored.
type index struct {
	chunks map[digest]spot
	pieces map[pieceKey][]manifest.Extent
}

func newIndex() *index {
	return &index{chunks: map[digest]spot{}, pieces: map[pieceKey][]manifest.Extent{}}
}

// placer decides, piece by piece, which bytes are new.
type placer struct {
	blocks *writer
	placed []Placed
	// own is the index of component. The base comes first, and there own is base.
	base, own *index
	component string
	// hash and info belong to the file whose pieces are arriving.
	hash hash.Hash
	info fs.FileInfo
}

func newPlacer(inputs int, blocks *writer) *placer {
	base := newIndex()
	return &placer{blocks: blocks, placed: make([]Placed, inputs), base: base, own: base, hash: sha256.New()}
}

func (p *placer) place(next *piece) error {
	if next.offset == 0 {
		if err := p.begin(next); err != nil {
			return err
		}
	} else if !unchanged(p.info, next.info) {
		return next.file.changed()
	}
	extents, err := p.extentsOf(next)
	if err != nil {
		return err
	}
	p.blocks.consumed += next.size
	placed := &p.placed[next.file.index]
	for _, extent := range extents {
		placed.Extents = join(placed.Extents, extent)
	}
	if next.whole() {
		placed.Sum = slices.Clone(next.key[:])
		return nil
	}
	p.hash.Write(next.data)
	placed.Sum = p.hash.Sum(placed.Sum[:0])
	return nil
}

// begin prepares for the file whose first piece is next.
func (p *placer) begin(next *piece) error {
	p.info = next.info
	p.hash.Reset()
	if next.file.Component != p.component {
		p.component, p.own = next.file.Component, newIndex()
	}
	if next.file.opens {
		return p.blocks.flush()
	}
	return nil
}

// extentsOf stores what is new in a piece, and returns where all of it lies.
func (p *placer) extentsOf(next *piece) ([]manifest.Extent, error) {
	key := pieceKey{next.key, next.size}
	for _, known := range []*index{p.own, p.base} {
		if extents, ok := known.pieces[key]; ok {
			return extents, nil
		}
	}
	var extents []manifest.Extent
	for data, chunks := next.data, next.chunks; len(chunks) > 0; {
		extent, count := p.shared(chunks)
		if extent.Size < minShared && count < len(next.chunks) {
			at, err := p.blocks.add(next.file, data[:chunks[0].size])
			if err != nil {
				return nil, err
			}
			if len(next.chunks) > 1 {
				p.own.chunks[chunks[0].sum] = at
			}
			extent, count = at.extent(chunks[0].size), 1
		}
		extents = join(extents, extent)
		data, chunks = data[extent.Size:], chunks[count:]
	}
	p.own.pieces[key] = extents
	return extents, nil
}

// shared returns the stored extent, if any, that equals the first count chunks.
func (p *placer) shared(chunks []chunk) (extent manifest.Extent, count int) {
	for _, c := range chunks {
		at, ok := p.own.chunks[c.sum]
		if !ok {
			at, ok = p.base.chunks[c.sum]
		}
		next := at.extent(c.size)
		switch {
		case ok && count == 0:
			extent = next
		case ok && adjacent(extent, next):
			extent.Size += next.Size
		default:
			return extent, count
		}
		count++
	}
	return extent, count
}

func (s spot) extent(size int) manifest.Extent {
	return manifest.Extent{Block: int(s.block), Offset: int64(s.offset), Size: int64(size)}
}

func adjacent(a, b manifest.Extent) bool { return a.Block == b.Block && a.Offset+a.Size == b.Offset }

// join appends next to extents, as part of the last one if it can.
func join(extents []manifest.Extent, next manifest.Extent) []manifest.Extent {
	if last := len(extents) - 1; last >= 0 && adjacent(extents[last], next) {
		extents[last].Size += next.Size
		return extents
	}
	return append(extents, next)
}
