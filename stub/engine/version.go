package engine

import (
	"cmp"
	"strings"
)

// Newer reports whether version a is above b, where both are numbers joined by
// dots, with or without a "v". Any other two versions have no order.
func Newer(a, b string) bool {
	x, y := numbers(a), numbers(b)
	if x == nil || y == nil {
		return false
	}
	for i := range max(len(x), len(y)) {
		var m, n string
		if i < len(x) {
			m = x[i]
		}
		if i < len(y) {
			n = y[i]
		}
		if order := cmp.Or(cmp.Compare(len(m), len(n)), strings.Compare(m, n)); order != 0 {
			return order > 0
		}
	}
	return false
}

// numbers returns a version's parts without their leading zeros, or nil. They
// stay text, as a build number can be of any length.
func numbers(version string) []string {
	parts := strings.Split(strings.TrimLeft(version, "vV"), ".")
	for i, part := range parts {
		if part == "" || strings.Trim(part, "0123456789") != "" {
			return nil
		}
		parts[i] = strings.TrimLeft(part, "0")
	}
	return parts
}
