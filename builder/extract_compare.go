package builder

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// The comparisons here only save work. One that cannot be made counts as a
// difference, and writing the file then meets and reports the cause.

// openCurrent opens the regular file that is at path so far, or returns nil.
func (e *extractor) openCurrent(path string) *os.File {
	place, err := e.stage.Current(path)
	if err != nil || place == "" {
		return nil
	}
	f, err := os.Open(place)
	if err != nil {
		return nil
	}
	return f
}

// lookalike opens the file at f's place if it has f's size and mode. Unless
// exactMode is set, f's mode says only whether it is read-only.
func (e *extractor) lookalike(f *manifest.File, exactMode bool) *os.File {
	local := e.openCurrent(f.Path)
	if local == nil {
		return nil
	}
	mask := uint32(0o200)
	if exactMode && !manifest.Host.Windows() {
		mask = 0o7777
	}
	if info, err := local.Stat(); err == nil && info.Size() == f.Size && (manifest.ModeOf(info)^f.Mode)&mask == 0 {
		return local
	}
	_ = local.Close() // it was only read
	return nil
}

// hasSum reports whether the file at f's place has f's SHA-256.
func (e *extractor) hasSum(ctx context.Context, f *manifest.File) bool {
	local := e.openCurrent(f.Path)
	if local == nil {
		return false
	}
	defer local.Close()
	return matchesSum(ctx, local, f.Sum)
}

func matchesSum(ctx context.Context, r io.Reader, sum manifest.Sum) bool {
	actual, err := sumOf(ctx, r)
	return err == nil && sum.Matches(actual)
}

func matchesEntry(ctx context.Context, r io.Reader, entry *lcp.File) bool {
	content, err := entry.Open()
	if err != nil {
		return false
	}
	defer content.Close()
	_, rest, err := divergence(r, interruptible{ctx, content}, entry.Size)
	return err == nil && rest == nil
}

// divergence compares two readers of size bytes. If they differ, it returns the
// length of a start that they share, and all of content that follows it.
func divergence(known, content io.Reader, size int64) (shared int64, rest io.Reader, err error) {
	step := min(size+1, 256<<10)
	a, b := make([]byte, step), make([]byte, step)
	for {
		n, err := io.ReadFull(content, b)
		if err != nil && err != io.EOF && err != io.ErrUnexpectedEOF { //nolint:errorlint // ReadFull returns these bare.
			return 0, nil, err
		}
		if n == 0 {
			return shared, nil, nil
		}
		m, err := io.ReadFull(known, a[:n])
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return 0, nil, err
		}
		if !bytes.Equal(a[:m], b[:n]) {
			return shared, io.MultiReader(bytes.NewReader(b[:n]), content), nil
		}
		shared += int64(n)
	}
}

// put stages a file whose content can be read only once, unless it is there
// already. What the comparison has consumed is taken from the file on disk.
func (e *extractor) put(f *manifest.File, exactMode bool, content io.Reader) error {
	if e.kept(f) {
		return nil
	}
	var local *os.File
	if !e.NoSkip {
		local = e.lookalike(f, exactMode)
	}
	if local != nil {
		defer local.Close()
		shared, rest, err := divergence(local, content, f.Size)
		if err != nil {
			return err
		}
		if rest == nil {
			e.result.Unchanged++
			return nil
		}
		content = io.MultiReader(io.NewSectionReader(local, 0, shared), rest)
	}
	return e.write(f, content)
}

func (e *extractor) write(f *manifest.File, content io.Reader) error {
	if e.buffer == nil {
		e.buffer = make([]byte, 1<<20)
	}
	e.result.Written++
	return e.stage.Write(f, func(w io.Writer) error {
		_, err := io.CopyBuffer(w, interruptible{e.ctx, content}, e.buffer)
		return err
	})
}
