package engine

import (
	"os"
	"path/filepath"
)

// FreeSpace returns the bytes free where dir is or would be, or -1.
func FreeSpace(dir string) int64 {
	free, _ := spaceFor(dir)
	return free
}

func spaceFor(dir string) (free, unit int64) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); err == nil {
			break
		}
	}
	return volumeSpace(dir)
}

// checkSpace compares the free space with what need says for an allocation unit.
func checkSpace(dir string, need func(unit int64) int64) error {
	const mb = 1e6
	free, unit := spaceFor(dir)
	if bytes := need(unit); free >= 0 && bytes > free {
		return failf(DiskFull, "%s needs %.1f MB of free space, and the disk has %.1f MB", dir, float64(bytes)/mb, float64(free)/mb)
	}
	return nil
}

// need counts what is written, in whole allocation units. Outgoing files free
// nothing: they stay until the change has succeeded.
func (t *transaction) need(unit int64) int64 {
	const rowSize = 160 // of a row in the receipt or the journal, less its path
	need := 8 * unit
	if uninstaller := t.next.file(t.next.App.Target.Uninstaller()); uninstaller != nil {
		need += uninstaller.Size // for the copy that can recover
	}
	for _, f := range t.next.files {
		need += int64(len(f.Path)) + rowSize
	}
	for _, g := range t.plan.arrivals {
		need += (g.file.Size+unit-1)/unit*unit + int64(len(g.file.Path)) + rowSize
	}
	return need
}
