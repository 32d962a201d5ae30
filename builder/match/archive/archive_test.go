package archive_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"testing"

	"github.com/stubsmith/stubsmith/builder/match/archive"
	"github.com/stubsmith/stubsmith/lcp/delta/deflate"
)

func text() (data []byte) {
	for i := range 9000 {
		data = fmt.Append(data, i*i%1237, " ", i%17)
	}
	return data
}

func samples(t testing.TB) (zipped, gzipped []byte) {
	var z, g bytes.Buffer
	z.WriteString("a prefix")
	zipper, gzipper := zip.NewWriter(&z), gzip.NewWriter(&g)
	gzipper.Name, gzipper.Extra = "name", make([]byte, 300)
	entry, err := zipper.Create("../name")
	if err != nil {
		t.Fatal(err)
	}
	_, zipErr := entry.Write(text()[:900])
	_, gzipErr := gzipper.Write(text()[:900])
	if err := errors.Join(zipErr, gzipErr, zipper.Close(), gzipper.Close()); err != nil {
		t.Fatal(err)
	}
	return z.Bytes(), g.Bytes()
}

func TestEntriesInflate(t *testing.T) {
	zipped, gzipped := samples(t)
	var z archive.Inflater
	for _, file := range [][]byte{zipped, gzipped} {
		entries := archive.Entries(bytes.NewReader(file), int64(len(file)))
		if len(entries) != 1 {
			t.Fatalf("got %v", entries)
		}
		e, content := entries[0], make([]byte, entries[0].Size)
		if z.Inflate(content, file[e.Offset:][:9]) || !z.Inflate(content, file[e.Offset:][:e.Stored]) || !bytes.Equal(content, text()[:900]) {
			t.Errorf("%+v does not hold the text", e)
		}
	}
}

func TestProverFindsOnlyExactStyles(t *testing.T) {
	var p archive.Prover
	var e deflate.Encoder
	for _, style := range []deflate.Style{6, 1, 9 + deflate.Gzip, 3 + deflate.Gzip} {
		var stored, again bytes.Buffer
		if err := e.Encode(&stored, text(), style); err != nil {
			t.Fatal(err)
		}
		found := p.Style(text(), stored.Bytes())
		if found == 0 || e.Encode(&again, text(), found) != nil || !bytes.Equal(again.Bytes(), stored.Bytes()) {
			t.Errorf("style %d is taken for %d", style, found)
		}
		if p.Style(text(), append(stored.Bytes(), 0)) != 0 || p.Style(text(), stored.Bytes()[:stored.Len()-1]) != 0 {
			t.Errorf("style %d: a stream of another length is proven", style)
		}
	}
}

func FuzzEntries(f *testing.F) {
	zipped, gzipped := samples(f)
	f.Add(zipped)
	f.Add(gzipped)
	f.Fuzz(func(t *testing.T, file []byte) {
		var end int64
		for _, e := range archive.Entries(bytes.NewReader(file), int64(len(file))) {
			if e.Offset < end || e.Stored <= 0 || e.Offset+e.Stored > int64(len(file)) {
				t.Fatalf("%+v after %d", e, end)
			}
			end = e.Offset + e.Stored
		}
	})
}
