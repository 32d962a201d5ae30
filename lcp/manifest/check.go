package manifest

import (
	"errors"
	"fmt"
	"slices"
)

// check validates a decoded manifest, and fills in the sizes that its JSON
// leaves out.
func (m *Manifest) check() error {
	if err := CheckFiles(m.Files, &m.App); err != nil {
		return err
	}
	for i, b := range m.Blocks {
		if b.Size <= 0 || !b.Sum.Whole() || b.Coding != Delta && b.Size > MaxBlockSize {
			return fmt.Errorf("block %d has an impossible size or checksum", i)
		}
	}
	for i := range m.Bases {
		if err := m.checkBase(&m.Bases[i]); err != nil {
			return fmt.Errorf("update from %s: %w", m.Bases[i].Version, err)
		}
	}
	if len(m.Bases) > 0 {
		return nil
	}
	for i := range m.Files {
		if err := m.checkContent(&m.Files[i], m.Files[i].Extents); err != nil {
			return err
		}
	}
	return nil
}

func (m *Manifest) checkBase(b *Base) error {
	old := map[Key]bool{}
	for i := range b.Old {
		old[b.Old[i].Key()] = true
	}
	written, used := map[int]bool{}, map[int]bool{}
	for _, w := range b.Writes {
		if w.File < 0 || w.File >= len(m.Files) || written[w.File] {
			return fmt.Errorf("file %d is not in the release, or is written twice", w.File)
		}
		written[w.File] = true
		if err := m.checkContent(&m.Files[w.File], w.Extents); err != nil {
			return err
		}
		for _, e := range w.Extents {
			used[e.Block] = true
		}
	}
	for i := range used {
		block := &m.Blocks[i]
		unlisted := func(path string) bool { return !old[Key{"", path}] && !old[Key{block.Component, path}] }
		if slices.ContainsFunc(block.Reads, unlisted) {
			return fmt.Errorf("block %d reads a file that is not listed", i)
		}
	}
	for i := range b.Old {
		if err := checkFile(&b.Old[i], m.App.Target); err != nil {
			return err
		}
	}
	return nil
}

// checkContent checks that the extents add up to f, within their blocks.
func (m *Manifest) checkContent(f *File, extents []Extent) error {
	if f.Kind == Regular && !f.Sum.Whole() {
		return fmt.Errorf("%q has no SHA-256", f.Path)
	}
	if m.Plain && len(extents) == 0 {
		return nil
	}
	left := f.Size
	for i := range extents {
		e := &extents[i]
		if i == len(extents)-1 && e.Size == 0 {
			e.Size = left
		}
		if e.Block < 0 || e.Block >= len(m.Blocks) || e.Size <= 0 || e.Size > left || e.Offset < 0 ||
			e.Offset > m.Blocks[e.Block].Size-e.Size {
			return fmt.Errorf("%q has an extent outside its block", f.Path)
		}
		if owner := m.Blocks[e.Block].Component; owner != "" && owner != f.Component {
			return fmt.Errorf("%q takes data from the component %q", f.Path, owner)
		}
		left -= e.Size
	}
	if left != 0 {
		return fmt.Errorf("%q has %d bytes in no extent", f.Path, left)
	}
	return nil
}

// maxFileSize keeps sums of sizes far from overflow.
const maxFileSize = 1 << 42

// checkFile checks what can be known of f alone.
func checkFile(f *File, target Target) error {
	if err := CheckPath(f.Path, target); err != nil {
		return err
	}
	var problem error
	switch {
	case f.Kind != Regular && f.Kind != Folder && f.Kind != Link:
		problem = fmt.Errorf("is of the unknown kind %q", f.Kind)
	case f.Size < 0 || f.Size > maxFileSize || f.Kind != Regular && f.Size != 0:
		problem = errors.New("has an impossible size; a file may have 4 TiB")
	case f.Mode > 0o7777:
		problem = errors.New("has an impossible mode")
	case (f.Kind == Link) != (f.Target != ""):
		problem = errors.New("is a link without a target, or the reverse")
	case f.Kind == Link && target.Windows():
		problem = errors.New("is a link, and a Windows release has none")
	case f.Bundled() && f.Kind != Regular:
		problem = errors.New("is bundled, but is not a file")
	default:
		return nil
	}
	return fmt.Errorf("%q %w", f.Path, problem)
}
