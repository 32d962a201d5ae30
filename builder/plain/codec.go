package plain

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/lcp"
)

// Codec says how entries are compressed.
type Codec int

// The codecs. Auto, the zero value, is Zstd for the files that it shrinks and
// None for those that are compressed already.
const (
	Auto Codec = iota
	Zstd
	Deflate
	None
)

// CodecNames returns the names of the codecs, in their order.
func CodecNames() []string { return []string{"auto", "zstd", "deflate", "none"} }

// ParseCodec returns the codec of the given name, in any letter case.
func ParseCodec(name string) (Codec, error) {
	for i, known := range CodecNames() {
		if strings.EqualFold(name, known) {
			return Codec(i), nil
		}
	}
	return Auto, fmt.Errorf("unknown codec %q: use auto, zstd, deflate or none", name)
}

const (
	// Auto tries this many samples, spread over a file, before it spends the
	// time of a slow level on all of it.
	samples    = 16
	sampleSize = 64 << 10
)

// worthIt reports whether a saving repays decoding: it must be 1 part in 32.
func worthIt(size, stored int64) bool { return stored < size-size/32 }

// choose returns the method for a file. Auto may yet store a small one.
func (c Codec) choose(file io.ReaderAt, size int64) (lcp.Method, error) {
	switch {
	case c == None || size == 0:
		return lcp.None, nil
	case c == Deflate:
		return lcp.Deflate, nil
	case c == Zstd || size <= sampleSize:
		return lcp.Zstd, nil
	}
	sample := make([]byte, min(size, samples*sampleSize))
	for i, step := int64(0), max(sampleSize, size/samples); i*sampleSize < int64(len(sample)); i++ {
		if _, err := file.ReadAt(sample[i*sampleSize:min((i+1)*sampleSize, int64(len(sample)))], i*step); err != nil {
			return lcp.None, err
		}
	}
	trial, err := block.Frames(block.Fast, sample)
	if err != nil || !worthIt(trial.Size, int64(len(trial.Stored))) {
		return lcp.None, err
	}
	return lcp.Zstd, nil
}

// encoder compresses pieces so that those of one file can be joined.
type encoder struct {
	level     block.Level
	deflaters sync.Pool
}

func (e *encoder) encode(method lcp.Method, raw []byte, last bool) (entry block.Entry, err error) {
	if method == lcp.Zstd {
		return block.Frames(e.level, raw)
	}
	entry = block.Entry{Stored: raw, Size: int64(len(raw)), CRC: crc32.ChecksumIEEE(raw)}
	if method == lcp.Deflate {
		entry.Stored, err = e.deflate(raw, last)
	}
	return entry, err
}

// deflate ends all pieces but the last on a byte boundary, with the stream open.
func (e *encoder) deflate(raw []byte, last bool) (stored []byte, err error) {
	w, ok := e.deflaters.Get().(*flate.Writer)
	if !ok {
		level := map[block.Level]int{block.Fast: 3, block.Default: 7, block.Max: flate.BestCompression}[e.level]
		if w, err = flate.NewWriter(nil, level); err != nil {
			return nil, err
		}
	}
	defer e.deflaters.Put(w)
	var out bytes.Buffer
	w.Reset(&out)
	end := w.Flush
	if last {
		end = w.Close
	}
	_, err = w.Write(raw)
	err = errors.Join(err, end())
	return out.Bytes(), err
}
