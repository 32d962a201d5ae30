package system

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"github.com/stubsmith/stubsmith/stub/engine"
)

// wants leaves out what cannot be written: the app runs without it, and a
// container or a service often has no home folder.
func (s *System) wants(dir string, _, in *engine.Install) ([]want, error) {
	data, err := s.dataFolder(in.Scope)
	if err != nil {
		s.logf("the desktop is not told about the app: %v", err)
		return nil, nil
	}
	record := fileWant(recordFile(data, in.App.ID), dir+"\n")
	record.own = filepath.Dir(record.Path)
	paths, err := s.pathWants(dir, in)
	if err != nil {
		return nil, err
	}
	wants := append([]want{record}, paths...)
	if in.App.Launch != "" && utf8.ValidString(dir) {
		wants = append(wants, s.desktopWants(dir, data, in)...)
	}
	return slices.DeleteFunc(wants, func(w want) bool {
		err := s.checkWritable(w.Setting)
		if err != nil {
			s.logf("leaving out %s: %v", describe(w.Setting), err)
		}
		return err != nil
	}), nil
}

func fileWant(path, text string) want {
	return want{
		Setting: engine.Setting{Kind: kindFile, Path: path},
		value:   &engine.Value{Type: 0o644, Data: []byte(text)},
	}
}

func (s *System) checkWritable(setting engine.Setting) error {
	path := followed(setting)
	info, err := os.Lstat(path)
	if err == nil && (!info.Mode().IsRegular() || info.Mode()&0o200 == 0) {
		return fmt.Errorf("%s is read-only, or not a plain file", path)
	}
	folder := filepath.Dir(path)
	home, _ := homeFolder() // a home that is missing is not ours to make
	for info, err = os.Stat(folder); os.IsNotExist(err) && folder != home; info, err = os.Stat(folder) {
		folder = filepath.Dir(folder)
	}
	if err != nil {
		return err
	}
	if info.Mode()&0o200 == 0 || !info.IsDir() || unix.Access(folder, unix.W_OK|unix.X_OK) != nil {
		return fmt.Errorf("%s is not a folder that can be written", folder)
	}
	// With "sudo -E" root would leave its files in the user's home.
	if Elevated() && info.Sys().(*syscall.Stat_t).Uid != 0 {
		return fmt.Errorf("%s belongs to another user", folder)
	}
	return nil
}
