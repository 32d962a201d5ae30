package deflate_test

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stubsmith/stubsmith/lcp/delta/deflate"
)

// samples reach every kind of block, a window that slides, and codes that have
// to be shortened.
func samples() [][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	fill := func(size int, next func() byte) []byte {
		data := make([]byte, size)
		for i := range data {
			data[i] = next()
		}
		return data
	}
	noise := fill(100_000, func() byte { return byte(random.Uint64()) })
	skewed := fill(70_000, func() byte { return byte(random.Uint64() & random.Uint64() & random.Uint64()) })
	narrow := fill(8_000, func() byte { return byte(random.Uint64() & 3) })
	var words, padded []byte
	for len(words) < 200_000 {
		at := int(random.Uint64()%300) * int(random.Uint64()%300)
		words = append(words, noise[at:at+2+at%11]...)
	}
	for i := range 700 {
		padded = append(append(padded, noise[i*9:i*9+9]...), make([]byte, i%97)...)
	}
	// gzip compares the last bytes with stale ones, which no Style imitates.
	narrow, padded = append(narrow, "the end"...), append(padded, "the end"...)
	return [][]byte{
		nil, []byte("a"), []byte("abcabcabc"), words[:700], make([]byte, 100_000),
		noise, skewed, narrow, words, padded, slices.Concat(words[:70_000], noise, padded[:5000], []byte("the end")),
	}
}

func encode(t *testing.T, e *deflate.Encoder, data []byte, style deflate.Style) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := e.Encode(&out, data, style); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// Released patches depend on these very bytes.
func TestOutputNeverChanges(t *testing.T) {
	var e deflate.Encoder
	sum, all := sha256.New(), samples()
	for level := deflate.Style(1); level <= 9; level++ {
		for _, data := range all {
			sum.Write(encode(t, &e, data, level))
			sum.Write(encode(t, &e, data, level+deflate.Gzip))
		}
	}
	if got, want := fmt.Sprintf("%x", sum.Sum(nil)), "817820c4ef99870f28303cd6e8532c58a694dd0ff92c48fb7cef375a1afda53d"; got != want {
		t.Errorf("the output hashes to %s, want %s", got, want)
	}
}

// compare checks every level against a program that reads the file it is given.
func compare(t *testing.T, flavour deflate.Style, reference func(level, file string) []byte) {
	var e deflate.Encoder
	for i, data := range samples() {
		file := filepath.Join(t.TempDir(), "sample")
		if err := os.WriteFile(file, data, 0o600); err != nil {
			t.Fatal(err)
		}
		for level := deflate.Style(1); level <= 9; level++ {
			got, want := encode(t, &e, data, level+flavour), reference(strconv.Itoa(int(level)), file)
			if !bytes.Equal(got, want) {
				t.Errorf("sample %d, level %d: got %d bytes that differ from the original's %d", i, level, len(got), len(want))
			}
		}
	}
}

func output(t *testing.T, name string, args ...string) []byte {
	t.Helper()
	out, err := exec.Command(name, args...).Output()
	if errors.Is(err, exec.ErrNotFound) {
		t.Skip(name, "is not installed")
	} else if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestMatchesZlib(t *testing.T) {
	python := string(bytes.TrimSpace(output(t, "python3", "-c", "import sys, zlib; hasattr(zlib, 'ZLIBNG_VERSION') or print(sys.executable)")))
	if python == "" {
		t.Skip("this Python has zlib-ng")
	}
	const script = "import sys, zlib; sys.stdout.buffer.write(zlib.compress(open(sys.argv[2], 'rb').read(), int(sys.argv[1]))[2:-4])"
	compare(t, 0, func(level, file string) []byte { return output(t, python, "-S", "-c", script, level, file) })
}

func TestMatchesGzip(t *testing.T) {
	if !bytes.Contains(output(t, "gzip", "--version"), []byte("Free Software Foundation")) {
		t.Skip("this is not GNU gzip")
	}
	compare(t, deflate.Gzip, func(level, file string) []byte {
		out := output(t, "gzip", "-nc"+level, file)
		return out[10 : len(out)-8]
	})
}

type failing struct{ writes int }

func (f *failing) Write([]byte) (int, error) {
	f.writes++
	return 0, io.ErrClosedPipe
}

func TestStopsAtTheFirstErrorAndRecovers(t *testing.T) {
	var e deflate.Encoder
	var out failing
	data := samples()[5]
	if err := e.Encode(&out, data, 6); !errors.Is(err, io.ErrClosedPipe) || out.writes != 1 {
		t.Fatalf("got %v after %d writes", err, out.writes)
	}
	if !bytes.Equal(encode(t, &e, data, 6), encode(t, new(deflate.Encoder), data, 6)) {
		t.Error("the failure has changed the next stream")
	}
}

func TestManyStreamsLeaveNoTrace(t *testing.T) {
	var e deflate.Encoder
	data := []byte("one two one two three one two three four")
	want := encode(t, &e, data, 6)
	for i := range 40_000 {
		if !bytes.Equal(encode(t, &e, data, 6), want) {
			t.Fatalf("stream %d differs", i)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	for i, data := range samples() {
		f.Add(data[:min(len(data), 2000)], uint8(i*3))
	}
	var e deflate.Encoder
	f.Fuzz(func(t *testing.T, data []byte, n uint8) {
		style := deflate.Style(n%9+1) + deflate.Style(n)&deflate.Gzip
		got, err := io.ReadAll(flate.NewReader(bytes.NewReader(encode(t, &e, data, style))))
		if err != nil || !bytes.Equal(got, data) {
			t.Fatalf("style %d does not inflate to its input: %v", style, err)
		}
	})
}
