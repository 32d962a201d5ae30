package lcp_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/lcp"
)

// memoryFile is an io.WriterAt.
type memoryFile struct{ data []byte }

func (m *memoryFile) WriteAt(p []byte, offset int64) (int, error) {
	m.data = append(m.data, make([]byte, max(0, int(offset)+len(p)-len(m.data)))...)
	return copy(m.data[offset:], p), nil
}

func split(t failer, pack []byte, size int64, step int) (chunks [][]byte) {
	t.Helper()
	var files []*memoryFile
	w, err := lcp.NewChunkWriter(size, func(index int) (io.WriterAt, error) {
		files = append(files, new(memoryFile))
		return files[index], nil
	})
	check(t, err)
	for piece := range slices.Chunk(pack, step) {
		_, err := w.Write(piece)
		check(t, err)
	}
	check(t, w.Close())
	for _, f := range files[:w.Count()] {
		chunks = append(chunks, f.data)
	}
	return chunks
}

func join(chunks ...[]byte) (*lcp.Chunks, error) {
	return lcp.OpenChunks("p.lcp", func(i int) (lcp.Chunk, error) {
		if i >= len(chunks) || chunks[i] == nil {
			return lcp.Chunk{}, fs.ErrNotExist
		}
		return lcp.Chunk{Data: bytes.NewReader(chunks[i]), Size: int64(len(chunks[i]))}, nil
	})
}

func TestChunksMatchTheSample(t *testing.T) {
	want := [][]byte{sample(t, "chunked.lcp"), sample(t, "chunked.lcp.001"), sample(t, "chunked.lcp.002")}
	if got := split(t, sample(t, "base.lcp"), 2500, 1000); !slices.EqualFunc(got, want, bytes.Equal) {
		t.Error("the chunks differ from the independent writer's")
	}
}

func TestChunkRoundTrip(t *testing.T) {
	pack := sample(t, "base.lcp")
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.Int64Range(lcp.MinChunkSize, int64(len(pack))+1).Draw(t, "size")
		chunks := split(t, pack, size, rapid.IntRange(1, len(pack)).Draw(t, "step"))
		joined, err := join(chunks...)
		check(t, err)
		if joined.Count() != len(chunks) || slices.ContainsFunc(chunks, func(c []byte) bool { return int64(len(c)) > size }) {
			t.Fatalf("joined %d of %d chunks, or one is too large", joined.Count(), len(chunks))
		}
		check(t, iotest.TestReader(io.NewSectionReader(joined, 0, joined.Size()), pack))
	})
}

func TestBadChunksAreNamed(t *testing.T) {
	c := split(t, sample(t, "base.lcp"), 2000, 1<<20)
	two := split(t, sample(t, "base.lcp"), 5000, 1<<20)
	foreign := split(t, sample(t, "no-directory.lcp"), 2000, 1<<20)
	for want, chunks := range map[string][][]byte{
		"its chunk p.lcp.001 is missing":                  {c[0]},
		"chunk p.lcp.002 is missing: the pack has 4":      {c[0], c[1], nil, c[3]},
		"chunk p.lcp is cut short: it has 1999 bytes":     {c[0][:1999], c[1], c[2], c[3]},
		"chunk p.lcp.002 is cut short: it has 900 bytes":  {c[0], c[1], c[2][:900], c[3]},
		"chunk p.lcp.003 is cut short":                    {c[0], c[1], c[2], c[3][:100]},
		"cut short in chunk p.lcp.001":                    {c[0], c[1][:9], c[2], c[3]},
		"chunk p.lcp is cut short, or":                    {two[0][:4000], two[1]},
		"chunk p.lcp.001 is out of place: it is number 2": {c[0], c[2], c[1], c[3]},
		"chunk p.lcp.002 belongs to another pack":         {c[0], c[1], foreign[2], c[3]},
		"chunk p.lcp.002 is one of 5":                     {c[0], c[1], edited(c[2], 8, "\x05"), c[3]},
		"chunk p.lcp.001 claims to be one of 2130706436":  {c[0], edited(c[1], 11, "\x7f")},
		"p.lcp.001 is not a later chunk":                  {c[0], c[0]},
		"not an LCP pack: it is a later chunk":            {c[1]},
	} {
		_, err := join(chunks...)
		wantDamage(t, err, want)
	}
}

func TestStaleChunksAreIgnored(t *testing.T) {
	joined, err := join(sample(t, "base.lcp"), sample(t, "chunked.lcp.001"))
	if err != nil || joined.Count() != 1 {
		t.Errorf("got %v, %v", joined, err)
	}
}

func TestChunkLimits(t *testing.T) {
	create := func(int) (io.WriterAt, error) { return new(memoryFile), nil }
	_, err := lcp.NewChunkWriter(100, create)
	wantError(t, err, "too small")
	w, err := lcp.NewChunkWriter(lcp.MinChunkSize, create)
	check(t, err)
	_, err = io.Copy(w, strings.NewReader(strings.Repeat("x", lcp.MinChunkSize*lcp.MaxChunks)))
	wantError(t, err, "more than 10000 chunks")
}

func FuzzChunks(f *testing.F) {
	c := split(f, sample(f, "patch-1.2.0.lcp"), 140, 140)
	f.Add(c[0], c[1], c[2])
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		joined, err := join(append([]byte{}, a...), b, c)
		if err == nil {
			err = lcp.Verify(io.NewSectionReader(joined, 0, joined.Size()))
		}
		if err != nil && !errors.Is(err, lcp.ErrDamaged) {
			t.Fatalf("%v is not damage", err)
		}
	})
}

// extent is an io.WriterAt that keeps only its size.
type extent struct{ size int64 }

func (e *extent) WriteAt(p []byte, offset int64) (int, error) {
	e.size = max(e.size, offset+int64(len(p)))
	return len(p), nil
}

func TestDefaultChunkSize(t *testing.T) {
	var chunks [2]extent
	w, err := lcp.NewChunkWriter(0, func(i int) (io.WriterAt, error) { return &chunks[i], nil })
	check(t, err)
	mebibyte := make([]byte, 1<<20)
	for range 4 << 10 {
		_, err := w.Write(mebibyte)
		check(t, err)
	}
	if check(t, w.Close()); chunks != [2]extent{{1<<32 - 1}, {16 + 1}} {
		t.Errorf("4 GiB went into %v", chunks)
	}
}
