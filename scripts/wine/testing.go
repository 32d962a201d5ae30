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
// second cached prefix, which the test has to itself until it ends, because all
// the programs in a prefix share the display of the first one to use a window.
// Call it once for a group of subtests: it takes a few seconds.
func ForGUITest(tb testing.TB, width, height int) *Prefix {
	tb.Helper()
	Need(tb, "wine", "Xvfb")
	dir, err := DefaultDir()
	check(tb, err)
	dir += "-gui"
	unlock, err := lock(dir + ".owner")
	check(tb, err)
	tb.Cleanup(unlock)

	display, err := StartDisplay(width, height)
	check(tb, err)
	tb.Cleanup(func() { check(tb, display.Close()) })

	p, err := Open(dir)
	check(tb, err)
	check(tb, p.Stop()) // Its services were started with no display.
	p.Display = display.Name
	tb.Cleanup(func() { check(tb, p.Stop()) })
	check(tb, p.Start())
	return p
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
