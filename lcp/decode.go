package lcp

import (
	"bufio"
	"compress/flate"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
)

const (
	// MaxWindow is the largest zstd window that is read. It is the limit that
	// the zstd command has by default.
	MaxWindow = 128 << 20
	// ParallelFrameSize is the most content that the zstd frames of a large
	// entry may each have, for the entry to be decoded on several cores.
	ParallelFrameSize = 8 << 20

	// Each decoder of a parallel entry holds a frame in and a frame out, and
	// three more frames wait: 88 MiB at most for four.
	maxFrameDecoders = 4
	// Below this, touching that much fresh memory costs more than it saves.
	minParallel = 16 * ParallelFrameSize
	bufferSize  = 64 << 10
)

// decoders lends decompressors to the entries of one pack.
type decoders struct {
	zstd, flate sync.Pool
	// parallel is held by the one entry that is using several cores.
	parallel atomic.Bool
}

func newZstd(concurrency int) (*zstd.Decoder, error) {
	return zstd.NewReader(nil,
		zstd.WithDecoderConcurrency(concurrency),
		zstd.WithDecodeFramesConcurrently(ParallelFrameSize),
		zstd.WithDecoderMaxWindow(MaxWindow),
		zstd.WithDecoderLowmem(false),
		zstd.WithDecodeAllCapLimit(true))
}

// serialZstd returns a decoder that runs no goroutine, so that the pool may
// drop it unclosed.
func (d *decoders) serialZstd() (*zstd.Decoder, error) {
	if z, ok := d.zstd.Get().(*zstd.Decoder); ok {
		return z, nil
	}
	return newZstd(1)
}

// streamZstd returns a decoder for size bytes, and the way to give it back.
func (d *decoders) streamZstd(size int64) (*zstd.Decoder, func(), error) {
	if size > minParallel && d.parallel.CompareAndSwap(false, true) {
		z, err := newZstd(min(runtime.GOMAXPROCS(0), maxFrameDecoders))
		return z, func() { z.Close(); d.parallel.Store(false) }, err
	}
	z, err := d.serialZstd()
	return z, func() {
		if z.Reset(nil) == nil {
			d.zstd.Put(z)
		}
	}, err
}

// inflater is a flate reader with its input buffer.
type inflater struct {
	in  *bufio.Reader
	out io.Reader
}

func (d *decoders) inflate(r io.Reader) (io.Reader, func(), error) {
	f, ok := d.flate.Get().(*inflater)
	if !ok {
		f = &inflater{in: bufio.NewReaderSize(nil, bufferSize)}
		f.out = flate.NewReader(f.in)
	}
	f.in.Reset(r)
	return f.out, func() { d.flate.Put(f) }, f.out.(flate.Resetter).Reset(f.in, nil)
}

// open returns the checked content of e, given its stored bytes.
func (d *decoders) open(e *Entry, stored io.Reader, skipCRC bool) (*content, error) {
	c := &content{entry: *e, source: source{r: stored}, left: e.Size, skipCRC: skipCRC}
	c.decoded = &c.source
	var err error
	switch {
	case e.Op == Delete:
		// Other writers may leave the deleted file's size and checksum here.
		c.left, c.skipCRC = 0, true
	case e.StoredSize == 0:
	case e.Method == Deflate:
		c.decoded, c.release, err = d.inflate(&c.source)
	case e.Method == Zstd:
		var z *zstd.Decoder
		if z, c.release, err = d.streamZstd(e.Size); err == nil {
			c.decoded, err = z, z.Reset(&c.source)
		}
	}
	return c, err
}

// source marks the failures of the underlying reader, which come back through
// a decompressor and must not be taken for damage.
type source struct{ r io.Reader }

type sourceError struct{ error }

func (s *source) Read(p []byte) (int, error) {
	n, err := s.r.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // Readers return io.EOF bare.
		err = sourceError{err}
	}
	return n, err
}

// content yields an entry's content. The checks are made before the last
// bytes are returned, so a caller that stops at Size has had them too.
type content struct {
	entry   Entry
	source  source
	decoded io.Reader
	release func()
	left    int64
	crc     uint32
	skipCRC bool
	err     error
}

func (c *content) Read(p []byte) (n int, err error) {
	if c.err != nil {
		return 0, c.err
	}
	if c.left > 0 {
		n, err = c.decoded.Read(p[:min(int64(len(p)), c.left)])
		c.left -= int64(n)
		if !c.skipCRC {
			c.crc = crc32.Update(c.crc, crc32.IEEETable, p[:n])
		}
	}
	switch {
	case c.left == 0 && (err == nil || err == io.EOF): //nolint:errorlint // Readers return io.EOF bare.
		if c.stop(c.finish()); c.err == io.EOF && n > 0 { //nolint:errorlint // As above.
			return n, nil
		}
	case err != nil:
		c.stop(c.entry.decodeError(err))
	default:
		return n, nil
	}
	return 0, c.err
}

// finish returns io.EOF if the content ends here and is right.
func (c *content) finish() error {
	var extra [1]byte
	switch n, err := io.ReadFull(c.decoded, extra[:]); {
	case n > 0:
		return c.entry.decodeError(zstd.ErrDecoderSizeExceeded)
	case err != io.EOF: //nolint:errorlint // ReadFull returns it bare.
		return c.entry.decodeError(err)
	case !c.skipCRC && c.crc != c.entry.CRC32:
		return c.entry.checksumError()
	}
	return io.EOF
}

func (c *content) stop(err error) {
	c.err = err
	if c.release != nil {
		c.release()
		c.release = nil
	}
}

func (c *content) Close() error {
	c.stop(fs.ErrClosed)
	return nil
}

func (e *Entry) checksumError() error { return damaged("%s: %w", e.Path, ErrChecksum) }

func (e *Entry) decodeError(err error) error {
	var failed sourceError
	switch {
	case errors.As(err, &failed):
		return failed.error
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return damaged("%s: its data is cut short of the stated %d bytes", e.Path, e.Size)
	case errors.Is(err, zstd.ErrWindowSizeExceeded):
		return damaged("%s: %w zstd window: the limit is %d MiB", e.Path, ErrUnsupported, MaxWindow>>20)
	case errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return damaged("%s: it inflates past its stated size of %d bytes", e.Path, e.Size)
	}
	return damaged("%s: bad %s data: %w", e.Path, e.Method, err)
}
