package manifest

import "io/fs"

// ModeOf returns a file's permission bits in their Unix form.
func ModeOf(info fs.FileInfo) uint32 {
	mode := uint32(info.Mode().Perm())
	for i, bit := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if info.Mode()&bit != 0 {
			mode |= 0o1000 << i
		}
	}
	return mode
}

// ReadOnly reports whether f's owner may not write to it.
func (f *File) ReadOnly() bool { return f.Mode&0o200 == 0 }

// WindowsMode returns f's mode without all that Windows cannot store.
func (f *File) WindowsMode() uint32 {
	switch {
	case f.Kind == Folder:
		return 0o755
	case f.ReadOnly():
		return 0o444
	}
	return 0o644
}
