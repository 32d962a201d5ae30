package builder

import (
	"cmp"
	"slices"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// Update is what a patch does to one old release.
type Update struct {
	From string
	// Changes are sorted by path. They leave out folders.
	Changes []Change
	// Needs lists the old files that are read, and so must be as they were shipped.
	Needs []string
}

// Change is a file or a link that a patch creates, modifies or deletes.
type Change struct {
	// File is the new one or, if it is deleted, the old one.
	manifest.File
	Op lcp.Operation
	// Stored is the file's share of the patch, in bytes. For files that share a
	// block it is an estimate.
	Stored int64
}

// Changes returns what a patch does to each release that it updates, newest
// first. For a full release it returns nothing.
func Changes(pkg *payload.Package) ([]Update, error) {
	m, err := pkg.Manifest()
	if err != nil {
		return nil, err
	}
	var updates []Update
	for i := range m.Bases {
		base := &m.Bases[i]
		update := Update{From: base.Version, Changes: changesOf(m, base)}
		items := payload.Items(m, base, nil)
		for _, key := range payload.Reads(m, items) {
			update.Needs = append(update.Needs, key.Path)
		}
		slices.Sort(update.Needs)
		update.Needs = slices.Compact(update.Needs)
		costs := storedByKey(pkg, items)
		for j := range update.Changes {
			update.Changes[j].Stored = costs[update.Changes[j].Key()]
		}
		updates = append(updates, update)
	}
	return updates, nil
}

func changesOf(m *manifest.Manifest, base *manifest.Base) []Change {
	old, written := map[manifest.Key]*manifest.File{}, map[int]bool{}
	for i := range base.Old {
		old[base.Old[i].Key()] = &base.Old[i]
	}
	for _, w := range base.Writes {
		written[w.File] = true
	}
	var changes []Change
	for i, f := range m.Files {
		before := old[f.Key()]
		switch {
		case f.Kind == manifest.Folder:
			continue
		case written[i] && (before == nil || before.Kind == manifest.Folder):
			changes = append(changes, Change{File: f, Op: lcp.Create})
		case written[i] || before != nil && before.Mode != f.Mode:
			changes = append(changes, Change{File: f, Op: lcp.Modify})
		}
		delete(old, f.Key())
	}
	for _, f := range old {
		if f.Kind != manifest.Folder {
			changes = append(changes, Change{File: *f, Op: lcp.Delete})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return a.Key().Compare(b.Key()) })
	return changes
}

// storedByKey returns each item's share of the pack. A component whose sidecar
// is not at hand has none.
func storedByKey(pkg *payload.Package, items []payload.Item) map[manifest.Key]int64 {
	costs := map[manifest.Key]int64{}
	stored, err := pkg.Stored(items)
	if err != nil {
		items = slices.DeleteFunc(slices.Clone(items), func(item payload.Item) bool {
			c := pkg.App.Component(item.File.Component)
			return c != nil && c.External
		})
		stored, _ = pkg.Stored(items) // verify reports what is wrong
	}
	for i, item := range items {
		costs[item.File.Key()] = stored[i]
	}
	return costs
}

// Count returns how many of the changes are of one kind. A bundled file changes nothing.
func (u *Update) Count(op lcp.Operation) (count int) {
	for i := range u.Changes {
		if c := &u.Changes[i]; c.Op == op && !c.Bundled() {
			count++
		}
	}
	return count
}

// Costliest returns at most count changes, those with the most bytes first.
func (u *Update) Costliest(count int) []Change {
	changes := slices.DeleteFunc(slices.Clone(u.Changes), func(c Change) bool { return c.Stored == 0 })
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.Stored, a.Stored) })
	return changes[:min(count, len(changes))]
}
