package lcp

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// MaxPathLength is the longest path of an entry, in bytes.
const MaxPathLength = 4096

// CheckPath returns an error matching ErrUnsafePath unless path is relative,
// uses forward slashes and stays inside the folder that it is joined to. The
// answer is the same on every system. Names that only some file systems
// refuse, such as "docs/aux.c" or "man/a::b", pass.
func CheckPath(path string) error {
	if len(path) > MaxPathLength {
		return fmt.Errorf("%w %.60q...: it is longer than %d bytes", ErrUnsafePath, path, MaxPathLength)
	}
	if fault := pathFault(path); fault != "" {
		return fmt.Errorf("%w %q: it %s", ErrUnsafePath, path, fault)
	}
	return nil
}

func pathFault(path string) string {
	top, _, _ := strings.Cut(path, "/")
	switch {
	case path == "":
		return "is empty"
	case top == "":
		return "is absolute"
	case strings.IndexByte(top, ':') >= 0:
		return "starts with a drive or stream name"
	case strings.IndexByte(path, '\\') >= 0:
		return "holds a backslash"
	case strings.IndexByte(path, 0) >= 0:
		return "holds a NUL byte"
	case !utf8.ValidString(path):
		return "is not UTF-8"
	}
	for part := range strings.SplitSeq(path, "/") {
		switch part {
		case "":
			return "has an empty part"
		case ".", "..":
			return `has a "` + part + `" part`
		}
	}
	return ""
}
