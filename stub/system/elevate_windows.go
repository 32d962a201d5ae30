package system

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/stubsmith/stubsmith/stub/win32"
)

// Elevate runs this exe again with administrator rights, after Windows has asked
// the user, and waits for its exit code. If the user says no, the error matches
// ErrDeclined. With show unset the child's windows start hidden.
func Elevate(args []string, show bool) (exitCode int, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	request := shellRequest{verb: win32.Text("runas"), file: win32.Text(self)}
	// The first word of a command line is quoted by other rules.
	request.parameters = win32.Text(windows.ComposeCommandLine(append([]string{"x"}, args...))[1:])
	if show {
		request.show = windows.SW_SHOWNORMAL
	}
	if err := request.execute(); errors.Is(err, windows.ERROR_CANCELLED) {
		return 0, ErrDeclined
	} else if err != nil {
		return 0, fmt.Errorf("ask for administrator rights: %w", err)
	}
	defer closeHandle(request.process)
	if _, err := windows.WaitForSingleObject(request.process, windows.INFINITE); err != nil {
		return 0, err
	}
	var code uint32
	err = windows.GetExitCodeProcess(request.process, &code)
	return int(code), err
}

// Launch starts a program in the folder dir, and does not wait for it. It does
// not pass on administrator rights that the user's desktop lacks.
func Launch(program, dir string) error {
	if Elevated() && splitToken() {
		cmd := exec.Command(program)
		cmd.Dir = dir
		if err := startOnDesktop(cmd, ""); err != nil {
			return fmt.Errorf("start %s without administrator rights: %w", program, err)
		}
		return cmd.Process.Release()
	}
	// The shell also opens documents, and programs that ask for elevation.
	request := shellRequest{file: win32.Text(program), directory: win32.Text(dir), show: windows.SW_SHOWNORMAL}
	if err := request.execute(); err != nil {
		return fmt.Errorf("start %s: %w", program, err)
	}
	closeHandle(request.process)
	return nil
}

// shellRequest is SHELLEXECUTEINFOW.
type shellRequest struct {
	size, mask                        uint32
	_                                 uintptr
	verb, file, parameters, directory *uint16
	show                              int32
	_                                 [4]uintptr
	_                                 uint32
	_                                 uintptr
	process                           windows.Handle
}

func (r *shellRequest) execute() error {
	const keepProcess, finishFirst, noDialog = 0x40, 0x100, 0x400
	r.size, r.mask = uint32(unsafe.Sizeof(*r)), keepProcess|finishFirst|noDialog
	return win32.WithCOM(func() error {
		if done, _, err := win32.Proc("shell32.dll", "ShellExecuteExW").Call(uintptr(unsafe.Pointer(r))); uint32(done) == 0 {
			return err
		}
		return nil
	})
}

// startAsUser starts cmd as the unelevated self of this account.
func startAsUser(cmd *exec.Cmd) error {
	if !Elevated() || !splitToken() {
		return errors.New("this account has no unelevated form; run this as the user who installed the app")
	}
	return startOnDesktop(cmd, accountOf(windows.GetCurrentProcessToken()))
}

// startOnDesktop makes cmd a child of Explorer, and so gives it that token. Our
// own linked token will not do: only SYSTEM may start a process with it. If
// account is set, the desktop must be that account's.
func startOnDesktop(cmd *exec.Cmd, account string) error {
	var pid uint32
	if _, err := windows.GetWindowThreadProcessId(windows.GetShellWindow(), &pid); err != nil || pid == 0 {
		return errors.New("there is no desktop; run this from a prompt that is not elevated")
	}
	shell, err := windows.OpenProcess(windows.PROCESS_CREATE_PROCESS|windows.PROCESS_DUP_HANDLE|windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return err
	}
	defer closeHandle(shell)
	var token windows.Token
	if err := windows.OpenProcessToken(shell, windows.TOKEN_QUERY|windows.TOKEN_DUPLICATE, &token); err != nil {
		return err
	}
	defer token.Close()
	if account != "" && (token.IsElevated() || accountOf(token) != account) {
		return errors.New("the desktop is elevated, or another user's; run this from a prompt that is not elevated")
	}
	if cmd.Env, err = token.Environ(false); err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{ParentProcess: syscall.Handle(shell)}
	return cmd.Start()
}
