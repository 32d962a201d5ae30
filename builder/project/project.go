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
}

// Part gives a component its files: those in a folder of its own, and those of
// Project.Source that match a pattern.
type Part struct {
	Source string
	Files  []string
}

// ExtraFile adds one file, or a folder's files, at Dest.
type ExtraFile struct {
	Source, Dest string
	Component    string
}
