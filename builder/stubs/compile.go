//go:build !dist

package stubs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/stubsmith/stubsmith"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// shortModule is the name under which the stub is compiled. The real one would stand
// in the exe once for every function, which adds up to 43 KB.
const shortModule = "ss"

// buildFlags are the flags with which every stub is compiled. For Windows, where
// size counts most, only the packages that touch every byte get inlining: that
// saves 250 KB.
func buildFlags(target manifest.Target) []string {
	flags := []string{"-trimpath", "-buildvcs=false", "-pgo=off"}
	if !target.Windows() {
		return append(flags, "-ldflags=-s -w -buildid=")
	}
	const terse = "-d=maxshapelen=64,variablemakehash=qn" // short generic names, and one way to make a slice
	// To interrupt a goroutine, Go on Windows suspends its thread, which costs an
	// install under Wine 5 to 10% of its time. Every long loop here calls functions,
	// where a goroutine gives way by itself.
	const cooperative = "-X runtime.godebugDefault=asyncpreemptoff=1"
	flags = append(flags, "-ldflags=-s -w -buildid= -H windowsgui -funcalign=1 "+cooperative, "-gcflags=all=-l "+terse)
	for _, hot := range []string{
		"github.com/klauspost/...", shortModule + "/lcp/filter", shortModule + "/lcp/delta/...", "encoding/binary",
		"math/bits", "sync/atomic", "internal/abi", "internal/byteorder", "internal/runtime/atomic", "internal/runtime/math",
	} {
		flags = append(flags, "-gcflags="+hot+"="+terse)
	}
	return flags
}

// buildEnv pins the settings that change the compiler's output. An empty value
// would let one from "go env -w" through, hence the odd GOFLAGS. The older garbage
// collector is 43 KB smaller, and an installer gives it little to do.
func buildEnv(target manifest.Target) []string {
	return []string{
		"GOOS=" + target.OS(), "GOARCH=" + target.Arch(),
		"GOAMD64=v1", "GO386=sse2", "GOARM64=v8.0",
		"CGO_ENABLED=0", "GO_EXTLINK_ENABLED=0", "GOFIPS140=off", "GOEXPERIMENT=nogreenteagc",
		"GO111MODULE=on", "GOWORK=off", "GOFLAGS=-mod=readonly",
	}
}

func get(ctx context.Context, target manifest.Target) ([]byte, error) {
	return cached(ctx, stubsmith.StubSource(), target)
}

// WritePrebuilt writes every target's stub into dir, which for a build with
// the tag "dist" is PrebuiltDir.
func WritePrebuilt(ctx context.Context, dir string) error {
	for _, target := range manifest.Targets() {
		stub, err := get(ctx, target)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, fileName(target)), stub, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// copySource copies the module in source to dir, and renames it.
func copySource(dir string, source fs.FS) error {
	return fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return cmp.Or(err, os.MkdirAll(filepath.Join(dir, path), 0o777))
		}
		text, err := fs.ReadFile(source, path)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, path), bytes.ReplaceAll(text, []byte(stubsmith.Module), []byte(shortModule)), 0o666)
	})
}

// compile builds ./cmd/stub of the module in source.
func compile(ctx context.Context, source fs.FS, target manifest.Target) ([]byte, error) {
	dir, err := os.MkdirTemp("", "stubsmith-stub-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := copySource(dir, source); err != nil {
		return nil, err
	}

	name := fileName(target)
	args := append(append([]string{"build", "-o", name}, buildFlags(target)...), "./cmd/stub")
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), buildEnv(target)...)
	output, err := cmd.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("go is not on PATH: install Go (https://go.dev/dl), or use a release of stubsmith, which has its stubs built in")
	case err != nil:
		return nil, fmt.Errorf("%w\n%s", err, bytes.TrimSpace(output))
	}
	return os.ReadFile(filepath.Join(dir, name))
}
