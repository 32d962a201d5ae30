package match

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/match/archive"
	"github.com/stubsmith/stubsmith/builder/match/exe"
	"github.com/stubsmith/stubsmith/lcp/parallel"
)

// withFile lends out the open file, and checks that it still has its size.
func withFile(in block.Input, use func(io.ReaderAt) error) error {
	file, err := os.Open(in.Disk)
	if err != nil {
		return fmt.Errorf("read %s: %w", in.Path, err)
	}
	defer file.Close()
	err = use(file)
	info, statErr := file.Stat()
	if errors.Is(err, io.EOF) || statErr == nil && info.Size() != in.Size {
		return fmt.Errorf("%s changed size while it was being read", in.Path)
	}
	if err = errors.Join(err, statErr); err != nil {
		return fmt.Errorf("read %s: %w", in.Path, err)
	}
	return nil
}

func readAt(in block.Input, p []byte, offset int64) error {
	return withFile(in, func(file io.ReaderAt) error {
		_, err := file.ReadAt(p, offset)
		return err
	})
}

// facts is what a first look at a file shows.
type facts struct {
	executable bool
	entries    []archive.Entry
}

// examine looks at n files, passing over those that file does not vouch for.
func (e *encoder) examine(ctx context.Context, n int, file func(int) (block.Input, bool)) ([]facts, error) {
	// A smaller file gains less from any transform than it costs to look.
	const minSize = 512
	all := make([]facts, n)
	return all, parallel.With(ctx, workers(), n, func(_ context.Context, _ *struct{}, i int) error {
		in, ok := file(i)
		if !ok || in.Size < minSize {
			return nil
		}
		return withFile(in, func(file io.ReaderAt) error {
			if e.archives {
				all[i].entries = archive.Entries(file, in.Size)
			}
			var head [4]byte
			_, err := file.ReadAt(head[:], 0)
			all[i].executable = e.executables && exe.Likely(head[:])
			return err
		})
	})
}

// dropSharedEntries forgets the entries that both releases have. They are
// copied as they are, so neither side needs to inflate them.
func dropSharedEntries(old, inputs []facts) {
	oldKeys, newKeys := keysOf(old), keysOf(inputs)
	drop := func(files []facts, keys map[archive.Key]bool) {
		for i := range files {
			files[i].entries = slices.DeleteFunc(files[i].entries, func(e archive.Entry) bool { return keys[e.Key] })
		}
	}
	drop(old, newKeys)
	drop(inputs, oldKeys)
}

func keysOf(files []facts) map[archive.Key]bool {
	keys := map[archive.Key]bool{}
	for _, f := range files {
		for _, e := range f.entries {
			keys[e.Key] = true
		}
	}
	return keys
}

// resized returns a slice of size bytes, reusing buffer if that is large enough.
func resized(buffer []byte, size int64) []byte { return slices.Grow(buffer[:0], int(size))[:size] }
