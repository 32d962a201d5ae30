// Package delta rebuilds new bytes from old files and a program: the entry of
// a delta block. docs/delta-format.md specifies programs.
package delta

import (
	"errors"
	"fmt"

	"github.com/stubsmith/stubsmith/lcp/delta/varint"
)

// ErrCorrupt is matched by the error for any program that cannot be run.
var ErrCorrupt = errors.New("corrupt delta")

// ErrUnsupported is the error for a program that uses a feature of a later
// release. It matches ErrCorrupt too.
var ErrUnsupported = fmt.Errorf("%w, or one that needs a newer Stubsmith", ErrCorrupt)

// Limits of the format, which bound the memory that Apply needs.
const (
	// MaxSources is the most files and inflated entries that a program reads.
	MaxSources = 1 << 15
	// MaxInflated is the most bytes that a program's inflated sources total.
	MaxInflated = 32 << 20
	// MaxDeflated is the most bytes that go into one deflate stream.
	MaxDeflated = 32 << 20
)

// The streams of a program, in order.
const (
	streamSources = iota
	streamParts
	streamBases
	streamOffsets
	streamCopySizes
	streamLiteralSizes
	streamRuns
	streamDigits
	streamHits
	streamMisses
	streamTargets
	streamLiterals
	streamCount
)

type streams [streamCount]varint.Reader

func corrupt(cause string) error { return fmt.Errorf("%w: %s", ErrCorrupt, cause) }

// split checks a program's header and finds its streams.
func split(program []byte) (*streams, error) {
	header := varint.NewReader(program)
	if features := header.Uint(); features != 0 {
		return nil, ErrUnsupported
	}
	var sizes [streamCount]int
	for i := range sizes {
		sizes[i] = header.Count(len(program))
	}
	var s streams
	for i, size := range sizes {
		s[i] = varint.NewReader(header.Bytes(size))
	}
	if !header.Done() {
		return nil, corrupt("its streams do not add up to its size")
	}
	return &s, nil
}
