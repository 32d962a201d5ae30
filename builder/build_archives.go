package builder

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/match"
	"github.com/stubsmith/stubsmith/builder/scan"
)

const (
	// Deflating is about ten times slower than the rest of an install. So a setup
	// does it for an eighth of its size at most, or for minDeflates bytes.
	deflatesShare = 8
	minDeflates   = 8 << 20
	// An archive must save a byte for each deflatesPerSaved that it deflates, and minSaved in all.
	deflatesPerSaved = 64
	minSaved         = 8 << 10
	// archiveMemory keeps a build within 1 GB.
	archiveMemory = 512 << 20
)

// opened is an archive that is stored inflated, with its copies. The first owns the blocks.
type opened struct {
	match.Prospect
	files []*scan.File
}

// addArchives packs the archives that gain most from being stored inflated, sets
// their sums and extents, and returns the other files.
func (a *assembly) addArchives(files []*scan.File, advance func(int64)) ([]*scan.File, error) {
	chosen, err := a.chooseArchives(files)
	if err != nil {
		return nil, err
	}
	owned := map[string][]*opened{}
	for _, o := range chosen {
		owned[o.files[0].Component] = append(owned[o.files[0].Component], o)
	}
	for _, component := range slices.Sorted(maps.Keys(owned)) {
		if err := a.addOpened(component, owned[component], advance); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(f *scan.File) bool { return f.Extents != nil }), nil
}

// chooseArchives takes first those that save most for the install time that they cost.
func (a *assembly) chooseArchives(files []*scan.File) ([]*opened, error) {
	room := max(sizeOf(files)/deflatesShare, minDeflates)
	candidates, err := a.promisingArchives(files, room)
	slices.SortStableFunc(candidates, func(x, y *opened) int {
		return cmp.Compare(float64(y.Saves)/float64(y.Deflates), float64(x.Saves)/float64(x.Deflates))
	})
	var chosen []*opened
	for _, c := range candidates {
		if c.Deflates <= room {
			chosen, room = append(chosen, c), room-c.Deflates
		}
	}
	return chosen, err
}

func (a *assembly) promisingArchives(files []*scan.File, room int64) ([]*opened, error) {
	// The base comes first, since components may share its data.
	files = slices.SortedStableFunc(slices.Values(files), func(x, y *scan.File) int { return cmp.Compare(x.Component, y.Component) })
	inputs := make([]block.Input, len(files))
	for i, f := range files {
		inputs[i] = inputOf(f)
	}
	prospects, err := match.Prospects(a.ctx, inputs, room)
	if err != nil {
		return nil, err
	}
	var candidates []*opened
	seen := map[content]*opened{}
	for i, f := range files {
		p := prospects[i]
		if p.Saves < max(minSaved, p.Deflates/deflatesPerSaved) {
			continue
		}
		if f.Sum, err = sumOfFile(a.ctx, f.Disk); err != nil {
			return nil, err
		}
		key := content{f.Component, string(f.Sum)}
		first := cmp.Or(seen[content{"", key.sum}], seen[key])
		if first == nil {
			first = &opened{Prospect: p}
			seen[key], candidates = first, append(candidates, first)
		}
		first.files = append(first.files, f)
	}
	return candidates, nil
}

// addOpened stores one component's archives as deltas that read no old file.
func (a *assembly) addOpened(component string, archives []*opened, advance func(int64)) error {
	inputs := make([]block.Input, len(archives))
	for i, o := range archives {
		inputs[i] = inputOf(o.files[0])
		advance(sizeOf(o.files[1:]))
	}
	options := match.Options{Level: a.Level, Progress: advance, Memory: archiveMemory}
	recipes, err := match.Encode(a.ctx, nil, inputs, options, func(made block.Block) (int, error) {
		made.Row.Component = component
		return a.addBlock(made)
	})
	for i, extents := range recipes {
		for _, f := range archives[i].files {
			f.Extents = extents
		}
	}
	return err
}
