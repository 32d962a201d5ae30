// Package filter holds the reversible transforms that make a block compress
// better. The builder applies them and the stub reverses them.
package filter

import (
	"fmt"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Known reports whether Reverse handles coding.
func Known(coding manifest.Coding) bool { return coding == manifest.Raw }

// Reverse turns a block's decompressed entry into its output of size bytes. It
// works in place if the coding allows; else it calls scratch, once, for a buffer
// with room for size bytes. Bad data gives an error or wrong bytes, never a panic.
func Reverse(coding manifest.Coding, data []byte, size int, scratch func(n int) []byte) ([]byte, error) {
	if !Known(coding) {
		return nil, fmt.Errorf("unknown block coding %q", coding)
	}
	if len(data) != size {
		return nil, fmt.Errorf("block holds %d bytes, not %d", len(data), size)
	}
	return data, nil
}
