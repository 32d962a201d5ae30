package system

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// programFolder is the role of a program's folder. Linux loads no library from
// there unasked, so /tmp will do.
const programFolder = ancestor

// Protect makes a folder writable by root only, and readable by all.
func (s *System) Protect(dir string) error {
	if isLink(dir) {
		if err := s.Trust(dir); err != nil {
			return err
		}
	}
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	if Elevated() {
		err = f.Chown(0, 0)
	}
	// Inherited ACLs could let others write the files that are to come.
	for _, acl := range []string{"system.posix_acl_default", "system.posix_acl_access"} {
		_ = unix.Fremovexattr(int(f.Fd()), acl) // most folders have none
	}
	return errors.Join(err, f.Chmod(0o755))
}

func checkWriters(path string, r role) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	mode, stat := info.Mode(), info.Sys().(*syscall.Stat_t)
	switch {
	case stat.Uid != 0:
		return untrusted(path, "it does not belong to root")
	case mode&fs.ModeSymlink != 0, r == ancestor && mode&fs.ModeSticky != 0:
		return nil
	case mode&0o002 != 0, mode&0o020 != 0 && (stat.Gid != 0 || hasACL(path)):
		return untrusted(path, "others than root may write to it")
	}
	return nil
}

// hasACL tells whether the group bits may stand for other users too.
func hasACL(path string) bool {
	_, err := unix.Lgetxattr(path, "system.posix_acl_access", nil)
	return err == nil
}
