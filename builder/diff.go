package builder

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/parallel"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// DiffOptions say what Diff compares and writes.
type DiffOptions struct {
	// Old and New are full packs in the plain layout.
	Old, New string
	// Base, if set, is the first pack of the chain. Its id becomes the patch's
	// ParentID in place of Old's.
	Base   string
	Output string
	// Split is the most bytes in one chunk. Zero means lcp.DefaultChunkSize.
	Split    int64
	Progress Progress
}

// Diff writes the LCP patch pack that turns one pack's files into another's:
// changed files whole, copied as they are stored, and Delete entries.
func Diff(ctx context.Context, opt DiffOptions) (result Packed, err error) {
	older, err := openDiffSide(opt.Old)
	if err != nil {
		return Packed{}, err
	}
	defer older.Close()
	newer, err := openDiffSide(opt.New)
	if err != nil {
		return Packed{}, err
	}
	defer newer.Close()
	d := &differ{DiffOptions: opt, ctx: ctx, older: older, newer: newer}
	header, err := d.header()
	if err != nil {
		return Packed{}, err
	}
	out, err := newPackFile(opt.Output, opt.Split)
	if err != nil {
		return Packed{}, err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	if err := out.Protect(withParts(opt.Old, opt.New, opt.Base)...); err != nil {
		return Packed{}, err
	}
	if err := d.compare(); err != nil {
		return Packed{}, err
	}
	return d.write(out, header)
}

// diffSide is the old or the new pack.
type diffSide struct {
	*payload.Package
	m *manifest.Manifest
}

func openDiffSide(path string) (diffSide, error) {
	pkg, err := openFullPack(path)
	if err != nil {
		return diffSide{}, err
	}
	m, err := pkg.Manifest()
	switch {
	case err != nil:
	case len(m.Bases) > 0:
		err = fmt.Errorf("%s deletes files, so it is a patch pack: diff takes full packs", path)
	case !m.Plain || len(m.App.Components) > 0 || pkg.Locator != nil:
		err = fmt.Errorf("%s is an installer, or the pack of one: use `stubsmith patch`", path)
	default:
		return diffSide{pkg, m}, nil
	}
	return diffSide{}, errors.Join(err, pkg.Close())
}

func openFullPack(path string) (*payload.Package, error) {
	f, err := openAnyFile(path)
	switch {
	case err != nil:
		return nil, err
	case f.foreign != nil:
		err = fmt.Errorf("%s is a PatchForge exe: use `stubsmith patch`", path)
	case f.ours.IsPatch():
		err = fmt.Errorf("%s is a patch pack: diff takes full packs", path)
	default:
		return f.ours, nil
	}
	return nil, errors.Join(err, f.Close())
}

// differ is one call of Diff.
type differ struct {
	DiffOptions
	ctx          context.Context
	older, newer diffSide
	// base lists what the patch replaces, deletes and writes.
	base manifest.Base
}

func (d *differ) header() (lcp.Header, error) {
	from, to := d.older.Pack.Header, d.newer.Pack.Header
	if from.Version == to.Version {
		return lcp.Header{}, fmt.Errorf("both packs have the version %q, and patches are ordered by version: pack the new one with another", to.Version)
	}
	h := lcp.Header{Version: to.Version, ParentVersion: from.Version, ParentID: from.ID}
	if d.Base != "" {
		base, err := openFullPack(d.Base)
		if err != nil {
			return h, err
		}
		defer base.Close()
		h.ParentID = base.Pack.ID
	}
	h.ID = diffID(h, from.ID, to.ID)
	return h, nil
}

func (d *differ) compare() error {
	// Entries are copied undecoded, so this is their check.
	waitForNew := inBackground(d.ctx, d.newer.VerifyParts)
	old := make(map[string]*manifest.File, len(d.older.m.Files))
	for i := range d.older.m.Files {
		old[d.older.m.Files[i].Path] = &d.older.m.Files[i]
	}
	files := d.newer.m.Files
	same := make([]bool, len(files))
	d.Progress.start("Comparing", 0)
	err := parallel.Each(d.ctx, len(files), func(ctx context.Context, i int) (err error) {
		same[i], err = d.same(ctx, old[files[i].Path], &files[i])
		return err
	})
	for i, f := range files {
		if same[i] {
			delete(old, f.Path)
		} else {
			d.base.Writes = append(d.base.Writes, manifest.Write{File: i})
		}
	}
	d.base.Version = d.older.Pack.Version
	d.base.Old = slices.DeleteFunc(slices.Clone(d.older.m.Files), func(f manifest.File) bool { return old[f.Path] == nil })
	if err != nil {
		return err
	}
	return waitForNew()
}

// same reports whether a patch can leave a path alone. Times do not count.
func (d *differ) same(ctx context.Context, a, b *manifest.File) (bool, error) {
	// A pack without a manifest says only that a file is not executable, and
	// whether it is read-only.
	mask := uint32(0o311)
	if d.newer.HasManifest() {
		mask = 0o7777
	}
	switch {
	case a == nil || a.Kind != b.Kind || a.Size != b.Size || a.Target != b.Target || a.Hidden != b.Hidden:
		return false, nil
	case b.Kind != manifest.Regular:
		return b.Kind == manifest.Link || a.Mode == b.Mode, nil
	case (a.Mode^b.Mode)&mask != 0:
		return false, nil
	case a.Sum.Whole() && b.Sum.Whole():
		return a.Sum.Matches(b.Sum), nil
	}
	one, err1 := d.older.entry(a.Path)
	other, err2 := d.newer.entry(b.Path)
	if err := errors.Join(err1, err2); err != nil || one.CRC32 != other.CRC32 {
		return false, err
	}
	return sameEntries(ctx, one, other)
}

func (s diffSide) entry(path string) (*lcp.File, error) {
	entry := s.Pack.Lookup(path)
	if entry == nil || entry.Op == lcp.Delete {
		return nil, fmt.Errorf("%s lacks the entry %s", s.Path, path)
	}
	return entry, nil
}

// sameEntries compares the bytes of entries whose CRC32s agree: as stored if
// that settles it, and else decoded.
func sameEntries(ctx context.Context, a, b *lcp.File) (bool, error) {
	one, storedA, err1 := a.OpenRaw()
	other, storedB, err2 := b.OpenRaw()
	if err := errors.Join(err1, err2); err != nil {
		return false, err
	}
	if one.Method == other.Method && a.StoredSize == b.StoredSize {
		if _, rest, err := divergence(storedA, interruptible{ctx, storedB}, b.StoredSize); err != nil || rest == nil {
			return err == nil, err
		}
	}
	contentA, err := a.Open()
	if err != nil {
		return false, err
	}
	defer contentA.Close()
	contentB, err := b.Open()
	if err != nil {
		return false, err
	}
	defer contentB.Close()
	_, rest, err := divergence(contentA, interruptible{ctx, contentB}, b.Size)
	return err == nil && rest == nil, err
}
