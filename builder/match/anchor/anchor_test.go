package anchor_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stubsmith/stubsmith/builder/match/anchor"
)

func TestMovedDataHasTheSameAnchors(t *testing.T) {
	data := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	sampler := anchor.NewSampler(int64(len(data)))
	var list []anchor.Anchor
	sampler.Scan(data, func(at int, hash uint32) { list = append(list, anchor.At(hash, at)) })
	index, found := anchor.NewIndex([][]anchor.Anchor{list[100:], nil, list[:100]}), 0
	sampler.Scan(data[77:], func(at int, hash uint32) {
		if slices.Equal(index.Find(hash), []anchor.Anchor{anchor.At(hash, at+77)}) {
			found++
		}
	})
	if expected := len(data) / sampler.Spacing; found < len(list)-2 || found < expected*3/4 || found > expected {
		t.Errorf("found %d of %d anchors, of about %d expected", found, len(list), expected)
	}
}

func TestFindListsPagesInOrder(t *testing.T) {
	want := []anchor.Anchor{anchor.At(1<<32-1, 0), anchor.At(1<<32-1, 9)}
	index := anchor.NewIndex([][]anchor.Anchor{{want[1], anchor.At(5, 1), want[0]}})
	if got := index.Find(1<<32 - 1); !slices.Equal(got, want) || len(index.Find(4)) > 0 || len(anchor.NewIndex(nil).Find(4)) > 0 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRepetitionDoesNotFlood(t *testing.T) {
	sampler := anchor.NewSampler(0)
	for pattern := range 4096 {
		data, count := bytes.Repeat([]byte{byte(pattern), byte(pattern >> 8)}, 512), 0
		if sampler.Scan(data, func(int, uint32) { count++ }); count > 8*len(data)/sampler.Spacing {
			t.Fatalf("%x repeated has %d anchors", data[:2], count)
		}
	}
}
