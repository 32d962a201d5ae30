package prefix_test

import (
	"testing"

	"github.com/stubsmith/stubsmith/lcp/delta/prefix"
)

func TestLen(t *testing.T) {
	const size = 27
	for want := range size {
		a, b := make([]byte, size), make([]byte, size)
		if got := prefix.Len(a, b[:want]); got != want {
			t.Errorf("got %d for a slice of %d", got, want)
		}
		b[want] = 0x80
		if got := prefix.Len(a, b); got != want {
			t.Errorf("got %d for a difference at %d", got, want)
		}
	}
}
