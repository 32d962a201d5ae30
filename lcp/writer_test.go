package lcp_test

import (
	"bytes"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/lcp"
)

func drawItem(t *rapid.T) item {
	it := item{Entry: lcp.Entry{
		Path:       rapid.StringMatching(`[a-cé文 ]{1,4}(/[a-c.]{0,3}x){0,3}`).Draw(t, "path"),
		Op:         lcp.Operation(rapid.IntRange(0, 2).Draw(t, "op")),
		Method:     lcp.Method(rapid.IntRange(0, 2).Draw(t, "method")),
		Attributes: rapid.Uint32().Draw(t, "attributes"),
		ModTime:    time.Unix(rapid.Int64Range(-6e10, 2e11).Draw(t, "seconds"), 100*rapid.Int64Range(0, 1e7-1).Draw(t, "ticks")).UTC(),
	}}
	if it.Op != lcp.Delete {
		it.content = strings.Repeat(rapid.String().Draw(t, "content"), rapid.IntRange(0, 3000).Draw(t, "repeats"))
	}
	it.Size, it.CRC32 = int64(len(it.content)), crc32.ChecksumIEEE([]byte(it.content))
	return it
}

func TestRoundTrip(t *testing.T) {
	id, version := rapid.SliceOfN(rapid.Byte(), 16, 16), rapid.StringMatching(`[0-9.é ]{0,16}`)
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfNDistinct(rapid.Custom(drawItem), 0, 6, func(it item) string { return it.Path }).Draw(t, "items")
		h := lcp.Header{
			ID: lcp.ID(id.Draw(t, "id")), ParentID: lcp.ID(id.Draw(t, "parent")),
			Version: version.Draw(t, "version"), ParentVersion: version.Draw(t, "parent version"),
			EntryCount: len(items), NoDirectory: rapid.Bool().Draw(t, "no directory"),
		}
		pack := write(t, h, items...)
		if got, err := lcp.ReadHeader(bytes.NewReader(pack)); err != nil || got != h {
			t.Fatalf("header %+v, %v", got, err)
		}
		for how, read := range readers {
			got, err := read(pack)
			if err != nil || len(got) != len(items) {
				t.Fatalf("%s: %d entries, %v", how, len(got), err)
			}
			for i := range got {
				if got[i].StoredSize = 0; got[i] != items[i] {
					t.Fatalf("%s: got %+v, want %+v", how, got[i].Entry, items[i].Entry)
				}
			}
		}
	})
}

// The samples come from an independent writer, so this pins every byte of ours.
func TestCopyReproducesSamples(t *testing.T) {
	for _, name := range []string{"base.lcp", "empty.lcp", "no-directory.lcp", "patch-1.1.0.lcp"} {
		r, err := open(sample(t, name))
		check(t, err)
		var out bytes.Buffer
		w, err := lcp.NewWriter(&out, r.Header)
		check(t, err)
		for _, f := range r.Files {
			check(t, w.Copy(f, f.Op))
		}
		check(t, w.Close())
		if !bytes.Equal(out.Bytes(), sample(t, name)) {
			t.Errorf("the copy of %s differs", name)
		}
	}
}

func TestWriterRefusals(t *testing.T) {
	_, err := lcp.NewWriter(io.Discard, lcp.Header{Version: strings.Repeat("é", 17)})
	wantError(t, err, "34 bytes long")
	_, err = lcp.NewWriter(io.Discard, lcp.Header{ParentVersion: "1\x00"})
	wantError(t, err, "not UTF-8 text")

	w, err := lcp.NewWriter(io.Discard, lcp.Header{EntryCount: 2})
	check(t, err)
	check(t, w.Delete("a"))
	wantError(t, w.Delete("a"), "has this path already")
	wantError(t, w.Add(lcp.Entry{Path: "b", Method: 9}, nil), "method 9")
	wantError(t, w.Add(lcp.Entry{Path: "b", ModTime: time.Unix(1<<40, 0)}, nil), "cannot hold a time")
	check(t, w.Delete("b"))
	wantError(t, w.Delete("c"), "counts only 2 entries")
	check(t, w.Close())
	wantError(t, w.Close(), "already closed")

	w, err = lcp.NewWriter(io.Discard, lcp.Header{EntryCount: 1})
	check(t, err)
	wantError(t, w.Close(), "but 0 were added")

	w, err = lcp.NewWriter(io.Discard, lcp.Header{EntryCount: 1})
	check(t, err)
	wantError(t, w.AddRaw(lcp.Entry{Path: "a", Size: 5, StoredSize: 5}, strings.NewReader("abc")), "got 3 of its 5")
	wantError(t, w.Close(), "got 3 of its 5")
}

// rewritten is a file that changes when it is rewound.
type rewritten struct {
	io.ReadSeeker
	data []byte
}

func (r rewritten) Seek(offset int64, whence int) (int64, error) {
	r.data[0]++
	return r.ReadSeeker.Seek(offset, whence)
}

func TestAddRereadsLargeContent(t *testing.T) {
	data := make([]byte, 34<<20)
	_, err := rand.NewChaCha8([32]byte{}).Read(data)
	check(t, err)
	pack := write(t, lcp.Header{}, item{lcp.Entry{Path: "big", Method: lcp.Zstd}, string(data)})
	check(t, lcp.Verify(bytes.NewReader(pack)))

	w, err := lcp.NewWriter(io.Discard, lcp.Header{EntryCount: 1})
	check(t, err)
	err = w.Add(lcp.Entry{Path: "big"}, rewritten{bytes.NewReader(data), data})
	wantError(t, err, "big changed while it was being read")
}
