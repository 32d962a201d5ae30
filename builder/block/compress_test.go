package block

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"
)

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func text(seed uint64, size int) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	var data []byte
	for len(data) < size {
		data = fmt.Appendf(data, "item %d = %x\n", random.IntN(500), random.IntN(9000))
	}
	return data[:size]
}

func mustCompress(t rapid.TB, level Level, streams ...[]byte) Entry {
	t.Helper()
	entry, err := Compress(level, streams...)
	if err != nil {
		t.Fatal(err)
	}
	check(t, entry, bytes.Join(streams, nil))
	if int64(len(entry.Stored)) > entry.Size {
		t.Fatalf("%d bytes grew to %d", entry.Size, len(entry.Stored))
	}
	return entry
}

func check(t rapid.TB, entry Entry, want []byte) {
	t.Helper()
	got := entry.Stored
	if entry.Compressed {
		decoder, err := zstd.NewReader(nil)
		if err != nil {
			t.Fatal(err)
		}
		defer decoder.Close()
		if got, err = decoder.DecodeAll(got, nil); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(got, want) || entry.Size != int64(len(want)) || entry.CRC != crc32.ChecksumIEEE(want) {
		t.Fatal("the entry does not describe its input")
	}
}

func TestAnyStreamsRoundTrip(t *testing.T) {
	stream := rapid.Custom(func(t *rapid.T) []byte {
		return bytes.Repeat(rapid.SliceOf(rapid.Byte()).Draw(t, "unit"), rapid.IntRange(0, 50).Draw(t, "count"))
	})
	rapid.Check(t, func(t *rapid.T) {
		mustCompress(t, Level(rapid.IntRange(0, 2).Draw(t, "level")), rapid.SliceOfN(stream, 0, 4).Draw(t, "streams")...)
	})
}

func TestNoiseIsStored(t *testing.T) {
	for _, level := range []Level{Fast, Default, Max} {
		data := noise(1, 300<<10)
		entry := mustCompress(t, level, data)
		if entry.Compressed || &entry.Stored[0] == &data[0] {
			t.Errorf("%v: want a plain copy", level)
		}
		frames, err := Frames(level, data)
		if err != nil || !frames.Compressed {
			t.Fatalf("%v: want frames, got error %v", level, err)
		}
		check(t, frames, data)
	}
}

func TestRepeatedNoiseShrinks(t *testing.T) {
	data := noise(1, 1<<20)
	if entry := mustCompress(t, Default, append(data, data...)); len(entry.Stored) > 1<<20+1<<15 {
		t.Errorf("got %d bytes", len(entry.Stored))
	}
}

func TestHigherLevelsAreSmaller(t *testing.T) {
	data := text(1, 300<<10)
	size := func(level Level) int { return len(mustCompress(t, level, data).Stored) }
	if fast, normal, most := size(Fast), size(Default), size(Max); fast <= normal || normal <= most {
		t.Errorf("sizes are %d, %d and %d", fast, normal, most)
	}
}

func TestReusedEncodersGiveTheSameBytes(t *testing.T) {
	for _, level := range []Level{Fast, Default, Max} {
		data := text(1, 200<<10)
		want := mustCompress(t, level, data).Stored
		var group sync.WaitGroup
		for i := range 4 {
			group.Go(func() {
				_, other := Compress(level, text(uint64(i), 30_000*(i+1)))
				if got, err := Compress(level, data); other != nil || err != nil || !bytes.Equal(got.Stored, want) {
					t.Errorf("%v: the result depends on earlier calls (errors %v, %v)", level, other, err)
				}
			})
		}
		group.Wait()
	}
}

func TestParseLevel(t *testing.T) {
	for name, want := range map[string]Level{"fast": Fast, "default": Default, "MAX": Max} {
		if got, err := ParseLevel(name); err != nil || got != want || !strings.EqualFold(got.String(), name) {
			t.Errorf("%s gives %v, %v", name, got, err)
		}
	}
	if _, err := ParseLevel("9"); err == nil || err.Error() != `unknown level "9": use fast, default or max` {
		t.Errorf("got %v", err)
	}
}
