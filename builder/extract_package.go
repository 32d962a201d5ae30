package builder

import (
	"context"
	"slices"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/parallel"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// chooser returns the test for the files, old or new, that an extraction
// concerns. A component that the app no longer has goes whatever is selected.
func (e *extractor) chooser(app *manifest.App, selection []string) func(*manifest.File) bool {
	return func(f *manifest.File) bool {
		return !f.Bundled() && (slices.Contains(selection, f.Component) || app.Component(f.Component) == nil) && e.wanted(f.Path)
	}
}

// stagePackage stages one pack or exe.
func (e *extractor) stagePackage(link *chainLink, selection []string) error {
	pkg := link.ours
	pkg.Pack.SkipChecksums = e.NoVerify
	m, err := pkg.Manifest()
	if err != nil {
		return err
	}
	// Without a manifest, nothing else covers the times and attributes.
	waitForCRC := func() error { return nil }
	if !pkg.HasManifest() && !e.NoVerify && len(e.Only) == 0 {
		waitForCRC = inBackground(e.ctx, pkg.VerifyParts)
	}
	chosen := e.chooser(&m.App, selection)
	base := baseOf(m, link.header.ParentVersion)
	dropped := slices.DeleteFunc(droppedFiles(m, base, chosen), func(f *manifest.File) bool {
		return f.Keep && f.Kind == manifest.Regular && !e.hasSum(e.ctx, f)
	})
	spared, err := e.spare(pkg, m, base, chosen, e.countDeletes(dropped))
	if err != nil {
		return err
	}
	pick := func(f *manifest.File) bool { return chosen(f) && !spared[f] }
	var total int64
	for _, item := range payload.Items(m, base, pick) {
		e.result.Written++
		total += item.File.Size
	}
	if err := e.stage.Package(pkg, base, dropped, pick, e.Progress.start("Extracting", total)); err != nil {
		return err
	}
	for _, f := range modeChanges(m, base) {
		if chosen(f) {
			if err := e.changeMode(f); err != nil {
				return err
			}
		}
	}
	return waitForCRC()
}

// baseOf returns a patch's base of that version, or else its newest. A full release has none.
func baseOf(m *manifest.Manifest, version string) *manifest.Base {
	if len(m.Bases) == 0 {
		return nil
	}
	return &m.Bases[max(slices.IndexFunc(m.Bases, func(b manifest.Base) bool { return b.Version == version }), 0)]
}

// modeChanges returns the files of which a patch changes only the mode.
func modeChanges(m *manifest.Manifest, base *manifest.Base) (files []*manifest.File) {
	if base == nil {
		return nil
	}
	modes := map[manifest.Key]uint32{}
	for i := range base.Old {
		modes[base.Old[i].Key()] = base.Old[i].Mode
	}
	for _, w := range base.Writes {
		delete(modes, m.Files[w.File].Key())
	}
	for i := range m.Files {
		f := &m.Files[i]
		if mode, listed := modes[f.Key()]; listed && mode != f.Mode && f.Kind == manifest.Regular && !f.Keep {
			files = append(files, f)
		}
	}
	return files
}

// changeMode stages a copy of what is at f's place, with f's mode.
func (e *extractor) changeMode(f *manifest.File) error {
	local := e.openCurrent(f.Path)
	if local == nil {
		return nil
	}
	defer local.Close()
	info, err := local.Stat()
	if err != nil {
		return err
	}
	row := *f
	row.Size, row.Time = info.Size(), info.ModTime().UnixNano()
	return e.put(&row, true, local)
}

// spare returns the files that need not or must not be written.
func (e *extractor) spare(pkg *payload.Package, m *manifest.Manifest, base *manifest.Base, chosen func(*manifest.File) bool, leaving foldedPaths) (map[*manifest.File]bool, error) {
	spared := map[*manifest.File]bool{}
	for i := range m.Files {
		if f := &m.Files[i]; f.Kind == manifest.Link && chosen(f) && e.kept(f) {
			spared[f] = true
		}
	}
	var candidates []*manifest.File
	for _, item := range payload.Items(m, base, chosen) {
		switch f := item.File; {
		case leaving.has(f.Path):
		case e.kept(f):
			spared[f] = true
		case !e.NoSkip:
			candidates = append(candidates, f)
		}
	}
	same, err := e.findUnchanged(pkg, candidates)
	for _, f := range same {
		spared[f] = true
		e.result.Unchanged++
	}
	return spared, err
}

// foldedPaths is a set of paths in which letter case does not count. A file
// that a patch deletes may, on this disk, be the one that it writes under
// another spelling, so that one is never taken to be there already.
type foldedPaths map[string]bool

func (p foldedPaths) add(path string) { p[manifest.DefaultTarget.Fold(path)] = true }
func (p foldedPaths) has(path string) bool {
	return len(p) > 0 && p[manifest.DefaultTarget.Fold(path)]
}

// droppedFiles returns what a patch removes: old files whose paths the chosen part
// of the new release lacks, or has as another kind.
func droppedFiles(m *manifest.Manifest, base *manifest.Base, chosen func(*manifest.File) bool) (dropped []*manifest.File) {
	if base == nil {
		return nil
	}
	kinds := make(map[string]manifest.Kind, len(m.Files))
	for i := range m.Files {
		if f := &m.Files[i]; chosen(f) {
			kinds[f.Path] = f.Kind
		}
	}
	for i := range base.Old {
		f := &base.Old[i]
		if kind, stays := kinds[f.Path]; (!stays || kind != f.Kind) && chosen(f) {
			dropped = append(dropped, f)
		}
	}
	return dropped
}

// countDeletes counts the files and links among dropped, and returns all its paths.
func (e *extractor) countDeletes(dropped []*manifest.File) foldedPaths {
	leaving := foldedPaths{}
	for _, f := range dropped {
		if leaving.add(f.Path); f.Kind != manifest.Folder {
			e.result.Deleted++
		}
	}
	return leaving
}

// findUnchanged returns those of files that are in place already. A CRC32 never
// decides that: a SHA-256 does, or else the bytes themselves.
func (e *extractor) findUnchanged(pkg *payload.Package, files []*manifest.File) ([]*manifest.File, error) {
	if e.fresh && e.result.Written == 0 {
		return nil, nil
	}
	same := make([]*manifest.File, len(files))
	err := parallel.Each(e.ctx, len(files), func(ctx context.Context, i int) error {
		f := files[i]
		local := e.lookalike(f, pkg.HasManifest())
		if local == nil {
			return nil
		}
		defer local.Close()
		if f.Sum.Whole() && matchesSum(ctx, local, f.Sum) || f.Sum == nil && matchesEntry(ctx, local, pkg.Pack.Lookup(f.Path)) {
			same[i] = f
		}
		return nil
	})
	return slices.DeleteFunc(same, func(f *manifest.File) bool { return f == nil }), err
}
