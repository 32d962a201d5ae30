package lcp_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"strings"

	"github.com/google/uuid"

	"github.com/stubsmith/stubsmith/lcp"
)

func ExampleWriter() {
	var pack bytes.Buffer
	w, err := lcp.NewWriter(&pack, lcp.Header{ID: uuid.New(), Version: "1.0", EntryCount: 1})
	if err != nil {
		log.Fatal(err)
	}
	if err := w.Add(lcp.Entry{Path: "docs/hello.txt", Method: lcp.Zstd}, strings.NewReader("Hello")); err != nil {
		log.Fatal(err)
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}

	r, err := lcp.NewReader(bytes.NewReader(pack.Bytes()), int64(pack.Len()))
	if err != nil {
		log.Fatal(err)
	}
	text, err := r.Lookup("docs/hello.txt").ReadAll(nil)
	fmt.Println(string(text), err)
	// Output: Hello <nil>
}

func ExampleOpenReader() {
	// The chunks beside it, chunked.lcp.001 and .002, are found and joined.
	r, err := lcp.OpenReader("../testdata/lcp/chunked.lcp")
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()
	fmt.Println(uuid.UUID(r.ID), r.Version, r.Chunks.Count())
	fmt.Println(fs.Glob(r.FS(), "data/*.*"))
	// Output:
	// a1b2c3d4-e5f6-4789-8abc-def012345678 1.0.0 3
	// [data/empty.dat data/level 1.map data/music.ogg] <nil>
}

func ExampleStreamReader() {
	in, err := os.Open("../testdata/lcp/patch-1.1.0.lcp") // or a pipe, or an HTTP body
	if err != nil {
		log.Fatal(err)
	}
	defer in.Close()
	s, err := lcp.NewStreamReader(in)
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	for {
		e, err := s.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		n, err := io.Copy(io.Discard, s)
		fmt.Println(e.Op, e.Path, n, err)
	}
	// Output:
	// modify bin/game.dat 7813 <nil>
	// create data/level 2.map 833 <nil>
	// delete data/music.ogg 0 <nil>
}

func ExampleOrder() {
	packs := []lcp.Header{
		{ParentVersion: "1.1", Version: "Gold"},
		{Version: "1.0"},
		{ParentVersion: "1.0", Version: "1.1"},
	}
	fmt.Println(lcp.Order(packs))
	fmt.Println(lcp.Order(packs[:2]))
	// Output:
	// [1 2 0] <nil>
	// [] gap in the patch chain: it reaches "1.0", but the patch to "Gold" needs "1.1"
}
