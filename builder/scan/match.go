package scan

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Match reports whether a pattern matches path or a folder above it. Letter
// case counts only where it does on the target.
func Match(patterns []string, path string, target manifest.Target) bool {
	for _, pattern := range patterns {
		pattern = target.Fold(strings.TrimSuffix(pattern, "/"))
		for p := target.Fold(path); p != ""; p = manifest.Parent(p) {
			if p == pattern || doublestar.MatchUnvalidated(pattern, p) {
				return true
			}
		}
	}
	return false
}
