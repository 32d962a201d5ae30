package main

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const noticesHeading = `Stubsmith contains the software listed below. The parts marked "also in
installers" are in the stub too, and so in the programs that Stubsmith writes.
`

// A notice is one licence file of a dependency.
type notice struct {
	text   []byte
	inStub bool
}

// notices gathers the licences of all code that is linked into a builder or a stub.
func (r *release) notices() ([]byte, error) {
	found := make(map[string]notice)
	goRoot, err := r.goCommand(platforms()[0], "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	if err := addNotices(found, "Go", goRoot, ".", true); err != nil {
		return nil, err
	}
	for _, p := range platforms() {
		if err := r.addDependencies(found, p, "./cmd/stubsmith", false); err != nil {
			return nil, err
		}
	}
	for _, p := range []platform{{"windows", "amd64"}, {"linux", "amd64"}} {
		if err := r.addDependencies(found, p, "./cmd/stub", true); err != nil {
			return nil, err
		}
	}
	return formatNotices(found), nil
}

func (r *release) addDependencies(found map[string]notice, p platform, program string, inStub bool) error {
	const format = "{{if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}"
	listing, err := r.goCommand(p, "list", "-deps", "-f", format, program)
	if err != nil {
		return err
	}
	for line := range strings.Lines(listing) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		module, moduleDir, packageDir := fields[0], fields[1], fields[2]
		folder, err := filepath.Rel(moduleDir, packageDir)
		if err != nil {
			return err
		}
		if err := addNotices(found, module, moduleDir, filepath.ToSlash(folder), inStub); err != nil {
			return err
		}
	}
	return nil
}

// addNotices looks in a package's folder and in each above it, because a module
// may hold borrowed code under a licence of its own.
func addNotices(found map[string]notice, module, moduleDir, folder string, inStub bool) error {
	var patterns []string
	for ; ; folder = path.Dir(folder) {
		for _, name := range []string{"LICEN[CS]E*", "[Ll]icen[cs]e", "[Ll]icen[cs]e.txt", "[Ll]icen[cs]e.md", "COPYING*", "NOTICE*"} {
			patterns = append(patterns, path.Join(folder, name))
		}
		if folder == "." {
			break
		}
	}
	files, err := readMembers(os.DirFS(moduleDir), patterns...)
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no licence file in %s", module, moduleDir)
	}
	for _, file := range files {
		title := module + ", " + file.name
		found[title] = notice{file.data, inStub || found[title].inStub}
	}
	return err
}

func formatNotices(found map[string]notice) []byte {
	text := []byte(noticesHeading)
	for _, title := range slices.Sorted(maps.Keys(found)) {
		n := found[title]
		if n.inStub {
			title += " (also in installers)"
		}
		text = fmt.Appendf(text, "\n%s\n%s\n\n%s", title, strings.Repeat("=", len(title)), n.text)
	}
	return text
}
