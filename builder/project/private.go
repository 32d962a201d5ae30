package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Private returns the files that must stay out of a release even if they lie in
// its folder: project files, and those that a sign command names, such as a key.
// Other project files count if they lie beside this one, in the source or in one of dirs.
func (p *Project) Private(dirs ...string) []string {
	names := append(p.signPaths(), p.file)
	if p.file != "" {
		dirs = append(dirs, p.Dir)
	}
	for _, dir := range append(dirs, p.Source) {
		for _, other := range sketchesIn(dir) {
			names = append(append(names, other.file), other.signPaths()...)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		info, err := os.Stat(name)
		return err != nil || !info.Mode().IsRegular() || p.launches(name)
	})
}

// launches reports whether name is the main program. The app's own name is often an
// argument of a sign command, and on Linux its program's too.
func (p *Project) launches(name string) bool { return name == filepath.Join(p.Source, p.App.Launch) }

// signPaths returns all that might be a path in the sign command.
func (p *Project) signPaths() (paths []string) {
	words := slices.Clone(p.Sign)
	for _, arg := range p.Sign {
		if strings.Contains(arg, "{in}") { // it may be a shell's whole command line
			words = append(words, strings.FieldsFunc(arg, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"'();<`, r) })...)
		}
	}
	for _, word := range words {
		_, setting, _ := strings.Cut(word, "=")
		_, prefixed, _ := strings.Cut(word, ":")
		for _, name := range []string{word, setting, prefixed, strings.TrimPrefix(word, "@")} {
			name = strings.NewReplacer(`\`, "/", "{{", "{").Replace(name)
			if !filepath.IsAbs(name) {
				name = filepath.Join(p.Dir, name)
			}
			paths = append(paths, name)
		}
	}
	return slices.DeleteFunc(paths, p.launches)
}
