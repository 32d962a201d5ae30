package match

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

func TestWhatChangesCost(t *testing.T) {
	a, b, small := noise(1, 1<<20), noise(2, 300_000), noise(3, 100)
	sparse := slices.Clone(b)
	for i := 1000; i < len(sparse); i += 24 {
		sparse[i] += 8
	}
	for name, c := range map[string]struct {
		before, after tree
		most          int
		reads         string
	}{
		"renamed, halves swapped": {tree{"a": a}, tree{"z": slices.Concat(a[500_001:], a[:500_001])}, 60, "a"},
		"small and renamed":       {tree{"a": a, "s": small}, tree{"z": small}, 30, "s"},
		"swapped":                 {tree{"a": a, "b": b}, tree{"a": b, "b": a}, 40, "a b"},
		"merged":                  {tree{"a": a, "b": b}, tree{"z": slices.Concat(b, a)}, 40, "a b"},
		"split":                   {tree{"a": a}, tree{"y": a[:7777], "z": a[7777:]}, 40, "a"},
		"sparse edits":            {tree{"b": b}, tree{"b": sparse}, 1500, "b"},
		"an insertion":            {tree{"b": b}, tree{"b": slices.Concat(b[:99], small, b[99:])}, 150, "b"},
		"unrelated":               {tree{"b": b}, tree{"b": a[:5000]}, 5000, ""},
		"no old release":          {nil, tree{"s": small}, 100, ""},
		"too little to name":      {tree{"s": small}, tree{"s": slices.Concat(small[:30], a[:70])}, 100, ""},
		"much of an unchanged":    {tree{"a": a}, tree{"a": a, "z": a[5000:90_000]}, 40, "a"},
		"little of an unchanged":  {tree{"a": a}, tree{"a": a, "z": a[5000:55_000]}, 50_000, ""},
		"compressible unchanged":  {tree{"p": prose(1, 100_000)}, tree{"p": prose(1, 100_000), "z": prose(1, 99_000)}, 50_000, ""},
		"changed before unchanged": {
			tree{"a": a, "m": a[:900_000]}, tree{"a": a, "m": a[1:900_000]}, 40, "m",
		},
	} {
		t.Run(name, func(t *testing.T) {
			made := newPair(t, c.before, c.after).check(t)
			if reads := strings.Join(made.reads, " "); made.size > c.most || reads != c.reads {
				t.Errorf("takes %d bytes and reads %q, want at most %d and %q", made.size, reads, c.most, c.reads)
			}
			if c.reads == "" && made.blocks[0].Row.Coding != manifest.Raw {
				t.Errorf("the coding is %q", made.blocks[0].Row.Coding)
			}
		})
	}
}

func TestLargeFilesAreDivided(t *testing.T) {
	a := noise(1, 6<<20)
	p := newPair(t, tree{"a": a}, tree{"z": slices.Concat(a[3_000_001:], a[:3_000_001]), "small": a[:900]})
	p.batchSize = 1 << 20
	made := p.check(t)
	if len(made.extents[1]) < 6 || made.size > 50*len(made.blocks) {
		t.Errorf("%d extents take %d bytes", len(made.extents[1]), made.size)
	}
	if slices.ContainsFunc(made.extents[1], func(e manifest.Extent) bool { return e.Block == made.extents[0][0].Block }) {
		t.Error("a divided file shares a block")
	}
}

func TestBlocksKeepBasesApart(t *testing.T) {
	a, b, c := noise(1, 9000), noise(2, 9000), noise(3, 9000)
	p := newPair(t, tree{"a": a, "b": b, "c": c}, tree{"1": a, "2": b, "3": slices.Concat(a, c), "4": noise(4, 900), "5": a[1:]})
	p.old[0].Bases, p.old[1].Bases, p.old[2].Bases = 0b011, 0b001, 0b101
	var blocks []int
	for _, extents := range p.check(t).extents {
		blocks = append(blocks, extents[0].Block)
	}
	if want := []int{0, 1, 1, 2, 0}; !slices.Equal(blocks, want) {
		t.Errorf("the inputs are in blocks %v, want %v", blocks, want)
	}
}

func TestAnyEditsRoundTrip(t *testing.T) {
	stock := slices.Concat(noise(1, 40_000), make([]byte, 9000), prose(2, 40_000), jar(t, 6, prose(3, 3000), prose(4, 9000)))
	patchwork := rapid.Custom(func(t *rapid.T) (data []byte) {
		for range rapid.IntRange(0, 6).Draw(t, "patches") {
			start := rapid.IntRange(0, len(stock)).Draw(t, "start")
			data = append(data, stock[start:len(stock)-rapid.IntRange(0, len(stock)-start).Draw(t, "cut")]...)
			data = append(data, rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")...)
		}
		return data
	})
	trees := rapid.MapOf(rapid.SampledFrom([]string{"a", "b.x", "c.x"}), patchwork)
	rapid.Check(t, func(r *rapid.T) {
		p := newPair(t, trees.Draw(r, "before"), trees.Draw(r, "after"))
		p.effort, p.level = settingsFor(block.Level(rapid.IntRange(0, 2).Draw(r, "level"))).effort, block.Fast
		p.batchSize, p.programSize = rapid.Int64Range(50_000, 500_000).Draw(r, "batch"), rapid.Int64Range(20_000, 500_000).Draw(r, "program")
		p.check(r)
	})
}

func TestSameOnAnyCountOfCores(t *testing.T) {
	before, after := tree{"big": prose(9, 9<<20)}, tree{"big": slices.Concat(prose(9, 9<<20)[5:], noise(1, 999))}
	for i := range byte(12) {
		before[fmt.Sprint(i, ".jar")] = jar(t, 6, prose(i, 9000))
		after[fmt.Sprint(i, ".jar")] = jar(t, 6, prose(i, 9500))
	}
	p := newPair(t, before, after)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := p.check(t)
	runtime.GOMAXPROCS(7)
	if !reflect.DeepEqual(one, p.check(t)) {
		t.Error("the patches differ")
	}
}

func TestFilesThatChangeAreNamed(t *testing.T) {
	for _, size := range []int64{10, 9000} {
		for _, path := range []string{"old.bin", "new.bin"} {
			p := newPair(t, tree{"old.bin": noise(1, 5000)}, tree{"new.bin": noise(1, 400)})
			disk := map[string]string{"old.bin": p.old[0].Disk, "new.bin": p.inputs[0].Disk}[path]
			if err := os.Truncate(disk, size); err != nil {
				t.Fatal(err)
			}
			if _, err := p.tryEncode(t.Context()); !strings.Contains(fmt.Sprint(err), path+" changed size") {
				t.Errorf("%s at %d bytes: got %v", path, size, err)
			}
		}
	}
}

func TestStopsWhenToldTo(t *testing.T) {
	p := newPair(t, tree{"a": noise(1, 5000)}, tree{"a": noise(1, 6000)})
	full := errors.New("disk full")
	if _, err := Encode(t.Context(), p.old, p.inputs, Options{}, func(block.Block) (int, error) { return 0, full }); !errors.Is(err, full) {
		t.Errorf("got %v from a failing store", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.tryEncode(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after a cancel", err)
	}
}
