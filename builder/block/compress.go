package block

import (
	"fmt"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Compress joins streams into one entry, each stream as a frame of its own, or
// as they are if that is no larger. The entry shares no memory with them. It is
// safe for concurrent use, and its result depends on its arguments alone.
func Compress(level Level, streams ...[]byte) (Entry, error) {
	entry, err := Frames(level, streams...)
	if err == nil && int64(len(entry.Stored)) >= entry.Size {
		entry.Stored, entry.Compressed = entry.Stored[:0], false
		for _, stream := range streams {
			entry.Stored = append(entry.Stored, stream...)
		}
	}
	return entry, err
}

// Frames is Compress for a piece of a larger entry: the result is always zstd
// frames, so pieces can be joined.
func Frames(level Level, streams ...[]byte) (Entry, error) {
	entry := Entry{Compressed: true}
	for _, stream := range streams {
		entry.Size += int64(len(stream))
		entry.CRC = crc32.Update(entry.CRC, crc32.IEEETable, stream)
	}
	// Room for the worst case, so that the encoder never has to move its output.
	out := make([]byte, 0, entry.Size+entry.Size>>10+int64(32*len(streams)))
	for _, stream := range streams {
		var err error
		if out, err = appendFrame(out, level, stream); err != nil {
			return Entry{}, err
		}
	}
	if len(out) < cap(out)/2 {
		out = slices.Clone(out)
	}
	entry.Stored = out
	return entry, nil
}

func appendFrame(out []byte, level Level, stream []byte) ([]byte, error) {
	if len(stream) == 0 && len(out) > 0 {
		return out, nil
	}
	return encode(out, level.speed(), stream)
}

func (l Level) speed() zstd.EncoderLevel {
	switch l {
	case Fast:
		return zstd.SpeedDefault
	case Max:
		return zstd.SpeedUltraCompression
	default:
		return zstd.SpeedBestCompression
	}
}

// encoders holds idle encoders by speed and by the logarithm of their window.
// Making one clears tables of up to 80 MB, which takes longer than most inputs.
var encoders [zstd.SpeedUltraCompression + 1][maxWindowLog + 1]sync.Pool //nolint:gochecknoglobals // A cache that no result depends on.

const maxWindowLog = 25

// windowLog has few steps, because each has encoders of its own.
func windowLog(size int64) int {
	switch {
	case size <= 1<<18:
		return 18
	case size <= 1<<22:
		return 22
	}
	return maxWindowLog
}

func encode(out []byte, speed zstd.EncoderLevel, stream []byte) ([]byte, error) {
	log := windowLog(int64(len(stream)))
	pool := &encoders[speed][log]
	encoder, ok := pool.Get().(*zstd.Encoder)
	if !ok {
		var err error
		encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(speed), zstd.WithWindowSize(1<<log),
			zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true),
			// This halves the history buffer, but at ultra it shrinks the search too.
			zstd.WithLowerEncoderMem(speed != zstd.SpeedUltraCompression))
		if err != nil {
			return nil, fmt.Errorf("start the compressor: %w", err)
		}
	}
	defer pool.Put(encoder)
	return encoder.EncodeAll(stream, out), nil
}

// Cost returns the memory that a job needs to hold size bytes and compress them.
func (l Level) Cost(size int64) Cost {
	window := int64(1) << windowLog(size)
	var encoder int64
	switch l {
	case Fast:
		encoder = 2<<20 + window
	case Max:
		encoder = 2<<20 + min(80<<20, 16*window) + 2*window
	default:
		encoder = 36<<20 + window
	}
	return Cost{Working: size + encoder, Result: size}
}

// Estimate returns the size of data after the quickest compression, to choose
// between forms of the same bytes.
func Estimate(data []byte) (int, error) {
	out, err := encode(make([]byte, 0, len(data)+32), zstd.SpeedFastest, data)
	return len(out), err
}
