package project

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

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

// parseYAML returns the file's one document, or nil if it has none.
func parseYAML(text string) (*yaml.Node, error) {
	parser := yaml.NewDecoder(strings.NewReader(text))
	var root *yaml.Node
	for {
		var document yaml.Node
		switch err := parser.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(text, err)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, fmt.Errorf(`line %d: a second document starts here; remove the "---"`, document.Line)
		default:
			root = document.Content[0]
		}
	}
}

var yamlError = regexp.MustCompile(`^yaml: (line \d+: )?(unknown anchor|.*)`)

// syntaxError adds the likely cure to the YAML parser's complaint. It drops an
// unknown anchor's name, which may be a password that starts with a star.
func syntaxError(text string, err error) error {
	parts := yamlError.FindStringSubmatch(err.Error())
	if parts == nil {
		return err
	}
	problem := parts[2]
	hint := `check the indentation, and put quotes around a value that starts with * or {, that holds ": ", or that holds a brace inside [ ] or { }`
	switch {
	case strings.Contains(problem, "escape") || strings.Contains(problem, "hexdecimal"):
		hint = backslashHint
	case strings.Contains(problem, "anchor") || strings.Contains(problem, "alphabetic"):
		hint = `put quotes around a value that starts with * or &, as in "**/*.pdb"`
	case strings.Contains(problem, "tab") || strings.Contains(problem, "any token") && strings.Contains(text, "\n\t"):
		hint = "indent with spaces, not tabs"
	case strings.Contains(problem, "any token"):
		hint = "put quotes around a value that starts with %, @ or `"
	}
	return fmt.Errorf("%s%s; %s", parts[1], problem, hint)
}
