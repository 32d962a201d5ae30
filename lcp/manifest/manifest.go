// Package manifest describes a release: all that the LCP container has no
// place for. The manifest is the first entry of every pack in an installer.
package manifest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sort"
	"strings"
)

const (
	// Format is the version of the manifest that this package writes.
	Format = 1
	// StateDir is the folder, in a pack and in an install, that is ours.
	StateDir = ".stubsmith"
	// Name is the manifest's path in a pack.
	Name = StateDir + "/manifest.json"
	// BundleDir holds the prerequisites that hooks run and no install keeps.
	BundleDir = StateDir + "/bundle"
	// MaxBlockSize is the most that a block's entry may hold once decompressed.
	MaxBlockSize = 64 << 20
	// MaxFiles is the most files, folders and links that a release may have.
	MaxFiles = 1_000_000
	// MaxSize is the most bytes that a manifest may have once decompressed.
	MaxSize = 512 << 20
)

// Manifest lists a release's files and says where their bytes come from.
type Manifest struct {
	App App
	// Uninstaller is absent from a pack that was not built into an exe.
	Uninstaller *Uninstaller
	// Plain says that each file is an entry under its own path. There are
	// then no blocks and no extents.
	Plain bool
	// Files is the whole release, in a patch too, with each folder before
	// what it holds.
	Files  []File
	Blocks []Block
	// Bases are the releases that a patch updates, newest first.
	Bases []Base
}

// Kind tells files, folders and symbolic links apart.
type Kind string

// The kinds of File.
const (
	Regular Kind = ""
	Folder  Kind = "folder"
	Link    Kind = "link"
)

// File is a file, folder or symbolic link. Its key is Component and Path.
type File struct {
	// Path is relative, with forward slashes.
	Path      string `json:"path"`
	Component string `json:"component,omitempty"`
	Kind      Kind   `json:"kind,omitempty"`
	// Mode holds the Unix permission bits. On Windows only the owner's write
	// bit counts: without it a file is read-only.
	Mode   uint32 `json:"mode,omitempty"`
	Hidden bool   `json:"hidden,omitempty"`
	// Keep marks a file that is written once and then left to the user.
	Keep bool `json:"keep,omitempty"`
	// Time is the time of the last write, in nanoseconds since 1970.
	Time int64 `json:"time,omitempty"`
	// Target is where a link points.
	Target string `json:"target,omitempty"`
	Size   int64  `json:"size,omitempty"`
	Sum    Sum    `json:"sha256,omitempty"`
	// Extents, in order, make up the content. A patch has them in Base.Writes.
	Extents []Extent `json:"extents,omitempty"`
}

// Bundled reports whether f is a prerequisite that is run and not installed.
func (f *File) Bundled() bool { return strings.HasPrefix(f.Path, BundleDir+"/") }

// Key identifies a file within its release.
type Key struct{ Component, Path string }

// Compare orders keys as a manifest does: by path, then by component.
func (k Key) Compare(other Key) int {
	if k.Path != other.Path {
		return strings.Compare(k.Path, other.Path)
	}
	return strings.Compare(k.Component, other.Component)
}

// Key returns f's key.
func (f *File) Key() Key { return Key{f.Component, f.Path} }

// SameContent reports whether f and g are of one kind, with the same bytes or
// the same target.
func (f *File) SameContent(g *File) bool {
	return f.Kind == g.Kind && f.Target == g.Target && (f.Kind != Regular || f.Size == g.Size && f.Sum.Matches(g.Sum))
}

// In reports whether f is installed with that selection of components.
func (f *File) In(selection []string) bool {
	return f.Component == "" || slices.Contains(selection, f.Component)
}

// Extent is a range of a block's output.
type Extent struct {
	Block  int   `json:"block,omitempty"`
	Offset int64 `json:"at,omitempty"`
	// Size is left out of the JSON for a file's last extent.
	Size int64 `json:"size,omitempty"`
	// Cost, in a delta, estimates how many of the block's stored bytes are for
	// this range. It is only for reports, and is left out where it is small.
	Cost int64 `json:"cost,omitempty"`
}

// Coding says how a block's entry turns into its output. Values other than
// these name a filter.
type Coding string

// The codings that are not filters.
const (
	Raw   Coding = ""
	Delta Coding = "delta"
)

// Block is one entry of a solid pack, which decodes without any other.
type Block struct {
	// Component owns the block. If that is external, its sidecar has the entry.
	Component string `json:"component,omitempty"`
	Coding    Coding `json:"coding,omitempty"`
	// Size is that of the output.
	Size int64 `json:"size"`
	// Sum is that of the entry's bytes as stored, which are fewer to hash. A
	// delta's is that of its output, which also depends on the old files.
	Sum Sum `json:"sha256"`
	// Reads lists the old files of a delta, in the order in which its
	// instructions number them.
	Reads []string `json:"reads,omitempty"`
}

// Base is a release that a patch updates. Its files are those of the new
// release, less Writes, plus Old.
type Base struct {
	Version string `json:"version"`
	// Components are the ids that this release had.
	Components []string `json:"components,omitempty"`
	// Old lists what the patch reads, replaces or deletes.
	Old    []File  `json:"old,omitempty"`
	Writes []Write `json:"writes,omitempty"`
}

// Before returns the files of the release that b describes.
func (m *Manifest) Before(b *Base) []File {
	skip := map[Key]bool{}
	for _, w := range b.Writes {
		skip[m.Files[w.File].Key()] = true
	}
	for i := range b.Old {
		skip[b.Old[i].Key()] = true
	}
	files := slices.Clone(b.Old)
	for i := range m.Files {
		if f := &m.Files[i]; !skip[f.Key()] && !f.Bundled() {
			files = append(files, *f)
		}
	}
	Sort(files)
	return files
}

// Sort puts files in a manifest's order.
func Sort(files []File) {
	// Each use of slices.SortFunc would add some 50 KB to every installer.
	sort.Slice(files, func(i, j int) bool { return files[i].Key().Compare(files[j].Key()) < 0 })
}

// Write is a file, folder or link that a patch makes.
type Write struct {
	// File is an index into Manifest.Files.
	File    int      `json:"file"`
	Extents []Extent `json:"extents,omitempty"`
}

// Uninstaller describes the program that an exe cuts from its own start.
type Uninstaller struct {
	// Size is that of the stamped stub, without a signature.
	Size int64 `json:"size"`
	// Sum is that of the finished program.
	Sum       Sum        `json:"sha256"`
	Signature *Signature `json:"signature,omitempty"`
}

// Signature is all that Authenticode signing changed in the stamped stub.
type Signature struct {
	// Header is the PE checksum, then the certificate table's directory entry.
	Header []byte `json:"header"`
	// Tail is what was appended: padding and the certificate table.
	Tail []byte `json:"tail"`
}

// Sum is a SHA-256, or the start of one: for a file that it neither reads nor
// writes, a patch carries only BriefSum bytes.
type Sum []byte

// BriefSum is the length of a shortened Sum.
const BriefSum = 4

// SumOf returns the SHA-256 of data.
func SumOf(data []byte) Sum {
	sum := sha256.Sum256(data)
	return sum[:]
}

// Matches reports whether both sums are known and agree as far as both go.
func (s Sum) Matches(other Sum) bool {
	n := min(len(s), len(other))
	return n >= BriefSum && bytes.Equal(s[:n], other[:n])
}

// Allows reports whether s is unknown, or else the sum of data.
func (s Sum) Allows(data []byte) bool { return s == nil || s.Matches(SumOf(data)) }

// Whole reports whether s is a full SHA-256.
func (s Sum) Whole() bool { return len(s) == sha256.Size }

func (s Sum) String() string { return hex.EncodeToString(s) }
