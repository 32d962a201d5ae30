package builder_test

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/xpack/xpacktest"
	"github.com/stubsmith/stubsmith/scripts/treetest"
)

func TestXPatchFailuresLeaveTheFolder(t *testing.T) {
	patch := func(sums string, changes ...xpacktest.Change) string {
		changes = append([]xpacktest.Change{{Op: xpacktest.Create, Path: "new", Data: "n"}, {Op: xpacktest.Delete, Path: "old"}}, changes...)
		meta := xpacktest.Meta{"verify_method": "filesize", "source_checksums": "a|3;b|9", "checksums": sums}
		return xpacktest.Patch{Data: xpacktest.Container(changes...), Meta: meta}.Build(t).Save(t)
	}
	modify := func(path, data string) xpacktest.Change {
		return xpacktest.Change{Op: xpacktest.Modify, Path: path, Data: data}
	}
	b := newPackBench(t)
	before := b.reset("app", treetest.Tree{"a": treetest.File("abc"), "b": treetest.File("b"), "old": treetest.File(""), "dir/mine": treetest.File("")})
	for want, exe := range map[string]string{
		"b is not the file that the patch was made for": patch("", modify("a", "x"), modify("b", "x")),
		"a: checksum mismatch":                          patch("a|2", modify("a", "x")),
		"reads up to byte 10":                           patch("", modify("a", "\xa7\xa3\x09")),
		"has no such file":                              patch("", modify("c", "x")),
		"dir is in the way":                             patch("", xpacktest.Change{Op: xpacktest.Create, Path: "dir"}),
	} {
		_, err := b.extract("app", builder.ExtractOptions{}, exe)
		b.refused(err, want)
		b.same(before, "app")
	}
}

// TestPatchForgeSamples reads exes that PatchForge itself wrote. They are not
// ours to ship, so it runs only where they lie beside the checkout.
func TestPatchForgeSamples(t *testing.T) {
	samples := filepath.Join("..", "..", "shared", "samples", "xpack")
	if _, err := os.Stat(samples); err != nil {
		t.Skip("no PatchForge samples")
	}
	b, trees := newPackBench(t), packBench{t, filepath.Join(samples, "trees")}
	exe := func(name string) string { return filepath.Join(samples, name, "sample_x64.exe") }
	expect := func(dir string, want treetest.Tree, layers ...string) {
		for _, layer := range layers {
			maps.Copy(want, trees.tree(layer))
		}
		typeOnly := func(e *treetest.Entry) { e.Mode = e.Mode.Type() }
		if diff := treetest.Diff(want.Map(typeOnly), b.tree(dir).Map(typeOnly)); diff != "" {
			t.Errorf("%s:\n%s", dir, diff)
		}
	}
	for name, layers := range map[string][]string{"xpack-xz": {"v1"}, "xpack-zstd": {"v1"}, "xpack-split": {"v1", "music", "lang-de"}} {
		_, err := b.extract(name, builder.ExtractOptions{}, exe(name))
		b.check(err)
		expect(name, treetest.Tree{}, layers...)
	}
	_, err := b.extract("french", builder.ExtractOptions{Components: []string{"French"}}, exe("xpack-split"))
	b.check(err)
	expect("french", treetest.Tree{}, "v1", "lang-fr")

	_, err = b.extract("xpack-xz", builder.ExtractOptions{}, exe("xpatch-jojodiff"))
	b.check(err)
	expect("xpack-xz", treetest.Tree{"docs": treetest.Folder(), "docs/notes.txt": trees.tree(".")["notes.txt"]}, "v2")

	for _, name := range []string{"xpack-xz", "xpack-zstd", "xpack-split", "xpatch-jojodiff", "xpatch-hdiffpatch"} {
		_, err := builder.Verify(t.Context(), exe(name), nil)
		b.check(err)
	}
}
