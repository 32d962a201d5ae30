package ui

import (
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/stubsmith/stubsmith/stub/win32"
)

const (
	classFileOpenDialog = "{DC1C5A9C-E88A-4DDE-A5A1-60F82A20AEF7}"
	ifaceFileOpenDialog = "{D57C7288-D4AD-4768-BE02-9D969532D960}"
	ifaceShellItem      = "{43826D1E-E718-42EE-BC55-A1E261C37BFE}"
	classTaskbarList    = "{56FDF344-FD6D-11D0-958A-006097C9A090}"
	ifaceTaskbarList3   = "{EA1AFB91-9E28-4B86-90E9-9E9F8A5EEFAF}"
)

// pickFolder lets the user pick a folder, starting near start. It returns ""
// if they pick none.
func pickFolder(owner hwnd, title, start string) string {
	const show, setOptions, setFolder, setTitle, getResult = 3, 9, 12, 17, 20
	const noChangeDir, pickFolders, forceFileSystem, pathMustExist, dontAddToRecent = 0x8, 0x20, 0x40, 0x800, 0x2000000
	dialog, err := win32.Create(classFileOpenDialog, ifaceFileOpenDialog)
	if err != nil {
		return ""
	}
	defer dialog.Release()
	if dialog.Call(setOptions, noChangeDir|pickFolders|forceFileSystem|pathMustExist|dontAddToRecent) != nil {
		return ""
	}
	// A dialog without its title or first folder is still of use.
	_ = dialog.Call(setTitle, uintptr(unsafe.Pointer(win32.Text(title))))
	if folder := nearestFolder(start); folder != nil {
		defer folder.Release()
		_ = dialog.Call(setFolder, uintptr(unsafe.Pointer(folder)))
	}
	var item *win32.Object
	if dialog.Call(show, uintptr(owner)) != nil || dialog.Call(getResult, uintptr(unsafe.Pointer(&item))) != nil {
		return ""
	}
	defer item.Release()
	return pathOf(item)
}

// nearestFolder returns the shell item of dir, or of the nearest folder above
// it that exists, or nil.
func nearestFolder(dir string) (item *win32.Object) {
	iface, err := windows.GUIDFromString(ifaceShellItem)
	for last := ""; err == nil && item == nil && dir != last && filepath.IsAbs(dir); last, dir = dir, filepath.Dir(dir) {
		call("shell32.dll", "SHCreateItemFromParsingName", uintptr(unsafe.Pointer(win32.Text(dir))), 0,
			uintptr(unsafe.Pointer(&iface)), uintptr(unsafe.Pointer(&item)))
	}
	return item
}

func pathOf(item *win32.Object) string {
	const getDisplayName, fileSystemPath = 5, 0x80058000
	var path *uint16
	if item.Call(getDisplayName, fileSystemPath, uintptr(unsafe.Pointer(&path))) != nil {
		return ""
	}
	defer windows.CoTaskMemFree(unsafe.Pointer(path))
	return windows.UTF16PtrToString(path)
}

// confirm asks a question whose default answer is no.
func confirm(owner hwnd, title, question string) bool {
	const idYes = 6
	answer, _ := windows.MessageBox(windows.HWND(owner), win32.Text(question), win32.Text(title),
		windows.MB_YESNO|windows.MB_DEFBUTTON2|windows.MB_ICONWARNING) // A failure is a no.
	return answer == idYes
}

// taskbar shows progress on the window's taskbar button. It is a nicety, so
// its failures are dropped.
type taskbar struct {
	list *win32.Object
}

// connect is called once the button exists, and again if Explorer restarts.
func (t *taskbar) connect() {
	const hrInit = 3
	t.close()
	if list, err := win32.Create(classTaskbarList, ifaceTaskbarList3); err == nil {
		t.list = list
		_ = list.Call(hrInit)
	}
}

func (t *taskbar) close() {
	if t.list != nil {
		t.list.Release()
		t.list = nil
	}
}

func (t *taskbar) show(window hwnd, p *page) {
	const setProgressValue, setProgressState = 9, 10
	const none, indeterminate, normal, failed, paused = 0, 1, 2, 4, 8
	if t.list == nil {
		return
	}
	state, done := uintptr(none), uintptr(fullBar)
	switch {
	case p.stage == running && p.status.bar == unknownBar:
		state = indeterminate
	case p.stage == running:
		state, done = normal, uintptr(p.status.bar)
	case p.stage == blocked:
		state = paused
	case p.stage == ended && p.message.tone == bad:
		state = failed
	}
	if state >= normal {
		args := []uintptr{uintptr(window), done, fullBar}
		if unsafe.Sizeof(done) == 4 { // The two numbers have 64 bits.
			args = []uintptr{uintptr(window), done, 0, fullBar, 0}
		}
		_ = t.list.Call(setProgressValue, args...)
	}
	_ = t.list.Call(setProgressState, uintptr(window), state)
}
