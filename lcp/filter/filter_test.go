package filter

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

func scratch(n int) []byte { return bytes.Repeat([]byte{0xaa}, n) }

func roundTrip(t rapid.TB, data []byte, spans []Span) []byte {
	t.Helper()
	entry := Apply(slices.Clone(data), spans)
	got, err := Reverse(Spans, slices.Clone(entry), len(data), scratch)
	if err != nil || !bytes.Equal(got, data) {
		t.Fatalf("spans %v do not reverse (error %v)", spans, err)
	}
	return entry
}

// These pin the stored format. The entries follow from docs/solid-layout.md.
func TestFormat(t *testing.T) {
	tests := []struct {
		name          string
		spans         []Span
		output, entry string
	}{
		{"call and jump", []Span{{X86, 10}}, "e8 10000000 e9 f0ffffff", "e8 00000015 e9 fffffffa 800a000000"},
		{"offsets count from the block", []Span{{None, 2}, {X86, 5}}, "e8e8 e8 00010000", "e8e8 e8 00000107 0002000000 8005000000"},
		{"far value", []Span{{X86, 5}}, "e8 01020340", "e8 40030201 8005000000"},
		{"wrap", []Span{{X86, 5}}, "e8 ffffff07", "e8 f8000004 8005000000"},
		{"cut-off call", []Span{{X86, 4}}, "e8 010000 00", "e8 010000 00 8004000000"},
		{"E8 as an operand", []Span{{AMD64, 7}}, "48c1e8 03000000", "48c1e8 03000000 8107000000"},
		{"RIP-relative", []Span{{AMD64, 14}}, "488d0d 00010000 833d 00010000 07", "488d0d 00000107 833d 0000010e 07 810e000000"},
		{"absolute in 32 bits", []Span{{X86, 6}}, "8b0d 00010000", "8b0d 00010000 8006000000"},
		{"table", []Span{{2, 7}}, "fe00 0101 ff00 77", "fe03fe 010000 77 0207000000"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			output, err := hex.DecodeString(strings.ReplaceAll(test.output, " ", ""))
			if err != nil {
				t.Fatal(err)
			}
			if got := hex.EncodeToString(roundTrip(t, output, test.spans)); got != strings.ReplaceAll(test.entry, " ", "") {
				t.Errorf("entry is %s, want %s", got, test.entry)
			}
		})
	}
}

func TestAnySpansReverse(t *testing.T) {
	codeLike := rapid.OneOf(rapid.Byte(), rapid.SampledFrom([]byte{0xe8, 0xe9, 0x8b, 0x05, 0xc7, 0, 0, 0xff, 0x07, 0xf8}))
	kinds := rapid.SampledFrom([]Kind{None, 1, 2, 3, 12, MaxWidth, X86, AMD64})
	rapid.Check(t, func(t *rapid.T) {
		var data []byte
		var spans []Span
		for _, part := range rapid.SliceOfN(rapid.SliceOfN(codeLike, 0, 300), 0, 6).Draw(t, "parts") {
			data = append(data, part...)
			spans = append(spans, Span{Kind: kinds.Draw(t, "kind"), Size: len(part)})
		}
		roundTrip(t, append(data, rapid.SliceOf(codeLike).Draw(t, "rest")...), spans)
	})
}

func TestLongSpansReverse(t *testing.T) {
	data := make([]byte, 5<<20+13)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, kind := range []Kind{1, 3, MaxWidth, AMD64} {
		roundTrip(t, data, []Span{{kind, len(data)}})
	}
}

func TestTableTiles(t *testing.T) {
	const rows = 1 << 16
	data := bytes.Repeat([]byte{1, 2}, rows+2)
	want := make([]byte, len(data))
	want[0], want[rows], want[2*rows], want[2*rows+2] = 1, 2, 1, 2
	if got := roundTrip(t, data, []Span{{2, len(data)}}); !bytes.HasPrefix(got, want) {
		t.Error("each tile of 65,536 rows should stand alone")
	}
}

func TestBadEntries(t *testing.T) {
	tests := []struct {
		coding manifest.Coding
		data   string
		size   int
		want   string
	}{
		{"lzma", "a", 1, `unknown block coding "lzma"`},
		{manifest.Delta, "a", 1, "unknown block coding"},
		{manifest.Raw, "ab", 1, "holds 2 bytes, not 1"},
		{Spans, "ab", 3, "holds 2 bytes, not 3"},
		{Spans, "ab", -1, "not -1"},
		{Spans, "abc", 2, "wrong length"},
		{Spans, strings.Repeat("\x00", 5*MaxSpans+5), 0, "wrong length"},
		{Spans, "ab\x41\x01\x00\x00\x00", 2, "unknown filter 65"},
		{Spans, "ab\x82\x01\x00\x00\x00", 2, "unknown filter 130"},
		{Spans, "ab\x02\xff\xff\xff\xff", 2, "past its end"},
		{Spans, "ab\x00\x02\x00\x00\x00\x80\x01\x00\x00\x00", 2, "past its end"},
	}
	for _, test := range tests {
		if _, err := Reverse(test.coding, []byte(test.data), test.size, scratch); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte("\xe8\x01\x00\x00\x00\x48\x8b\x05\xff\xff\xff\xff0123456789"), byte(3), uint16(12))
	f.Fuzz(func(t *testing.T, data []byte, width byte, cut uint16) {
		at := int(cut) % (len(data) + 1)
		roundTrip(t, data, []Span{{X86 + Kind(width>>7), at}, {Kind(width) % (MaxWidth + 1), len(data) - at}})
	})
}

func FuzzReverse(f *testing.F) {
	f.Add([]byte("\xe8\x01\x00\x00\x00abcd\x81\x05\x00\x00\x00\x02\x04\x00\x00\x00"), 9)
	f.Fuzz(func(t *testing.T, entry []byte, size int) {
		if got, err := Reverse(Spans, entry, size, scratch); err == nil && len(got) != size {
			t.Fatalf("got %d bytes, want %d", len(got), size)
		}
	})
}

func BenchmarkReverse(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	var data []byte
	for len(data) < 4<<20 {
		data = append(data, "\x48\x8b\xcb\x33\xd2\x41\xb8\x01\x00\x00\x00\x85\xc0\x74\x10\x48\x83\xc4\x20\x5b\x90\x90\x90\x90"[:random.IntN(24)]...)
		data = binary.LittleEndian.AppendUint32(append(data, 0x90, 0xe8), random.Uint32N(1<<20))
	}
	for name, kind := range map[string]Kind{"code": AMD64, "table": 4} {
		b.Run(name, func(b *testing.B) {
			entry := Apply(slices.Clone(data), []Span{{kind, len(data)}})
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := Reverse(Spans, entry, len(data), scratch); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
