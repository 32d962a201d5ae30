package builder

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
	"github.com/stubsmith/stubsmith/lcp/trailer"
)

// Summary describes a pack or an exe. Its JSON is a stable format.
type Summary struct {
	// Format is "lcp", "stubsmith", "xpack01" or "xpatch01".
	Format string `json:"format"`
	// Kind is "full" or "patch".
	Kind      string `json:"kind"`
	Name      string `json:"name,omitempty"`
	AppID     string `json:"app_id,omitempty"`
	Version   string `json:"version"`
	Publisher string `json:"publisher,omitempty"`
	Target    string `json:"target,omitempty"`
	// Layout is "plain" or "solid", or the xpack.Form of an XPATCH01 patch.
	Layout string `json:"layout"`
	// Codec and Checksums are what a PatchForge exe states.
	Codec     string `json:"codec,omitempty"`
	Checksums string `json:"checksums,omitempty"`

	// Files and Size cover the regular files that it can write. For a
	// cumulative patch they are those over its newest base.
	Files int   `json:"files"`
	Size  int64 `json:"size"`
	// Parts names the further files that belong beside it.
	Parts []string `json:"parts,omitempty"`
	// Signed says that it has an Authenticode signature, valid or not.
	Signed       bool  `json:"signed,omitempty"`
	BackdropSize int64 `json:"backdrop_size,omitempty"`

	Pack       *PackSummary       `json:"pack,omitempty"`
	Components []ComponentSummary `json:"components,omitempty"`
	Updates    []Update           `json:"updates,omitempty"`
	ExtraFiles []string           `json:"extra_files,omitempty"`
	Commands   []NamedCommand     `json:"commands,omitempty"`
}

// PackSummary is the header of an LCP pack.
type PackSummary struct {
	ID            uuid.UUID `json:"id"`
	ParentID      uuid.UUID `json:"parent_id"`
	Version       string    `json:"version"`
	ParentVersion string    `json:"parent_version"`
	Entries       int       `json:"entries"`
	Directory     bool      `json:"directory"`
	Manifest      bool      `json:"manifest"`
	Size          int64     `json:"size"`
}

// ComponentSummary is an optional part of a release.
type ComponentSummary struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Default  bool     `json:"default"`
	External bool     `json:"external"`
	Group    string   `json:"group,omitempty"`
	Requires []string `json:"requires,omitempty"`
	Size     int64    `json:"size"`
}

// NamedCommand is a command that running the exe would start.
type NamedCommand struct {
	When string `json:"when"`
	Line string `json:"command"`
}

// Inspect describes a pack or an exe from its headers and lists. It runs
// nothing, and leaves the check of the data to Verify.
func Inspect(ctx context.Context, path string) (*Summary, error) {
	f, err := openAnyFile(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	listing, err := f.list(ctx)
	if err != nil {
		return nil, err
	}
	s := &Summary{Kind: "full", Updates: listing.Updates}
	for _, row := range listing.Files {
		if row.Kind == "file" && row.Operation != lcp.Delete.String() && (len(s.Updates) == 0 || row.From == s.Updates[0].From) {
			s.Files, s.Size = s.Files+1, s.Size+row.Size
		}
	}
	if f.foreign != nil {
		s.describeForeign(f.foreign)
		return s, nil
	}
	return s, s.describeOurs(f.ours)
}

func (s *Summary) describeApp(app *manifest.App) {
	s.Name, s.AppID, s.Version, s.Publisher, s.Target = app.Name, app.ID, app.Version, app.Publisher, string(app.Target)
	for _, c := range app.Components {
		s.Components = append(s.Components, ComponentSummary{c.ID, c.Name, c.Default, c.External, c.Group, c.Requires, c.Size})
	}
	s.addHooks("before_install", app.Hooks.BeforeInstall)
	s.addHooks("after_install", app.Hooks.AfterInstall)
	s.addHooks("before_patch", app.Hooks.BeforePatch)
	s.addHooks("after_patch", app.Hooks.AfterPatch)
	s.addHooks("before_uninstall", app.Hooks.BeforeUninstall)
}

func (s *Summary) addHooks(when string, hooks []manifest.Hook) {
	for _, hook := range hooks {
		s.Commands = append(s.Commands, NamedCommand{when, strings.Trim(fmt.Sprintf("%q", hook.Run), "[]")})
	}
}

func (s *Summary) describeOurs(pkg *payload.Package) error {
	h := pkg.Pack.Header
	s.describeApp(pkg.App)
	s.Pack = &PackSummary{h.ID, h.ParentID, h.Version, h.ParentVersion, h.EntryCount, !h.NoDirectory, pkg.HasManifest(), pkg.Pack.Size()}
	if pkg.IsPatch() {
		s.Kind = "patch"
	}
	s.Format, s.Layout = "lcp", "plain"
	if pkg.HasManifest() {
		if m, err := pkg.Manifest(); err != nil {
			return err
		} else if !m.Plain {
			s.Layout = "solid"
		}
	}
	if pkg.Locator != nil {
		return s.describeExe(pkg)
	}
	for _, chunk := range chunksOf(pkg.Path)[1:] {
		s.Parts = append(s.Parts, filepath.Base(chunk))
	}
	return nil
}

func (s *Summary) describeExe(pkg *payload.Package) error {
	s.Format, s.BackdropSize = "stubsmith", pkg.Locator.Backdrop.Size
	for _, sidecar := range pkg.Locator.Sidecars {
		s.Parts = append(s.Parts, sidecar.Name)
	}
	exe, err := os.Open(pkg.Path)
	if err != nil {
		return err
	}
	defer exe.Close()
	info, err := exe.Stat()
	if err == nil {
		s.Signed = trailer.Signed(exe, info.Size())
	}
	return err
}
