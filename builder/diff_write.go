package builder

import (
	"bytes"
	"io"
	"slices"
	"time"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

func (d *differ) write(out *packFile, h lcp.Header) (_ Packed, err error) {
	items, deletes := payload.Items(d.newer.m, &d.base, nil), d.deletes()
	h.EntryCount = len(deletes) + len(items)
	var text []byte
	if d.older.HasManifest() || d.newer.HasManifest() {
		if text, err = d.manifest(items); err != nil {
			return Packed{}, err
		}
		h.EntryCount++
	}
	err = out.write(func(chunks io.Writer) error {
		w, err := lcp.NewWriter(chunks, h)
		if err != nil {
			return err
		}
		return d.fill(w, text, deletes, items)
	})
	if err != nil {
		return Packed{}, err
	}
	return out.commit(Packed{ID: h.ID, Written: len(items), Deleted: len(deletes)})
}

// fill puts the deletes before the files, so that a reader which acts on each
// entry in turn can make a folder where a file was.
func (d *differ) fill(w *lcp.Writer, manifestText []byte, deletes []string, items []payload.Item) error {
	if manifestText != nil {
		e := lcp.Entry{Path: manifest.Name, Op: d.operation(manifest.Name), Method: lcp.Zstd, Attributes: lcp.AttrArchive, ModTime: time.Unix(0, 0)}
		if err := w.Add(e, bytes.NewReader(manifestText)); err != nil {
			return err
		}
	}
	for _, path := range deletes {
		if err := w.Delete(path); err != nil {
			return err
		}
	}
	if err := d.copyEntries(w, items); err != nil {
		return err
	}
	return w.Close()
}

// manifest returns the patch's manifest, which carries what entries cannot:
// the changes to links, folders and modes.
func (d *differ) manifest(items []payload.Item) ([]byte, error) {
	if !d.newer.HasManifest() {
		sums, err := d.newer.Sums(d.ctx, payload.Request{Items: items})
		if err != nil {
			return nil, err
		}
		for i, item := range items {
			item.File.Sum = sums[i]
		}
	}
	m := manifest.Manifest{App: d.newer.m.App, Plain: true, Files: slices.Clone(d.newer.m.Files), Bases: []manifest.Base{d.base}}
	for i := range m.Files {
		m.Files[i].Sum = nil
	}
	for _, w := range d.base.Writes {
		m.Files[w.File].Sum = d.newer.m.Files[w.File].Sum
	}
	var text bytes.Buffer
	err := m.Encode(&text)
	return text.Bytes(), err
}

// deletes returns the regular files that the new pack lacks.
func (d *differ) deletes() (paths []string) {
	for _, f := range d.base.Old {
		if f.Kind == manifest.Regular && d.newer.Pack.Lookup(f.Path) == nil {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

func (d *differ) operation(path string) lcp.Operation {
	if d.older.Pack.Lookup(path) != nil {
		return lcp.Modify
	}
	return lcp.Create
}

func (d *differ) copyEntries(w *lcp.Writer, items []payload.Item) error {
	d.Progress.start("Writing", 0)
	for _, item := range items {
		entry, err := d.newer.entry(item.File.Path)
		if err != nil {
			return err
		}
		e, stored, err := entry.OpenRaw()
		if err != nil {
			return inFile(d.New, err)
		}
		e.Op = d.operation(e.Path)
		if err := w.AddRaw(e, interruptible{d.ctx, stored}); err != nil {
			return err
		}
	}
	return nil
}
