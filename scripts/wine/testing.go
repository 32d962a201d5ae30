package wine

import (
	"errors"
	"os"
	"testing"
)

// ForTest returns the shared prefix, which has no display. See [Default] for
// the manners of sharing it, and [Need] for a machine without Wine.
func ForTest(tb testing.TB) *Prefix {
	tb.Helper()
	p, err := Default()
	check(tb, err)
	return p
}

// ForGUITest returns a prefix with a new display of the given size. It is a
// second cached prefix, which the test has to itself until it ends. Call it once
// for a group of subtests: it takes a few seconds.
func ForGUITest(tb testing.TB, width, height int) *Prefix {
	tb.Helper()
	desktop, err := OpenDesktop("gui", width, height)
	check(tb, err)
	tb.Cleanup(func() { check(tb, desktop.Close()) })
	return desktop.Prefix
}

// Need skips the test unless all the programs are on PATH. When $CI is "true"
// it fails the test instead, so that CI cannot pass by skipping.
func Need(tb testing.TB, programs ...string) {
	tb.Helper()
	check(tb, lookFor(programs...))
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if errors.Is(err, ErrMissing) && os.Getenv("CI") != "true" {
		tb.Skip(err)
	}
	if err != nil {
		tb.Fatal(err)
	}
}
