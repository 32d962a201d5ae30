//go:build !dist

package stubs

import (
	"bytes"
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

// buildFlags are the flags with which every stub is compiled.
func buildFlags(target manifest.Target) []string {
	link := "-ldflags=-s -w -buildid="
	if target.Windows() {
		link += " -H windowsgui"
	}
	return []string{"-trimpath", "-buildvcs=false", "-pgo=off", link}
}

// buildEnv pins the settings that change the compiler's output. An empty value
// would let one from "go env -w" through, hence the odd GOFLAGS and GOEXPERIMENT.
func buildEnv(target manifest.Target) []string {
	return []string{
		"GOOS=" + target.OS(), "GOARCH=" + target.Arch(),
		"GOAMD64=v1", "GO386=sse2", "GOARM64=v8.0",
		"CGO_ENABLED=0", "GO_EXTLINK_ENABLED=0", "GOFIPS140=off", "GOEXPERIMENT=,",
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

// compile builds ./cmd/stub of the module in source.
func compile(ctx context.Context, source fs.FS, target manifest.Target) ([]byte, error) {
	dir, err := os.MkdirTemp("", "stubsmith-stub-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.CopyFS(dir, source); err != nil {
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
