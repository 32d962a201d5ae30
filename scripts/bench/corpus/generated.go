package corpus

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Generated lists the made-up corpora, which show how time and memory grow.
// In each, a small part of the new release differs from the old.
func Generated() []Corpus {
	return []Corpus{
		{"few", tinyFiles{count: 3}, tinyFiles{count: 3, edited: true}},
		{"many", tinyFiles{count: 200_000}, tinyFiles{count: 200_000, edited: true}},
		{"huge", hugeFile{size: 6e9}, hugeFile{size: 6e9, edited: true}},
	}
}

// tinyFiles is a tree of distinct one-line files, 500 to a folder. The edited
// one differs in every hundredth file.
type tinyFiles struct {
	count  int
	edited bool
}

func (t tinyFiles) fetch(dir, _ string) error {
	const perFolder = 500
	random := rand.New(rand.NewPCG(1, 1))
	for i := range t.count {
		folder := filepath.Join(dir, fmt.Sprintf("d%03d", i/perFolder))
		if i%perFolder == 0 {
			if err := os.MkdirAll(folder, 0o755); err != nil {
				return err
			}
		}
		text := fmt.Appendf(nil, "file %d has the key %x\n", i, random.Uint64())
		if t.edited && i%100 == 0 {
			text = append(text, "edited\n"...)
		}
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("f%06d.txt", i)), text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// hugeFile is a tree of one file. A quarter of it is noise, and the rest is
// numbered pages of zeros, which shrink to almost nothing but never repeat.
// The edited one has a few bytes inserted every 800 MB, which shift all the rest.
type hugeFile struct {
	size   int64
	edited bool
}

func (h hugeFile) fetch(dir, _ string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(dir, "data.pak"))
	if err != nil {
		return err
	}
	return errors.Join(h.write(bufio.NewWriterSize(file, 1<<20)), file.Close())
}

func (h hugeFile) write(w *bufio.Writer) error {
	const pageSize, pagesInStretch, pagesBetweenEdits = 4000, 10_000, 200_000
	noise := rand.NewChaCha8([32]byte{})
	page := make([]byte, pageSize)
	for i := range h.size / pageSize {
		clear(page)
		binary.LittleEndian.PutUint64(page, uint64(i))
		if i/pagesInStretch%4 == 0 {
			_, _ = noise.Read(page) // It never fails.
		}
		if h.edited && i%pagesBetweenEdits == 0 {
			fmt.Fprint(w, "edited")
		}
		if _, err := w.Write(page); err != nil {
			return err
		}
	}
	return w.Flush()
}
