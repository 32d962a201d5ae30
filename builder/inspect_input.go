package builder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/stubsmith/stubsmith/builder/xpack"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/payload"
	"github.com/stubsmith/stubsmith/lcp/trailer"
)

// anyFile is an open pack or exe: one of ours, or else one of PatchForge's.
type anyFile struct {
	ours    *payload.Package
	foreign *xpack.Exe
}

func openAnyFile(path string) (anyFile, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return anyFile{}, fmt.Errorf("%s is a folder, a pipe or a device: name a pack or an installer", path)
	}
	pkg, err := payload.Open(path)
	if !errors.Is(err, trailer.ErrAbsent) {
		return anyFile{ours: pkg}, err
	}
	exe, err := xpack.Open(path)
	if errors.Is(err, xpack.ErrNotXPack) {
		err = unknownFile(path)
	}
	return anyFile{foreign: exe}, err
}

func unknownFile(path string) error {
	// This says what to do with a later chunk.
	if _, err := lcp.OpenReader(path); errors.Is(err, lcp.ErrLaterChunk) {
		return inFile(path, err)
	}
	return fmt.Errorf("%s is not an LCP pack, nor a Stubsmith or PatchForge exe; if it is meant to be, it is cut short or damaged", path)
}

func (f anyFile) Close() error {
	if f.ours != nil {
		return f.ours.Close()
	}
	return f.foreign.Close()
}

// interruptible is a reader that stops when its context does.
type interruptible struct {
	ctx context.Context
	r   io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.r.Read(p)
}

// onAllCores calls do for each number below n, until one fails.
func onAllCores(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < n && inner.Err() == nil; i++ {
		group.Go(func() error { return do(inner, i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// inBackground starts a read-only check that cannot be interrupted. The wait
// for it can be.
func inBackground(ctx context.Context, check func() error) (wait func() error) {
	done := make(chan error, 1)
	go func() { done <- check() }()
	return func() error {
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// inFile names the file that an error is about.
func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}
