package builder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// ExtractOptions say where and how to extract. The zero value has the LCP
// format's defaults, and extracts into the working folder.
type ExtractOptions struct {
	Dir string
	// Only, if set, holds patterns for the paths or folders to extract.
	Only []string
	// Components is nil for the default ones.
	Components []string

	// NoVerify skips the CRC32s of LCP packs. SHA-256s, and the checksums of
	// PatchForge's formats, are always checked.
	NoVerify bool
	// NoOverwrite leaves a file that is there already.
	NoOverwrite bool
	// NoTimestamps gives files the present time.
	NoTimestamps bool
	// NoSkip rewrites a file that has the right content already.
	NoSkip bool

	// File is what a single-file XPATCH01 patch applies to, relative to Dir.
	File string
	// Raw writes out an XPATCH01 patch's data and extra files without applying it.
	Raw bool

	// Stdin is read for the name "-".
	Stdin    io.Reader
	Progress Progress
}

// Extracted counts what Extract did, over all its packs.
type Extracted struct {
	Written   int
	Deleted   int
	Unchanged int
	// Kept counts the files that NoOverwrite or a keep pattern left.
	Kept int
	// RawPath is where Raw put a patch's data.
	RawPath string
}

// Extract unpacks a pack or an exe into a folder. Several files must be a base
// and its patches, or patches alone, in any order. The folder changes only
// once everything has been unpacked and checked, and not at all on an error.
func Extract(ctx context.Context, files []string, opt ExtractOptions) (result Extracted, err error) {
	e := &extractor{ExtractOptions: opt, ctx: ctx}
	defer func() { err = errors.Join(err, e.close()) }()
	if err := e.start(); err != nil {
		return Extracted{}, err
	}
	if err := e.stageAll(files); err != nil {
		return Extracted{}, err
	}
	if len(e.Only) > 0 && !e.matched {
		return Extracted{}, fmt.Errorf("no file matches %q; `stubsmith list` shows the paths", e.Only)
	}
	if err := cmp.Or(ctx.Err(), e.checkSpared(files)); err != nil {
		return Extracted{}, err
	}
	return e.result, e.stage.Commit()
}

// extractor is one call of Extract.
type extractor struct {
	ExtractOptions
	ctx    context.Context
	stage  *engine.Extraction
	result Extracted
	// matched says that a path has matched Only.
	matched bool
	// fresh says that the folder did not exist.
	fresh  bool
	buffer []byte
	// cleanups run last to first.
	cleanups []func() error
}

func (e *extractor) start() (err error) {
	for _, pattern := range e.Only {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("the pattern %q is malformed", pattern)
		}
	}
	if e.File != "" {
		if !filepath.IsAbs(e.File) {
			e.File = filepath.Join(e.Dir, e.File)
		}
		e.Dir = filepath.Dir(e.File)
	}
	e.Dir = cmp.Or(e.Dir, ".")
	info, err := os.Stat(e.Dir)
	if e.fresh = errors.Is(err, fs.ErrNotExist); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder; to patch one file, name it with --file", e.Dir)
	}
	if e.stage, err = engine.NewExtraction(e.ctx, e.Dir); err != nil {
		return err
	}
	e.stage.KeepTimes = !e.NoTimestamps
	e.cleanups = append(e.cleanups, e.stage.Close)
	return nil
}

func (e *extractor) close() (err error) {
	for _, cleanup := range slices.Backward(e.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}

func (e *extractor) stageAll(files []string) error {
	if first := slices.Index(files, "-"); first >= 0 && slices.Contains(files[first+1:], "-") {
		return errors.New("standard input can be read only once")
	}
	var chain []*chainLink
	for _, name := range files {
		link, err := e.open(name)
		switch {
		case err != nil:
			return err
		case link.foreign != nil && len(files) > 1:
			return fmt.Errorf("%s is a PatchForge exe: extract it on its own", link.name)
		case (e.Raw || e.File != "") && (link.foreign == nil || link.foreign.Patch == nil):
			return fmt.Errorf("--raw and --file are for XPATCH01 patches, and %s is not one", link.name)
		case link.foreign != nil:
			return e.stageForeign(link.name, link.foreign)
		}
		chain = append(chain, link)
	}
	return e.stageChain(chain)
}

// checkSpared fails if what is staged would replace or delete one of the files
// that were read, or a part of one.
func (e *extractor) checkSpared(files []string) error {
	if e.fresh {
		return nil
	}
	dir, err := scan.RealPath(e.Dir)
	for _, input := range withParts(files...) {
		place, _ := scan.RealPath(input) // an input that is not a file is in no danger
		if path, _ := filepath.Rel(dir, place); input != "-" && e.stage.Changes(filepath.ToSlash(path)) {
			return fmt.Errorf("extracting would replace or delete %s, which is an input: move it, or extract into another folder", input)
		}
	}
	return err
}

// wanted reports whether Only admits path.
func (e *extractor) wanted(path string) bool {
	if len(e.Only) > 0 && !scan.Match(e.Only, path, manifest.Host) {
		return false
	}
	e.matched = true
	return true
}

// kept reports, and counts, that NoOverwrite or a keep pattern protects what is at f's place.
func (e *extractor) kept(f *manifest.File) bool {
	if !e.NoOverwrite && !f.Keep || f.Kind == manifest.Folder {
		return false
	}
	_, err := os.Lstat(filepath.Join(e.Dir, filepath.FromSlash(f.Path)))
	if err == nil {
		e.result.Kept++
	}
	return err == nil
}
