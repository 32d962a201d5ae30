package builder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// gatherer collects a project's files from all their sources.
type gatherer struct {
	ctx     context.Context
	project *project.Project
	output  string
	options scan.Options
}

// newGatherer returns a gatherer that passes over the project's private files,
// and over the outputs of earlier runs.
func newGatherer(ctx context.Context, p *project.Project, output string) *gatherer {
	omit := slices.Concat(p.Private(), earlierOutputs(output, p.App.ID))
	return &gatherer{ctx, p, output, scan.Options{Target: p.App.Target, Exclude: p.Exclude, Omit: omit}}
}

// all returns the release that the project describes, not yet finished.
func (g *gatherer) all() ([]scan.File, error) {
	files, err := g.source(g.project.Source)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(files, func(f scan.File) bool { return f.Kind != manifest.Folder }) && len(g.project.Parts)+len(g.project.ExtraFiles) == 0 {
		return nil, fmt.Errorf("the folder %s is empty: it has no files to install", g.project.Source)
	}
	for _, c := range g.project.App.Components {
		if dir := g.project.Parts[c.ID].Source; dir != "" {
			own, err := scan.Folder(g.ctx, dir, g.options)
			if err != nil {
				return nil, fmt.Errorf("component %s: %w", c.ID, err)
			}
			files = append(files, placed(own, ".", c.ID)...)
		}
	}
	extras, err := g.extras()
	if err != nil {
		return nil, err
	}
	bundle, err := g.bundle()
	return slices.Concat(files, extras, bundle), err
}

// source lists a main folder.
func (g *gatherer) source(dir string) ([]scan.File, error) {
	// A component's own folder may lie inside the main one.
	options := g.options
	for _, part := range g.project.Parts {
		if part.Source != "" {
			options.Omit = append(slices.Clone(options.Omit), part.Source)
		}
	}
	files, err := scan.Folder(g.ctx, dir, options)
	if err != nil {
		return nil, err
	}
	return g.assign(withoutOutputFolders(files, g.output))
}

// assign gives components the files, sorted by path, that they match.
func (g *gatherer) assign(files []scan.File) ([]scan.File, error) {
	var problems []error
	for _, c := range g.project.App.Components {
		for i := range files {
			f := &files[i]
			if !scan.Match(g.project.Parts[c.ID].Files, f.Path, g.options.Target) {
				continue
			}
			if f.Component != "" && f.Kind != manifest.Folder {
				problems = append(problems, fmt.Errorf("%q matches the files of both %q and %q", f.Path, f.Component, c.ID))
			}
			f.Component = c.ID
		}
	}
	return withoutHollowFolders(files), errors.Join(problems...)
}

// withoutHollowFolders gives each folder of the base that holds only components'
// files to those components, so that it is not installed empty.
func withoutHollowFolders(files []scan.File) []scan.File {
	users := map[string][]string{}
	var kept []scan.File
	for _, f := range slices.Backward(files) {
		owners := users[f.Path]
		if len(owners) == 0 {
			owners = []string{f.Component}
		} else if slices.Contains(owners, "") {
			owners = []string{""}
		}
		parent := manifest.Parent(f.Path)
		for _, f.Component = range owners {
			if kept = append(kept, f); !slices.Contains(users[parent], f.Component) {
				users[parent] = append(users[parent], f.Component)
			}
		}
	}
	return kept
}

// placed moves files below dest, and into a component.
func placed(files []scan.File, dest, component string) []scan.File {
	for i := range files {
		files[i].Path, files[i].Component = path.Join(dest, files[i].Path), component
	}
	return files
}

func (g *gatherer) extras() ([]scan.File, error) {
	var files []scan.File
	for _, extra := range g.project.ExtraFiles {
		more, err := g.extra(extra)
		if err != nil {
			return nil, fmt.Errorf("extra_files: %w", err)
		}
		files = append(files, more...)
	}
	return files, nil
}

func (g *gatherer) extra(extra project.ExtraFile) ([]scan.File, error) {
	if info, err := os.Stat(extra.Source); err == nil && info.IsDir() {
		files, err := scan.Folder(g.ctx, extra.Source, g.options)
		return placed(files, extra.Dest, extra.Component), err
	}
	f, err := scan.One(extra.Source, extra.Dest, g.options.Target)
	f.Component = extra.Component
	return []scan.File{f}, err
}

func (g *gatherer) bundle() ([]scan.File, error) {
	var files []scan.File
	for _, source := range g.project.Bundle {
		f, err := scan.One(source, manifest.BundleDir+"/"+filepath.Base(source), g.options.Target)
		if err != nil {
			return nil, fmt.Errorf("bundle: %w", err)
		}
		f.Mode = 0o755
		files = append(files, f)
	}
	return files, nil
}

// finish makes files a release of app: sorted, with every folder listed once and
// the keep patterns applied. It checks the names, and sets app's sizes.
func finish(files []scan.File, app *manifest.App) ([]scan.File, error) {
	files = withFolders(files)
	markKept(files, app)
	if err := manifest.CheckFiles(rows(files), app); err != nil {
		return nil, fmt.Errorf("these names will not work for %s:\n%w", app.Target, err)
	}
	app.Components, app.Size = slices.Clone(app.Components), sizeIn(files, "")
	for i := range app.Components {
		app.Components[i].Size = sizeIn(files, app.Components[i].ID)
	}
	return files, errors.Join(checkComponents(files, app), checkReferences(files, app))
}

// markKept applies app's keep patterns.
func markKept(files []scan.File, app *manifest.App) {
	for i := range files {
		f := &files[i]
		f.Keep = f.Kind != manifest.Folder && !f.Bundled() && (f.Keep || scan.Match(app.Keep, f.Path, app.Target))
	}
}

// withFolders sorts files, and lists each folder once for the base, or else
// once for each component that needs it.
func withFolders(files []scan.File) []scan.File {
	listed, inBase := map[manifest.Key]bool{}, map[string]bool{}
	for _, f := range files {
		inBase[f.Path] = inBase[f.Path] || f.Kind == manifest.Folder && f.Component == ""
	}
	files = slices.DeleteFunc(files, func(f scan.File) bool {
		twice := f.Kind == manifest.Folder && (listed[f.Key()] || f.Component != "" && inBase[f.Path])
		listed[f.Key()] = true
		return twice
	})
	for _, f := range manifest.WithFolders(rows(files)) {
		if !listed[f.Key()] {
			files = append(files, scan.File{File: f})
		}
	}
	slices.SortStableFunc(files, func(a, b scan.File) int { return a.Key().Compare(b.Key()) })
	return files
}

func rows(files []scan.File) []manifest.File {
	list := make([]manifest.File, len(files))
	for i := range files {
		list[i] = files[i].File
	}
	return list
}

func sizeIn(files []scan.File, component string) (size int64) {
	for i := range files {
		if f := &files[i]; f.Component == component && !f.Bundled() {
			size += f.Size
		}
	}
	return size
}

// checkComponents catches a pattern with a slip in it, whose files would
// otherwise go to everyone.
func checkComponents(files []scan.File, app *manifest.App) error {
	var problems []error
	for _, c := range app.Components {
		if !slices.ContainsFunc(files, func(f scan.File) bool { return f.Component == c.ID }) && len(c.Requires) == 0 {
			problems = append(problems, fmt.Errorf("component %q has no files: check its source and its patterns", c.ID))
		}
	}
	return errors.Join(problems...)
}

// checkReferences makes sure that the settings name files of the release, and
// gives them the files' own spelling.
func checkReferences(files []scan.File, app *manifest.App) error {
	var problems []error
	resolve := func(setting string, name *string, folder bool) {
		i := slices.IndexFunc(files, func(f scan.File) bool {
			return app.Target.Fold(f.Path) == app.Target.Fold(*name) && (f.Kind == manifest.Folder) == folder
		})
		if i < 0 {
			problems = append(problems, fmt.Errorf("%s names %q, which is not in the release", setting, *name))
		} else {
			*name = files[i].Path
		}
	}
	if app.Launch != "" {
		resolve("launch", &app.Launch, false)
	}
	app.Path = slices.Clone(app.Path)
	for i, dir := range app.Path {
		if dir != "." {
			resolve("path", &app.Path[i], true)
		}
	}
	return errors.Join(problems...)
}
