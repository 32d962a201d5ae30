package builder_test

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/plain"
	"github.com/stubsmith/stubsmith/scripts/treetest"
)

// drawPackTree draws from so few names that two trees clash in every way.
func drawPackTree(t *rapid.T, label string) treetest.Tree {
	entries := []treetest.Entry{treetest.File("plumless"), treetest.File("buckeroo"), treetest.File(""), {Mode: 0o444, Data: "plumless"}}
	if rapid.Bool().Draw(t, label+" needs a manifest") {
		entries = append(entries, treetest.Entry{Mode: 0o755, Data: "plumless"}, treetest.Link("a"), treetest.Link("../x"), treetest.Folder())
	}
	tree := treetest.Tree{}
	for _, path := range rapid.SliceOfN(rapid.StringMatching(`[abA](/[ab]){0,2}`), 0, 5).Draw(t, label) {
		clash := false
		for other := range tree {
			clash = clash || strings.HasPrefix(path+"/", other+"/") || strings.HasPrefix(other, path+"/")
		}
		if !clash {
			tree[path] = rapid.SampledFrom(entries).Draw(t, path)
		}
	}
	return tree
}

func TestDiffedChainsEqualTheLastTree(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs links, modes and letter case")
	}
	newDir := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		b := packBench{t, newDir()}
		for _, version := range []string{"1", "2", "3"} {
			b.pack(version, drawPackTree(t, version), builder.PackOptions{Codec: plain.None})
		}
		chain := []string{b.path("1.lcp"), b.diff("1", "2"), b.diff("2", "3")}
		for i, pack := range chain {
			_, err := b.extract("stepwise", b.piped(pack), "-")
			b.check(err)
			b.same(b.tree(string(rune('1'+i))), "stepwise")
		}
		_, err := b.extract("at-once", builder.ExtractOptions{}, rapid.Permutation(chain).Draw(t, "order")...)
		b.check(err)
		b.same(b.tree("3"), "at-once")

		_, err = b.extract("1", builder.ExtractOptions{}, chain[2], chain[1])
		b.check(err)
		b.same(b.tree("3"), "1")
	})
}

func TestExtractLeavesWhatStandsInForAFolder(t *testing.T) {
	b := newPackBench(t)
	b.pack("1", treetest.Tree{"data/x": treetest.File("x")}, builder.PackOptions{})
	b.pack("2", treetest.Tree{}, builder.PackOptions{})
	patch, outside := b.diff("1", "2"), b.reset("outside", treetest.Tree{"x": treetest.File("mine")})
	for _, mine := range []treetest.Entry{treetest.Link("../outside"), treetest.File("mine")} {
		before := b.reset("out", treetest.Tree{"data": mine})
		_, err := b.extract("out", builder.ExtractOptions{}, b.path("1.lcp"))
		b.refused(err, "data is in the way")
		_, err = b.extract("out", builder.ExtractOptions{}, patch)
		b.check(err)
		b.same(before, "out")
		b.same(outside, "outside")
	}
}

func TestExtractGivesImpliedFoldersThePresentTime(t *testing.T) {
	b := newPackBench(t)
	_, err := b.extract("out", builder.ExtractOptions{}, b.pack("1", treetest.Tree{"data/x": treetest.File("x")}, builder.PackOptions{}))
	b.check(err)
	if info, err := os.Stat(b.path("out/data")); err != nil || info.ModTime().Year() < 2000 {
		t.Errorf("got %v, %v", info.ModTime(), err)
	}
}
