// Package plain compresses files into the entries of the plain layout: one for
// each file, under its own path.
package plain

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/builder/spool"
	"github.com/stubsmith/stubsmith/lcp"
)

const maxBudget = 512 << 20

// Options adjusts Pack.
type Options struct {
	Codec Codec
	Level block.Level
	// Progress, if set, is told of each further count of bytes that are done.
	Progress func(bytes int64)
}

// piece is a file, or as much of one as fits a frame.
type piece struct {
	file   int
	last   bool
	raw    []byte
	method lcp.Method
	block.Entry
}

// Pack compresses regular files into s, on all cores even if there is only one
// file. It sets each file's Sum, and returns their entries as Create.
func Pack(ctx context.Context, files []*scan.File, opt Options, s *spool.Spool) ([]spool.Entry, error) {
	entries := make([]spool.Entry, len(files))
	hash := sha256.New()
	pipeline := block.NewPipeline(ctx, opt.budget(), func(p piece) error {
		hash.Write(p.raw)
		if p.last {
			files[p.file].Sum = hash.Sum(nil)
			hash.Reset()
		}
		if opt.Progress != nil {
			opt.Progress(p.Size)
		}
		return add(s, &entries[p.file], files[p.file], p)
	})
	e := &encoder{level: opt.Level}
	var err error
	for i, f := range files {
		src := &source{File: f, index: i, codec: opt.Codec}
		for offset := int64(0); err == nil && (offset == 0 || offset < f.Size); offset += lcp.ParallelFrameSize {
			size := min(f.Size-offset, lcp.ParallelFrameSize)
			err = pipeline.Go(opt.cost(size), func() (piece, error) { return src.compress(e, offset, size) })
		}
	}
	return entries, pipeline.Wait()
}

// cost counts the raw bytes too, which wait with the result to be hashed.
func (o Options) cost(size int64) block.Cost {
	cost := o.Level.Cost(size)
	if o.Codec == None || o.Codec == Deflate {
		cost.Working = 0
	}
	cost.Result += size
	return cost
}

// budget keeps every core busy. More would only queue up behind a slow disk.
func (o Options) budget() int64 {
	cost := o.cost(lcp.ParallelFrameSize)
	return min(maxBudget, int64(runtime.GOMAXPROCS(0))*(cost.Working+2*cost.Result))
}

// source is a file whose pieces all take the method that the first to run chose.
type source struct {
	*scan.File
	index int
	codec Codec

	once   sync.Once
	method lcp.Method
	err    error
}

func (s *source) compress(e *encoder, offset, size int64) (p piece, err error) {
	p = piece{file: s.index, last: offset+size == s.Size, raw: make([]byte, size)}
	if err := s.read(p.raw, offset); errors.Is(err, io.EOF) {
		return p, fmt.Errorf("%s changed while it was being packed", s.Disk)
	} else if err != nil {
		return p, err
	}
	p.method = s.method
	if p.Entry, err = e.encode(p.method, p.raw, p.last); err != nil {
		return p, err
	}
	if s.codec == Auto && size == s.Size && !worthIt(size, int64(len(p.Stored))) {
		p.method, p.Stored = lcp.None, p.raw
	}
	return p, nil
}

func (s *source) read(raw []byte, offset int64) error {
	in, err := os.Open(s.Disk)
	if err != nil {
		return err
	}
	defer in.Close()
	if _, err := in.ReadAt(raw, offset); err != nil {
		return err
	}
	s.once.Do(func() { s.method, s.err = s.codec.choose(in, s.Size) })
	return s.err
}

func add(s *spool.Spool, entry *spool.Entry, f *scan.File, p piece) (err error) {
	if entry.Path != "" {
		entry.Size, entry.StoredSize = entry.Size+p.Size, entry.StoredSize+int64(len(p.Stored))
		entry.CRC32 = crc32.Update(entry.CRC32, crc32.IEEETable, p.raw)
		_, err = s.Append(p.Stored)
		return err
	}
	*entry, err = s.Add(f.Path, p.Entry)
	entry.Method, entry.ModTime = p.method, time.Unix(0, f.Time)
	if f.ReadOnly() {
		entry.Attributes |= lcp.AttrReadOnly
	}
	if f.Hidden {
		entry.Attributes |= lcp.AttrHidden
	}
	return err
}
