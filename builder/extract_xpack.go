package builder

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/stubsmith/stubsmith/builder/xpack"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

func (e *extractor) stageForeign(name string, exe *xpack.Exe) error {
	e.stage.KeepTimes = false // neither format has any
	if exe.Setup != nil {
		return e.stageXPack(exe.Setup)
	}
	if len(e.Components) > 0 {
		return fmt.Errorf("%s has no components", name)
	}
	return inFile(name, e.stageXPatch(name, exe.Patch))
}

func foreignFile(path string, size int64) *manifest.File {
	return &manifest.File{Path: path, Size: size, Mode: 0o644}
}

func (e *extractor) stageXPack(setup *xpack.Setup) error {
	selection, err := setup.Select(e.Components)
	if err != nil {
		return err
	}
	if err := setup.CheckParts(e.ctx); err != nil {
		return err
	}
	var files []xpack.File
	var total int64
	for _, f := range setup.Installed(selection) {
		if e.wanted(f.Path) {
			files, total = append(files, f), total+f.Size
		}
	}
	advance := e.Progress.start("Extracting", total)
	return setup.Walk(e.ctx, files, func(f xpack.File, content io.Reader) error {
		defer advance(f.Size)
		return e.put(foreignFile(f.Path, f.Size), false, content)
	})
}

func (e *extractor) stageXPatch(name string, p *xpack.Patch) error {
	var err error
	switch {
	case e.File != "" && (e.Raw || p.Form != xpack.SingleFile):
		return errors.New("--file is for applying a JojoDiff patch of a single file")
	case e.Raw:
		err = e.stageRaw(name, p)
	case p.Form == xpack.Opaque && p.Engine == "hdiffpatch":
		return errors.New("it holds an HDiffPatch container, which hpatchz applies: write it out with `extract --raw`, then run `hpatchz OLD CONTAINER NEW`")
	case p.Form == xpack.Opaque:
		return fmt.Errorf("it needs the patch engine %q: `extract --raw` writes out its data", p.Engine)
	case e.NoOverwrite:
		return errors.New("a patch cannot be applied without overwriting")
	case p.Form == xpack.Container:
		err = e.stageChanges(p, p.Changes)
	case e.File == "":
		return errors.New("it patches a single file: name that with --file")
	default:
		err = e.stageChanges(p, []xpack.Change{p.Single(filepath.Base(e.File))})
	}
	if err != nil {
		return err
	}
	e.stage.NextLayer()
	return e.stageChanges(p, p.Extras)
}

func (e *extractor) stageRaw(name string, p *xpack.Patch) error {
	suffix := map[xpack.Form]string{xpack.Container: ".pfmd", xpack.SingleFile: ".jdf", xpack.Opaque: ".diff"}[p.Form]
	if p.Engine == "hdiffpatch" {
		suffix = ".hdiff"
	}
	name = strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)) + suffix
	e.result.RawPath = filepath.Join(e.Dir, name)
	return e.put(foreignFile(name, p.Data().Size()), false, p.Data())
}

// stageChanges reads the old files before it deletes any: where letter case
// does not count, one may be deleted under another spelling.
func (e *extractor) stageChanges(p *xpack.Patch, changes []xpack.Change) error {
	var deleted []string
	for _, c := range changes {
		var err error
		switch {
		case !e.wanted(c.Path):
		case c.Op == lcp.Delete:
			deleted = append(deleted, c.Path)
		case c.Op == lcp.Modify:
			err = e.patchFile(p, c)
		case !e.kept(foreignFile(c.Path, 0)):
			err = e.writeChange(p, c, foreignFile(c.Path, c.StoredSize), nil)
		}
		if err != nil {
			return err
		}
	}
	for _, path := range deleted {
		e.result.Deleted++
		if err := e.stage.Delete(&manifest.File{Path: path}); err != nil {
			return err
		}
	}
	return nil
}

func (e *extractor) patchFile(p *xpack.Patch, c xpack.Change) error {
	place, err := e.stage.Current(c.Path)
	if err != nil {
		return err
	}
	if place == "" {
		return fmt.Errorf("it changes %s, and %s has no such file (links are not followed)", c.Path, e.Dir)
	}
	local, err := os.Open(place)
	if err != nil {
		return err
	}
	defer local.Close()
	info, err := local.Stat()
	if err != nil {
		return err
	}
	old := io.NewSectionReader(local, 0, info.Size())
	if err := p.CheckOld(e.ctx, c, old); err != nil {
		return err
	}
	return e.writeChange(p, c, &manifest.File{Path: c.Path, Mode: manifest.ModeOf(info) & 0o777}, old)
}

func (e *extractor) writeChange(p *xpack.Patch, c xpack.Change, f *manifest.File, old *io.SectionReader) error {
	e.result.Written++
	return e.stage.Write(f, func(w io.Writer) error { return p.Write(e.ctx, w, c, old) })
}
