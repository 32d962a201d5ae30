package delta_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/lcp/delta"
	"github.com/stubsmith/stubsmith/lcp/delta/deflate"
	"github.com/stubsmith/stubsmith/lcp/delta/refs"
)

type files [][]byte

func (f files) Sizes() (sizes []int64) {
	for _, data := range f {
		sizes = append(sizes, int64(len(data)))
	}
	return sizes
}

func (f files) ReadAt(file int, p []byte, off int64) (int, error) {
	return bytes.NewReader(f[file]).ReadAt(p, off)
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func deflated(data []byte, style deflate.Style) []byte {
	var out bytes.Buffer
	_ = new(deflate.Encoder).Encode(&out, data, style)
	return out.Bytes()
}

func expect(t rapid.TB, program []byte, old delta.Old, want []byte) {
	t.Helper()
	var out bytes.Buffer
	if err := delta.Apply(&out, int64(len(want)), program, old); err != nil || !bytes.Equal(out.Bytes(), want) {
		t.Fatalf("got %d bytes and %v, want %d other bytes", out.Len(), err, len(want))
	}
}

func TestAnyCopiesRoundTrip(t *testing.T) {
	old := files{noise(1, 3000), bytes.Repeat([]byte{0xFF}, 700), make([]byte, 1)}
	rapid.Check(t, func(t *rapid.T) {
		var w delta.Writer
		var want []byte
		for range rapid.IntRange(0, 30).Draw(t, "copies") {
			file := rapid.IntRange(0, len(old)-1).Draw(t, "file")
			start := rapid.IntRange(0, len(old[file])-1).Draw(t, "start")
			was := old[file][start:rapid.IntRange(start+1, len(old[file])).Draw(t, "end")]
			data := slices.Clone(was)
			for _, at := range rapid.SliceOf(rapid.IntRange(0, len(data)-1)).Draw(t, "edits") {
				copy(data[at:], rapid.SliceOf(rapid.Byte()).Draw(t, "edit"))
			}
			literal := rapid.SliceOf(rapid.Byte()).Draw(t, "literal")
			w.Copy(delta.Source{File: file, Size: int64(len(old[file]))}, int64(start), was, data)
			w.Literal(literal)
			want = slices.Concat(want, data, literal)
		}
		expect(t, slices.Concat(w.Finish()...), old, want)
	})
}

func TestDifferencesSpanFrames(t *testing.T) {
	old, want := files{noise(1, 3*refs.FrameSize)}, noise(1, 3*refs.FrameSize)
	copy(want[refs.FrameSize-500:], noise(2, 1000))
	copy(old[0][2*refs.FrameSize-2:], "\xFF\xFF\xFF\x00")
	copy(want[2*refs.FrameSize-2:], "\x00\x00\x00\x01")
	var w delta.Writer
	w.Copy(delta.Source{Size: int64(len(want))}, 0, old[0], want)
	expect(t, slices.Concat(w.Finish()...), old, want)
}

// sparse is a file of 8 GiB in which each 8 bytes hold their offset.
type sparse struct{}

func (sparse) Sizes() []int64 { return []int64{8 << 30} }

func (sparse) ReadAt(_ int, p []byte, off int64) (int, error) {
	binary.LittleEndian.PutUint64(p, uint64(off))
	return len(p), nil
}

func TestOffsetsAbove4GiB(t *testing.T) {
	var w delta.Writer
	var want []byte
	for _, offset := range []int64{7 << 30, 16, 8<<30 - 8} {
		data := binary.LittleEndian.AppendUint64(nil, uint64(offset))
		w.Copy(delta.Source{Size: 8 << 30}, offset, data, data)
		want = append(want, data...)
	}
	expect(t, slices.Concat(w.Finish()...), sparse{}, want)
}

// everything returns a program that uses each feature: it rebuilds a deflated
// executable from an old one that is deflated too.
func everything(size int32) (program []byte, old files, want []byte) {
	inflated := noise(3, int(size))
	for i := 0; i+40 < len(inflated); i += 40 {
		copy(inflated[i:], "\x90\x90\x90\x90\x90\x90\xE8\x30\x00\x00\x00\x8B\x05\x10\x01\x00\x00\x08\x00\x00\x00")
	}
	old = files{[]byte("an old plain file"), append([]byte("header"), deflated(inflated, 9)...)}
	half := size / 2
	code := slices.Concat(inflated[:half], []byte("\x90\x90\xE8\x01\x02\x03\x04\x90"), inflated[half:])
	code[47]++
	code[90] ^= 0x55
	want = slices.Concat([]byte("A NEW plain file:"), deflated(code, 6+deflate.Gzip), []byte("end"))

	var w delta.Writer
	w.Copy(delta.Source{Size: 17}, 1, old[0][1:], want[:16])
	w.Literal(want[16:17])
	layout := refs.Layout{Base: 0x40000000, Sections: []refs.Section{{Offset: 0, Address: 4096}}}
	image := &refs.Image{Old: layout, New: layout, Limit: 4096 + uint32(size), Regions: []refs.Region{
		{End: half + 30, Kind: refs.Code}, {Start: half + 30, End: half + 60, Kind: refs.FixedCode},
		{Start: half + 60, End: half + 90, Kind: refs.Absolute}, {Start: half + 90, End: half + 110, Kind: refs.SelfRelative},
		{Start: half + 110, End: half + 130, Kind: refs.TableRelative}, {Start: half + 145, End: size, Kind: refs.Frames},
	}}
	w.Reduce(image, []refs.Copy{{Size: half}, {New: half + 8, Old: half, Size: size - half}}, inflated, code)
	entry := delta.Source{File: 1, Inflated: true, Offset: 6, Size: int64(size)}
	w.Copy(entry, 0, inflated[:half], code[:half])
	w.Literal(code[half : half+8])
	w.Copy(entry, int64(half), inflated[half:], code[half+8:])
	w.Part(delta.Part{Start: 17, Size: len(code), Style: 6 + deflate.Gzip, Image: image, Source: entry})
	w.Literal([]byte("end"))
	return slices.Concat(w.Finish()...), old, want
}

// A program of the first release must give the same bytes in every later one.
func TestReleasedProgramStillRuns(t *testing.T) {
	program, err := hex.DecodeString("" +
		"0005280303040405041514040c00090c90033611980302808001010080408080010100804090230600e01c00e10300e20300" +
		"c30200c4020ff50608080002000f00c80100000108030107000000d3dfd9f30201010101030a010101010101010101010101" +
		"010001040100010101010101010101010101010101018b1000553a9090e8d012030490656e64")
	if err != nil {
		t.Fatal(err)
	}
	_, old, want := everything(400)
	expect(t, program, old, want)
}

func TestMemoryIsAnUpperBound(t *testing.T) {
	for _, size := range []int32{400, 5 << 20} {
		program, old, want := everything(size)
		var before, after runtime.MemStats
		sum := sha256.New()
		runtime.ReadMemStats(&before)
		err := delta.Apply(sum, int64(len(want)), program, old)
		runtime.ReadMemStats(&after)
		if err != nil || [32]byte(sum.Sum(nil)) != sha256.Sum256(want) {
			t.Fatalf("wrong output: %v", err)
		}
		if used, bound := int64(after.TotalAlloc-before.TotalAlloc), delta.Memory(program); used > bound {
			t.Errorf("allocated %d bytes, above the bound of %d", used, bound)
		}
	}
}

// assemble makes a program of streams: sources, parts, bases, offsets, copy
// sizes, literal sizes, runs, digits, hits, misses, targets and literals.
func assemble(streams map[int]string) []byte {
	header, body := []byte{0}, ""
	for i := range 12 {
		header, body = append(header, byte(len(streams[i]))), body+streams[i]
	}
	return append(header, body...)
}

func TestBadProgramsAreNamed(t *testing.T) {
	copying := func(stream int, value string) []byte {
		streams := map[int]string{0: "\x00", 2: "\x08", 3: "\x00", 4: "\x04", 5: "\x00", 6: "\x00", 7: "\x01"}
		if stream != 6 {
			delete(streams, 7)
		}
		streams[stream] = value
		return assemble(streams)
	}
	old := files{[]byte("\xFFbcdef")}
	expect(t, copying(0, "\x00"), old, []byte("\xFFbcd"))
	for _, c := range []struct {
		program []byte
		want    string
	}{
		{nil, "do not add up"},
		{append(copying(0, "\x00"), 0), "do not add up"},
		{[]byte{1}, "newer Stubsmith"},
		{copying(0, "\x02"), "newer Stubsmith"},
		{copying(1, "\x40\x00\x04"), "newer Stubsmith"},
		{copying(1, "\x0A\x00\x04"), "newer Stubsmith"},
		{copying(1, "\x20\x00\x04\x00\x00\x00\x00\x00\x00\x01\x00\x4F"), "newer Stubsmith"},
		{copying(0, "\x08"), "not among the old files"},
		{copying(0, "\x01\x00\x04"), "does not inflate"},
		{copying(0, "\x01\x00\xFF\xFF\xFF\xFF\x07"), "over the limits"},
		{copying(1, "\x06\x00\xFF\xFF\xFF\x7F"), "over the limits"},
		{copying(1, "\x06\x00\x04"), "too many bytes"},
		{copying(2, "\x0A"), "names no source"},
		{copying(3, "\x01"), "leaves its source"},
		{copying(4, "\x07"), "leaves its source"},
		{copying(4, "\x03"), "instructions end early"},
		{copying(4, "\x05"), "too short or too long"},
		{copying(5, "\x04"), "literals end early"},
		{copying(6, "\x11\x00"), "outside its copy"},
		{copying(11, "x"), "too short or too long"},
	} {
		err := delta.Apply(io.Discard, 4, c.program, old)
		if !errors.Is(err, delta.ErrCorrupt) || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%x: got %v, want %q", c.program, err, c.want)
		}
	}
}

// broken fails to read one of its files.
type broken struct {
	files
	file int
}

func (b broken) ReadAt(file int, p []byte, off int64) (int, error) {
	if file == b.file {
		return 0, io.ErrClosedPipe
	}
	return b.files.ReadAt(file, p, off)
}

func TestFailingDisksAreNotCorruption(t *testing.T) {
	program, old, want := everything(400)
	reader, writer := io.Pipe()
	_ = reader.Close()
	for i, err := range []error{
		delta.Apply(io.Discard, int64(len(want)), program, broken{old, 0}),
		delta.Apply(io.Discard, int64(len(want)), program, broken{old, 1}),
		delta.Apply(writer, int64(len(want)), program, old),
	} {
		if !errors.Is(err, io.ErrClosedPipe) || errors.Is(err, delta.ErrCorrupt) {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

func FuzzApply(f *testing.F) {
	program, old, want := everything(400)
	for i := range program {
		f.Add(program[:i], uint16(len(want)))
		for _, flip := range []byte{1, 0x20, 0x80} {
			damaged := slices.Clone(program)
			damaged[i] ^= flip
			f.Add(damaged, uint16(len(want)))
		}
	}
	f.Fuzz(func(t *testing.T, program []byte, size uint16) {
		var out bytes.Buffer
		err := delta.Apply(&out, int64(size), program, old)
		if err != nil && !errors.Is(err, delta.ErrCorrupt) || out.Len() > int(size) || err == nil && out.Len() < int(size) {
			t.Fatalf("got %d of %d bytes and %v", out.Len(), size, err)
		}
		if bound := delta.Memory(program); bound > 104<<20 {
			t.Fatalf("it asks for %d bytes", bound)
		}
	})
}
