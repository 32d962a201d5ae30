package builder

import (
	"maps"
	"slices"

	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// base is an old release, and how it differs from the new one.
type base struct {
	*release
	path  string
	byKey map[manifest.Key]*scan.File
	// old holds what the patch replaces, deletes or reads.
	old    map[manifest.Key]*scan.File
	writes []write
	// uncertain holds the files whose content depends on what else is installed.
	uncertain map[manifest.Key]bool
}

// write is a file of the new release, by its index, that a patch makes.
type write struct {
	index   int
	extents []manifest.Extent
}

func (b *base) compare(next *release) {
	b.byKey = make(map[manifest.Key]*scan.File, len(b.files))
	for i := range b.files {
		if f := &b.files[i]; !f.Bundled() {
			b.byKey[f.Key()] = f
		}
	}
	b.old = maps.Clone(b.byKey)
	for i := range next.files {
		f := &next.files[i]
		switch before := b.byKey[f.Key()]; {
		// A file that was kept until now may hold any earlier release's content.
		case before == nil || !before.SameContent(&f.File) || b.uncertain[f.Key()] || before.Keep && !f.Keep,
			before.Hidden != f.Hidden:
			b.writes = append(b.writes, write{index: i})
		case before.Mode == f.Mode || f.Kind == manifest.Link:
			delete(b.old, f.Key())
		}
		if before := b.byKey[f.Key()]; before != nil && f.Keep {
			before.Keep = true // the new release lets users edit it, so some will have
		}
	}
}

// read returns the old file that a block of key's component reads.
func (b *base) read(key manifest.Key) *scan.File {
	if f := b.byKey[key]; f != nil {
		return f
	}
	return b.byKey[manifest.Key{Path: key.Path}]
}

// row describes the base for the manifest.
func (b *base) row() manifest.Base {
	row := manifest.Base{Version: b.app.Version}
	for _, c := range b.app.Components {
		if slices.ContainsFunc(b.files, func(f scan.File) bool { return f.Component == c.ID }) {
			row.Components = append(row.Components, c.ID)
		}
	}
	for _, f := range b.old {
		old := f.File
		if old.Extents = nil; old.Kind == manifest.Regular {
			old.Time = 0
		}
		row.Old = append(row.Old, old)
	}
	manifest.Sort(row.Old)
	for _, w := range b.writes {
		row.Writes = append(row.Writes, manifest.Write{File: w.index, Extents: w.extents})
	}
	return row
}
