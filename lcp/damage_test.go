package lcp_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/stubsmith/stubsmith/lcp"
)

func edited(pack []byte, offset int, with string) []byte {
	pack = slices.Clone(pack)
	copy(pack[(offset+len(pack))%len(pack):], with)
	return pack
}

func TestRefusedPacks(t *testing.T) {
	good := forge(lcp.Entry{Path: "a", Size: 2, CRC32: crc32.ChecksumIEEE([]byte("hi"))}, []byte("hi"))
	noDirectory := sample(t, "no-directory.lcp")
	zeros := zstd.EncodeTo(nil, make([]byte, 1<<20))
	hugeWindow := []byte("\x28\xb5\x2f\xfd\x00\xa0\x09\x00\x00x")
	for name, c := range map[string]struct {
		pack []byte
		want string
		is   error
	}{
		"empty":           {nil, "not an LCP pack", lcp.ErrNotPack},
		"zip":             {[]byte("PK\x03\x04"), "not an LCP pack", lcp.ErrNotPack},
		"later chunk":     {sample(t, "chunked.lcp.001"), "use the first chunk", lcp.ErrNotPack},
		"format 3":        {edited(good, 4, "\x03"), "format version 3", lcp.ErrUnsupported},
		"reserved flag":   {edited(good, 7, "\x80"), "flags", lcp.ErrUnsupported},
		"operation":       {forge(lcp.Entry{Path: "a", Op: 3}, nil), "operation 3", lcp.ErrUnsupported},
		"method":          {forge(lcp.Entry{Path: "a", Method: 3}, nil), "method 3", lcp.ErrUnsupported},
		"window":          {forge(lcp.Entry{Path: "a", Method: lcp.Zstd, Size: 1}, hugeWindow), "window", lcp.ErrUnsupported},
		"2^60 entries":    {edited(good, 15, "\x10"), "claims 1152921504606846977 entries", nil},
		"4 GB path":       {edited(noDirectory, 112, "\xff\xff\xff\xff"), "path of 4294967295 bytes", nil},
		"bad version":     {edited(good, 48, "\xff"), "not UTF-8", nil},
		"footer count":    {edited(good, -20, "\x02"), "its footer 2", nil},
		"delete has data": {forge(lcp.Entry{Path: "a", Op: lcp.Delete}, []byte("x")), "carries data", nil},
		"stored size":     {forge(lcp.Entry{Path: "a", Size: 1}, []byte("xy")), "stores 2 bytes for 1", nil},
		"absurd size":     {forge(lcp.Entry{Path: "a", Method: lcp.Zstd, Size: 1 << 40}, zeros), "impossible size", nil},
		"negative size":   {forge(lcp.Entry{Path: "a", Method: lcp.Zstd, Size: -1}, zeros), "impossible size", nil},
		"bomb":            {forge(lcp.Entry{Path: "a", Method: lcp.Zstd, Size: 1000}, zeros), "inflates past its stated size of 1000", nil},
		"bomb from empty": {forge(lcp.Entry{Path: "a", Method: lcp.Zstd}, zeros), "inflates past", nil},
		"short content":   {forge(lcp.Entry{Path: "a", Method: lcp.Zstd, Size: 1<<20 + 1}, zeros), "cut short", nil},
		"bad deflate":     {forge(lcp.Entry{Path: "a", Method: lcp.Deflate, Size: 1}, []byte{7}), "bad deflate data", nil},
		"entry CRC":       {forge(lcp.Entry{Path: "a", Size: 1}, []byte("x")), "a: checksum mismatch", lcp.ErrChecksum},
		"empty entry CRC": {forge(lcp.Entry{Path: "a", CRC32: 1}, nil), "a: checksum mismatch", lcp.ErrChecksum},
		"data CRC":        {edited(good, 112+4+1+2, "\x01"), "data section: checksum", lcp.ErrChecksum},
		"directory CRC":   {edited(good, -8, "junk"), "directory: checksum", lcp.ErrChecksum},
		"trailing bytes":  {append(slices.Clone(good), 0), "footer", nil},
	} {
		for how, read := range readers {
			t.Run(name+"/"+how, func(t *testing.T) {
				_, err := read(c.pack)
				wantDamage(t, err, c.want)
				if c.is != nil && !errors.Is(err, c.is) {
					t.Errorf("%v does not match %v", err, c.is)
				}
			})
		}
	}
}

func TestUnsafePaths(t *testing.T) {
	for _, path := range []string{
		"", "../x", "a/../../x", "/x", "C:/x", "C:x", `a\..\..\x`, "x:stream", "file.txt:stream",
		"a//b", "a/", ".", "./a", "a\x00b", "caf\xe9",
	} {
		for _, read := range readers {
			_, err := read(forge(lcp.Entry{Path: path}, nil))
			wantDamage(t, err, "unsafe path")
		}
		w, err := lcp.NewWriter(new(bytes.Buffer), lcp.Header{EntryCount: 1})
		check(t, err)
		if err := w.Delete(path); !errors.Is(err, lcp.ErrUnsafePath) || errors.Is(err, lcp.ErrDamaged) {
			t.Errorf("writing %q: %v", path, err)
		}
	}
	wantError(t, lcp.CheckPath(strings.Repeat("a", lcp.MaxPathLength+1)), "longer than 4096 bytes")
	for _, path := range []string{"..a", "a/b..", "man/File::Temp.3", "文档/ x", strings.Repeat("a", lcp.MaxPathLength)} {
		check(t, lcp.CheckPath(path))
	}
}

// A directory that names other files than the entries would show one pack to a
// listing and another to a pipe.
func TestDirectoryMustAgreeWithEntries(t *testing.T) {
	pack := forge(lcp.Entry{Path: "a"}, nil)
	directory := pack[len(pack)-28-34 : len(pack)-28]
	directory[4] = 'b'
	binary.LittleEndian.PutUint32(pack[len(pack)-8:], crc32.ChecksumIEEE(directory))
	for _, read := range readers {
		_, err := read(pack)
		wantDamage(t, err, "disagrees")
	}
}

func TestEveryFlipAndCutIsFound(t *testing.T) {
	for _, noDirectory := range []bool{false, true} {
		text := strings.Repeat("some text ", 9)
		pack := write(t, lcp.Header{NoDirectory: noDirectory},
			item{lcp.Entry{Path: "n"}, "plain"}, item{lcp.Entry{Path: "z", Method: lcp.Zstd}, text},
			item{lcp.Entry{Path: "d", Method: lcp.Deflate}, text}, item{Entry: lcp.Entry{Path: "x", Op: lcp.Delete}})
		for i := range pack {
			flipped := slices.Clone(pack)
			flipped[i] ^= 1
			for how, read := range readers {
				if _, err := read(pack[:i:i]); !errors.Is(err, lcp.ErrDamaged) {
					t.Fatalf("%s, cut at %d: %v", how, i, err)
				}
				// No checksum covers the ids and versions.
				if _, err := read(flipped); !errors.Is(err, lcp.ErrDamaged) && (i < 16 || i >= 112) {
					t.Fatalf("%s, flip at %d: %v", how, i, err)
				}
			}
		}
	}
}

// FuzzReaders requires all ways of reading to agree, and to blame the pack.
func FuzzReaders(f *testing.F) {
	for _, name := range []string{"base.lcp", "no-directory.lcp", "empty.lcp", "patch-1.2.0.lcp"} {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, pack []byte) {
		want, streamErr := readers["Stream"](pack)
		for how, read := range readers {
			got, err := read(pack)
			if err != nil && !errors.Is(err, lcp.ErrDamaged) && !strings.Contains(err.Error(), "too many to read at once") {
				t.Fatalf("%s: %v is not damage", how, err)
			}
			if (err == nil) != (streamErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
				t.Fatalf("%s gave %v, and the stream %v", how, err, streamErr)
			}
		}
	})
}
