package solid

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/stubsmith/stubsmith/builder/block"
)

// One job reads up to batchSize bytes, of up to batchFiles files.
const (
	batchSize  = 2 << 20
	batchFiles = 256
)

// piece is a file, or batchSize bytes of a larger one.
type piece struct {
	file   *file
	offset int64
	size   int64

	data   []byte
	chunks []chunk
	// key is equal for pieces of equal content. For a whole file it is its SHA-256.
	key digest
	// info describes the file as it was all through the read.
	info fs.FileInfo
}

func (p *piece) whole() bool { return p.size == p.file.Size }

// read hands every piece of files to use, in order.
func read(ctx context.Context, files []file, use func(*piece) error) error {
	chunker := newChunker(totalSize(files))
	jobs := block.NewPipeline(ctx, readBudget, func(batch []piece) error {
		for i := range batch {
			if err := use(&batch[i]); err != nil {
				return err
			}
		}
		return nil
	})
	for batch, size := range batches(files) {
		if jobs.Go(block.Cost{Result: size}, func() ([]piece, error) { return batch, load(batch, size, chunker) }) != nil {
			break
		}
	}
	return jobs.Wait()
}

// batches yields the pieces of files in groups, each with its count of bytes.
func batches(files []file) iter.Seq2[[]piece, int64] {
	return func(yield func([]piece, int64) bool) {
		var batch []piece
		var used int64
		for i := range files {
			for offset := int64(0); offset == 0 || offset < files[i].Size; offset += batchSize {
				size := min(files[i].Size-offset, batchSize)
				if used+size > batchSize || len(batch) == batchFiles {
					if !yield(batch, used) {
						return
					}
					batch, used = nil, 0
				}
				batch, used = append(batch, piece{file: &files[i], offset: offset, size: size}), used+size
			}
		}
		yield(batch, used)
	}
}

func load(batch []piece, size int64, chunker *chunker) error {
	buffer := make([]byte, size)
	for i := range batch {
		p := &batch[i]
		p.data, buffer = buffer[:p.size], buffer[p.size:]
		if err := p.fill(); err != nil {
			return err
		}
		p.chunks = chunker.split(p.data)
		p.key = p.identify()
	}
	return nil
}

func (p *piece) fill() error {
	disk, err := os.Open(p.file.Disk)
	if err != nil {
		return err
	}
	defer disk.Close()
	if p.info, err = disk.Stat(); err != nil {
		return err
	}
	if err := p.file.readAt(disk, p.data, p.offset); err != nil {
		return err
	}
	after, err := disk.Stat()
	if err != nil {
		return err
	}
	if after.Size() != p.file.Size || !unchanged(p.info, after) {
		return p.file.changed()
	}
	return nil
}

func (p *piece) identify() digest {
	if len(p.chunks) == 1 {
		return p.chunks[0].sum
	}
	if p.whole() {
		return sha256.Sum256(p.data)
	}
	// Hashing the hashes saves a pass over large files.
	var sums []byte
	for _, c := range p.chunks {
		sums = append(sums, c.sum[:]...)
	}
	return sha256.Sum256(sums)
}

func unchanged(before, after fs.FileInfo) bool {
	return os.SameFile(before, after) && before.Size() == after.Size() && before.ModTime().Equal(after.ModTime())
}

func (f *file) readAt(disk *os.File, buffer []byte, offset int64) error {
	_, err := disk.ReadAt(buffer, offset)
	if errors.Is(err, io.EOF) {
		return f.changed()
	}
	return err
}

func (f *file) changed() error {
	return fmt.Errorf("%s changed while it was being packed: build again once nothing writes to it", f.Disk)
}
