package engine

import (
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// noTime, as a file's Time, leaves the time that writing gave it.
const noTime = -1 << 63

// output is a file being written. It implements payload.Output.
type output struct {
	disk   *disk
	path   string
	file   *manifest.File
	handle handle
	// durable says that the caller will flush the file. Windows can only do
	// that while it is open.
	durable bool
}

// create makes the file f at path, or with again set reopens it unfinished.
func (d *disk) create(path string, f *manifest.File, again, durable bool) (payload.Output, error) {
	o := &output{disk: d, path: path, file: f, durable: durable}
	err := d.do("create", path, func(full string) (err error) {
		o.handle, err = openWrite(full, again)
		return err
	})
	if err != nil {
		return nil, err
	}
	return o, nil
}

func (o *output) WriteAt(p []byte, offset int64) (int, error) {
	if err := o.do(func() error { return o.handle.writeAt(p, offset, int64(len(p)) == o.file.Size) }); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (o *output) Finish() error {
	err := o.do(func() error { return o.handle.finish(o.disk.full(o.path), o.file, o.durable) })
	return errors.Join(err, o.Close())
}

func (o *output) Close() error { return o.disk.explain("write", o.file.Path, o.handle.close()) }

// do names the file by its place in the release, wherever it is staged.
func (o *output) do(op func() error) error {
	var err error
	if o.disk.fault != nil {
		err = o.disk.fault("write", o.path)
	}
	if err == nil {
		err = op()
	}
	return o.disk.explain("write", o.file.Path, err)
}

// write makes the file f at path, with all that fill writes.
func (d *disk) write(path string, f *manifest.File, durable bool, fill func(io.Writer) error) error {
	out, err := d.create(path, f, false, durable)
	if err != nil {
		return err
	}
	return fillOutput(out, fill)
}

func fillOutput(out payload.Output, fill func(io.Writer) error) error {
	if err := fill(io.NewOffsetWriter(out, 0)); err != nil {
		_ = out.Close() // the first error is the cause
		return err
	}
	return out.Finish()
}

// writeState makes one of the engine's own files.
func (d *disk) writeState(path string, fill func(io.Writer) error) error {
	return d.write(path, &manifest.File{Path: path, Mode: 0o644, Time: noTime}, true, fill)
}

func bytesOf(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func (d *disk) symlink(path string, f *manifest.File) error {
	return d.do("create", path, func(full string) error {
		if err := os.Symlink(f.Target, full); err != nil {
			return err
		}
		setLinkTime(full, f.Time)
		return nil
	})
}

// setAttributes gives path f's mode and time. Only an owner may set a time, and
// nothing depends on it, so that part is allowed to fail.
func (d *disk) setAttributes(path string, f *manifest.File) error {
	return d.do("change", path, func(full string) error {
		if err := setMode(full, f); err != nil {
			return err
		}
		if f.Time != noTime {
			_ = os.Chtimes(full, time.Time{}, time.Unix(0, f.Time))
		}
		return nil
	})
}

var readBuffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

const anySize = -1

// hash returns a file's SHA-256. Knowing its size saves a read. It calls
// progress as it goes, and stops if that returns an error.
func (d *disk) hash(path string, size int64, progress func(int) error) (manifest.Sum, error) {
	hash := sha256.New()
	buffer := readBuffers.Get().(*[128 << 10]byte)
	defer readBuffers.Put(buffer)
	err := d.read(path, func(f io.Reader) error {
		for {
			n, err := f.Read(buffer[:])
			hash.Write(buffer[:n])
			if err == nil {
				err = progress(n)
			}
			if size -= int64(n); err != nil || size == 0 && n < len(buffer) {
				return err
			}
		}
	})
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return hash.Sum(nil), err
}
