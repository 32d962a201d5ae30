package solid

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/builder/block"
)

func discard(block.Block) (int, error) { return 0, nil }

func TestAnyFilesComeBack(t *testing.T) {
	dir := t.TempDir()
	sources := [][]byte{noise(1, 60_000), text(1, 60_000), make([]byte, 60_000), table(60_000), calls(60_000)}
	part := rapid.Custom(func(t *rapid.T) []byte {
		return rapid.SampledFrom(sources).Draw(t, "source")[rapid.IntRange(0, 20_000).Draw(t, "from"):][:rapid.IntRange(0, 40_000).Draw(t, "size")]
	})
	file := rapid.Custom(func(t *rapid.T) sample {
		return sample{
			path:      rapid.StringMatching(`[a-c](\.[xX])?`).Draw(t, "path"),
			component: rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "component"),
			data:      slices.Concat(rapid.SliceOfN(part, 0, 5).Draw(t, "parts")...),
		}
	})
	rapid.Check(t, func(t *rapid.T) { pack(t, dir, block.Fast, rapid.SliceOfN(file, 0, 8).Draw(t, "files")...) })
}

func TestDeduplication(t *testing.T) {
	const size = 3 << 20
	a, tiny := noise(1, size), []byte("tiny")
	tests := map[string]struct {
		samples []sample
		want    int
		slack   int
	}{
		"copies":             {[]sample{{"a", "", a}, {"b.x", "", a}}, size, 0},
		"tiny copies":        {[]sample{{"a", "", tiny}, {"b", "", tiny}, {"empty", "", nil}}, len(tiny), 0},
		"shifted":            {[]sample{{"a", "", a}, {"b", "", slices.Concat(tiny, a)}}, size, 64 << 10},
		"within a file":      {[]sample{{"a", "", slices.Concat(a, tiny, a)}}, size, 64 << 10},
		"zeros":              {[]sample{{"a", "", make([]byte, 3*size)}}, 0, 128 << 10},
		"with the base":      {[]sample{{"a", "x", a}, {"b", "", a}, {"c", "y", a[1000:]}}, size, 64 << 10},
		"between components": {[]sample{{"a", "x", a}, {"a", "y", a}}, 2 * size, 0},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			if got := pack(t, t.TempDir(), block.Fast, test.samples...).size(); got < test.want || got > test.want+test.slack {
				t.Errorf("blocks hold %d bytes, want %d", got, test.want)
			}
		})
	}
}

func TestFileOfChunkHashesIsNoCopy(t *testing.T) {
	large := noise(1, batchSize+1)
	var hashes []byte
	for _, c := range newChunker(0).split(large[:batchSize]) {
		hashes = append(hashes, c.sum[:]...)
	}
	if got := pack(t, t.TempDir(), block.Fast, sample{"a", "", large}, sample{"b", "", hashes}).size(); got != len(large)+len(hashes) {
		t.Errorf("blocks hold %d bytes", got)
	}
}

func TestLayout(t *testing.T) {
	p := pack(t, t.TempDir(), block.Fast,
		sample{"a.ogg", "", noise(1, 9<<20)}, sample{"b.txt", "", text(1, 34<<20)}, sample{"z.ini", "", []byte("small")})
	if first := p.blocks[0]; first.Row.Size != 5 {
		t.Errorf("the first block holds %d bytes, want the small file alone", first.Row.Size)
	}
	if extents := p.placed[1].Extents; len(extents) != 2 {
		t.Errorf("the text has extents %v, want two", extents)
	}
	for _, e := range p.placed[0].Extents {
		if b := p.blocks[e.Block-firstIndex]; b.Compressed || b.Size > 4<<20 {
			t.Errorf("noise is in a block of %d bytes, compressed %v", b.Size, b.Compressed)
		}
	}
}

func TestSameBytesOnAnyCoreCount(t *testing.T) {
	samples := []sample{{"noise", "", noise(1, 5<<20)}}
	for i := range 24 {
		samples = append(samples, sample{fmt.Sprint(i, ".", i%3), fmt.Sprint(i % 6), slices.Concat(text(byte(i), i*3000), calls(i*999))})
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, level := range []block.Level{block.Fast, block.Default, block.Max} {
		runtime.GOMAXPROCS(1)
		want := pack(t, t.TempDir(), level, samples...)
		runtime.GOMAXPROCS(8)
		if !reflect.DeepEqual(pack(t, t.TempDir(), level, samples...), want) {
			t.Errorf("%v differs between 1 and 8 cores", level)
		}
	}
}

func TestWrongSizeIsNamed(t *testing.T) {
	for _, sizes := range [][2]int{{0, 1}, {1, 0}, {9, 10}, {10, 9}, {90_000, 10}, {3 << 20, 3<<20 + 1}} {
		inputs := write(t, t.TempDir(), sample{"a", "", noise(1, sizes[1])})
		inputs[0].Size = int64(sizes[0])
		if _, err := Pack(t.Context(), inputs, Options{}, discard); err == nil || !strings.HasPrefix(err.Error(), inputs[0].Disk+" changed") {
			t.Errorf("sizes %v: got %v", sizes, err)
		}
	}
}

func TestRewriteDuringTheReadIsNamed(t *testing.T) {
	// Reading stays at most readBudget ahead of its user.
	inputs := write(t, t.TempDir(), sample{"a", "", make([]byte, readBudget+4*batchSize)})
	files, err := arrange(t.Context(), inputs, block.Fast)
	if err != nil {
		t.Fatal(err)
	}
	blocks := newWriter(t.Context(), Options{Level: block.Fast}, discard)
	placer := newPlacer(1, blocks)
	err = blocks.close(read(t.Context(), files, func(p *piece) error {
		if p.offset == 0 {
			if err := os.Chtimes(inputs[0].Disk, time.Time{}, time.Now().Add(time.Hour)); err != nil {
				return err
			}
		}
		return placer.place(p)
	}))
	if err == nil || !strings.HasPrefix(err.Error(), inputs[0].Disk+" changed") {
		t.Errorf("got %v", err)
	}
}

func TestFailuresStopPacking(t *testing.T) {
	inputs := write(t, t.TempDir(), sample{"a", "", noise(1, 13<<20)}, sample{"b", "", []byte("b")})
	full := errors.New("disk full")
	if _, err := Pack(t.Context(), inputs, Options{}, func(block.Block) (int, error) { return 0, full }); !errors.Is(err, full) {
		t.Errorf("got %v, want the store's error", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Pack(ctx, inputs, Options{}, func(block.Block) (int, error) { cancel(); return 0, nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	inputs[1].Disk += ".gone"
	if _, err := Pack(t.Context(), inputs, Options{}, discard); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), inputs[1].Disk) {
		t.Errorf("got %v, want the missing file's name", err)
	}
}

func TestChunksGrowWithTheInput(t *testing.T) {
	for _, total := range []int64{0, 1 << 30, 6e9, 500e9} {
		if c := newChunker(total); total/int64(c.shortest) > maxChunks {
			t.Errorf("%d bytes are cut into chunks of %d", total, c.shortest)
		}
	}
}
