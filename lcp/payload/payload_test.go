package payload_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// patchwork returns a release whose files are random ranges of its blocks, so
// they overlap, repeat and run backwards.
func patchwork(seed uint64, blockSize int) (m *manifest.Manifest, blocks, contents [][]byte) {
	random := rand.New(rand.NewPCG(seed, 0))
	m = new(manifest.Manifest)
	for i := range 5 {
		data := make([]byte, 1+random.IntN(blockSize))
		_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(i)}).Read(data)
		blocks, m.Blocks = append(blocks, data), append(m.Blocks, manifest.Block{Size: int64(len(data)), Sum: manifest.SumOf(data)})
	}
	for i := range 100 {
		f := manifest.File{Path: fmt.Sprintf("f%03d", i)}
		var content []byte
		for range random.IntN(5) {
			block := random.IntN(len(blocks))
			offset := random.IntN(len(blocks[block]))
			size := 1 + random.IntN(len(blocks[block])-offset)
			f.Extents = append(f.Extents, manifest.Extent{Block: block, Offset: int64(offset), Size: int64(size)})
			content = append(content, blocks[block][offset:][:size]...)
		}
		f.Size, f.Sum = int64(len(content)), manifest.SumOf(content)
		m.Files, contents = append(m.Files, f), append(contents, content)
	}
	return m, blocks, contents
}

func packOf(tb testing.TB, m *manifest.Manifest, blocks [][]byte) []byte {
	tb.Helper()
	var text, pack bytes.Buffer
	must(tb, m.Encode(&text))
	w, err := lcp.NewWriter(&pack, lcp.Header{EntryCount: 1 + len(blocks)})
	must(tb, err)
	must(tb, w.Add(lcp.Entry{Path: manifest.Name}, &text))
	for i, data := range blocks {
		must(tb, w.Add(lcp.Entry{Path: payload.BlockName(i)}, bytes.NewReader(data)))
	}
	must(tb, w.Close())
	return pack.Bytes()
}

// use opens a pack, and hands all its items to work.
func use(tb testing.TB, pack []byte, work func(*payload.Package, []payload.Item) error) error {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "test.lcp")
	must(tb, os.WriteFile(path, pack, 0o644))
	pkg, err := payload.Open(path)
	if err != nil {
		return err
	}
	defer pkg.Close()
	m, err := pkg.Manifest()
	if err != nil {
		return err
	}
	return work(pkg, payload.Items(m, nil, nil))
}

func sums(pkg *payload.Package, items []payload.Item) error {
	_, err := pkg.Sums(context.Background(), payload.Request{Items: items})
	return err
}

// memoryFile counts how it is used.
type memoryFile struct {
	data           []byte
	open, finished atomic.Int32
	err            error
}

func (f *memoryFile) WriteAt(p []byte, offset int64) (int, error) {
	return copy(f.data[offset:], p), f.err
}
func (f *memoryFile) Close() error  { f.open.Add(-1); return nil }
func (f *memoryFile) Finish() error { f.finished.Add(1); return f.Close() }

func writeAll(files []memoryFile) func(*payload.Package, []payload.Item) error {
	return func(pkg *payload.Package, items []payload.Item) error {
		return pkg.Write(context.Background(), payload.Request{Items: items, Sink: func(i int, again bool) (payload.Output, error) {
			if f := &files[i]; f.open.Add(1) != 1 || again == (f.data == nil) {
				return nil, fmt.Errorf("item %d was opened out of turn", i)
			} else if !again {
				f.data = make([]byte, items[i].File.Size)
			}
			return &files[i], nil
		}})
	}
}

func TestAnyExtentsAreAssembled(t *testing.T) {
	for seed := range uint64(10) {
		m, blocks, contents := patchwork(seed, 5000)
		files := make([]memoryFile, len(contents))
		must(t, use(t, packOf(t, m, blocks), writeAll(files)))
		for i := range files {
			if f := &files[i]; !bytes.Equal(f.data, contents[i]) || f.finished.Load() != 1 || f.open.Load() != 0 {
				t.Fatalf("seed %d: file %d is wrong, or was finished %d times", seed, i, f.finished.Load())
			}
		}
	}
}

// Blocks of this size bring more out of order than is held in memory.
func TestSumsTakesRangesInAnyOrder(t *testing.T) {
	m, blocks, _ := patchwork(1, 6<<20)
	must(t, use(t, packOf(t, m, blocks), sums))
}

func TestAFailedWriteClosesEverythingAndIsNoDamage(t *testing.T) {
	m, blocks, contents := patchwork(1, 5000)
	files, full := make([]memoryFile, len(contents)), errors.New("disk full")
	for i := 50; i < 60; i++ {
		files[i].err = full
	}
	if err := use(t, packOf(t, m, blocks), writeAll(files)); !errors.Is(err, full) || errors.Is(err, payload.ErrDamaged) {
		t.Fatalf("got %v", err)
	}
	for i := range files {
		if files[i].open.Load() != 0 {
			t.Fatalf("file %d is still open", i)
		}
	}
}

// The entries' CRC32s are right here, as a forger would make them.
func TestOnlyTheSHA256IsBelieved(t *testing.T) {
	for want, spoil := range map[string]func(*manifest.Manifest, [][]byte) [][]byte{
		"the data for f0":      func(_ *manifest.Manifest, blocks [][]byte) [][]byte { blocks[2][0]++; return blocks },
		"f007 does not match":  func(m *manifest.Manifest, blocks [][]byte) [][]byte { m.Files[7].Sum[9]++; return blocks },
		"lacks the entry":      func(_ *manifest.Manifest, blocks [][]byte) [][]byte { return blocks[:4] },
		`unknown coding "new"`: func(m *manifest.Manifest, blocks [][]byte) [][]byte { m.Blocks[0].Coding = "new"; return blocks },
	} {
		m, blocks, _ := patchwork(1, 5000)
		blocks = spoil(m, blocks)
		if err := use(t, packOf(t, m, blocks), sums); !errors.Is(err, payload.ErrDamaged) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzManifestAgainstBlocks(f *testing.F) {
	m, blocks, _ := patchwork(1, 50)
	m.Files = m.Files[:4]
	var text bytes.Buffer
	must(f, m.Encode(&text))
	f.Add(text.Bytes())
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := manifest.Decode(bytes.NewReader(text))
		if err != nil || len(m.Bases) > 0 {
			return
		}
		if err := use(t, packOf(t, m, blocks), sums); err != nil && !errors.Is(err, payload.ErrDamaged) && !strings.Contains(err.Error(), "needs the files") {
			t.Fatalf("an error that is not damage: %v", err)
		}
	})
}
