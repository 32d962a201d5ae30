//go:build !windows

package scan

import "io/fs"

func hidden(fs.FileInfo) bool { return false }
