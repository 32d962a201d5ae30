package builder

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/trailer"
)

// maxEmbedded is the largest pack that goes inside an exe. Windows neither
// starts nor signs a file of 4 GiB.
const maxEmbedded = 3_500_000_000

// write writes the exe and its sidecars.
func (a *assembly) write(name string, backdrop []byte) (err error) {
	locator := &trailer.Locator{Kind: trailer.Setup}
	if len(a.manifest.Bases) > 0 {
		locator.Kind = trailer.Patch
	}
	if locator.Manifest, err = a.addManifest(); err != nil {
		return err
	}
	exe, err := a.out.Create(name, 0o777)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, exe.Close()) }()
	if _, err := exe.Write(a.stub); err != nil {
		return err
	}
	locator.Pack.Offset = int64(len(a.stub))
	if err := a.writePacks(exe, name, locator); err != nil {
		return err
	}
	end, err := exe.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	locator.Pack.Size = end - locator.Pack.Offset
	if len(backdrop) > 0 {
		locator.Backdrop = trailer.Span{Offset: end, Size: int64(len(backdrop))}
	}
	if _, err := exe.Write(backdrop); err != nil {
		return err
	}
	return trailer.Write(exe, end+int64(len(backdrop)), locator)
}

// addManifest puts the manifest first in the main pack, and returns its SHA-256.
func (a *assembly) addManifest() (string, error) {
	entry, sum, err := a.spool.AddManifest(&a.manifest, a.Level)
	a.entries[""] = slices.Insert(a.entries[""], 0, entry)
	return sum.String(), err
}

func (a *assembly) writePacks(exe io.Writer, name string, locator *trailer.Locator) error {
	components := []string{""}
	for _, c := range a.manifest.App.Components {
		if len(a.entries[c.ID]) > 0 {
			components = append(components, c.ID)
		}
	}
	for _, component := range components {
		entries, header := a.entries[component], a.header
		var size int64
		for _, e := range entries {
			size += e.StoredSize + 2*int64(len(e.Path)+lcp.MinChunkSize/4)
		}
		header.ID = contentID(fmt.Sprint(locator.Manifest, component, size))
		fill := func(w io.Writer) error { return a.spool.WritePack(a.ctx, w, header, entries) }
		var err error
		if component == "" && a.Split == 0 && size <= maxEmbedded {
			err = fill(exe)
		} else {
			err = a.writeSidecars(sidecarName(name, component), component, locator, fill)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// contentID derives a pack's id from text that stands for its content.
func contentID(text string) lcp.ID { return uuid.NewSHA1(uuid.NameSpaceOID, []byte("stubsmith "+text)) }

func (a *assembly) writeSidecars(name, component string, locator *trailer.Locator, fill func(io.Writer) error) error {
	names, err := a.out.CreateChunks(name, a.Split, fill)
	if err != nil {
		return err
	}
	for _, name := range names {
		sidecar := trailer.Sidecar{Name: name, Component: component}
		if err := describeSidecar(a.out.Path(name), &sidecar); err != nil {
			return err
		}
		locator.Sidecars = append(locator.Sidecars, sidecar)
	}
	return nil
}

func describeSidecar(path string, sidecar *trailer.Sidecar) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if sidecar.Head, err = trailer.Head(f); err != nil {
		return err
	}
	sidecar.Size, err = f.Seek(0, io.SeekEnd)
	return err
}

// sidecarName names the pack beside an exe: setup.exe.lcp, or setup.exe.music.lcp.
// The extension stays, or a Linux build called setup would have the same ones.
func sidecarName(exe, component string) string {
	if component != "" {
		exe += "." + component
	}
	return exe + ".lcp"
}

// locatorOf returns the locator of the installer at path, or nil if there is none.
func locatorOf(path string) *trailer.Locator {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	exe, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer exe.Close()
	size, _ := exe.Seek(0, io.SeekEnd) // a size of zero has no trailer
	if locator, err := trailer.Read(exe, size); err == nil {
		return locator
	}
	return nil
}

// partsOf returns the paths of the sidecars of the installer at path, if there is one.
func partsOf(path string) (paths []string) {
	if locator := locatorOf(path); locator != nil {
		for _, s := range locator.Sidecars {
			paths = append(paths, filepath.Join(filepath.Dir(path), s.Name))
		}
	}
	return paths
}

// sidecarsOf is partsOf without those that belong to the exe that this one is a copy of.
func sidecarsOf(path string) []string {
	return slices.DeleteFunc(partsOf(path), func(part string) bool {
		return !strings.HasPrefix(filepath.Base(part), filepath.Base(path)+".")
	})
}
