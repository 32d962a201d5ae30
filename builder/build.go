package builder

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/builder/solid"
	"github.com/stubsmith/stubsmith/builder/stamp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// Options say how a setup or a patch is written.
type Options struct {
	// Output is the exe's path. If it is empty, the name comes from the app.
	Output string
	Level  block.Level
	// Plain writes one entry for each file, which any LCP reader can extract.
	Plain bool
	// Split, if above zero, puts the pack beside the exe in chunks of that size.
	Split int64
	// Stub, if set, is used in place of the target's own, such as a debug build.
	Stub     []byte
	Progress Progress
}

// Result describes what was written.
type Result struct {
	App manifest.App
	// Paths lists the exe, and then its sidecars.
	Paths []string
	// Files and Size describe the release, and Written the output, of which
	// Stub is the program.
	Files               int
	Size, Written, Stub int64
	// Warnings name what is most likely a slip, but may be meant.
	Warnings []string
}

// Build writes the installer for a project. The output gets its name only once
// it has been read back whole.
func Build(ctx context.Context, p *project.Project, opt Options) (result *Result, err error) {
	if err := p.Complete(); err != nil {
		return nil, err
	}
	opt.Output = cmp.Or(opt.Output, defaultName(&p.App, p.App.Version+"-setup"))
	r, err := projectRelease(newGatherer(ctx, p, opt.Output))
	if err != nil {
		return nil, err
	}
	a, err := newAssembly(ctx, p, opt)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, a.close()) }()
	if err := a.prepareStub(r); err != nil {
		return nil, err
	}
	files := regular(r.files)
	advance := opt.Progress.start("Compressing", sizeOf(files))
	if opt.Plain {
		err = a.addPlain(files, advance, nil)
	} else {
		err = a.addSolid(files, advance)
	}
	if err != nil {
		return nil, err
	}
	a.manifest.Files = rows(r.files)
	return a.finish(r, func(pkg *payload.Package, m *manifest.Manifest) error {
		request := payload.Request{Items: payload.Items(m, nil, nil), Progress: opt.Progress.start("Checking", sizeOf(files))}
		_, err := pkg.Sums(ctx, request)
		return err
	})
}

func defaultName(app *manifest.App, suffix string) string {
	name := project.FileStem(app.Name) + "-" + project.FileStem(suffix)
	if app.Target.Windows() {
		name += ".exe"
	}
	return name
}

// projectRelease lists and checks the release that a project describes.
func projectRelease(g *gatherer) (*release, error) {
	r := &release{app: g.project.App}
	files, err := g.all()
	if err != nil {
		return nil, err
	}
	if !r.app.Target.Windows() {
		if err := scan.MarkPrograms(files); err != nil {
			return nil, err
		}
	}
	if r.files, err = finish(files, &r.app); err != nil {
		return nil, err
	}
	r.advise(g.project)
	return r, r.brand(g.project)
}

// brand gives the release the project's pictures, where it has none of its own.
func (r *release) brand(p *project.Project) (err error) {
	if p.Icon != "" && r.icon == nil && r.app.Icon == nil {
		if r.icon, err = stamp.LoadIcon(p.Icon); err != nil {
			return err
		}
	}
	if p.Backdrop != "" && r.backdrop == nil && r.app.Target.Windows() {
		if r.backdrop, err = stamp.Backdrop(p.Backdrop); err != nil {
			return err
		}
	}
	if !r.app.Target.Windows() && r.app.Launch != "" && r.app.Icon == nil {
		if r.icon == nil {
			r.icon = stamp.DefaultIcon()
		}
		r.app.Icon, err = r.icon.PNG()
	}
	return err
}

func regular(files []scan.File) []*scan.File {
	var list []*scan.File
	for i := range files {
		if files[i].Kind == manifest.Regular {
			list = append(list, &files[i])
		}
	}
	return list
}

// namedLike returns where those files are on disk that could be the one at path.
func namedLike(path string, files []scan.File) (paths []string) {
	for i := range files {
		if strings.EqualFold(filepath.Base(files[i].Disk), filepath.Base(path)) {
			paths = append(paths, files[i].Disk)
		}
	}
	return paths
}

func sizeOf(files []*scan.File) (size int64) {
	for _, f := range files {
		size += f.Size
	}
	return size
}

func inputOf(f *scan.File) block.Input { return block.Input{Path: f.Path, Disk: f.Disk, Size: f.Size} }

// addSolid packs the files into blocks, and sets their sums and extents.
func (a *assembly) addSolid(files []*scan.File, advance func(int64)) (err error) {
	if a.Level == block.Max {
		if files, err = a.addArchives(files, advance); err != nil {
			return err
		}
	}
	inputs := make([]solid.Input, len(files))
	for i, f := range files {
		inputs[i] = solid.Input{Input: inputOf(f), Component: f.Component}
	}
	places, err := solid.Pack(a.ctx, inputs, solid.Options{Level: a.Level, Progress: advance}, a.addBlock)
	for i, place := range places {
		files[i].Sum, files[i].Extents = place.Sum, place.Extents
	}
	return err
}
