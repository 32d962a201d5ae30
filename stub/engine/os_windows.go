package engine

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// nativePath lifts the limit of 260 characters from an absolute path.
func nativePath(path string) string {
	switch {
	case strings.HasPrefix(path, `\\?\`), strings.HasPrefix(path, `\\.\`):
		return path
	case strings.HasPrefix(path, `\\`):
		return `\\?\UNC` + path[1:]
	}
	return `\\?\` + path
}

// errInUse is an error for which isLocked holds.
const errInUse = windows.ERROR_SHARING_VIOLATION

func isDiskFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL) ||
		errors.Is(err, windows.ERROR_DISK_QUOTA_EXCEEDED)
}

func isLocked(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_LOCK_VIOLATION) ||
		errors.Is(err, windows.ERROR_USER_MAPPED_FILE)
}

func isNotEmpty(err error) bool { return errors.Is(err, windows.ERROR_DIR_NOT_EMPTY) }

// errRefused is "access denied" from a rename, which is also what Windows says
// while a scanner holds a file in a folder that is being moved.
var errRefused = &os.SyscallError{Syscall: "rename", Err: windows.ERROR_ACCESS_DENIED}

// mayPass reports whether trying again soon could help.
func mayPass(err error) bool { return isLocked(err) || errors.Is(err, errRefused) }

// handle is a bare handle: an os.File costs several more system calls, which
// is most of the work for a small file.
type handle windows.Handle

const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE

func open(path string, access, share, disposition, flags uint32) (windows.Handle, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, err
	}
	return windows.CreateFile(name, access, share, nil, disposition, flags, 0)
}

func openWrite(path string, again bool) (handle, error) {
	disposition := uint32(windows.CREATE_NEW)
	if again {
		disposition = windows.OPEN_EXISTING
	}
	h, err := open(path, windows.GENERIC_WRITE, shareAll, disposition, windows.FILE_ATTRIBUTE_NORMAL)
	return handle(h), err
}

// writeAt is told if p is the whole file. That needs no offset, and giving one
// costs Wine a call to its server.
func (h handle) writeAt(p []byte, offset int64, whole bool) error {
	for len(p) > 0 {
		var n uint32
		at := &windows.Overlapped{Offset: uint32(offset), OffsetHigh: uint32(offset >> 32)}
		if whole && offset == 0 {
			at = nil
		}
		if err := windows.WriteFile(windows.Handle(h), p, &n, at); err != nil {
			return err
		}
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

// basicInfo is FILE_BASIC_INFO. A zero field is left as it is.
type basicInfo struct {
	created, accessed, written, changed int64
	attributes, _                       uint32
}

func (h handle) finish(_ string, f *manifest.File, durable bool) error {
	var info basicInfo
	if f.Time != noTime {
		t := windows.NsecToFiletime(f.Time)
		info.written = int64(t.HighDateTime)<<32 | int64(t.LowDateTime)
	}
	if f.ReadOnly() {
		info.attributes |= windows.FILE_ATTRIBUTE_READONLY | windows.FILE_ATTRIBUTE_ARCHIVE
	}
	if f.Hidden {
		info.attributes |= windows.FILE_ATTRIBUTE_HIDDEN | windows.FILE_ATTRIBUTE_ARCHIVE
	}
	if info != (basicInfo{}) {
		err := windows.SetFileInformationByHandle(windows.Handle(h), windows.FileBasicInfo, (*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)))
		// FAT refuses times before 1980, and the file is whole without one.
		if err != nil && !errors.Is(err, windows.ERROR_INVALID_PARAMETER) {
			return err
		}
	}
	if durable {
		return windows.FlushFileBuffers(windows.Handle(h))
	}
	return nil
}

func (h handle) close() error { return windows.CloseHandle(windows.Handle(h)) }

func openRead(path string) (handle, error) {
	h, err := open(path, windows.GENERIC_READ, shareAll, windows.OPEN_EXISTING, windows.FILE_FLAG_SEQUENTIAL_SCAN)
	return handle(h), err
}

func (h handle) read(p []byte) (int, error) { return windows.Read(windows.Handle(h), p) }

// listFolder gets all that a node needs with its name. Unlike os.ReadDir it does
// not ask about the volume each time, which under Wine costs as much as ten files.
func listFolder(path string) (nodes []node, err error) {
	pattern, err := windows.UTF16PtrFromString(strings.TrimSuffix(path, `\`) + `\*`)
	if err != nil {
		return nil, err
	}
	var data windows.Win32finddata
	search, err := windows.FindFirstFile(pattern, &data)
	if err != nil {
		return nil, err // for an empty drive, that nothing is there
	}
	for ; err == nil; err = windows.FindNextFile(search, &data) {
		if name := windows.UTF16ToString(data.FileName[:]); name != "." && name != ".." {
			nodes = append(nodes, node{File: describeFound(name, &data)})
		}
	}
	if errors.Is(err, windows.ERROR_NO_MORE_FILES) {
		err = nil
	}
	return nodes, errors.Join(err, windows.FindClose(search))
}

func describeFound(name string, data *windows.Win32finddata) manifest.File {
	const surrogate = 0x20000000 // in a reparse tag: it stands for another name
	f := manifest.File{Path: name, Mode: 0o644, Time: data.LastWriteTime.Nanoseconds()}
	switch attributes := data.FileAttributes; {
	case attributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0 && data.Reserved0&surrogate != 0:
		f.Kind = manifest.Link
	case attributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0:
		f.Kind, f.Mode = manifest.Folder, 0o755
	default:
		if f.Size = int64(data.FileSizeHigh)<<32 | int64(data.FileSizeLow); attributes&windows.FILE_ATTRIBUTE_READONLY != 0 {
			f.Mode = 0o444
		}
	}
	return f
}

// setMode sets or clears the read-only flag, which on a folder means something else.
func setMode(path string, f *manifest.File) error {
	if f.Kind == manifest.Folder {
		return nil
	}
	return os.Chmod(path, fs.FileMode(f.Mode))
}

func sameMode(a, b uint32) bool { return a&0o200 == b&0o200 }

func setLinkTime(string, int64) {}

// isLink reports whether info is a symbolic link or a junction. Other reparse
// points, such as cloud placeholders, are the files and folders they seem.
func isLink(info fs.FileInfo) bool {
	data, ok := info.Sys().(*syscall.Win32FileAttributeData)
	junction := ok && data.FileAttributes&syscall.FILE_ATTRIBUTE_DIRECTORY != 0 && !info.IsDir()
	return junction || info.Mode()&fs.ModeSymlink != 0
}

func renameNew(from, to string) error {
	source, err := windows.UTF16PtrFromString(from)
	if err != nil {
		return err
	}
	destination, err := windows.UTF16PtrFromString(to)
	if err != nil {
		return err
	}
	if err = windows.MoveFileEx(source, destination, 0); errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return errRefused
	}
	return err
}

func removeFolder(path string) error {
	err := syscall.Rmdir(path)
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) && os.Chmod(path, 0o777) == nil {
		return syscall.Rmdir(path) // Explorer marks customised folders read-only
	}
	return err
}

// isRunning reports whether a program or library is loaded. Windows would let
// us move it away, but then not delete it.
func isRunning(path string) bool {
	h, err := open(path, windows.GENERIC_WRITE, shareAll, windows.OPEN_EXISTING, 0)
	if err == nil {
		_ = windows.CloseHandle(h) // nothing was written
	}
	return isLocked(err) && !isSelf(path)
}

// lockFile takes the lock at path, which ends with this process at the latest.
func lockFile(path string) (unlock func(), err error) {
	h, err := open(path, windows.GENERIC_WRITE, 0, windows.OPEN_ALWAYS, windows.FILE_FLAG_DELETE_ON_CLOSE|windows.FILE_FLAG_OPEN_REPARSE_POINT)
	if err != nil {
		return nil, err
	}
	return func() { _ = windows.CloseHandle(h) }, nil
}

// volumeSpace returns the bytes free for us, or -1, and the allocation unit.
func volumeSpace(dir string) (free, unit int64) {
	var available uint64
	name, err := windows.UTF16PtrFromString(strings.TrimSuffix(dir, `\`) + `\`)
	if err != nil || windows.GetDiskFreeSpaceEx(name, &available, nil, nil) != nil {
		return -1, 1
	}
	return int64(available), 4096
}

// flushPaths has only names left to flush, as files were flushed while open.
// NTFS logs changes to names in order, so flushing one later change does it.
func flushPaths(root string, _ []string) error {
	h, err := open(strings.TrimSuffix(root, `\`)+`\`+manifest.StateDir+`\flush`, windows.GENERIC_WRITE, shareAll, windows.CREATE_ALWAYS, windows.FILE_FLAG_DELETE_ON_CLOSE)
	if err != nil {
		return err
	}
	return errors.Join(windows.FlushFileBuffers(h), windows.CloseHandle(h))
}
