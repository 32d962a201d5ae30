package trailer_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/lcp/trailer"
)

const checksumAt, entryAt = 0x40 + 24 + 64, 0x40 + 24 + 144

// program returns as much of a PE32+ file as signing cares about.
func program(size int) []byte {
	exe := make([]byte, size)
	copy(exe, "MZ")
	exe[0x3c] = 0x40
	copy(exe[0x40:], "PE\x00\x00")
	binary.LittleEndian.PutUint16(exe[0x40+24:], 0x20b)
	return exe
}

func signed(exe []byte, padding int, certificate string) []byte {
	exe = slices.Concat(exe, make([]byte, padding))
	copy(exe[checksumAt:], certificate[:4])
	binary.LittleEndian.PutUint32(exe[entryAt:], uint32(len(exe)))
	binary.LittleEndian.PutUint32(exe[entryAt+4:], uint32(len(certificate)))
	return append(exe, certificate...)
}

func installer(tb testing.TB, stub []byte, l *trailer.Locator) []byte {
	tb.Helper()
	exe := bytes.NewBuffer(slices.Clone(stub))
	if err := trailer.Write(exe, int64(len(stub)), l); err != nil {
		tb.Fatal(err)
	}
	return exe.Bytes()
}

func read(exe []byte) (*trailer.Locator, error) {
	return trailer.Read(bytes.NewReader(exe), int64(len(exe)))
}

func TestRoundTripAtAnyAlignmentSignedOrNot(t *testing.T) {
	want := &trailer.Locator{Kind: trailer.Patch, Pack: trailer.Span{Offset: 500, Size: 12}, Sidecars: []trailer.Sidecar{{Name: "é.lcp", Size: 3}}}
	for extra := range 8 {
		exe := installer(t, program(512+extra), want)
		if len(exe)%8 != 0 {
			t.Fatalf("the exe has %d bytes", len(exe))
		}
		for _, exe := range [][]byte{exe, signed(exe, extra, "a certificate")} {
			if got, err := read(exe); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("got %+v, %v", got, err)
			}
			for cut := range exe {
				if _, err := read(exe[:cut]); !errors.Is(err, trailer.ErrAbsent) && !bytes.HasSuffix(exe[:cut], []byte(trailer.Magic)) {
					t.Fatalf("cut to %d bytes: %v", cut, err)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, l := range map[string]trailer.Locator{
		"unknown kind":     {Kind: "other"},
		"outside the file": {Kind: trailer.Setup, Pack: trailer.Span{Offset: 1 << 62, Size: 1 << 62}},
		"unsafe sidecar":   {Kind: trailer.Setup, Sidecars: []trailer.Sidecar{{Name: `..\x.lcp`}}},
	} {
		if _, err := read(installer(t, program(512), &l)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUninstallerIsRebuiltFromAnySignedExe(t *testing.T) {
	stub := program(512)
	setup := installer(t, stub, &trailer.Locator{Kind: trailer.Setup})
	for _, finished := range [][]byte{stub, signed(stub, 0, "the uninstaller's")} {
		u, err := trailer.Describe(stub, finished)
		if err != nil {
			t.Fatal(err)
		}
		for _, exe := range [][]byte{setup, signed(setup, 0, "SETUP's own")} {
			if got, err := trailer.Uninstaller(bytes.NewReader(exe), u); err != nil || !bytes.Equal(got, finished) {
				t.Fatalf("got other bytes, %v", err)
			}
		}
	}
	altered := signed(stub, 0, "a certificate")
	altered[400]++
	if _, err := trailer.Describe(stub, altered); err == nil || !strings.Contains(err.Error(), "changed more") {
		t.Fatalf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	exe := installer(f, program(300), &trailer.Locator{Kind: trailer.Setup, Pack: trailer.Span{Offset: 1, Size: 2}})
	f.Add(exe)
	f.Add(signed(exe, 3, "a certificate"))
	f.Fuzz(func(t *testing.T, exe []byte) {
		if l, err := read(exe); err == nil && (l.Pack.Offset < 0 || l.Pack.Offset+l.Pack.Size > int64(len(exe))) {
			t.Fatalf("accepted %+v", l)
		}
	})
}
