package builder_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/plain"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/scripts/treetest"
)

// bothWays runs an extraction from the file, and then from a pipe.
func (b packBench) bothWays(pack string, opt builder.ExtractOptions, test func(extract func(dir string) (builder.Extracted, error))) {
	test(func(dir string) (builder.Extracted, error) { return b.extract(dir, opt, pack) })
	test(func(dir string) (builder.Extracted, error) {
		opt.Stdin = b.piped(pack).Stdin
		return b.extract(dir, opt, "-")
	})
}

func (b packBench) reset(dir string, tree treetest.Tree) treetest.Tree {
	b.t.Helper()
	b.check(errors.Join(os.RemoveAll(b.path(dir)), tree.Write(b.path(dir))))
	return b.tree(dir)
}

func TestExtractSkipsOnlyEqualFiles(t *testing.T) {
	// The difference comes after the first step of a comparison, and no CRC32 shows it.
	start := packNoise(300_000)
	for _, extra := range []treetest.Entry{treetest.File(""), treetest.Folder()} {
		b := newPackBench(t)
		pack := b.pack("2", treetest.Tree{"same": treetest.File("x"), "twin": treetest.File(start + "buckeroo"), "z": extra}, builder.PackOptions{})
		b.bothWays(pack, builder.ExtractOptions{}, func(extract func(string) (builder.Extracted, error)) {
			b.reset("out", treetest.Tree{"same": treetest.File("x"), "twin": treetest.File(start + "plumless")})
			result, err := extract("out")
			b.check(err)
			b.same(b.tree("2"), "out")
			if result.Unchanged != 1 {
				t.Errorf("%+v, want one file unchanged", result)
			}
		})
	}
}

func TestExtractOptions(t *testing.T) {
	const packed, local = 1e18, 15e17
	b := newPackBench(t)
	file := func(data string, time int64) treetest.Entry {
		return treetest.Entry{Mode: 0o644, Data: data, Time: time}
	}
	pack := b.pack("1", treetest.Tree{"same": file("x", packed), "edited": file("new", packed)}, builder.PackOptions{})
	for name, c := range map[string]struct {
		opt  builder.ExtractOptions
		good func(same, edited treetest.Entry) bool
	}{
		"defaults":      {builder.ExtractOptions{}, func(s, e treetest.Entry) bool { return s.Time == local && e == file("new", packed) }},
		"no overwrite":  {builder.ExtractOptions{NoOverwrite: true}, func(_, e treetest.Entry) bool { return e == file("old", local) }},
		"no skip":       {builder.ExtractOptions{NoSkip: true}, func(s, _ treetest.Entry) bool { return s.Time == packed }},
		"no timestamps": {builder.ExtractOptions{NoTimestamps: true}, func(_, e treetest.Entry) bool { return e.Data == "new" && e.Time > local }},
		"only":          {builder.ExtractOptions{Only: []string{"s*"}}, func(_, e treetest.Entry) bool { return e.Data == "old" }},
	} {
		b.bothWays(pack, c.opt, func(extract func(string) (builder.Extracted, error)) {
			b.reset("out", treetest.Tree{"same": file("x", local), "edited": file("old", local)})
			_, err := extract("out")
			b.check(err)
			if got, err := treetest.Read(b.path("out")); err != nil || len(got) != 2 || !c.good(got["same"], got["edited"]) {
				t.Errorf("%s: got %v, %v", name, got, err)
			}
		})
	}
}

func TestExtractOfDamageChangesNothing(t *testing.T) {
	for _, extra := range []treetest.Entry{treetest.File("z"), treetest.Folder()} {
		b := newPackBench(t)
		good, err := os.ReadFile(b.pack("1", treetest.Tree{"a": treetest.File("new"), "d/b": treetest.File("more"), "z": extra}, builder.PackOptions{Codec: plain.None}))
		b.check(err)
		for at := 112; at < len(good); at += 7 {
			flipped := slices.Clone(good)
			flipped[at] ^= 0x10
			for _, data := range [][]byte{flipped, good[:at]} {
				b.check(os.WriteFile(b.path("bad.lcp"), data, 0o644))
				if _, err := builder.Verify(t.Context(), b.path("bad.lcp"), nil); !errors.Is(err, lcp.ErrDamaged) {
					t.Fatalf("verify, byte %d: %v", at, err)
				}
				b.bothWays(b.path("bad.lcp"), builder.ExtractOptions{}, func(extract func(string) (builder.Extracted, error)) {
					want := b.reset("out", treetest.Tree{"a": treetest.File("old")})
					if _, err := extract("out"); err == nil { // the byte was not used
						want = b.tree("1")
					}
					b.same(want, "out")
				})
			}
		}
	}
}

func TestExtractNoVerify(t *testing.T) {
	b := newPackBench(t)
	pack := b.pack("1", treetest.Tree{"a": treetest.File("right")}, builder.PackOptions{})
	data, err := os.ReadFile(pack)
	b.check(errors.Join(err, os.WriteFile(pack, bytes.Replace(data, []byte("right"), []byte("wrong"), 1), 0o644)))
	b.bothWays(pack, builder.ExtractOptions{NoVerify: true}, func(extract func(string) (builder.Extracted, error)) {
		b.reset("out", treetest.Tree{"a": treetest.File("old")})
		_, err := extract("out")
		b.check(err)
		b.same(treetest.Tree{"a": treetest.File("wrong")}, "out")
	})
}

// handMade writes a pack of these paths and contents, in turn, unchecked.
func (b packBench) handMade(pathsAndContents ...string) string {
	var out bytes.Buffer
	w, err := lcp.NewWriter(&out, lcp.Header{EntryCount: len(pathsAndContents) / 2})
	b.check(err)
	for pair := range slices.Chunk(pathsAndContents, 2) {
		b.check(w.Add(lcp.Entry{Path: pair[0]}, strings.NewReader(pair[1])))
	}
	b.check(errors.Join(w.Close(), os.WriteFile(b.path("made.lcp"), out.Bytes(), 0o644)))
	return b.path("made.lcp")
}

func TestExtractRefusesBadTrees(t *testing.T) {
	b := newPackBench(t)
	listing := func(files ...manifest.File) string {
		var text strings.Builder
		b.check((&manifest.Manifest{Plain: true, Files: files}).Encode(&text))
		return text.String()
	}
	x := func(path string) manifest.File {
		return manifest.File{Path: path, Mode: 0o644, Size: 1, Sum: manifest.SumOf([]byte("x"))}
	}
	link := manifest.File{Path: "up", Kind: manifest.Link, Target: "../outside"}
	b.check(os.Mkdir(b.path("outside"), 0o755))
	for want, entries := range map[string][]string{
		`"up" is not a folder`:  {manifest.Name, listing(link, x("up/x")), "up/x", "x"},
		`"a" is not a folder`:   {"a", "x", "a/b", "x"},
		"lacks the entry a":     {manifest.Name, listing(x("a"))},
		"not match its SHA-256": {manifest.Name, listing(x("a")), "a", "y"},
	} {
		b.bothWays(b.handMade(entries...), builder.ExtractOptions{}, func(extract func(string) (builder.Extracted, error)) {
			_, err := extract("out")
			b.refused(err, want)
			b.same(treetest.Tree{}, "out")
			b.same(treetest.Tree{}, "outside")
		})
	}
}

func TestExtractCancelled(t *testing.T) {
	b := newPackBench(t)
	pack := b.pack("1", treetest.Tree{"a": treetest.File("new")}, builder.PackOptions{})
	before := b.reset("out", treetest.Tree{"a": treetest.File("old")})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	progress := func(string, int64) func(int64) { return func(int64) { cancel() } }
	if _, err := builder.Extract(ctx, []string{pack}, builder.ExtractOptions{Dir: b.path("out"), Progress: progress}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	b.same(before, "out")
}
