//go:build !windows

package engine

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

func nativePath(path string) string { return path }

// errInUse is an error for which isLocked holds.
const errInUse = unix.EBUSY

func isDiskFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }
func isLocked(err error) bool   { return errors.Is(err, unix.EBUSY) || errors.Is(err, unix.ETXTBSY) }
func isNotEmpty(err error) bool { return errors.Is(err, unix.ENOTEMPTY) || errors.Is(err, unix.EEXIST) }

// mayPass reports whether trying again soon could help.
func mayPass(err error) bool { return isLocked(err) || errors.Is(err, unix.EINTR) }

// handle is a bare descriptor: an os.File costs several more system calls,
// which is most of the work for a small file.
type handle int

func openWrite(path string, again bool) (handle, error) {
	flags := unix.O_WRONLY | unix.O_CLOEXEC | unix.O_NOFOLLOW
	if !again {
		flags |= unix.O_CREAT | unix.O_EXCL
	}
	fd, err := unix.Open(path, flags, 0o600)
	return handle(fd), err
}

func (h handle) writeAt(p []byte, offset int64, _ bool) error {
	for len(p) > 0 {
		n, err := unix.Pwrite(int(h), p, offset)
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return err
		}
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

func (h handle) finish(path string, f *manifest.File, _ bool) error {
	setLinkTime(path, f.Time)
	return ignoreModeless(unix.Fchmod(int(h), f.Mode))
}

func (h handle) close() error { return unix.Close(int(h)) }

func openRead(path string) (handle, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0)
	return handle(fd), err
}

func (h handle) read(p []byte) (n int, err error) {
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		n, err = unix.Read(int(h), p)
	}
	return n, err
}

func listFolder(path string) ([]node, error) {
	entries, err := os.ReadDir(path)
	nodes := make([]node, len(entries))
	for i, entry := range entries {
		if nodes[i].Path, nodes[i].vague = entry.Name(), true; entry.IsDir() {
			nodes[i].Kind = manifest.Folder
		}
	}
	return nodes, err
}

// ignoreModeless excuses file systems that have no modes, such as exFAT.
func ignoreModeless(err error) error {
	if errors.Is(err, unix.EPERM) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

func setMode(path string, f *manifest.File) error { return ignoreModeless(unix.Chmod(path, f.Mode)) }

func sameMode(a, b uint32) bool { return a == b }

// setLinkTime sets the time of path itself, where the file system lets us.
func setLinkTime(path string, when int64) {
	if when != noTime {
		t := unix.NsecToTimespec(when)
		_ = unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{t, t}, unix.AT_SYMLINK_NOFOLLOW)
	}
}

func isLink(info fs.FileInfo) bool { return info.Mode()&fs.ModeSymlink != 0 }

func renameNew(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	}
	return unix.Rename(from, to)
}

func removeFolder(path string) error { return unix.Rmdir(path) }

func discard(path, _ string) error { return unix.Unlink(path) }

// isRunning is always false: a running program here does not mind being replaced.
func isRunning(string) bool { return false }

// lockFile takes the lock at path, which ends with this process at the latest.
func lockFile(path string) (unlock func(), err error) {
	for {
		f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, 0o600)
		if err != nil {
			return nil, err
		}
		if err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
			_ = f.Close()
			if errors.Is(err, unix.EWOULDBLOCK) {
				err = unix.EBUSY
			}
			return nil, err
		}
		// The last holder may have removed the file between our two calls.
		ours, _ := f.Stat()
		if current, err := os.Lstat(path); err == nil && os.SameFile(ours, current) {
			return func() { _, _ = os.Remove(path), f.Close() }, nil
		}
		_ = f.Close()
	}
}

// volumeSpace returns the bytes free for us, or -1, and the allocation unit.
func volumeSpace(dir string) (free, unit int64) {
	var s unix.Statfs_t
	if err := unix.Statfs(dir, &s); err != nil || s.Blocks == 0 {
		return -1, 1
	}
	return int64(s.Bavail) * int64(s.Bsize), min(int64(s.Bsize), 4096) //nolint:unconvert // the types vary by system
}

// fewFlushes is the count above which one flush of the whole file system is
// quicker than one for each file.
const fewFlushes = 32

func flushPaths(root string, paths []string) error {
	if len(paths) > fewFlushes {
		return flushPath(root, flushVolume)
	}
	for _, path := range paths {
		err := flushPath(root+"/"+path, unix.Fsync)
		if errors.Is(err, fs.ErrPermission) {
			return flushPath(root, flushVolume)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.ENOTDIR) && !errors.Is(err, unix.EINVAL) {
			return err
		}
	}
	return nil
}

func flushPath(path string, flush func(fd int) error) error {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	return errors.Join(flush(fd), unix.Close(fd))
}
