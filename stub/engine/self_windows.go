package engine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

func isSelf(path string) bool {
	self, err := os.Executable()
	if err != nil {
		return false
	}
	a, errA := os.Stat(self)
	b, errB := os.Stat(path)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// discard deletes a file of ours below root. A running program, such as the
// uninstaller itself, can only be renamed. It gets a name that nothing else will
// use, outside root if it can, and is deleted there once it has ended.
func discard(path, root string) error {
	err := os.Remove(path)
	if !errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return err
	}
	name := fmt.Sprintf("stubsmith-%d-%x.tmp", os.Getpid(), time.Now().UnixNano())
	// A rename cannot leave the volume. The higher the folder, the less likely
	// it is to be one that an uninstall should remove.
	places := []string{root}
	for dir := root; filepath.Dir(dir) != dir; {
		dir = filepath.Dir(dir)
		places = append(places, dir)
	}
	places = append(places, os.TempDir())
	for i := len(places) - 1; i >= 0; i-- {
		if parked := filepath.Join(places[i], name); renameNew(path, nativePath(parked)) == nil {
			deleteLater(parked)
			return nil
		}
	}
	return err
}

// deleteLater leaves a command behind that tries to delete path for an hour.
// The path reaches it as a variable that is expanded after parsing, so it is
// never read as commands. If this fails, a stray temporary file is all the harm.
func deleteLater(path string) {
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return
	}
	// Wine's cmd.exe misreads this if it is written with brackets.
	const loop = `for /l %i in (1,1,3600) do @if exist "!PARKED!" .\ping.exe -n 2 127.0.0.1 && del /f /q "!PARKED!"`
	process, err := os.StartProcess(filepath.Join(system, "cmd.exe"), nil, &os.ProcAttr{
		Dir:   system,
		Env:   []string{"PARKED=" + path, "SystemRoot=" + filepath.Dir(system)},
		Files: make([]*os.File, 3),
		Sys:   &syscall.SysProcAttr{CmdLine: `cmd.exe /d /v:on /c ` + loop, HideWindow: true, CreationFlags: windows.CREATE_NO_WINDOW},
	})
	if err == nil {
		_ = process.Release()
	}
}
