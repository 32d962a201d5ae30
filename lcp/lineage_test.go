package lcp_test

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/lcp"
)

// headers turns "1 1>2" into a base and a patch.
func headers(chain string) (packs []lcp.Header) {
	for name := range strings.FieldsSeq(chain) {
		h := lcp.Header{Version: name}
		if from, to, patch := strings.Cut(name, ">"); patch {
			h = lcp.Header{ParentVersion: from, Version: to}
		}
		packs = append(packs, h)
	}
	return packs
}

func TestOrderUndoesAnyShuffle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := headers("Gold Gold>9 9>10 10>2 2>z")[rapid.IntRange(0, 5).Draw(t, "start"):]
		packs := rapid.Permutation(want).Draw(t, "packs")
		order, err := lcp.Order(packs)
		if err != nil || len(order) != len(want) {
			t.Fatalf("got %v, %v", order, err)
		}
		for i, at := range order {
			if packs[at] != want[i] {
				t.Fatalf("place %d has %+v", i, packs[at])
			}
		}
	})
}

func TestBrokenChains(t *testing.T) {
	for chain, c := range map[string]struct {
		is   error
		want string
	}{
		"1 3>4 2>3":     {lcp.ErrGap, `it reaches "1", but the patch to "3" needs "2"`},
		"1>2 3>4":       {lcp.ErrGap, `it reaches "2", but the patch to "4" needs "3"`},
		"1 1>2 1>3":     {lcp.ErrFork, `the patches to "2" and to "3" both update "1"`},
		"1 2":           {lcp.ErrFork, "both base packs"},
		"1 1>2 2>1":     {lcp.ErrCycle, `from "2" leads back to "1"`},
		"1>2 2>1":       {lcp.ErrCycle, "leads back"},
		"1>1":           {lcp.ErrCycle, "leads back"},
		"1 1>2 5>6 6>5": {lcp.ErrCycle, `from "5" leads back to "6"`},
	} {
		_, err := lcp.Order(headers(chain))
		if wantError(t, err, c.want); !errors.Is(err, c.is) {
			t.Errorf("%s: %v does not match %v", chain, err, c.is)
		}
	}
}

func TestAppliesTo(t *testing.T) {
	packs := headers("1 1>2")
	if packs[0].AppliesTo("") || !packs[1].AppliesTo("1") || packs[1].AppliesTo("2") {
		t.Error("only a patch applies, and only to its parent version")
	}
}
