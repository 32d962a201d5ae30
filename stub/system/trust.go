package system

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// role says which changes to a file or folder would do harm.
type role int

const (
	// content must not be written, nor have anything added to it.
	content role = iota
	// ancestor may gain new entries, but neither it nor those that it has may
	// be renamed.
	ancestor
)

// maxLinks ends a loop of links.
const maxLinks = 40

// Trust returns an error that matches ErrUntrusted if this process is elevated
// and an ordinary user could have written path. It leaves the folders above
// alone, so that an install may live anywhere: what a user could put in the
// place of path would be that user's, and so fail here.
func (s *System) Trust(path string) error {
	if !Elevated() {
		return nil
	}
	if err := checkWriters(path, content); err != nil {
		return err
	}
	if !isLink(path) {
		return nil
	}
	target, err := linkTarget(path)
	if err != nil {
		return err
	}
	return checkChain(target, content, maxLinks)
}

// trustProgram is Trust for what is about to be started by name, and so must
// not be swapped in the meantime: every folder and link on the way counts.
func trustProgram(path string) error {
	if !Elevated() {
		return nil
	}
	return checkChain(path, content, maxLinks)
}

func checkChain(path string, r role, links int) error {
	if parent := filepath.Dir(path); parent != path {
		parentRole := ancestor
		if r == content && isFile(path) {
			parentRole = programFolder
		}
		if err := checkChain(parent, parentRole, links); err != nil {
			return err
		}
	}
	if err := checkWriters(path, r); err != nil || !isLink(path) {
		return err
	}
	if links == 0 {
		return untrusted(path, "its links form a loop")
	}
	target, err := linkTarget(path)
	if err != nil {
		return err
	}
	return checkChain(target, r, links-1)
}

// isLink counts junctions, which Go calls irregular.
func isLink(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
		return false
	}
	_, err = os.Readlink(path)
	return err == nil
}

func linkTarget(path string) (string, error) {
	target, err := os.Readlink(path)
	if err != nil || filepath.IsAbs(target) {
		return target, err
	}
	parent, err := filepath.EvalSymlinks(filepath.Dir(path))
	return filepath.Join(parent, target), err
}

func untrusted(path, why string) error {
	return fmt.Errorf("%s is not safe to use with administrator rights: %s, so %w", path, why, ErrUntrusted)
}
