package project

import (
	"fmt"
	"path/filepath"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Load reads a project file, and reports all of its faults at once, each with
// its line. What flags may supply can still be missing: see Project.Complete.
func Load(path string, flags Overrides) (*Project, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return parse(text, path, flags)
}

func parse(text, path string, flags Overrides) (*Project, error) {
	p := New(flags)
	p.file, p.Dir, p.paths = path, filepath.Dir(path), map[string]int{}
	root, err := parseYAML(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	d := &decoder{project: p}
	if root != nil {
		d.readProject(value{decoder: d, node: root, label: "the project file"})
	}
	if err := d.err(); err != nil {
		return nil, err
	}
	return p, nil
}

func (d *decoder) readProject(root value) {
	p, app := d.project, &d.project.App
	p.keys = root.object(fields{
		"name":        unless(app.Name != "", func(v value) { app.Name = v.checked(checkName) }),
		"version":     unless(app.Version != "", func(v value) { app.Version = v.checked(checkVersion) }),
		"target":      unless(app.Target != "", func(v value) { app.Target = readTarget(v) }),
		"source":      unless(p.Source != "", func(v value) { p.Source = v.diskPath() }),
		"id":          func(v value) { app.ID = v.checked(checkID) },
		"publisher":   func(v value) { app.Publisher = v.prose() },
		"description": func(v value) { app.Description = v.prose() },
		"copyright":   func(v value) { app.Copyright = v.prose() },
		"url":         func(v value) { app.URL = v.checked(checkURL) },
		"license":     func(v value) { app.License = readLicense(v) },
		"icon":        func(v value) { p.Icon = v.diskPath() },
		"backdrop":    func(v value) { p.Backdrop = v.diskPath() },

		"exclude":     func(v value) { p.Exclude = list(v, value.pattern) },
		"keep":        func(v value) { app.Keep = list(v, value.pattern) },
		"extra_files": func(v value) { p.ExtraFiles = list(v, readExtraFile) },
		"components":  d.readComponents,
		"bundle":      func(v value) { p.Bundle = readBundle(v) },

		"scope":      func(v value) { app.Scope = manifest.Scope(v.oneOf("user", "machine", "choose")) },
		"launch":     func(v value) { app.Launch = v.checkedPath(checkNotTop) },
		"shortcuts":  func(v value) { app.Shortcuts = readShortcuts(v) },
		"registry":   func(v value) { app.Registry = list(v, readRegistryValue) },
		"file_types": func(v value) { app.FileTypes = list(v, readFileType) },
		"protocols":  func(v value) { app.Protocols = list(v, readProtocol) },
		"path":       func(v value) { app.Path = list(v, value.releasePath) },
		"locate":     func(v value) { app.Locate = list(v, readLocation) },
		"hooks":      func(v value) { app.Hooks = readHooks(v) },
		"sign":       func(v value) { p.Sign = readSign(v) },
	})
}

// unless returns read, or if a flag overrides its key, a reader that does nothing.
func unless(overridden bool, read func(value)) func(value) {
	if overridden {
		return func(value) {}
	}
	return read
}

func readTarget(v value) manifest.Target {
	var names []string
	for _, target := range manifest.Targets() {
		names = append(names, string(target))
	}
	return manifest.Target(v.oneOf(names...))
}
