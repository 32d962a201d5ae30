package lcp

import (
	"errors"
	"fmt"
)

// The ways in which packs fail to form a chain.
var (
	ErrGap   = errors.New("gap in the patch chain")
	ErrFork  = errors.New("fork in the patch chain")
	ErrCycle = errors.New("cycle in the patch chain")
)

// IsPatch reports whether the pack follows another.
func (h Header) IsPatch() bool { return h.ParentVersion != "" || h.ParentID != ID{} }

// AppliesTo reports whether the pack is a patch for the installed version.
func (h Header) AppliesTo(installed string) bool {
	return h.IsPatch() && h.ParentVersion == installed
}

// Order returns the indexes of packs in the order in which they apply: the
// base, if there is one, and then each patch after the version that it
// updates. Packs that do not form one line give ErrGap, ErrFork or ErrCycle.
//
// Only versions are compared. A patch's ParentID may name a full pack that is
// not at hand, so it cannot prove that the patch belongs elsewhere.
func Order(packs []Header) ([]int, error) {
	next, err := successors(packs)
	if err != nil || len(packs) == 0 {
		return nil, err
	}
	at, err := chainStart(packs)
	if err != nil {
		return nil, err
	}
	var order []int
	placed := make([]bool, len(packs))
	for more := true; more; at, more = next[packs[at].Version] {
		if placed[at] {
			return nil, cycleError(packs[order[len(order)-1]])
		}
		order, placed[at] = append(order, at), true
	}
	if len(order) < len(packs) {
		return nil, strayError(packs, placed, packs[order[len(order)-1]].Version)
	}
	return order, nil
}

// strayError explains the packs that a chain ending at reached leaves out.
func strayError(packs []Header, placed []bool, reached string) error {
	var strays []Header
	for i, p := range packs {
		if !placed[i] {
			strays = append(strays, p)
		}
	}
	i := firstOrphan(strays)
	if i < 0 {
		return cycleError(strays[0])
	}
	return fmt.Errorf("%w: it reaches %q, but the patch to %q needs %q", ErrGap, reached, strays[i].Version, strays[i].ParentVersion)
}

// successors maps each version to the index of the patch that updates it.
func successors(packs []Header) (map[string]int, error) {
	next := map[string]int{}
	for i, p := range packs {
		if !p.IsPatch() {
			continue
		}
		if other, taken := next[p.ParentVersion]; taken {
			return nil, fmt.Errorf("%w: the patches to %q and to %q both update %q", ErrFork, packs[other].Version, p.Version, p.ParentVersion)
		}
		next[p.ParentVersion] = i
	}
	return next, nil
}

// chainStart returns the base, or else a patch whose parent no pack makes.
func chainStart(packs []Header) (int, error) {
	base := -1
	for i, p := range packs {
		if p.IsPatch() {
			continue
		}
		if base >= 0 {
			return 0, fmt.Errorf("%w: %q and %q are both base packs", ErrFork, packs[base].Version, p.Version)
		}
		base = i
	}
	if base >= 0 {
		return base, nil
	}
	if orphan := firstOrphan(packs); orphan >= 0 {
		return orphan, nil
	}
	return 0, cycleError(packs[0])
}

func firstOrphan(packs []Header) int {
	made := map[string]bool{}
	for _, p := range packs {
		made[p.Version] = true
	}
	for i, p := range packs {
		if p.IsPatch() && !made[p.ParentVersion] {
			return i
		}
	}
	return -1
}

func cycleError(p Header) error {
	return fmt.Errorf("%w: the patch from %q leads back to %q", ErrCycle, p.ParentVersion, p.Version)
}
