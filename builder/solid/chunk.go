package solid

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
)

type digest = [sha256.Size]byte

// chunk is the unit of deduplication.
type chunk struct {
	size int
	sum  digest
}

// chunker cuts data where its content says, so that equal data is cut alike
// wherever it lies. Chunks are about twice the shortest size on average.
type chunker struct {
	gear     [256]uint64
	shortest int
}

const (
	shortestChunk = 2 << 10
	// maxChunks bounds the index: for more data than this many shortest chunks
	// would hold, chunks grow.
	maxChunks = 1 << 20
	// gearSpan is the count of bytes that the rolling hash depends on.
	gearSpan = 64
)

func newChunker(total int64) *chunker {
	c := &chunker{shortest: max(shortestChunk, 1<<bits.Len64(uint64(min(total/maxChunks, batchSize))))}
	for i := range c.gear {
		sum := sha256.Sum256([]byte{byte(i)})
		c.gear[i] = binary.LittleEndian.Uint64(sum[:])
	}
	return c
}

func (c *chunker) split(data []byte) []chunk {
	chunks := make([]chunk, 0, 1+len(data)/(2*c.shortest))
	for len(data) > 0 {
		size := c.cut(data)
		chunks = append(chunks, chunk{size: size, sum: sha256.Sum256(data[:size])})
		data = data[size:]
	}
	return chunks
}

// cut returns the size of the first chunk of data.
func (c *chunker) cut(data []byte) int {
	if len(data) <= 2*c.shortest {
		return len(data)
	}
	// Data that never asks for a cut, such as zeros, gets long chunks and so few extents.
	data = data[:min(len(data), 64*c.shortest)]
	var hash uint64
	for _, b := range data[c.shortest-gearSpan : c.shortest] {
		hash = hash<<1 + c.gear[b]
	}
	below := ^uint64(0) / uint64(c.shortest)
	for i, b := range data[c.shortest:] {
		if hash < below {
			return c.shortest + i
		}
		hash = hash<<1 + c.gear[b]
	}
	return len(data)
}
