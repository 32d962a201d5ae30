// Package project reads stubsmith.yaml, the description of a release.
package project

import "github.com/stubsmith/stubsmith/lcp/manifest"

// FileName is the project file's usual name.
const FileName = "stubsmith.yaml"

// Project is a release as its engineer describes it. Paths on disk are ready
// to open. Paths and patterns in the release have forward slashes.
type Project struct {
	// App is complete but for its sizes and Icon, which the builder works out.
	App manifest.App

	// Source is the folder that holds the release.
	Source  string
	Exclude []string
	// Parts says which files each component of App has, by its id.
	Parts      map[string]Part
	ExtraFiles []ExtraFile
	// Bundle lists files that hooks find in {bundle}, by their base names.
	Bundle []string

	// Icon is a PNG or ICO file, and Backdrop a PNG or JPEG file.
	Icon, Backdrop string
	// Sign is a command, with {in} and {out} in its arguments, that runs in Dir.
	Sign []string
	// Dir is the folder of the project file.
	Dir string

	// file is the project file, if there is one.
	file string
	// keys has the line of each top-level key, and paths of each path on disk.
	keys, paths map[string]int
}

// Part gives a component its files: those in a folder of its own, and those of
// Project.Source that match a pattern.
type Part struct {
	Source string
	Files  []string
}

// ExtraFile adds one file, or a folder's files, at Dest. For a file, Dest is
// its whole path in the release. For a folder it may be ".", the release's top.
type ExtraFile struct {
	Source, Dest string
	Component    string
}

// Overrides are the values of flags. Each one that is not empty replaces the
// project file's, which is then not read at all: a variable in it may be unset.
type Overrides struct {
	Name, Version string
	// Source counts from the working folder, not from the project file's.
	Source string
	Target manifest.Target
}

// New returns the project of a build that has flags and no project file.
func New(flags Overrides) *Project {
	return &Project{
		App:    manifest.App{Name: flags.Name, Version: flags.Version, Target: flags.Target},
		Source: flags.Source,
	}
}

// Has reports whether the project file gives a value, even an empty list, to a
// top-level key such as "keep".
func (p *Project) Has(key string) bool { return p.keys[key] != 0 }
