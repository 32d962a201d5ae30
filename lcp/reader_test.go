package lcp_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"github.com/google/uuid"
	"github.com/klauspost/compress/zstd"

	"github.com/stubsmith/stubsmith/lcp"
)

type expectedEntry struct {
	Path        string
	Operation   lcp.Operation
	Compression lcp.Method
	Size        int64
	Attributes  uint32
	Mtime       int64
	SHA256      string
}

type expectedPack struct {
	ID            uuid.UUID
	ParentID      uuid.UUID `json:"parent_id"`
	Version       string
	ParentVersion string `json:"parent_version"`
	Directory     bool
	Entries       []expectedEntry
}

func TestSamplesReadAsExpected(t *testing.T) {
	var expected map[string]expectedPack
	check(t, json.Unmarshal(sample(t, "expected.json"), &expected))
	for name, want := range expected {
		r, err := lcp.OpenReader(filepath.Join(samples, name))
		check(t, err)
		check(t, r.Verify())
		joined, err := io.ReadAll(io.NewSectionReader(r.Chunks, 0, r.Size()))
		check(t, errors.Join(err, r.Close()))
		for how, read := range readers {
			items, err := read(joined)
			check(t, err)
			got := expectedPack{r.ID, r.ParentID, r.Version, r.ParentVersion, !r.NoDirectory, []expectedEntry{}}
			for _, it := range items {
				sum := fmt.Sprintf("%x", sha256.Sum256([]byte(it.content)))
				got.Entries = append(got.Entries, expectedEntry{it.Path, it.Op, it.Method, it.Size, it.Attributes, it.ModTime.Unix(), sum})
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s by %s:\n got %+v\nwant %+v", name, how, got, want)
			}
		}
	}
}

func TestFS(t *testing.T) {
	r, err := open(sample(t, "base.lcp"))
	check(t, err)
	check(t, fstest.TestFS(r.FS(), "manifest.yml", "bin/game.dat", "data/level 1.map", "data/empty.dat", "文档/Läs mig.txt"))
	if info, err := fs.Stat(r.FS(), "文档/Läs mig.txt"); err != nil || info.Mode() != 0o444 {
		t.Errorf("read-only file: %v, %v", info, err)
	}

	patch, err := open(sample(t, "patch-1.2.0.lcp"))
	check(t, err)
	if _, err := patch.FS().Open("data/level 2.map"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("opening a deleted file: %v", err)
	}

	clash, err := open(write(t, lcp.Header{}, item{Entry: lcp.Entry{Path: "a"}}, item{Entry: lcp.Entry{Path: "a/b"}}))
	check(t, err)
	_, err = clash.FS().Open("a")
	wantDamage(t, err, "both a file and a folder")
}

// meteredReader counts bytes, and fails reads that touch a range.
type meteredReader struct {
	data           []byte
	read           int
	badFrom, badTo int64
}

var errDisk = errors.New("disk on fire")

func (m *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	if offset < m.badTo && offset+int64(len(p)) > m.badFrom {
		return 0, errDisk
	}
	m.read += len(p)
	return bytes.NewReader(m.data).ReadAt(p, offset)
}

func TestOpeningReadsNoEntry(t *testing.T) {
	source := &meteredReader{data: sample(t, "base.lcp")}
	_, err := lcp.NewReader(source, int64(len(source.data)))
	check(t, err)
	if want := len(source.data) - len(sample(t, "no-directory.lcp")) + 112 + 28; source.read != want {
		t.Errorf("read %d bytes, want the %d of the header, directory and footer", source.read, want)
	}
}

func TestReadErrorsAreNotDamage(t *testing.T) {
	source := &meteredReader{data: sample(t, "base.lcp")}
	r, err := lcp.NewReader(source, int64(len(source.data)))
	check(t, err)
	for _, path := range []string{"bin/game.dat", "data/level 1.map", "data/music.ogg"} {
		f := r.Lookup(path)
		source.badFrom, source.badTo = f.Offset+100, f.Offset+101
		_, whole := f.ReadAll(nil)
		_, streamed := fs.ReadFile(r.FS(), path)
		for _, err := range []error{whole, streamed, r.Verify()} {
			if !errors.Is(err, errDisk) || errors.Is(err, lcp.ErrDamaged) {
				t.Errorf("%s: got %v, want the disk's own error", path, err)
			}
		}
	}
}

func TestStreamSkipsAndTakesSmallReads(t *testing.T) {
	s, err := lcp.NewStreamReader(iotest.OneByteReader(bytes.NewReader(sample(t, "base.lcp"))))
	check(t, err)
	for i := range s.EntryCount {
		e, err := s.Next()
		check(t, err)
		_, err = io.CopyN(io.Discard, s, min(int64(i), e.Size))
		check(t, err)
	}
	if _, err := s.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("after the last entry: %v", err)
	}
}

func TestReadAllUsesTheBuffer(t *testing.T) {
	r, err := open(sample(t, "base.lcp"))
	check(t, err)
	for _, f := range r.Files {
		buf := bytes.Repeat([]byte{'#'}, int(f.Size)+1)
		got, err := f.ReadAll(buf[:0:f.Size])
		check(t, err)
		if !bytes.Equal(got, buf[:f.Size]) || buf[f.Size] != '#' {
			t.Errorf("%s is not in the buffer, or overran it", f.Path)
		}
	}
}

func TestLargeEntryOfManyFrames(t *testing.T) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	check(t, err)
	var content, stored []byte
	for i := range 5 {
		frame := bytes.Repeat(fmt.Append(nil, "frame ", i, "\n"), 300_000)
		content, stored = append(content, frame...), encoder.EncodeAll(frame, stored)
	}
	e := lcp.Entry{Path: "big", Method: lcp.Zstd, Size: int64(len(content)), CRC32: crc32.ChecksumIEEE(content)}
	for how, read := range readers {
		if items, err := read(forge(e, stored)); err != nil || items[0].content != string(content) {
			t.Errorf("%s: wrong content, %v", how, err)
		}
		_, err := read(forge(e, stored[:len(stored)-9]))
		wantDamage(t, err, "big: ")
	}
}

func TestConcurrentReads(t *testing.T) {
	r, err := open(sample(t, "base.lcp"))
	check(t, err)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for _, f := range r.Files {
				whole, err1 := r.Lookup(f.Path).ReadAll(nil)
				streamed, err2 := fs.ReadFile(r.FS(), f.Path)
				if err := errors.Join(err1, err2); err != nil || !bytes.Equal(whole, streamed) {
					t.Errorf("%s: %v", f.Path, err)
				}
			}
		})
	}
	group.Wait()
}

func TestSkipChecksums(t *testing.T) {
	pack := forge(lcp.Entry{Path: "a", Size: 2, CRC32: 1}, []byte("hi"))
	r, err := open(pack)
	check(t, err)
	s, err := lcp.NewStreamReader(bytes.NewReader(pack))
	check(t, err)
	r.SkipChecksums, s.SkipChecksums = true, true
	_, err = s.Next()
	check(t, err)
	check(t, iotest.TestReader(s, []byte("hi")))
	if got, err := r.Files[0].ReadAll(nil); err != nil || string(got) != "hi" {
		t.Errorf("got %q, %v", got, err)
	}
}

func BenchmarkOpen200kEntries(b *testing.B) {
	items := make([]item, 200_000)
	for i := range items {
		items[i].Path = fmt.Sprintf("data/%s%d/file%d.txt", strings.Repeat("x", i%9), i/100, i)
	}
	pack := write(b, lcp.Header{}, items...)
	for b.Loop() {
		_, err := open(pack)
		check(b, err)
	}
}

func TestEachEntry(t *testing.T) {
	items := make([]item, 3000)
	for i := range items {
		items[i] = item{lcp.Entry{Path: fmt.Sprint("f", i), Attributes: uint32(i)}, strings.Repeat("x", i%1000/999*9000+i%50)}
	}
	r, err := open(write(t, lcp.Header{}, items...))
	check(t, err)
	var seen uint32
	check(t, r.EachEntry(func(f *lcp.File, e lcp.Entry) error {
		if want, err := f.Entry(); err != nil || e != want || e.Attributes != seen {
			t.Fatalf("entry %d: got %+v, want %+v, %v", seen, e, want, err)
		}
		seen++
		return nil
	}))
	if err := r.EachEntry(func(*lcp.File, lcp.Entry) error { return errDisk }); !errors.Is(err, errDisk) || seen != 3000 {
		t.Errorf("visited %d entries; stopping gave %v", seen, err)
	}
}
