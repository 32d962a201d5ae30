package lcp

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"sort"
)

// Chunk is one file of a split pack.
type Chunk struct {
	Data io.ReaderAt
	Size int64
}

// Chunks is a pack's chunks, joined and without their headers.
type Chunks struct {
	name   string
	chunks []Chunk
	// ends[i] is the offset in the pack at which chunk i ends.
	ends []int64
}

// OpenChunks joins the chunks of a pack, which may be just one. It gets each
// from open, which reports a missing one with fs.ErrNotExist; the caller closes
// them. A chunk that is missing, short, out of place or from another pack is
// damage, and the error calls it ChunkName(name, index).
func OpenChunks(name string, open func(index int) (Chunk, error)) (*Chunks, error) {
	first, err := open(0)
	if err != nil {
		return nil, err
	}
	header, err := ReadHeader(io.NewSectionReader(first.Data, 0, first.Size))
	if err != nil {
		return nil, err
	}
	c := &Chunks{name: name, chunks: []Chunk{first}, ends: []int64{first.Size}}
	// A whole pack wins over chunks that an earlier one left beside it.
	if _, err := readFooter(first.Data, first.Size, &header); err == nil {
		return c, nil
	} else if !errors.Is(err, ErrDamaged) {
		return nil, err
	}
	if err := c.openRest(crc32.ChecksumIEEE(header.encode()), open); err != nil {
		return nil, err
	}
	if err := c.checkLengths(&header); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Chunks) openRest(headerCRC uint32, open func(int) (Chunk, error)) error {
	for i, total := 1, uint32(2); i < int(total); i++ {
		name := ChunkName(c.name, i)
		chunk, err := open(i)
		switch missing := errors.Is(err, fs.ErrNotExist); {
		case missing && i == 1:
			return damaged("%s is cut short or damaged at its end, or its chunk %s is missing", c.name, name)
		case missing:
			return damaged("chunk %s is missing: the pack has %d", name, total)
		case err != nil:
			return err
		}
		stated, err := readChunkHeader(chunk, name, i, headerCRC)
		if err != nil {
			return err
		}
		if i > 1 && stated != total {
			return damaged("chunk %s is one of %d, but those before it are of %d", name, stated, total)
		}
		total = stated
		c.ends = append(c.ends, c.Size()+chunk.Size-chunkHeaderSize)
		c.chunks = append(c.chunks, chunk)
	}
	return nil
}

// readChunkHeader checks a later chunk and returns the total that it states.
func readChunkHeader(chunk Chunk, name string, index int, headerCRC uint32) (uint32, error) {
	b := make([]byte, chunkHeaderSize)
	if err := readAt(io.NewSectionReader(chunk.Data, 0, chunk.Size), b, 0, "chunk "+name); err != nil {
		return 0, err
	}
	stated, total := le.Uint32(b[4:]), le.Uint32(b[8:])
	switch {
	case string(b[:4]) != chunkMagic:
		return 0, damaged("%s is not a later chunk of a pack", name)
	case le.Uint32(b[12:]) != headerCRC:
		return 0, damaged("chunk %s belongs to another pack", name)
	case stated != uint32(index):
		return 0, damaged("chunk %s is out of place: it is number %d, not %d", name, stated, index)
	case total <= stated || total > MaxChunks:
		return 0, damaged("chunk %s claims to be one of %d", name, total)
	}
	return total, nil
}

// checkLengths looks for a short chunk. No chunk states its length, and other
// writers may cut unevenly, so lengths are compared only to explain a pack
// that does not open.
func (c *Chunks) checkLengths(h *Header) error {
	_, fault := NewReader(c, c.Size())
	if !errors.Is(fault, ErrDamaged) {
		return fault
	}
	last := len(c.chunks) - 1
	if _, err := readFooter(c, c.Size(), h); err != nil {
		return damaged("chunk %s is cut short or damaged at its end", ChunkName(c.name, last))
	}
	var full int64
	for _, chunk := range c.chunks {
		full = max(full, chunk.Size)
	}
	for i, chunk := range c.chunks[:last] {
		if chunk.Size < full {
			return damaged("chunk %s is cut short: it has %d bytes of %d", ChunkName(c.name, i), chunk.Size, full)
		}
	}
	if last == 1 {
		return damaged("chunk %s is cut short, or the pack is damaged: %w", c.name, fault)
	}
	return fault
}

// Count returns the number of chunks.
func (c *Chunks) Count() int { return len(c.chunks) }

// Size returns the length of the joined pack.
func (c *Chunks) Size() int64 { return c.ends[len(c.ends)-1] }

// ReadAt implements io.ReaderAt on the joined pack.
func (c *Chunks) ReadAt(p []byte, offset int64) (read int, err error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	for i := sort.Search(len(c.ends), func(i int) bool { return c.ends[i] > offset }); read < len(p); i++ {
		if i == len(c.chunks) {
			return read, io.EOF
		}
		left := c.ends[i] - offset
		part := p[read:][:min(int64(len(p)-read), left)]
		if n, err := c.chunks[i].Data.ReadAt(part, c.chunks[i].Size-left); n < len(part) {
			return read + n, cutShort(err, ChunkName(c.name, i))
		}
		read += len(part)
		offset += int64(len(part))
	}
	return read, nil
}
