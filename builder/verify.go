package builder

import (
	"context"
	"io"
	"slices"

	"github.com/stubsmith/stubsmith/builder/xpack"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/parallel"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// Verified says how far Verify could go.
type Verified struct {
	// Checked counts the files whose content was made and checked.
	Checked int `json:"checked"`
	// Unchecked counts those that a patch can make only from old files.
	Unchecked int `json:"unchecked"`
}

// Verify makes every check of a pack or an exe, with all its parts, that needs
// no install. It writes nothing.
func Verify(ctx context.Context, path string, progress Progress) (Verified, error) {
	f, err := openAnyFile(path)
	if err != nil {
		return Verified{}, err
	}
	defer f.Close()
	if f.foreign != nil {
		progress.start("Verifying", 0)
		return verifyForeign(ctx, f.foreign)
	}
	return verifyOurs(ctx, f.ours, progress)
}

func verifyForeign(ctx context.Context, exe *xpack.Exe) (Verified, error) {
	if exe.Setup != nil {
		return Verified{Checked: len(exe.Setup.Files)}, exe.Setup.Verify(ctx)
	}
	p := exe.Patch
	v := Verified{Unchecked: len(p.Extras)}
	if p.Form == xpack.SingleFile {
		v.Unchecked++
	}
	for _, c := range p.Changes {
		switch {
		case c.Op == lcp.Delete:
		case p.Checkable(c):
			v.Checked++
		default:
			v.Unchecked++
		}
	}
	return v, p.Verify(ctx)
}

func verifyOurs(ctx context.Context, pkg *payload.Package, progress Progress) (Verified, error) {
	m, err := pkg.Manifest()
	if err != nil {
		return Verified{}, err
	}
	if m.Uninstaller != nil && pkg.Locator != nil {
		if _, err := pkg.Uninstaller(); err != nil {
			return Verified{}, err
		}
	}
	waitForParts := inBackground(ctx, pkg.VerifyParts)
	items, unchecked := selfContained(m)
	err = verifyEntries(ctx, pkg, progress)
	if err == nil && pkg.HasManifest() {
		err = verifySums(ctx, pkg, items, progress)
	}
	if err == nil {
		err = waitForParts()
	}
	return Verified{Checked: len(items), Unchecked: unchecked}, err
}

// verifyEntries decodes every entry of the main pack, as any LCP reader would.
func verifyEntries(ctx context.Context, pkg *payload.Package, progress Progress) error {
	advance := progress.start("Checking entries", pkg.Pack.Size())
	return inFile(pkg.Path, parallel.Each(ctx, len(pkg.Pack.Files), func(ctx context.Context, i int) error {
		entry := pkg.Pack.Files[i]
		content, err := entry.Open()
		if err != nil {
			return err
		}
		defer content.Close()
		defer advance(entry.StoredSize)
		_, err = io.Copy(io.Discard, interruptible{ctx, content})
		return err
	}))
}

func verifySums(ctx context.Context, pkg *payload.Package, items []payload.Item, progress Progress) error {
	var total int64
	for _, item := range items {
		total += item.File.Size
	}
	_, err := pkg.Sums(ctx, payload.Request{Items: items, Progress: progress.start("Checking files", total)})
	return err
}

// selfContained returns the files that need no old file, and counts the rest.
// A cumulative patch has a set for each of its bases.
func selfContained(m *manifest.Manifest) (items []payload.Item, rest int) {
	if len(m.Bases) == 0 {
		return payload.Items(m, nil, nil), 0
	}
	for i := range m.Bases {
		for _, item := range payload.Items(m, &m.Bases[i], nil) {
			if slices.ContainsFunc(item.Extents, func(e manifest.Extent) bool { return len(m.Blocks[e.Block].Reads) > 0 }) {
				rest++
			} else {
				items = append(items, item)
			}
		}
	}
	return items, rest
}
