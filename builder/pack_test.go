package builder_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/plain"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/scripts/treetest"
)

// packBench makes packs and folders in a temporary folder, and fails on errors.
type packBench struct {
	t interface {
		Helper()
		Fatalf(format string, args ...any)
		Context() context.Context
	}
	dir string
}

func newPackBench(t *testing.T) packBench { return packBench{t, t.TempDir()} }

func (b packBench) path(name string) string { return filepath.Join(b.dir, name) }

func (b packBench) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("%v", err)
	}
}

func (b packBench) refused(err error, text string) {
	b.t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		b.t.Fatalf("got error %v, want one with %q", err, text)
	}
}

// pack writes tree as the folder and the pack of a version.
func (b packBench) pack(version string, tree treetest.Tree, opt builder.PackOptions) string {
	b.t.Helper()
	opt.Dir, opt.Output, opt.Version, opt.Level = b.path(version), b.path(version+".lcp"), version, block.Fast
	b.check(errors.Join(os.MkdirAll(opt.Dir, 0o755), tree.Write(opt.Dir)))
	_, err := builder.Pack(b.t.Context(), opt)
	b.check(err)
	return opt.Output
}

func (b packBench) diff(from, to string) string {
	b.t.Helper()
	out := b.path(from + "-" + to + ".lcp")
	_, err := builder.Diff(b.t.Context(), builder.DiffOptions{Old: b.path(from + ".lcp"), New: b.path(to + ".lcp"), Output: out})
	b.check(err)
	return out
}

func (b packBench) extract(dir string, opt builder.ExtractOptions, files ...string) (builder.Extracted, error) {
	opt.Dir = b.path(dir)
	return builder.Extract(b.t.Context(), files, opt)
}

func (b packBench) tree(dir string) treetest.Tree {
	b.t.Helper()
	tree, err := treetest.Read(b.path(dir))
	b.check(err)
	return tree.Timeless()
}

func (b packBench) same(want treetest.Tree, dir string) {
	b.t.Helper()
	if diff := treetest.Diff(want, b.tree(dir)); diff != "" {
		b.t.Fatalf("%s differs:\n%s", dir, diff)
	}
}

func (b packBench) piped(path string) builder.ExtractOptions {
	b.t.Helper()
	data, err := os.ReadFile(path)
	b.check(err)
	return builder.ExtractOptions{Stdin: bytes.NewBuffer(data)}
}

func packNoise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	return string(data)
}

func TestPackCodecs(t *testing.T) {
	// The large files take more than one frame.
	const large = lcp.ParallelFrameSize + 70_000
	tree := treetest.Tree{
		"empty": treetest.File(""), "text": treetest.File(strings.Repeat("text ", 30_000)), "small.ogg": treetest.File(packNoise(900)),
		"large.txt": treetest.File(strings.Repeat("0123456789", large/10)), "large.zip": treetest.File(packNoise(large)),
	}
	for codec, want := range map[plain.Codec]string{
		plain.Auto:    "[none zstd none none zstd]",
		plain.Zstd:    "[none zstd zstd zstd zstd]",
		plain.Deflate: "[none deflate deflate deflate deflate]",
		plain.None:    "[none none none none none]",
	} {
		b := newPackBench(t)
		pack := b.pack("1", tree, builder.PackOptions{Codec: codec})
		listing, err := builder.List(t.Context(), pack)
		b.check(err)
		var methods []string
		for _, f := range listing.Files {
			methods = append(methods, f.Compression)
		}
		if got := fmt.Sprint(methods); got != want {
			t.Errorf("codec %d: got %s, want %s", codec, got, want)
		}
		_, err = b.extract("out", builder.ExtractOptions{}, pack)
		b.check(err)
		b.same(b.tree("1"), "out")
	}
}

func TestPackAddsAManifestOnlyIfNeeded(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links and modes")
	}
	for name, c := range map[string]struct {
		entry treetest.Entry
		want  bool
	}{
		"file": {treetest.File("x"), false}, "read-only": {treetest.Entry{Mode: 0o444}, false},
		"program": {treetest.Entry{Mode: 0o755}, true}, "link": {treetest.Link("b"), true}, "folder": {treetest.Folder(), true},
	} {
		b := newPackBench(t)
		summary, err := builder.Inspect(t.Context(), b.pack("1", treetest.Tree{"dir/a": c.entry}, builder.PackOptions{}))
		b.check(err)
		if summary.Pack.Manifest != c.want {
			t.Errorf("%s: manifest is %v", name, summary.Pack.Manifest)
		}
	}
}

func TestPackIDFollowsContent(t *testing.T) {
	t.Setenv("SOURCE_DATE_EPOCH", "1700000000")
	build := func(content string) []byte {
		b := newPackBench(t)
		data, err := os.ReadFile(b.pack("1", treetest.Tree{"a": treetest.File(content)}, builder.PackOptions{}))
		b.check(err)
		return data
	}
	// These two words have one CRC32.
	first, again, other := build("plumless"), build("plumless"), build("buckeroo")
	if !bytes.Equal(first, again) || bytes.Equal(first[16:32], other[16:32]) {
		t.Error("equal trees must give equal bytes, and others another id")
	}
}

func TestPackLeavesNothingWhenItFails(t *testing.T) {
	b := newPackBench(t)
	b.check(treetest.Tree{"a": treetest.File("one")}.Write(b.path("in")))
	opt := builder.PackOptions{Dir: b.path("in"), Output: b.path("out/p.lcp"), Version: "1"}
	opt.Progress = func(stage string, _ int64) func(int64) {
		if strings.HasPrefix(stage, "Writing") {
			b.check(os.WriteFile(b.path("in/a"), []byte("longer"), 0o644))
		}
		return func(int64) {}
	}
	_, err := builder.Pack(t.Context(), opt)
	b.refused(err, "changed while it was being packed")
	if left, err := os.ReadDir(b.path("out")); len(left) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("left %v, %v", left, err)
	}
}
