package system

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/stubsmith/stubsmith/stub/win32"
)

// maxAsked bounds the files that Restart Manager is asked about, as it opens
// each one. A running app shows in its programs, which go first, and a lock on
// any other file is still met when that file is moved.
const maxAsked = 1000

// holder is a process that uses a file.
type holder struct{ name, program string }

// Users returns the names of the programs that use any of these files. It
// leaves out this exe, which may also run as the parent of an elevated child.
func (s *System) Users(paths []string) []string {
	if len(paths) == 0 {
		return nil
	}
	holders, err := s.holders(programsFirst(paths)[:min(len(paths), maxAsked)])
	if err != nil {
		s.logf("Restart Manager: %v", err)
	}
	self, _ := os.Executable() // without it, nothing is left out
	var names []string
	for _, h := range holders {
		name := cmp.Or(h.name, filepath.Base(h.program))
		if (h.program == "" || !sameFolder(h.program, self)) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func programsFirst(paths []string) []string {
	var programs, libraries, others []string
	for _, path := range paths {
		switch foldName(filepath.Ext(path)) {
		case ".EXE":
			programs = append(programs, path)
		case ".DLL":
			libraries = append(libraries, path)
		default:
			others = append(others, path)
		}
	}
	return append(append(programs, libraries...), others...)
}

// processInfo is RM_PROCESS_INFO.
type processInfo struct {
	pid     uint32
	_       windows.Filetime
	name    [256]uint16
	service [64]uint16
	_       [4]uint32
}

func askRestartManager(paths []string) (holders []holder, err error) {
	const dll = "rstrtmgr.dll"
	var session uint32
	var key [33]uint16
	if err := call(dll, "RmStartSession", uintptr(unsafe.Pointer(&session)), 0, uintptr(unsafe.Pointer(&key))); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, call(dll, "RmEndSession", uintptr(session))) }()
	names := make([]*uint16, len(paths))
	for i, path := range paths {
		names[i] = win32.Text(path)
	}
	err = call(dll, "RmRegisterResources", uintptr(session), uintptr(len(names)), uintptr(unsafe.Pointer(&names[0])), 0, 0, 0, 0)
	if err != nil {
		return nil, err
	}
	for needed := uint32(0); ; {
		list := make([]processInfo, needed+16)
		count, reasons := uint32(len(list)), uint32(0)
		err = call(dll, "RmGetList", uintptr(session), uintptr(unsafe.Pointer(&needed)), uintptr(unsafe.Pointer(&count)),
			uintptr(unsafe.Pointer(&list[0])), uintptr(unsafe.Pointer(&reasons)))
		if err == nil {
			return holdersOf(list[:min(count, needed)]), nil
		}
		if !errors.Is(err, windows.ERROR_MORE_DATA) {
			return nil, err
		}
	}
}

func holdersOf(list []processInfo) []holder {
	var holders []holder
	for i := range list {
		name := cmp.Or(windows.UTF16ToString(list[i].name[:]), windows.UTF16ToString(list[i].service[:]))
		holders = append(holders, holder{name, programOf(list[i].pid)})
	}
	return holders
}

// programOf returns nothing for a process that we may not look at.
func programOf(pid uint32) string {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return ""
	}
	defer closeHandle(process)
	path := make([]uint16, windows.MAX_LONG_PATH)
	size := uint32(len(path))
	if windows.QueryFullProcessImageName(process, 0, &path[0], &size) != nil {
		return ""
	}
	return windows.UTF16ToString(path[:size])
}
