package builder

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// Listing is the files of a pack or an exe. Its JSON is a stable format.
type Listing struct {
	Files []ListedFile `json:"files"`
	// Updates sums up a patch, for each release that it updates.
	Updates []Update `json:"updates,omitempty"`
}

// ListedFile is a file, folder or link of a release, or a change to one.
type ListedFile struct {
	Path string `json:"path"`
	// Kind is "file", "folder" or "link".
	Kind string `json:"kind"`
	// Operation is "create", "modify" or "delete".
	Operation string `json:"operation"`
	Size      int64  `json:"size"`
	// StoredSize is its share of the data, or zero if that is not known.
	StoredSize int64  `json:"stored_size"`
	Component  string `json:"component,omitempty"`
	// From is the version to which a patch makes this change.
	From     string    `json:"from,omitempty"`
	Mode     string    `json:"mode,omitempty"`
	Hidden   bool      `json:"hidden,omitempty"`
	Modified time.Time `json:"modified,omitzero"`
	Target   string    `json:"target,omitempty"`
	// Compression and CRC32 are those of a file that is an entry of its own.
	Compression string `json:"compression,omitempty"`
	CRC32       string `json:"crc32,omitempty"`
	SHA256      string `json:"sha256,omitempty"`
	// Extra marks an extra file of an XPATCH01 patch.
	Extra bool `json:"extra,omitempty"`
}

// MarshalJSON writes an update as `list` and `inspect` do.
func (u Update) MarshalJSON() ([]byte, error) {
	type cost struct {
		Path       string `json:"path"`
		StoredSize int64  `json:"stored_size"`
	}
	const shown = 10
	costliest := []cost{}
	for _, c := range u.Costliest(shown) {
		costliest = append(costliest, cost{c.Path, c.Stored})
	}
	return json.Marshal(struct {
		From      string   `json:"from"`
		Created   int      `json:"created"`
		Modified  int      `json:"modified"`
		Deleted   int      `json:"deleted"`
		Costliest []cost   `json:"costliest"`
		Needs     []string `json:"needs"`
	}{u.From, u.Count(lcp.Create), u.Count(lcp.Modify), u.Count(lcp.Delete), costliest, append([]string{}, u.Needs...)})
}

// List returns the real files of a pack or an exe, whatever its layout: those
// of all its components, or for a patch, those that it changes.
func List(ctx context.Context, path string) (*Listing, error) {
	f, err := openAnyFile(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.list(ctx)
}

func (f anyFile) list(ctx context.Context) (l *Listing, err error) {
	l = &Listing{Files: []ListedFile{}}
	switch {
	case f.foreign != nil:
		err = l.addForeign(ctx, f.foreign)
	case f.ours.HasManifest():
		err = l.addManifest(f.ours)
	default:
		err = inFile(f.ours.Path, l.addEntries(f.ours.Pack))
	}
	return l, err
}

func listed(c Change, from string) ListedFile {
	row := ListedFile{Path: c.Path, Kind: string(c.Kind), Operation: c.Op.String(), Component: c.Component, From: from}
	if c.Kind == manifest.Regular {
		row.Kind = "file"
	}
	if c.Op == lcp.Delete {
		return row
	}
	row.Size, row.StoredSize, row.Target, row.Hidden = c.Size, c.Stored, c.Target, c.Hidden
	if c.Mode != 0 {
		row.Mode = fmt.Sprintf("%04o", c.Mode)
	}
	if c.Time != 0 {
		row.Modified = time.Unix(0, c.Time).UTC()
	}
	if c.Sum.Whole() {
		row.SHA256 = c.Sum.String()
	}
	return row
}

func (f *ListedFile) describeEntry(e lcp.Entry) {
	if e.Op != lcp.Delete {
		f.Compression, f.CRC32 = e.Method.String(), fmt.Sprintf("%08x", e.CRC32)
	}
}

// addEntries lists a pack that has no manifest, in its own order.
func (l *Listing) addEntries(pack *lcp.Reader) error {
	update := Update{From: pack.ParentVersion}
	err := pack.EachEntry(func(_ *lcp.File, e lcp.Entry) error {
		change := Change{File: payload.FileOf(e), Op: e.Op, Stored: e.StoredSize}
		if e.ModTime.IsZero() {
			change.Time = 0
		}
		row := listed(change, update.From)
		row.describeEntry(e)
		l.Files = append(l.Files, row)
		if pack.IsPatch() {
			update.Changes = append(update.Changes, change)
		}
		return nil
	})
	if pack.IsPatch() {
		l.Updates = []Update{update}
	}
	return err
}

func (l *Listing) addManifest(pkg *payload.Package) error {
	m, err := pkg.Manifest()
	if err != nil {
		return err
	}
	if l.Updates, err = Changes(pkg); err != nil {
		return err
	}
	for _, u := range l.Updates {
		for _, c := range u.Changes {
			l.Files = append(l.Files, listed(c, u.From))
		}
	}
	if len(m.Bases) == 0 {
		l.addRelease(pkg, m)
	}
	if !m.Plain {
		return nil
	}
	for i := range l.Files {
		if file := pkg.Pack.Lookup(l.Files[i].Path); file != nil {
			e, err := file.Entry()
			if err != nil {
				return inFile(pkg.Path, err)
			}
			l.Files[i].describeEntry(e)
		}
	}
	return nil
}

// addRelease lists files, links and the folders that they do not imply.
func (l *Listing) addRelease(pkg *payload.Package, m *manifest.Manifest) {
	costs, filled := storedByKey(pkg, payload.Items(m, nil, nil)), map[string]bool{}
	for _, f := range m.Files {
		filled[manifest.Parent(f.Path)] = true
	}
	l.Files = slices.Grow(l.Files, len(m.Files))
	for _, f := range m.Files {
		if f.Kind != manifest.Folder || !filled[f.Path] {
			l.Files = append(l.Files, listed(Change{File: f, Stored: costs[f.Key()]}, ""))
		}
	}
}
