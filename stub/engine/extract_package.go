package engine

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// Package stages, as a layer, those files of a package that pick accepts, and the
// deletion of the dropped ones. base is nil for a full release.
func (x *Extraction) Package(pkg *payload.Package, base *manifest.Base, dropped []*manifest.File, pick func(*manifest.File) bool, progress func(int64)) error {
	m, err := pkg.Manifest()
	if err != nil {
		return err
	}
	x.NextLayer()
	request := payload.Request{Items: payload.Items(m, base, pick), Progress: progress}
	shapes := slices.DeleteFunc(pointers(m.Files), func(f *manifest.File) bool { return !pkg.HasManifest() || !pick(f) })
	if base != nil {
		old, err := x.oldFiles(base, payload.Reads(m, request.Items))
		if err != nil {
			return err
		}
		for _, f := range dropped {
			if err := x.Delete(f); err != nil {
				return err
			}
		}
		request.Old = func(key manifest.Key) string { return old[key.Path] }
		written := map[*manifest.File]bool{}
		for _, w := range base.Writes {
			written[&m.Files[w.File]] = true
		}
		shapes = slices.DeleteFunc(shapes, func(f *manifest.File) bool { return f.Kind == manifest.Link && !written[f] })
	}
	return x.fill(pkg, shapes, request)
}

// fill stages the folders and links among shapes, and the requested files.
func (x *Extraction) fill(pkg *payload.Package, shapes []*manifest.File, request payload.Request) error {
	for _, f := range shapes {
		if f.Kind != manifest.Regular {
			if err := x.Add(f); err != nil {
				return err
			}
		}
	}
	request.Sink = func(i int, again bool) (payload.Output, error) { return x.Create(request.Items[i].File, again) }
	return pkg.Write(x.run.ctx, request)
}

// oldFiles finds and checks the files that a solid patch reads.
func (x *Extraction) oldFiles(base *manifest.Base, reads []manifest.Key) (map[string]string, error) {
	places := map[string]string{}
	for _, f := range readFiles(base, reads) {
		place, err := x.Current(f.Path)
		var sum manifest.Sum
		if place != "" {
			relative, _ := filepath.Rel(x.run.disk.native, place) // place lies below it
			sum, err = x.run.disk.hash(filepath.ToSlash(relative), anySize, func(int) error { return x.run.ctx.Err() })
		}
		if err != nil {
			return nil, err
		}
		if !sum.Matches(f.Sum) {
			return nil, failf(WrongInstall, "this patch needs %s of version %s, which %s lacks or has changed", f.Path, base.Version, x.run.disk.root)
		}
		places[f.Path] = place
	}
	return places, nil
}

// Extract only unpacks a setup's base and these components into opt.Dir. With no
// receipt to say what is ours, it changes nothing that is there.
func Extract(ctx context.Context, opt Options, pkg *payload.Package, components []string) (report Report, err error) {
	m, err := pkg.Manifest()
	if err != nil {
		return report, err
	}
	progress := &meter{ctx: ctx, report: opt.Progress}
	chosen := slices.DeleteFunc(pointers(m.Files), func(f *manifest.File) bool { return !f.In(components) || f.Bundled() })
	shapes, err := absentFrom(opt.Dir, m.App.Target, chosen, progress)
	if err != nil {
		return report, err
	}
	var items []payload.Item
	for _, f := range shapes {
		if f.Kind == manifest.Regular {
			items, report.Written = append(items, payload.Item{File: f, Extents: f.Extents}), append(report.Written, f.Path)
		}
	}
	report.To, report.Bytes = m.App.Version, sizeOfItems(items)
	if err := errors.Join(pkg.Check(items), checkSpace(opt.Dir, func(int64) int64 { return report.Bytes })); err != nil || opt.DryRun {
		return report, err
	}
	x, err := NewExtraction(ctx, opt.Dir)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, x.Close()) }()
	progress.start(Writing, report.Bytes)
	if err := x.fill(pkg, shapes, payload.Request{Items: items, Progress: progress.count}); err != nil {
		return report, err
	}
	return report, x.Commit()
}

// absentFrom returns the files that dir lacks. One that it has with other content is an error.
func absentFrom(dir string, target manifest.Target, files []*manifest.File, meter *meter) ([]*manifest.File, error) {
	d, err := newDisk(dir)
	if err != nil {
		return nil, err
	}
	s := newSurvey(d, target)
	differing, err := s.differing(files, meter)
	if i := slices.IndexFunc(differing, func(f *manifest.File) bool { return s.at(f.Path) != nil }); err == nil && i >= 0 {
		err = failf(Failed, "%s is there already, with other content; extract into an empty folder", d.name(differing[i].Path))
	}
	return differing, err
}
