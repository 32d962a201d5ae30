package builder

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/stubsmith/stubsmith/builder/xpack"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/payload"
	"github.com/stubsmith/stubsmith/lcp/trailer"
)

// anyFile is an open pack or exe: one of ours, or else one of PatchForge's.
type anyFile struct {
	ours    *payload.Package
	foreign *xpack.Exe
}

func openAnyFile(path string) (anyFile, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return anyFile{}, fmt.Errorf("%s is a folder, a pipe or a device: name a pack or an installer", path)
	}
	pkg, err := payload.Open(path)
	if !errors.Is(err, trailer.ErrAbsent) {
		return anyFile{ours: pkg}, err
	}
	exe, err := xpack.Open(path)
	if errors.Is(err, xpack.ErrNotXPack) {
		err = unknownFile(path)
	}
	return anyFile{foreign: exe}, err
}

// withParts adds to the paths of packs and installers those of their chunks and sidecars.
func withParts(paths ...string) (all []string) {
	for _, path := range paths {
		all = slices.Concat(all, []string{path}, partsOf(path), chunksOf(path))
	}
	return all
}

func unknownFile(path string) error {
	// This says what to do with a later chunk.
	if _, err := lcp.OpenReader(path); errors.Is(err, lcp.ErrLaterChunk) {
		return inFile(path, err)
	}
	return fmt.Errorf("%s is not an LCP pack, nor a Stubsmith or PatchForge exe; if it is meant to be, it is cut short or damaged", path)
}

func (f anyFile) Close() error {
	if f.ours != nil {
		return f.ours.Close()
	}
	return f.foreign.Close()
}
