package builder_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/plain"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/scripts/treetest"
)

func TestDiffCopiesEntriesAsTheyAre(t *testing.T) {
	b := newPackBench(t)
	text := strings.Repeat("text ", 1000)
	b.pack("1", treetest.Tree{"same": treetest.File(text), "changed": treetest.File("x"), "gone": treetest.File("x")}, builder.PackOptions{})
	b.pack("2", treetest.Tree{"same": treetest.File(text), "changed": treetest.File(text)}, builder.PackOptions{Codec: plain.Deflate})
	stored := func(path string) (*lcp.ReadCloser, []byte) {
		r, err := lcp.OpenReader(path)
		b.check(err)
		defer r.Close()
		_, raw, err := r.Lookup("changed").OpenRaw()
		b.check(err)
		data, err := io.ReadAll(raw)
		b.check(err)
		return r, data
	}
	older, _ := stored(b.path("1.lcp"))
	_, want := stored(b.path("2.lcp"))
	patch, got := stored(b.diff("1", "2"))
	if !bytes.Equal(got, want) || len(patch.Files) != 2 || patch.Lookup("changed").Op != lcp.Modify || patch.Lookup("gone").Op != lcp.Delete {
		t.Errorf("the patch has %d entries, or recompressed one", len(patch.Files))
	}
	if patch.ParentID != older.ID || patch.ParentVersion != "1" || patch.Version != "2" {
		t.Errorf("header %+v", patch.Header)
	}
}
