// Package stubs supplies the program that every installer starts with.
//
// An ordinary build of this package compiles each stub on first use and caches
// it. Under the build tag "dist" it serves stubs that were compiled beforehand,
// and needs no Go.
package stubs

import (
	"context"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// PrebuiltDir is the folder, from the module's root, whose stubs the build tag
// "dist" embeds. WritePrebuilt fills it.
const PrebuiltDir = "builder/stubs/prebuilt"

// Get returns the stub for target, not yet stamped.
func Get(ctx context.Context, target manifest.Target) ([]byte, error) {
	target, err := manifest.ParseTarget(string(target))
	if err != nil {
		return nil, err
	}
	return get(ctx, target)
}

func fileName(target manifest.Target) string { return "stub-" + target.OS() + "-" + target.Arch() }
