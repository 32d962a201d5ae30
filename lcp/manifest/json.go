package manifest

import (
	"fmt"
	"io"
	"slices"

	"github.com/stubsmith/stubsmith/lcp/document"
)

// Encode writes m as JSON.
func (m *Manifest) Encode(w io.Writer) error {
	short := *m
	short.Bases = slices.Clone(m.Bases)
	for i := range short.Bases {
		writes := slices.Clone(short.Bases[i].Writes)
		for j := range writes {
			writes[j].Extents = openEnded(writes[j].Extents)
		}
		short.Bases[i].Writes = writes
	}
	return document.Write(w, Format, short.fields()...)
}

// Decode reads a manifest, and checks that it is whole and safe to act on.
func Decode(r io.Reader) (*Manifest, error) {
	m := new(Manifest)
	if err := document.Read(r, Format, m.fields()...); err != nil {
		return nil, err
	}
	if err := m.check(); err != nil {
		return nil, err
	}
	return m, nil
}

// DecodeApp reads only the start of a manifest, in a time that does not depend
// on the number of its files.
func DecodeApp(r io.Reader) (*App, error) {
	app := new(App)
	if err := document.Read(r, Format, document.Value("app", app)); err != nil {
		return nil, err
	}
	return app, nil
}

func (m *Manifest) fields() []document.Field {
	return []document.Field{
		document.Value("app", &m.App),
		document.Value("uninstaller", &m.Uninstaller),
		document.Value("plain", &m.Plain),
		document.List("files", len(m.Files), m.row, m.addRow),
		document.Value("blocks", &m.Blocks),
		document.Value("bases", &m.Bases),
	}
}

func (m *Manifest) row(i int) any {
	f := m.Files[i]
	f.Extents = openEnded(f.Extents)
	return &f
}

func (m *Manifest) addRow(decode func(any) error) error {
	if len(m.Files) == MaxFiles {
		return fmt.Errorf("more than %d files", MaxFiles)
	}
	var f File
	if err := decode(&f); err != nil {
		return err
	}
	// The decoder leaves room to grow, which in a long list adds up.
	f.Sum, f.Extents = slices.Clone(f.Sum), slices.Clone(f.Extents)
	m.Files = append(m.Files, f)
	return CheckPath(f.Path, "")
}

// openEnded drops the size of the last extent, which the file's size implies.
func openEnded(extents []Extent) []Extent {
	extents = slices.Clone(extents)
	if len(extents) > 0 {
		extents[len(extents)-1].Size = 0
	}
	return extents
}
