package builder

import (
	"context"
	"fmt"
	"io"
)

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
