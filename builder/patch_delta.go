package builder

import (
	"slices"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/match"
	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// deltas encodes a solid patch, one base and one component at a time.
type deltas struct {
	*patcher
	// recipes are the ways, found so far, to make each content.
	recipes map[content][][]manifest.Extent
	// usable has, for each block, a bit for every base that has all that it reads.
	usable []uint64
}

// content is a file's bytes, within the component that may use them.
type content struct{ component, sum string }

func newDeltas(p *patcher) *deltas {
	return &deltas{patcher: p, recipes: map[content][][]manifest.Extent{}}
}

func (d *deltas) encode(index int) error {
	b := d.bases[index]
	components := []string{""}
	for _, c := range d.next.app.Components {
		components = append(components, c.ID)
	}
	for _, component := range components {
		if err := d.encodeComponent(index, component); err != nil {
			return err
		}
	}
	used := map[int]bool{}
	for i := range b.writes {
		w := &b.writes[i]
		w.extents = d.recipe(&d.next.files[w.index], index)
		for _, e := range w.extents {
			used[e.Block] = true
		}
	}
	var read []*scan.File
	for i := range used {
		row := d.assembly.manifest.Blocks[i]
		for _, path := range row.Reads {
			f := b.read(manifest.Key{Component: row.Component, Path: path})
			b.old[f.Key()], read = f, append(read, f)
		}
	}
	return d.cache.fetch(d.ctx, b.release, read) // for a block made for another base
}

// recipe returns extents that make f from the base with that index, or nil.
func (d *deltas) recipe(f *scan.File, base int) []manifest.Extent {
	for _, component := range []string{"", f.Component} {
		for _, extents := range d.recipes[content{component, string(f.Sum)}] {
			if !slices.ContainsFunc(extents, func(e manifest.Extent) bool { return d.usable[e.Block]>>base&1 == 0 }) {
				return extents
			}
		}
	}
	return nil
}

func (d *deltas) encodeComponent(index int, component string) error {
	b := d.bases[index]
	var files []*scan.File
	var inputs []block.Input
	seen := map[string]bool{}
	for _, w := range b.writes {
		f := &d.next.files[w.index]
		if f.Component == component && f.Size > 0 && !seen[string(f.Sum)] && d.recipe(f, index) == nil {
			seen[string(f.Sum)], files, inputs = true, append(files, f), append(inputs, inputOf(f))
		}
	}
	if len(files) == 0 {
		return nil
	}
	old, err := d.sources(b, component)
	if err != nil {
		return err
	}
	options := match.Options{Level: d.Level, Progress: d.Progress.start("Matching against "+b.app.Version, sizeOf(files))}
	recipes, err := match.Encode(d.ctx, old, inputs, options, func(made block.Block) (int, error) {
		usable := ^uint64(0)
		for _, path := range made.Row.Reads {
			usable &= d.holders(b.read(manifest.Key{Component: component, Path: path}))
		}
		made.Row.Component, d.usable = component, append(d.usable, usable)
		return d.assembly.addBlock(made)
	})
	for i, extents := range recipes {
		key := content{component, string(files[i].Sum)}
		d.recipes[key] = append(d.recipes[key], extents)
	}
	return err
}

// sources returns the old files that a component's deltas may read: those that
// everyone who has the component has, and may not edit.
func (d *deltas) sources(b *base, component string) ([]match.Old, error) {
	files := slices.DeleteFunc(regular(b.files), func(f *scan.File) bool {
		unchanged := b.old[f.Key()] == nil
		return f.Component != "" && f.Component != component || !b.dependable(f) || unchanged && f.Size < match.UnchangedPrice
	})
	if err := d.cache.fetch(d.ctx, b.release, files); err != nil {
		return nil, err
	}
	old := make([]match.Old, len(files))
	for i, f := range files {
		next := d.next.find(f.Key())
		old[i] = match.Old{Input: inputOf(f), Unchanged: next != nil && next.SameContent(&f.File), Bases: d.holders(f)}
	}
	return old, nil
}

func (b *base) dependable(f *scan.File) bool {
	return f.Size > 0 && !f.Keep && !f.Bundled() && !b.uncertain[f.Key()]
}

// holders returns a bit for each base that has this very file.
func (d *deltas) holders(f *scan.File) (bits uint64) {
	for i, b := range d.bases {
		if g := b.byKey[f.Key()]; g != nil && g.SameContent(&f.File) && b.dependable(g) {
			bits |= 1 << i
		}
	}
	return bits
}
