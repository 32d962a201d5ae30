// Package stubsmith carries the stub's source, so that a builder made by "go
// install" can compile a stub of its own version wherever it runs. To make
// installers from Go, import the builder package.
package stubsmith

import (
	"embed"
	"io/fs"
)

// Module is the path of this module.
const Module = "github.com/stubsmith/stubsmith"

//go:embed go.mod go.sum cmd/stub stub lcp
var source embed.FS

// StubSource returns a module in which ./cmd/stub compiles.
func StubSource() fs.FS { return source }
