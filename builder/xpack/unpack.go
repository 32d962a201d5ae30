package xpack

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
)

// Unpack writes the files of one component, or of the base if component is "",
// into a new scratch folder. Each is checked, but a failure leaves the folder
// part-filled: the caller removes it.
func (s *Setup) Unpack(ctx context.Context, component, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	files := slices.DeleteFunc(slices.Clone(s.Files), func(f File) bool { return f.Component != component })
	return s.Walk(ctx, files, func(f File, content io.Reader) error {
		if err := root.MkdirAll(path.Dir(f.Path), 0o777); err != nil {
			return err
		}
		out, err := root.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		_, err = io.Copy(out, content)
		return errors.Join(err, out.Close())
	})
}
