package lcp

import (
	"fmt"
	"hash/crc32"
	"io"
)

const (
	// DefaultChunkSize is the largest file that FAT32 holds.
	DefaultChunkSize int64 = 1<<32 - 1
	// MinChunkSize leaves room for the pack's header in the first chunk.
	MinChunkSize = headerSize + footerSize
	// MaxChunks is the most chunks of one pack. All are open at once.
	MaxChunks = 10_000

	chunkMagic      = "LCPC"
	chunkHeaderSize = 16
)

// ChunkName returns the name of a chunk of the pack called name: name itself,
// then name.001, name.002 and so on.
func ChunkName(name string, index int) string {
	if index == 0 {
		return name
	}
	return fmt.Sprintf("%s.%03d", name, index)
}

// ChunkWriter cuts the pack that is written to it into chunks.
type ChunkWriter struct {
	size   int64
	create func(index int) (io.WriterAt, error)
	chunks []io.WriterAt
	used   int64
	header []byte
}

// NewChunkWriter returns a writer of chunks of up to size bytes each, headers
// included; zero means DefaultChunkSize. It calls create when it needs another
// chunk. Each chunk states how many there are, so Close goes back to them all:
// the caller closes them afterwards.
func NewChunkWriter(size int64, create func(index int) (io.WriterAt, error)) (*ChunkWriter, error) {
	if size == 0 {
		size = DefaultChunkSize
	}
	if size < MinChunkSize {
		return nil, fmt.Errorf("a chunk size of %d bytes is too small: the least is %d", size, MinChunkSize)
	}
	return &ChunkWriter{size: size, create: create}, nil
}

// Count returns how many chunks have been created.
func (w *ChunkWriter) Count() int { return len(w.chunks) }

func (w *ChunkWriter) Write(p []byte) (written int, err error) {
	w.header = append(w.header, p[:min(len(p), headerSize-len(w.header))]...)
	for written < len(p) {
		if len(w.chunks) == 0 || w.used == w.size {
			if err := w.next(); err != nil {
				return written, err
			}
		}
		rest := p[written:]
		n, err := w.chunks[len(w.chunks)-1].WriteAt(rest[:min(int64(len(rest)), w.size-w.used)], w.used)
		written += n
		w.used += int64(n)
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

func (w *ChunkWriter) next() error {
	if len(w.chunks) == MaxChunks {
		return fmt.Errorf("the pack needs more than %d chunks of %d bytes: choose a larger size", MaxChunks, w.size)
	}
	chunk, err := w.create(len(w.chunks))
	if err != nil {
		return err
	}
	if len(w.chunks) > 0 {
		w.used = chunkHeaderSize
	}
	w.chunks = append(w.chunks, chunk)
	return nil
}

// Close writes the header of each chunk after the first.
func (w *ChunkWriter) Close() error {
	for i := 1; i < len(w.chunks); i++ {
		b := le.AppendUint32([]byte(chunkMagic), uint32(i))
		b = le.AppendUint32(b, uint32(len(w.chunks)))
		b = le.AppendUint32(b, crc32.ChecksumIEEE(w.header))
		if _, err := w.chunks[i].WriteAt(b, 0); err != nil {
			return err
		}
	}
	return nil
}
