package align_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stubsmith/stubsmith/builder/match/align"
)

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func run(old, data []byte, banned func(int) bool) []align.Match {
	index := align.NewIndex(old, align.Effort{Seed: 12, Stride: 8, Tries: 4, Patience: 7, Idle: 8}, align.Range{End: len(old)})
	return new(align.Aligner).Align(index, data, align.Span{Range: align.Range{End: len(data)}, Banned: banned})
}

func TestAlign(t *testing.T) {
	old := noise(1, 50_000)
	// The longest exact run comes late, and the match must reach back from it.
	edited := slices.Clone(old[7000:7200])
	for i := 5; i < 150; i += 6 {
		edited[i]++
	}
	for name, c := range map[string]struct {
		data []byte
		want []align.Match
	}{
		"same":                {old, []align.Match{{New: 0, Old: 0, Size: 50_000}}},
		"unrelated":           {noise(2, 9000), nil},
		"short":               {[]byte{^old[0]}, nil},
		"moved":               {slices.Concat(old[30_001:], old[:30_001]), []align.Match{{New: 0, Old: 30_001, Size: 19_999}, {New: 19_999, Old: 0, Size: 30_001}}},
		"edited":              {edited, []align.Match{{New: 0, Old: 7000, Size: 200}}},
		"after much new data": {slices.Concat(noise(2, 20_000), old[333:2333]), []align.Match{{New: 20_000, Old: 333, Size: 2000}}},
		"replaced in place":   {slices.Concat(old[:500], noise(3, 500), old[1000:2000]), []align.Match{{New: 0, Old: 0, Size: 500}, {New: 1000, Old: 1000, Size: 1000}}},
	} {
		if got := run(old, c.data, nil); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestBannedPlacesAreNotFound(t *testing.T) {
	data := noise(1, 999)
	got := run(slices.Concat([]byte{1}, data, data[:900]), data, func(at int) bool { return at < 1000 })
	if want := []align.Match{{New: 0, Old: 1000, Size: 900}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzMatchesAreInOrderAndInBounds(f *testing.F) {
	f.Add(noise(1, 400), noise(1, 300)[9:])
	f.Add(make([]byte, 40), make([]byte, 400))
	f.Add([]byte{}, noise(1, 300))
	f.Fuzz(func(t *testing.T, old, data []byte) {
		end := 0
		for _, m := range run(old, data, nil) {
			if m.New < end || m.Size <= 0 || m.Old < 0 || m.Old+m.Size > len(old) || m.New+m.Size > len(data) {
				t.Fatalf("%+v after %d", m, end)
			}
			end = m.New + m.Size
		}
	})
}
