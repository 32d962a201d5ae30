package win32

import (
	"errors"
	"fmt"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Proc returns a function of a DLL in System32, which is loaded by the first call.
func Proc(dll, name string) *windows.LazyProc {
	return windows.NewLazySystemDLL(dll).NewProc(name)
}

// Text returns s in UTF-16, up to its first NUL if it has one.
func Text(s string) *uint16 {
	for i := range len(s) {
		if s[i] == 0 {
			s = s[:i]
			break
		}
	}
	p, _ := windows.UTF16PtrFromString(s) // only a NUL makes it fail
	return p
}

// HResult is a COM failure.
type HResult uint32

func (h HResult) Error() string {
	const win32Facility = 0x8007
	if h>>16 == win32Facility {
		return syscall.Errno(h & 0xffff).Error()
	}
	return fmt.Sprintf("COM error %#x", uint32(h))
}

func check(result uintptr) error {
	if int32(result) < 0 {
		return HResult(result)
	}
	return nil
}

// WithCOM runs f on one thread, in a single-threaded apartment. Calls may nest.
func WithCOM(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	const alreadyStarted = syscall.Errno(windows.S_FALSE)
	err := windows.CoInitializeEx(0, windows.COINIT_APARTMENTTHREADED|windows.COINIT_DISABLE_OLE1DDE)
	if err != nil && !errors.Is(err, alreadyStarted) {
		return fmt.Errorf("start COM: %w", err)
	}
	defer windows.CoUninitialize()
	return f()
}

// Object is a COM interface. Its memory belongs to COM.
type Object struct{ methods *[64]uintptr }

// Create makes an in-process object of a class, and returns one of its
// interfaces. Both are GUIDs in braces. The caller releases the result.
func Create(class, iface string) (*Object, error) {
	classID, classErr := windows.GUIDFromString(class)
	ifaceID, ifaceErr := windows.GUIDFromString(iface)
	if err := errors.Join(classErr, ifaceErr); err != nil {
		return nil, err
	}
	var object *Object
	result, _, _ := Proc("ole32.dll", "CoCreateInstance").Call(uintptr(unsafe.Pointer(&classID)), 0,
		windows.CLSCTX_INPROC_SERVER, uintptr(unsafe.Pointer(&ifaceID)), uintptr(unsafe.Pointer(&object)))
	return object, check(result)
}

// Call calls the method at an index of the interface's table, in which
// IUnknown takes 0 to 2.
//
//go:uintptrescapes
func (o *Object) Call(method int, args ...uintptr) error {
	result, _, _ := syscall.SyscallN(o.methods[method], append([]uintptr{uintptr(unsafe.Pointer(o))}, args...)...)
	return check(result)
}

// Query returns another interface of the object. The caller releases it.
func (o *Object) Query(iface string) (*Object, error) {
	id, err := windows.GUIDFromString(iface)
	if err != nil {
		return nil, err
	}
	var other *Object
	err = o.Call(0, uintptr(unsafe.Pointer(&id)), uintptr(unsafe.Pointer(&other)))
	return other, err
}

// Release gives the interface up.
func (o *Object) Release() { _ = o.Call(2) } // the result is a count, not a status
