package payload

import (
	"time"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// FileOf describes the file that a plain entry makes.
func FileOf(e lcp.Entry) manifest.File {
	f := manifest.File{Path: e.Path, Size: e.Size, Mode: 0o644, Hidden: e.Attributes&lcp.AttrHidden != 0}
	if e.Attributes&lcp.AttrReadOnly != 0 {
		f.Mode = 0o444
	}
	// Sub saturates, so a time that nanoseconds cannot hold becomes the nearest.
	f.Time = max(int64(e.ModTime.Sub(time.Unix(0, 0))), -1<<63+1)
	return f
}

// derive makes a manifest from a pack's entries. For a patch pack, it lists
// only the files that are written, and those that are deleted as Base.Old.
func derive(pack *lcp.Reader) (*manifest.Manifest, error) {
	m := &manifest.Manifest{App: manifest.App{Version: pack.Version}, Plain: true}
	base := manifest.Base{Version: pack.ParentVersion}
	err := pack.EachEntry(func(file *lcp.File, entry lcp.Entry) error {
		switch {
		case pack.Lookup(file.Path) != file: // a later entry overrules it
		case entry.Op == lcp.Delete:
			base.Old = append(base.Old, manifest.File{Path: entry.Path})
		default:
			m.Files = append(m.Files, FileOf(entry))
		}
		return manifest.CheckPath(entry.Path, "")
	})
	if err != nil {
		return nil, err
	}
	m.Files = manifest.WithFolders(m.Files)
	if pack.IsPatch() || len(base.Old) > 0 {
		for i := range m.Files {
			base.Writes = append(base.Writes, manifest.Write{File: i})
		}
		manifest.Sort(base.Old)
		m.Bases = []manifest.Base{base}
	}
	return m, manifest.CheckFiles(m.Files, &m.App)
}
