package match

import (
	"bytes"
	"context"
	"crypto/sha256"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/lcp/delta"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// tree holds files by path.
type tree map[string][]byte

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// prose returns bytes that compress about as well as text.
func prose(seed byte, size int) (text []byte) {
	random, words := rand.New(rand.NewPCG(uint64(seed), 0)), noise(seed, 2000)
	for len(text) < size {
		at := random.IntN(240) * 8
		text = append(text, words[at:at+3+at%5]...)
	}
	return text[:size]
}

// pair is two releases on disk, and how to encode the second.
type pair struct {
	settings
	before, after tree
	old           []Old
	inputs        []block.Input
}

func newPair(t *testing.T, before, after tree) *pair {
	p := &pair{settings: settingsFor(block.Default), before: before, after: after}
	for _, in := range write(t, before) {
		p.old = append(p.old, Old{Input: in, Unchanged: bytes.Equal(before[in.Path], after[in.Path]), Bases: ^uint64(0)})
	}
	p.inputs = slices.DeleteFunc(write(t, after), func(in block.Input) bool { return in.Size == 0 || bytes.Equal(before[in.Path], after[in.Path]) })
	return p
}

func write(t *testing.T, files tree) (inputs []block.Input) {
	dir := t.TempDir()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		in := block.Input{Path: path, Disk: filepath.Join(dir, path), Size: int64(len(files[path]))}
		if err := os.WriteFile(in.Disk, files[path], 0o600); err != nil {
			t.Fatal(err)
		}
		inputs = append(inputs, in)
	}
	return inputs
}

// patch is what Encode has made.
type patch struct {
	blocks  []block.Block
	extents [][]manifest.Extent
	size    int
	reads   []string
	// done is the progress reported.
	done int64
}

func (p *pair) tryEncode(ctx context.Context) (made patch, err error) {
	made.extents, err = encode(ctx, p.old, p.inputs, p.settings, func(n int64) { made.done += n }, func(b block.Block) (int, error) {
		made.blocks, made.size, made.reads = append(made.blocks, b), made.size+len(b.Stored), append(made.reads, b.Row.Reads...)
		return len(made.blocks) - 1, nil
	})
	slices.Sort(made.reads)
	made.reads = slices.Compact(made.reads)
	return made, err
}

// check encodes the pair and proves that the blocks rebuild the inputs.
func (p *pair) check(t rapid.TB) patch {
	t.Helper()
	made, err := p.tryEncode(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	var outputs [][]byte
	for _, b := range made.blocks {
		outputs = append(outputs, p.decode(t, b))
	}
	var total int64
	for i, in := range p.inputs {
		var got []byte
		for _, e := range made.extents[i] {
			got = append(got, outputs[e.Block][e.Offset:e.Offset+e.Size]...)
		}
		if total += in.Size; !bytes.Equal(got, p.after[in.Path]) {
			t.Fatalf("%s is not rebuilt", in.Path)
		}
	}
	if made.done != total {
		t.Fatalf("progress adds up to %d, want %d", made.done, total)
	}
	return made
}

func (p *pair) decode(t rapid.TB, b block.Block) []byte {
	data := b.Stored
	if b.Compressed {
		var err error
		if data, err = zstd.DecodeTo(nil, data); err != nil {
			t.Fatal(err)
		}
	}
	if int64(len(data)) != b.Size || b.Size > p.programSize || crc32.ChecksumIEEE(data) != b.CRC {
		t.Fatalf("an entry of %d bytes is too large or wrongly described", len(data))
	}
	summed := b.Stored
	if b.Row.Coding == manifest.Delta {
		var out bytes.Buffer
		old := &reads{files: p.before, paths: b.Row.Reads, used: map[int]bool{}}
		if err := delta.Apply(&out, b.Row.Size, data, old); err != nil || len(old.used) != len(old.paths) {
			t.Fatalf("read %d of %v: %v", len(old.used), old.paths, err)
		}
		data, summed = out.Bytes(), out.Bytes()
	}
	if sum := sha256.Sum256(summed); !bytes.Equal(sum[:], b.Row.Sum) || int64(len(data)) != b.Row.Size {
		t.Fatal("a block's output is not as its row says")
	}
	return data
}

// reads is a delta.Old that notes which files are used.
type reads struct {
	files tree
	paths []string
	used  map[int]bool
}

func (r *reads) Sizes() (sizes []int64) {
	for _, path := range r.paths {
		sizes = append(sizes, int64(len(r.files[path])))
	}
	return sizes
}

func (r *reads) ReadAt(file int, p []byte, off int64) (int, error) {
	r.used[file] = true
	return bytes.NewReader(r.files[r.paths[file]]).ReadAt(p, off)
}
