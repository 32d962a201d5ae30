package varint_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/lcp/delta/varint"
)

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		signed, unsigned := rapid.Int64().Draw(t, "signed"), rapid.Uint64().Draw(t, "unsigned")
		var w varint.Writer
		w.Int(signed)
		w.Uint(unsigned)
		if r := varint.NewReader(w); r.Int() != signed || r.Uint() != unsigned || !r.Done() {
			t.Fatalf("%x does not read back", w)
		}
	})
}

func TestFailureLasts(t *testing.T) {
	for name, read := range map[string]func(*varint.Reader){
		"over the limit": func(r *varint.Reader) { r.Count(4) },
		"past the end":   func(r *varint.Reader) { r.Bytes(4) },
		"cut short":      func(r *varint.Reader) { r.Bytes(2); r.Uint() },
	} {
		r := varint.NewReader([]byte{5, 6, 0x80})
		if read(&r); !r.Failed() || r.More() || r.Done() || r.Uint() != 0 {
			t.Errorf("%s: the reader goes on", name)
		}
	}
}
