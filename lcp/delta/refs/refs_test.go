package refs_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stubsmith/stubsmith/lcp/delta/refs"
	"github.com/stubsmith/stubsmith/lcp/delta/varint"
)

func TestNextField(t *testing.T) {
	for _, c := range []struct {
		name, code string
		at         int
		use        refs.Use
	}{
		{"call", "e8e8e8e8e8", 1, refs.Call},
		{"jmp", "e9e8e8e8e8", 1, refs.Jump},
		{"jne", "0f85e8e8e8e8", 2, refs.Jump},
		{"lea rcx, [rip+d]", "488d0de8e8e8e8", 3, refs.Operand},
		{"cmp byte [rip+d], i", "803de8e8e8e8e8", 2, refs.Operand},
		{"mov word [rip+d], i", "66c705e8e8e8e8e8e8", 3, refs.Operand},
		{"test dword [rip+d], i", "f705e8e8e8e8e8e8e8e8", 2, refs.Operand},
		{"neg dword [rip+d]", "f71de8e8e8e8", 2, refs.Operand},
		{"pshufb xmm0, [rip+d]", "660f380005e8e8e8e8", 5, refs.Operand},
		{"vmovaps ymm0, [rip+d]", "c5fc2805e8e8e8e8", 4, refs.Operand},
		{"vpalignr xmm0, xmm0, [rip+d], i", "c4e3790f05e8e8e8e8e8", 5, refs.Operand},
		{"vmovaps zmm0, [rip+d]", "62f17c482805e8e8e8e8", 6, refs.Operand},
		{"mov ecx, [rdx+rax*4+d]", "8b8c82e8e8e8e8", 3, refs.Table},
		{"mov edi, i", "bfe8e8e8e8", 1, refs.Constant},
		{"mov dword [rbp+d], i", "c745e8e8e8e8e8", 3, refs.Constant},
		{"mov rax, i64", "48b8e8e8e8e8e8e8e8e8", 0, 0},
		{"mov eax, [rsp+d]", "8b8424e8e8e8e8", 0, 0},
		{"vzeroupper", "c5f877", 0, 0},
		{"nop word [rax+rax+0]", "660f1f440000", 0, 0},
	} {
		code, _ := hex.DecodeString(c.code)
		end := len(code)
		want := refs.Field{At: c.at, End: end, Use: c.use}
		if c.use == 0 {
			want = refs.Field{At: end + 1, End: end + 5, Use: refs.Jump}
		}
		code = append(append(code, 0xE9), make([]byte, 32)...)
		if got := refs.NextField(code, 0); got != want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, want)
		}
	}
}

func TestMovesFollowTheLongerCopy(t *testing.T) {
	image := &refs.Image{Limit: 5000, New: refs.Layout{Sections: []refs.Section{{Offset: 2000, Address: 3000}}}}
	var moves refs.Moves
	moves.Reset(image, []refs.Copy{{New: 10, Old: 100, Size: 500}, {New: 600, Old: 200, Size: 20}, {New: 2000, Old: 550, Size: 1000}})
	for old, want := range map[uint32]uint32{50: 50, 100: 10, 210: 120, 549: 459, 550: 3000, 4000: 6450, 5000: 5000} {
		if got := moves.Map(old); got != want {
			t.Errorf("%d moves to %d, want %d", old, got, want)
		}
	}
}

// roundTrip reduces data, restores it, and returns what it was reduced to and
// how many bytes the misses took.
func roundTrip(t *testing.T, image *refs.Image, copies []refs.Copy, old, data []byte) (reduced []byte, missBytes int) {
	t.Helper()
	var hits, misses, targets, description varint.Writer
	reduced = slices.Clone(data)
	(&refs.Reducer{Hits: &hits, Misses: &misses, Targets: &targets}).Reduce(image, copies, old, reduced)
	image.Write(&description)

	var read refs.Image
	if r := varint.NewReader(description); !read.Read(&r, len(data)) || !r.Done() || !reflect.DeepEqual(&read, image) {
		t.Fatalf("%+v reads back as %+v", image, read)
	}
	h, m, g := varint.NewReader(hits), varint.NewReader(misses), varint.NewReader(targets)
	restorer, restored := refs.Restorer{Hits: &h, Misses: &m, Targets: &g}, slices.Clone(reduced)
	restorer.Reset(&read, copies, len(data))
	for start := 0; start < len(data); start += refs.FrameSize {
		restorer.Restore(restored[start:min(start+refs.FrameSize, len(data))], start)
	}
	if !bytes.Equal(restored, data) || !h.Done() || !m.Done() || !g.Done() {
		t.Fatal("Restore does not undo Reduce")
	}
	return reduced, len(misses) + len(targets)
}

// Each file refers 100 times, from before offset 2000, to what lies after it.
func TestPredictsEachKind(t *testing.T) {
	word := binary.LittleEndian.AppendUint32
	for kind, add := range map[refs.Kind]func(data []byte, target uint32) []byte{
		refs.Code:          func(d []byte, target uint32) []byte { return word(append(d, 0xE8), target-uint32(len(d)+5)) },
		refs.FixedCode:     func(d []byte, target uint32) []byte { return word(append(d, 0xBF), target) },
		refs.Absolute:      func(d []byte, target uint32) []byte { return word(word(d, target), 0x40000000+target) },
		refs.SelfRelative:  func(d []byte, target uint32) []byte { return word(d, target-uint32(len(d))) },
		refs.TableRelative: word,
		refs.Frames: func(d []byte, target uint32) []byte {
			return word(word(word(d, 8), uint32(len(d)+4)), target-uint32(len(d)+8))
		},
	} {
		build := func(inserted uint32) (data []byte) {
			for i := range uint32(100) {
				data = add(data, 2000+inserted+7*i)
			}
			return append(data, make([]byte, 3000+int(inserted)-len(data))...)
		}
		old, data, layout := build(0), build(33), refs.Layout{Base: 0x40000000}
		image := &refs.Image{Old: layout, New: layout, Limit: 3000, Regions: []refs.Region{{End: 1200, Kind: kind}}}
		reduced, missBytes := roundTrip(t, image, []refs.Copy{{Size: 2000}, {New: 2033, Old: 2000, Size: 1000}}, old, data)
		if bytes.Equal(old[:2000], data[:2000]) || !bytes.Equal(reduced[:2000], old[:2000]) || missBytes > 0 {
			t.Errorf("kind %d: the references are not all predicted; misses take %d bytes", kind, missBytes)
		}
	}
}

func TestLearnsWhereAVariableHasGone(t *testing.T) {
	build := func(variable uint32) (code []byte) {
		for range 100 {
			code = binary.LittleEndian.AppendUint32(append(code, 0x8B, 0x05), variable-uint32(len(code)+6))
		}
		return append(code, make([]byte, 20)...)
	}
	image := &refs.Image{Limit: 9000, Regions: []refs.Region{{End: 620}}}
	if _, missBytes := roundTrip(t, image, []refs.Copy{{Size: 620}}, build(8000), build(8008)); missBytes != 1 {
		t.Errorf("misses take %d bytes, want 1", missBytes)
	}
}

// randomImage describes files of the given sizes with no regard for their content.
func randomImage(random *rand.Rand, oldSize, size int32) (*refs.Image, []refs.Copy) {
	image := &refs.Image{Limit: random.Uint32N(refs.MaxSize) >> random.IntN(30)}
	for _, l := range []*refs.Layout{&image.Old, &image.New} {
		l.Base = random.Uint32() << 16
		for at := random.Int32N(size); at < size && len(l.Sections) < 5; at += 1 + random.Int32N(size) {
			l.Sections = append(l.Sections, refs.Section{Offset: uint32(at), Address: random.Uint32() >> random.IntN(32)})
		}
	}
	for at := int32(0); at < size; at += random.Int32N(3) {
		end := min(at+1+random.Int32N(size/2+1), size)
		image.Regions, at = append(image.Regions, refs.Region{Start: at, End: end, Kind: refs.Kind(random.IntN(int(refs.Frames) + 1))}), end
	}
	var copies []refs.Copy
	for at := int32(0); at < size; at += random.Int32N(12) {
		c := refs.Copy{New: at, Old: random.Int32N(oldSize)}
		c.Size = 1 + random.Int32N(min(size-at, oldSize-c.Old, size/8+1))
		copies, at = append(copies, c), at+c.Size
	}
	return image, copies
}

func TestRoundTripAcrossFrames(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	old, data := make([]byte, refs.FrameSize), make([]byte, 2*refs.FrameSize+999)
	for i := range data {
		old[i%len(old)] = byte(random.Uint32())
		if i%4 == 0 || i%1000 > 900 {
			data[i] = byte(random.Uint32()) &^ 3
		}
	}
	for range 20 {
		image, copies := randomImage(random, int32(len(old)), int32(len(data)))
		roundTrip(t, image, copies, old, data)
	}
}

func FuzzRoundTrip(f *testing.F) {
	for seed := range uint64(200) {
		noise := make([]byte, 900)
		_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(noise)
		f.Add(noise[:400], noise[400:], seed)
	}
	f.Fuzz(func(t *testing.T, old, data []byte, seed uint64) {
		if len(old) > 0 && len(data) > 0 {
			image, copies := randomImage(rand.New(rand.NewPCG(seed, 0)), int32(len(old)), int32(len(data)))
			roundTrip(t, image, copies, old, data)
		}
	})
}
