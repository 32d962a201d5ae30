// Package block compresses the entries of a pack. Setups and patches both
// hand it their bytes.
package block

import (
	"hash/crc32"

	"github.com/klauspost/compress/zstd"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Level trades build time for size.
type Level int

// The levels. The zero value is the default.
const (
	Default Level = iota
	Fast
	Max
)

// Input is a regular file on disk whose bytes go into blocks.
type Input struct {
	// Path is its path in the release.
	Path string
	// Disk is where to read it.
	Disk string
	Size int64
}

// Entry is the data of an LCP entry, ready to be written.
type Entry struct {
	Stored []byte
	// Compressed says that Stored is one or more zstd frames, not the bytes themselves.
	Compressed bool
	// Size and CRC describe the bytes once decompressed.
	Size int64
	CRC  uint32
}

// Block is a finished block: its entry, and its row in the manifest.
type Block struct {
	Entry
	Row manifest.Block
}

// Store keeps a block and returns its index in the manifest. It is called for
// one block at a time, in an order that depends on the input alone.
type Store func(Block) (index int, err error)

// Compress joins streams into one entry, each stream as a frame of its own. It
// is safe for concurrent use, and its result depends on its arguments alone.
func Compress(level Level, streams ...[]byte) (Entry, error) {
	speed := map[Level]zstd.EncoderLevel{Fast: zstd.SpeedDefault, Default: zstd.SpeedBestCompression, Max: zstd.SpeedUltraCompression}[level]
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(speed), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false))
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{Compressed: true}
	for _, stream := range streams {
		entry.Stored = encoder.EncodeAll(stream, entry.Stored)
		entry.Size += int64(len(stream))
		entry.CRC = crc32.Update(entry.CRC, crc32.IEEETable, stream)
	}
	return entry, nil
}
