package builder

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/builder/spool"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// MaxBases is the most releases that one patch updates.
const MaxBases = 64

// Source names an old release: an installer, a pack or a folder.
type Source struct {
	Path string
	// Version is needed for a folder, and overrides a foreign installer's.
	Version string
}

// PatchOptions say what a patch updates, and to what.
type PatchOptions struct {
	Options
	From []Source
	// To is an installer, a pack or a folder.
	To string
	// Base, if set, is the installer or pack of the chain's first release,
	// whose id becomes the patch's parent.
	Base string
	// LoadProject returns the project, with these values in place of its own.
	// A shipped installer supplies them; anything else is described by the
	// project alone. A project that keeps a target for another system may sign the
	// patch, and is refused if it would change the installer's release.
	LoadProject func(shipped project.Overrides) (*project.Project, error)
}

// Patch writes an exe that updates any of the old releases to the new one. The
// output gets its name only once it has rebuilt the new files from each of them.
func Patch(ctx context.Context, opt PatchOptions) (result *Result, err error) {
	if len(opt.From) == 0 || len(opt.From) > MaxBases {
		return nil, fmt.Errorf("a patch updates from 1 to %d releases, not %d", MaxBases, len(opt.From))
	}
	p := &patcher{PatchOptions: opt, ctx: ctx}
	defer func() { err = errors.Join(err, p.close()) }()
	for _, stage := range []func() error{p.openNew, p.openOld, p.compare, p.encode} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	p.assembly.manifest.Files = p.rows()
	for _, b := range p.bases {
		p.assembly.manifest.Bases = append(p.assembly.manifest.Bases, b.row())
	}
	return p.assembly.finish(p.next, p.testApply)
}

// patcher is one call of Patch.
type patcher struct {
	PatchOptions
	ctx      context.Context
	project  *project.Project
	gatherer *gatherer
	assembly *assembly
	cache    *cache
	next     *release
	// otherSystem says that the project is for another system than next, an installer.
	otherSystem bool
	// bases are newest first.
	bases []*base
}

func (p *patcher) close() error {
	err := p.next.close()
	for _, b := range p.bases {
		err = errors.Join(err, b.close())
	}
	if p.assembly != nil {
		err = errors.Join(err, p.assembly.close())
	}
	return err
}

// start begins the output, whose scratch folder also takes the unpacked releases.
func (p *patcher) start() (err error) {
	if p.assembly, err = newAssembly(p.ctx, p.project, p.Options); err != nil {
		return err
	}
	p.cache = &cache{dir: filepath.Join(p.assembly.out.Scratch(), "files"), progress: p.Progress, paths: map[string]string{}}
	inputs := []string{p.To, p.Base}
	for _, from := range p.From {
		inputs = append(inputs, from.Path)
	}
	return p.assembly.out.Protect(withParts(inputs...)...)
}

// compare works out what each base needs, and the patch's lineage.
func (p *patcher) compare() error {
	slices.SortStableFunc(p.bases, func(a, b *base) int {
		if engine.Newer(a.app.Version, b.app.Version) {
			return -1
		}
		return 0
	})
	versions := map[string]string{p.next.app.Version: p.To}
	for _, b := range p.bases {
		if b.compare(p.next); b.identical(p.next) {
			return fmt.Errorf("%s and %s are identical releases: there is nothing to patch", b.path, p.To)
		}
		if other, taken := versions[b.app.Version]; taken {
			return fmt.Errorf("%s and %s are both version %s; each release needs a version of its own", b.path, other, b.app.Version)
		}
		if versions[b.app.Version] = b.path; engine.Newer(b.app.Version, p.next.app.Version) {
			p.next.warn("the patch takes version %s back to %s", b.app.Version, p.next.app.Version)
		}
	}
	header := &p.assembly.header
	header.ParentID, header.ParentVersion = p.bases[0].id, p.bases[0].app.Version
	if p.Base != "" {
		first, err := payload.Open(p.Base)
		if err != nil {
			return err
		}
		defer first.Close()
		if header.ParentID = first.Pack.ID; first.IsPatch() {
			return fmt.Errorf("%s is a patch; --base names the first full release of the chain", p.Base)
		}
	}
	return p.assembly.prepareStub(p.next)
}

// identical reports whether only the version differs. Settings count where both
// releases have them.
func (b *base) identical(next *release) bool {
	if len(b.old) > 0 || slices.ContainsFunc(b.writes, func(w write) bool { return !next.files[w.index].Bundled() }) {
		return false
	}
	return b.app.Target == "" || sameSettings(b.app, next.app)
}

// sameSettings reports whether two apps differ in nothing but their versions.
func sameSettings(a, b manifest.App) bool {
	before, after := manifest.Manifest{App: a}, manifest.Manifest{App: b}
	before.App.Version = after.App.Version
	var x, y bytes.Buffer
	return cmp.Or(before.Encode(&x), after.Encode(&y)) == nil && bytes.Equal(x.Bytes(), y.Bytes())
}

// written returns the regular files that any base writes, in the release's order.
func (p *patcher) written() []*scan.File {
	indexes := map[int]bool{}
	for _, b := range p.bases {
		for _, w := range b.writes {
			indexes[w.index] = true
		}
	}
	var files []*scan.File
	for i := range p.next.files {
		if f := &p.next.files[i]; indexes[i] && f.Kind == manifest.Regular {
			files = append(files, f)
		}
	}
	return files
}

func (p *patcher) encode() error {
	files := p.written()
	if err := p.cache.fetch(p.ctx, p.next, files); err != nil {
		return err
	}
	if p.Plain {
		return p.encodePlain(files)
	}
	d := newDeltas(p)
	for i := range p.bases {
		if err := d.encode(i); err != nil {
			return err
		}
	}
	return nil
}

// encodePlain writes the format's own patch. Deletions come first, so that a
// reader that goes in order can reuse their names.
func (p *patcher) encodePlain(files []*scan.File) error {
	isFile, had := map[string]bool{}, map[string]bool{}
	for _, f := range regular(p.next.files) {
		isFile[f.Path] = true
	}
	for i, b := range p.bases {
		for _, f := range regular(b.files) {
			if _, seen := had[f.Path]; !seen && !isFile[f.Path] {
				p.assembly.add("", spool.Entry{Entry: lcp.Entry{Path: f.Path, Op: lcp.Delete}})
			}
			had[f.Path] = had[f.Path] || i == 0
		}
	}
	return p.assembly.addPlain(files, p.Progress.start("Compressing", sizeOf(files)), func(f *scan.File) lcp.Operation {
		if had[f.Path] {
			return lcp.Modify
		}
		return lcp.Create
	})
}

// rows lists the new release. A file that no base writes needs only enough to
// be recognised.
func (p *patcher) rows() []manifest.File {
	written := map[*scan.File]bool{}
	for _, f := range p.written() {
		written[f] = true
	}
	list := rows(p.next.files)
	for i := range list {
		f := &list[i]
		if f.Extents = nil; f.Kind == manifest.Regular && !written[&p.next.files[i]] {
			f.Sum, f.Time = f.Sum[:manifest.BriefSum], 0
		}
	}
	return list
}

// testApply rebuilds every written file from each base, and checks its SHA-256.
func (p *patcher) testApply(pkg *payload.Package, m *manifest.Manifest) error {
	for i, b := range p.bases {
		request := payload.Request{Items: payload.Items(m, &m.Bases[i], nil), Old: func(key manifest.Key) string { return b.read(key).Disk }}
		var size int64
		for _, item := range request.Items {
			size += item.File.Size
		}
		request.Progress = p.Progress.start("Testing the update from "+b.app.Version, size)
		_, err := pkg.Sums(p.ctx, request)
		if err = cmp.Or(scan.Unchanged(b.files), err); err != nil {
			return err
		}
	}
	return nil
}
