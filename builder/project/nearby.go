package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// usualNames are the names under which a project file is found unasked.
func usualNames() []string { return []string{FileName, "stubsmith.yml"} }

// Find returns the project file in dir, or "".
func Find(dir string) string {
	for _, name := range usualNames() {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// SourceOf returns the folder that holds dir's release: the source of its project
// file, or else dir itself.
func SourceOf(dir string) (string, error) {
	file := Find(dir)
	if file == "" {
		return dir, nil
	}
	p, err := readSketch(file)
	return p.Source, err
}

// readSketch reads the source, the main program and the sign command of a project
// that is not being built, and so may have faults or unset variables. The project is
// never nil. Only a fault in its source is an error.
func readSketch(file string) (*Project, error) {
	p := &Project{file: file, Dir: filepath.Dir(file), Source: filepath.Dir(file), paths: map[string]int{}}
	var keys struct{ Source, Launch, Sign yaml.Node }
	if text, err := readText(file); err == nil {
		if root, _ := parseYAML(text); root != nil {
			_ = root.Decode(&keys) // it takes the keys that fit
		}
	}
	root := value{decoder: &decoder{project: p}}
	if !keys.Source.IsZero() && !isNull(&keys.Source) {
		p.Source = root.child(&keys.Source, "source").diskPath()
	}
	err := root.decoder.err()
	p.App.Launch = root.child(&keys.Launch, "launch").releasePath()
	p.Sign = list(root.child(&keys.Sign, "sign"), value.escaped)
	return p, err
}

// sketchesIn returns the project files in dir: those of a usual name, and any
// YAML file with a sign command.
func sketchesIn(dir string) (found []*Project) {
	entries, _ := os.ReadDir(dir) // scanning reports a folder that cannot be read
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if kind := filepath.Ext(name); kind != ".yaml" && kind != ".yml" || entry.Type()&^os.ModeSymlink != 0 {
			continue
		}
		p, _ := readSketch(filepath.Join(dir, entry.Name())) // its keys are private all the same
		if slices.Contains(usualNames(), name) || strings.Contains(strings.Join(p.Sign, " "), "{in}") {
			found = append(found, p)
		}
	}
	return found
}
