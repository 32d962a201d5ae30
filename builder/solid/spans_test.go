package solid

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/lcp/filter"
)

// table imitates a program's list of functions: start, end and unwind data.
func table(size int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var data []byte
	for at := uint32(0x1000); len(data) < size; {
		data = binary.LittleEndian.AppendUint32(data, at)
		at += 16 * random.Uint32N(30)
		data = binary.LittleEndian.AppendUint32(data, at-1)
		data = binary.LittleEndian.AppendUint32(data, uint32(0x90000+len(data)))
	}
	return data[:size]
}

// calls imitates 32-bit code that calls a few functions from many places.
func calls(size int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var data []byte
	for len(data) < size {
		data = append(data, "\x8b\x45\x08\x50\x8b\x4e\x04\x51\x8b\xce\x56"[random.IntN(3)*4:]...)
		data = append(data, 0xe8)
		data = binary.LittleEndian.AppendUint32(data, 4096*random.Uint32N(20)-uint32(len(data)+4))
	}
	return data[:size]
}

func stereo(size int) []byte {
	var data []byte
	for i := 0.0; len(data) < size; i++ {
		data = binary.LittleEndian.AppendUint16(data, uint16(int16(9000*math.Sin(i/97))))
		data = binary.LittleEndian.AppendUint16(data, uint16(int16(7000*math.Cos(i/131))))
	}
	return data[:size]
}

func TestFindSpans(t *testing.T) {
	const size = 16 * pageSize
	got, err := findSpans(slices.Concat(text(1, size), calls(size), table(size + 1)[1:], noise(1, size), stereo(size), text(2, size+5)))
	want := []filter.Span{{Size: size}, {Kind: filter.X86, Size: size}, {Kind: 12, Size: size}, {Size: size}, {Kind: 4, Size: size}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
	if got, err := findSpans(text(1, size)); len(got) > 0 || err != nil {
		t.Errorf("text gives %v, %v", got, err)
	}
}

func TestFiltersShrinkARealProgram(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the test's own program is not x86-64")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	program, err := os.ReadFile(self)
	if err != nil {
		t.Fatal(err)
	}
	program = program[:1<<20]
	plain, err := block.Compress(block.Default, program)
	if err != nil {
		t.Fatal(err)
	}
	got := pack(t, t.TempDir(), block.Default, sample{"a.exe", "", program}).blocks[0]
	if len(got.Stored) > len(plain.Stored)*97/100 {
		t.Errorf("%d bytes with filters, %d without", len(got.Stored), len(plain.Stored))
	}
}

func FuzzEncode(f *testing.F) {
	for _, seed := range [][]byte{calls(200), table(200), stereo(200)} {
		f.Add(seed, uint8(50))
	}
	f.Fuzz(func(t *testing.T, unit []byte, count uint8) {
		// Repeats fill pages, which short inputs would not.
		data := append(bytes.Repeat(unit, int(count)), 0)
		b, err := encode(block.Fast, "", slices.Clone(data))
		if err != nil || !bytes.Equal(decode(t, b), data) {
			t.Fatalf("the block does not come back (error %v)", err)
		}
	})
}
