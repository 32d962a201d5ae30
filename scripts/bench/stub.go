package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/scripts/bench/report"
	"github.com/stubsmith/stubsmith/scripts/internal/shell"
)

// stubSuite weighs each target's stub as it ships, with its icon, and shows
// which packages the Windows one spends its bytes on.
func stubSuite(t *trial) error {
	for _, target := range []string{"windows/amd64", "windows/386", "windows/arm64", "linux/amd64", "linux/arm64"} {
		setup, err := t.buildTiny(target)
		if err != nil {
			return err
		}
		stub, _, err := weigh(setup)
		if err != nil {
			return err
		}
		t.recordFor("stamped", target, report.Bytes, float64(stub))
	}
	return t.weighPackages()
}

func (t *trial) weighPackages() error {
	const heaviest = 25
	exe := t.path("symbols.exe")
	build := exec.Command("go", "build", "-trimpath", "-o", exe, "./cmd/stub")
	build.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	if _, err := shell.Output(build); err != nil {
		return err
	}
	symbols, err := shell.Output(exec.Command("go", "tool", "nm", "-size", exe))
	if err != nil {
		return err
	}
	sizes := codeByPackage(symbols)
	names := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) })
	for _, name := range names[:min(heaviest, len(names))] {
		t.recordFor("code in windows/amd64", name, report.Bytes, float64(sizes[name]))
	}
	return nil
}

// codeByPackage sums the functions in a listing from nm. The tables that go with
// them about double the cost, but have no symbols to tell whose they are.
func codeByPackage(listing string) map[string]int64 {
	sizes := make(map[string]int64)
	for line := range strings.Lines(listing) {
		var address, kind, symbol string
		var size int64
		if _, err := fmt.Sscan(line, &address, &size, &kind, &symbol); err == nil && strings.EqualFold(kind, "T") {
			sizes[packageOf(symbol)] += size
		}
	}
	return sizes
}

// packageOf takes "a.org/b/c" from "a.org/b/c.(*T[a.org/d.U]).Method".
func packageOf(symbol string) string {
	symbol, _, _ = strings.Cut(symbol, "[")
	last := strings.LastIndex(symbol, "/") + 1
	name, _, _ := strings.Cut(symbol[last:], ".")
	return strings.TrimPrefix(symbol[:last]+name, "github.com/stubsmith/stubsmith/")
}
