package builder

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/plain"
	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/builder/spool"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// PackOptions say what Pack reads and writes.
type PackOptions struct {
	Dir     string
	Output  string
	Version string
	Codec   plain.Codec
	Level   block.Level
	// Split is the most bytes in one chunk. Zero means lcp.DefaultChunkSize.
	Split       int64
	NoDirectory bool
	Progress    Progress
}

// Pack writes a folder as an LCP pack, with one entry for each file. It adds a
// manifest only if the folder has links, empty folders or executable files.
func Pack(ctx context.Context, opt PackOptions) (result Packed, err error) {
	if opt.Version == "" {
		return Packed{}, errors.New("a pack needs a version")
	}
	if err := lcp.CheckVersion(opt.Version); err != nil {
		return Packed{}, err
	}
	files, err := scanForPack(ctx, opt)
	if err != nil {
		return Packed{}, err
	}
	out, err := newPackFile(opt.Output, opt.Split)
	if err != nil {
		return Packed{}, err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	if err := out.Protect(namedLike(opt.Output, files)...); err != nil {
		return Packed{}, err
	}
	id, err := writeFolder(ctx, out, files, opt)
	if err != nil {
		return Packed{}, err
	}
	if err := scan.Unchanged(files); err != nil {
		return Packed{}, err
	}
	// The encoder for this level is young, so its work is not taken on trust.
	if opt.Level == block.Max {
		if _, err := Verify(ctx, out.Path(out.name), opt.Progress); err != nil {
			return Packed{}, fmt.Errorf("the output failed its check: %w", err)
		}
	}
	return out.commit(Packed{ID: id, Written: len(regular(files))})
}

func scanForPack(ctx context.Context, opt PackOptions) ([]scan.File, error) {
	files, err := scan.Folder(ctx, opt.Dir, scan.Options{Omit: chunksOf(opt.Output)})
	if err != nil {
		return nil, err
	}
	err = manifest.CheckFiles(packManifest(files, opt.Version).Files, &manifest.App{})
	for i := 0; err == nil && i < len(files); i++ {
		err = lcp.CheckPath(files[i].Path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s has names that a pack cannot hold:\n%w", opt.Dir, err)
	}
	return files, nil
}

func packManifest(files []scan.File, version string) *manifest.Manifest {
	m := &manifest.Manifest{App: manifest.App{Version: version}, Plain: true, Files: make([]manifest.File, len(files))}
	for i, f := range files {
		m.Files[i] = f.File
		m.App.Size += f.Size
	}
	return m
}

// needsManifest reports whether entries alone would lose part of the tree.
func needsManifest(files []scan.File) bool {
	filled := map[string]bool{}
	for _, f := range files {
		filled[manifest.Parent(f.Path)] = true
	}
	return slices.ContainsFunc(files, func(f scan.File) bool {
		return f.Kind == manifest.Link || f.Kind == manifest.Folder && !filled[f.Path] || f.Kind == manifest.Regular && f.Mode&0o111 != 0
	})
}

// writeFolder writes the pack, and returns the id that its content gives it.
func writeFolder(ctx context.Context, out *packFile, files []scan.File, opt PackOptions) (id lcp.ID, err error) {
	s, err := spool.New(out.Scratch())
	if err != nil {
		return id, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	contents := regular(files)
	advance := opt.Progress.start("Compressing", sizeOf(contents))
	entries, err := plain.Pack(ctx, contents, plain.Options{Codec: opt.Codec, Level: opt.Level, Progress: advance}, s)
	if err != nil {
		return id, err
	}
	digest := sha256.New()
	for i, e := range entries {
		fmt.Fprintf(digest, "%q %s %d %d %d %d\n", e.Path, contents[i].Sum, e.Method, e.StoredSize, e.Attributes, contents[i].Time)
	}
	if needsManifest(files) {
		entry, sum, err := s.AddManifest(packManifest(files, opt.Version), opt.Level)
		if err != nil {
			return id, err
		}
		entries = slices.Insert(entries, 0, entry)
		digest.Write(sum)
	}
	h := lcp.Header{Version: opt.Version, NoDirectory: opt.NoDirectory}
	h.ID = contentID(fmt.Sprintf("%q %t %x", h.Version, h.NoDirectory, digest.Sum(nil)))
	opt.Progress.start("Writing "+opt.Output, 0)
	return h.ID, out.write(func(w io.Writer) error { return s.WritePack(ctx, w, h, entries) })
}
