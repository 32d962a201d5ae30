package match

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/lcp/delta/deflate"
)

func deflated(style deflate.Style, data []byte) []byte {
	var out bytes.Buffer
	_ = new(deflate.Encoder).Encode(&out, data, style)
	return out.Bytes()
}

// Styles for jar that package deflate does not have.
const (
	stored  deflate.Style = 100
	foreign deflate.Style = 101
)

// jar returns a zip archive of numbered entries.
func jar(t *testing.T, style deflate.Style, entries ...[]byte) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i, data := range entries {
		header, create := &zip.FileHeader{Name: fmt.Sprint("entry", i), Method: zip.Deflate}, archive.CreateHeader
		if style == stored {
			header.Method = zip.Store
		} else if style != foreign {
			header.CRC32, header.UncompressedSize64 = crc32.ChecksumIEEE(data), uint64(len(data))
			data, create = deflated(style, data), archive.CreateRaw
			header.CompressedSize64 = uint64(len(data))
		}
		w, err := create(header)
		if err == nil {
			_, err = w.Write(data)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func gz(data []byte) []byte {
	out := append([]byte("\x1F\x8B\x08\x08\x00\x00\x00\x00\x02\x03name\x00"), deflated(9+deflate.Gzip, data)...)
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(data)), uint32(len(data)))
}

func TestArchivesAreDiffedInside(t *testing.T) {
	text, same := prose(1, 200_000), prose(2, 50_000)
	edited := slices.Concat([]byte("a new first line"), text[:900], text[2000:])
	prefixed := func(data []byte) []byte { return append([]byte("JM\x01\x00"), data...) }
	for name, c := range map[string]struct{ before, after []byte }{
		"zlib":            {jar(t, 6, same, text), jar(t, 6, same, edited)},
		"another level":   {jar(t, 9, same, text), jar(t, 1, same, edited)},
		"Info-ZIP":        {jar(t, 6+deflate.Gzip, text), jar(t, 6+deflate.Gzip, edited)},
		"entries renamed": {jar(t, 6, text, same), jar(t, 6, same, edited)},
		"with a prefix":   {prefixed(jar(t, 6, text)), prefixed(jar(t, 6, edited))},
		"nested":          {jar(t, stored, jar(t, 6, text)), jar(t, stored, jar(t, 6, edited))},
		"gzip":            {gz(text), gz(edited)},
		"newly packed":    {text, jar(t, 6, edited)},
		"newly unpacked":  {jar(t, foreign, text), edited},
	} {
		t.Run(name, func(t *testing.T) {
			if made := newPair(t, tree{"lib-1": c.before}, tree{"lib-2": c.after}).check(t); made.size > 500 {
				t.Errorf("takes %d bytes", made.size)
			}
		})
	}
}

func TestArchivesThatCannotBeRebuiltStayOpaque(t *testing.T) {
	text, same := prose(1, 20_000), prose(2, 200_000)
	damaged := jar(t, 6, text, same)
	copy(damaged[37:], "\xFF\xFF\xFF\xFF")
	for name, c := range map[string]struct{ before, after []byte }{
		"another deflater": {jar(t, foreign, text, same), jar(t, foreign, text[1:], same)},
		"damaged old":      {damaged, jar(t, 6, text[1:], same)},
		"damaged new":      {jar(t, 6, text[1:], same), damaged},
		"two gzip members": {gz(text), append(gz(text), gz(text[1:])...)},
	} {
		t.Run(name, func(t *testing.T) {
			if made := newPair(t, tree{"a": c.before}, tree{"a": c.after}).check(t); made.size > len(text)/2 {
				t.Errorf("takes %d bytes", made.size)
			}
		})
	}
}

func TestLargeArchivesAreDividedBetweenEntries(t *testing.T) {
	var before, after [][]byte
	for i := range byte(20) {
		before, after = append(before, prose(i, 30_000)), append(after, prose(i, 30_000)[i%3:])
	}
	p := newPair(t, tree{"a": jar(t, 6, before...)}, tree{"a": jar(t, 6, after...)})
	p.batchSize = 150_000
	if made := p.check(t); len(made.blocks) < 4 || made.size > 3000 {
		t.Errorf("%d blocks take %d bytes", len(made.blocks), made.size)
	}
}

// compile builds a program whose functions call each other all over. The edit
// adds code and variables in many places.
func compile(t *testing.T, edit bool, compiler string, flags ...string) []byte {
	const count = 300
	var source, table strings.Builder
	for i := range count {
		fmt.Fprintf(&source, "int f%d(int); static int v%d[%d];\n", i, i, 1+i%7)
		fmt.Fprintf(&table, "f%d,", i*7%count)
	}
	for i := range count {
		extra := ""
		if edit && i%30 == 0 {
			extra = fmt.Sprintf("static int added[9]; added[x & 7] += x * %d;", i)
		}
		fmt.Fprintf(&source, "int f%d(int x) { %s v%d[x] += %d; return f%d(x) + f%d(v%d[0]) - f%d(x + 1); }\n",
			i, extra, i, i*i, i*i%count, i*13%count, i*11%count, (i*i*i+5)%count)
	}
	fmt.Fprintf(&source, "int (*table[])(int) = {%s};\nint main(int n, char **v) { return table[n](n); }\n", &table)
	out := filepath.Join(t.TempDir(), "a.exe")
	cmd := exec.Command(compiler, append(flags, "-s", "-x", "c", "-o", out, "-")...)
	cmd.Stdin = strings.NewReader(source.String())
	if log, err := cmd.CombinedOutput(); errors.Is(err, exec.ErrNotFound) {
		t.Skip(compiler, "is not installed")
	} else if err != nil {
		t.Fatalf("%v: %s", err, log)
	}
	data, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestReferencesArePredicted(t *testing.T) {
	for _, command := range []string{"x86_64-w64-mingw32-gcc", "x86_64-linux-gnu-gcc -fpie -pie", "x86_64-linux-gnu-gcc -fno-pie -no-pie"} {
		t.Run(command, func(t *testing.T) {
			words := strings.Fields(command)
			before, after := compile(t, false, words[0], words[1:]...), compile(t, true, words[0], words[1:]...)
			for name, p := range map[string]*pair{
				"renamed":       newPair(t, tree{"app-1": before}, tree{"app-2": after}),
				"in an archive": newPair(t, tree{"a": jar(t, 6, before)}, tree{"a": jar(t, 6, after)}),
				"twice":         newPair(t, tree{"a": before}, tree{"a": after, "b": append(after[:len(after):len(after)], 1)}),
			} {
				for _, level := range []block.Level{block.Default, block.Max} {
					p.settings = settingsFor(level)
					with := p.check(t).size
					p.executables = false
					if without := p.check(t).size; with > without*2/3 {
						t.Errorf("%s at %s: %d bytes with prediction, %d without", name, level, with, without)
					}
				}
			}
			newPair(t, nil, tree{"new": after}).check(t)
			newPair(t, tree{"a": before[1:]}, tree{"a": after}).check(t)
		})
	}
}

func TestDamagedExecutablesRoundTrip(t *testing.T) {
	for _, compiler := range []string{"x86_64-w64-mingw32-gcc", "x86_64-linux-gnu-gcc"} {
		whole := compile(t, false, compiler)
		before, after := tree{}, tree{}
		for i, at := range noise(1, 60) {
			damaged := slices.Clone(whole[:len(whole)-i%2*int(at)*99])
			copy(damaged[16+int(at)*3:], noise(at, 1+i%4))
			before[fmt.Sprint(i)], after[fmt.Sprint((i+1)%60)] = damaged, damaged
		}
		newPair(t, before, after).check(t)
	}
}
