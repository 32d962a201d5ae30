package project

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// readExtraFile reads a path, or an object that has one under "source".
func readExtraFile(v value) (extra ExtraFile) {
	intoFolder := true
	source := func(v value) { extra.Source = v.diskPath() }
	if !v.isObject() {
		source(v)
	} else {
		v.object(fields{
			"source": source,
			"dest": func(v value) {
				extra.Dest = v.releasePath()
				intoFolder = extra.Dest == "." || strings.HasSuffix(v.slashed(), "/")
			},
			"component": func(v value) { extra.Component = v.componentID() },
		}, "source")
	}
	// A folder with a dest is that folder, whether or not a slash follows.
	if intoFolder && (extra.Dest == "" || !isFolder(extra.Source)) {
		extra.Dest = path.Join(extra.Dest, filepath.Base(extra.Source))
	}
	return extra
}

func readBundle(v value) []string {
	lines := map[string]int{}
	return list(v, func(v value) string {
		file := v.diskPath()
		name := strings.ToLower(filepath.Base(file))
		if lines[name] != 0 {
			v.fail("the file on line %d is also named %q; rename one", lines[name], filepath.Base(file))
		}
		lines[name] = v.node.Line
		return file
	})
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// checkFiles reports each path on disk that leads nowhere.
func (p *Project) checkFiles() error {
	paths := append([]string{p.Source, p.Icon, p.Backdrop}, p.Bundle...)
	for _, c := range p.App.Components {
		paths = append(paths, p.Parts[c.ID].Source)
	}
	for _, extra := range p.ExtraFiles {
		paths = append(paths, extra.Source)
	}
	var errs []error
	for _, name := range paths {
		if line := p.paths[name]; line != 0 && len(errs) < maxFaults {
			if err := checkExists(name); err != nil {
				errs = append(errs, p.faultAt(line, err))
			}
		}
	}
	return errors.Join(errs...)
}

func checkExists(name string) error {
	_, err := os.Stat(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if meant, ok := nearestPath(name); ok {
		return fmt.Errorf("%s does not exist; did you mean %s?", name, meant)
	}
	return fmt.Errorf("%s does not exist; a relative path counts from the project file's folder", name)
}

// nearestPath returns the existing path that name is a slip for. Most often the
// two differ in letter case, which went unnoticed on Windows.
func nearestPath(name string) (string, bool) {
	if _, err := os.Stat(name); err == nil || filepath.Dir(name) == name {
		return name, err == nil
	}
	dir, ok := nearestPath(filepath.Dir(name))
	if !ok {
		return "", false
	}
	entries, _ := os.ReadDir(dir) // a folder that cannot be read suggests nothing
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	base, ok := closest(filepath.Base(name), names)
	return filepath.Join(dir, base), ok
}

// Inputs returns the project file, and the files and folders that it names.
func (p *Project) Inputs() []string { return slices.AppendSeq(p.Private(), maps.Keys(p.paths)) }
