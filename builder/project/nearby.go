package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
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
func SourceOf(dir string) string {
	source := os.ExpandEnv(strings.ReplaceAll(readSketch(Find(dir)).Source, `\`, "/"))
	if filepath.IsAbs(source) {
		return source
	}
	return filepath.Join(dir, source)
}

// sketch is a little of a project that is not being built, and so may have
// faults or unset variables.
type sketch struct {
	file   string
	Source string
	Sign   []string
}

func readSketch(file string) sketch {
	s := sketch{file: file}
	if text, err := readText(file); err == nil {
		if root, _ := parseYAML(text); root != nil {
			_ = root.Decode(&s) // it takes the keys that fit
		}
	}
	for i, arg := range s.Sign {
		s.Sign[i] = os.ExpandEnv(arg)
	}
	return s
}

// sketchesIn returns the project files in dir: those of a usual name, and any
// YAML file with a sign command.
func sketchesIn(dir string) (found []sketch) {
	entries, _ := os.ReadDir(dir) // scanning reports a folder that cannot be read
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if kind := filepath.Ext(name); kind != ".yaml" && kind != ".yml" || entry.Type()&^os.ModeSymlink != 0 {
			continue
		}
		s := readSketch(filepath.Join(dir, entry.Name()))
		if slices.Contains(usualNames(), name) || strings.Contains(strings.Join(s.Sign, " "), "{in}") {
			found = append(found, s)
		}
	}
	return found
}
