package solid

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/lcp/filter"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

type sample struct {
	path, component string
	data            []byte
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func text(seed byte, size int) []byte {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	var data []byte
	for len(data) < size {
		data = fmt.Appendf(data, "the setting called %x has the value %d\n", random.IntN(9000), random.IntN(500))
	}
	return data[:size]
}

func write(t rapid.TB, dir string, samples ...sample) []Input {
	t.Helper()
	inputs := make([]Input, len(samples))
	for i, s := range samples {
		disk := filepath.Join(dir, fmt.Sprint("file", i))
		if err := os.WriteFile(disk, s.data, 0o600); err != nil {
			t.Fatal(err)
		}
		inputs[i] = Input{block.Input{Path: s.path, Disk: disk, Size: int64(len(s.data))}, s.component}
	}
	return inputs
}

type packed struct {
	blocks []block.Block
	placed []Placed
}

// firstIndex stands for blocks that the store had before.
const firstIndex = 7

// pack packs samples, and checks that they all come back.
func pack(t rapid.TB, dir string, level block.Level, samples ...sample) packed {
	t.Helper()
	var p packed
	var missing int64
	var err error
	progress := func(n int64) { missing -= n }
	p.placed, err = Pack(context.Background(), write(t, dir, samples...), Options{level, progress}, func(b block.Block) (int, error) {
		p.blocks = append(p.blocks, b)
		return firstIndex + len(p.blocks) - 1, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	outputs := make([][]byte, len(p.blocks))
	for i, b := range p.blocks {
		outputs[i] = decode(t, b)
	}
	for i, s := range samples {
		missing += int64(len(s.data))
		if !bytes.Equal(p.content(t, i, s.component, outputs), s.data) || !bytes.Equal(p.placed[i].Sum, manifest.SumOf(s.data)) {
			t.Fatalf("%s does not come back", s.path)
		}
	}
	if missing != 0 {
		t.Fatalf("progress is off by %d bytes", missing)
	}
	return p
}

func (p packed) content(t rapid.TB, input int, component string, outputs [][]byte) []byte {
	var data []byte
	for _, e := range p.placed[input].Extents {
		if owner := p.blocks[e.Block-firstIndex].Row.Component; e.Size == 0 || owner != "" && owner != component {
			t.Fatalf("a file of %q has extent %v in a block of %q", component, e, owner)
		}
		data = append(data, outputs[e.Block-firstIndex][e.Offset:e.Offset+e.Size]...)
	}
	return data
}

func decode(t rapid.TB, b block.Block) []byte {
	t.Helper()
	data := bytes.Clone(b.Stored)
	if b.Compressed {
		decoder, err := zstd.NewReader(nil)
		if err != nil {
			t.Fatal(err)
		}
		defer decoder.Close()
		if data, err = decoder.DecodeAll(data, nil); err != nil {
			t.Fatal(err)
		}
	}
	data, err := filter.Reverse(b.Row.Coding, data, int(b.Row.Size), func(n int) []byte { return make([]byte, n) })
	if err != nil || !bytes.Equal(manifest.SumOf(b.Stored), b.Row.Sum) || b.Size > 32<<20 || len(data) == 0 {
		t.Fatalf("bad block of %d bytes (error %v)", b.Size, err)
	}
	return data
}

// size returns the size of all blocks' output.
func (p packed) size() (total int) {
	for _, b := range p.blocks {
		total += int(b.Row.Size)
	}
	return total
}
