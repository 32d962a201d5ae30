package scan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

func (w *walker) describe(disk, name string, info fs.FileInfo) File {
	f := File{Disk: disk, written: info.ModTime().UnixNano()}
	f.File = manifest.File{Path: name, Mode: manifest.ModeOf(info), Time: w.time(info)}
	if info.IsDir() {
		f.Kind = manifest.Folder
	} else {
		f.Size, f.Hidden = info.Size(), hidden(info)
	}
	if w.Target.Windows() || manifest.Host.Windows() {
		f.Mode = f.WindowsMode()
	}
	return f
}

func (w *walker) time(info fs.FileInfo) int64 {
	t := min(info.ModTime().UnixNano(), w.latest)
	if w.Target.Windows() {
		t -= t % 100 // the finest that Windows stores
	}
	return t
}

// latestTime returns the cap that SOURCE_DATE_EPOCH puts on all times.
func latestTime() (int64, error) {
	text := os.Getenv("SOURCE_DATE_EPOCH")
	if text == "" {
		return math.MaxInt64, nil
	}
	seconds, err := strconv.ParseUint(text, 10, 33)
	if err != nil {
		return 0, fmt.Errorf("SOURCE_DATE_EPOCH is %q; it must be a number of seconds since 1970", text)
	}
	return int64(seconds) * int64(time.Second), nil
}

// MarkPrograms makes ELF files and scripts executable in a tree where no file
// is, which means that it lost its modes on the way, in a zip or on Windows.
func MarkPrograms(files []File) error {
	if slices.ContainsFunc(files, func(f File) bool { return f.Kind == manifest.Regular && f.Mode&0o111 != 0 }) {
		return nil
	}
	for i := range files {
		f := &files[i]
		if f.Kind != manifest.Regular || f.Size < 4 {
			continue
		}
		head, err := readHead(f.Disk)
		if err != nil {
			return err
		}
		if bytes.HasPrefix(head, []byte("#!/")) || string(head) == "#! /" || string(head) == "\x7fELF" {
			f.Mode |= f.Mode & 0o444 >> 2
		}
	}
	return nil
}

func readHead(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(f, 4))
	return head, errors.Join(err, f.Close())
}
