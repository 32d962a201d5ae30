package system

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/stubsmith/stubsmith/stub/win32"
)

// Harden makes Windows look for DLLs in System32 only, because a setup runs from
// Downloads. Nothing needs it sooner than the start of main: the exe imports only
// kernel32, and Go's runtime asks for the few others from System32 by itself.
func Harden() {
	// Every Windows that can run this exe has both calls.
	_ = windows.SetDefaultDllDirectories(windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	_ = windows.SetDllDirectory("")
}

// Console returns the inherited streams, or else those of the parent's console.
// It never opens a console of its own: with neither, the text is dropped.
func Console() (stdout, stderr io.Writer) {
	stdout, stderr = os.Stdout, os.Stderr
	hasOut, hasErr := inherited(os.Stdout), inherited(os.Stderr)
	if hasOut && hasErr {
		return stdout, stderr
	}
	console := parentConsole()
	if !hasOut {
		stdout = console
	}
	if !hasErr {
		stderr = console
	}
	return stdout, stderr
}

func inherited(f *os.File) bool {
	kind, err := windows.GetFileType(windows.Handle(f.Fd()))
	return err == nil && kind != windows.FILE_TYPE_UNKNOWN
}

func parentConsole() io.Writer {
	const parentProcess = 0xffffffff
	_, _, _ = win32.Proc("kernel32.dll", "AttachConsole").Call(parentProcess) // a failure shows below
	console, err := os.OpenFile("CONOUT$", os.O_RDWR, 0)
	if err != nil {
		return io.Discard
	}
	return console
}

func shareStreams(cmd *exec.Cmd) {
	if inherited(os.Stdout) {
		cmd.Stdout = os.Stdout
	}
	if inherited(os.Stderr) {
		cmd.Stderr = os.Stderr
	}
}

// Elevated reports whether this process has administrator rights.
func Elevated() bool { return windows.GetCurrentProcessToken().IsElevated() }

// ServiceAccount reports whether this process runs as SYSTEM, LocalService or
// NetworkService, whose profile no person uses.
func ServiceAccount() bool {
	return slices.Contains([]string{"S-1-5-18", "S-1-5-19", "S-1-5-20"}, accountOf(windows.GetCurrentProcessToken()))
}

// accountOf returns a token's user as a SID in text, or nothing.
func accountOf(token windows.Token) string {
	user, err := token.GetTokenUser()
	if err != nil {
		return ""
	}
	return user.User.Sid.String()
}

// splitToken reports whether UAC gives this account an unelevated self too.
func splitToken() bool {
	const unsplit = 1 // TokenElevationTypeDefault
	var kind, size uint32
	err := windows.GetTokenInformation(windows.GetCurrentProcessToken(), windows.TokenElevationType,
		(*byte)(unsafe.Pointer(&kind)), uint32(unsafe.Sizeof(kind)), &size)
	return (err != nil || kind != unsplit) && !underWine()
}

// underWine is needed because Wine reports a split token, though it starts
// every program elevated and checks no access list.
func underWine() bool { return win32.Proc("ntdll.dll", "wine_get_version").Find() == nil }

// closeHandle is for handles through which nothing was written.
func closeHandle(handle windows.Handle) { _ = windows.CloseHandle(handle) }
