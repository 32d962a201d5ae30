// Package block compresses the entries of a pack. Setups and patches both
// hand it their bytes.
package block

import "github.com/stubsmith/stubsmith/lcp/manifest"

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
