package system

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/stubsmith/stubsmith/stub/win32"
)

func command(program string, args []string) (*exec.Cmd, error) {
	cmd := exec.Command(program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	if extension := foldName(filepath.Ext(program)); extension == ".BAT" || extension == ".CMD" {
		return cmd, throughInterpreter(cmd)
	}
	return cmd, nil
}

// throughInterpreter runs a batch file, for which Windows would hand cmd.exe our
// arguments as code. No quoting stops cmd.exe from expanding %NAME%, but it does
// so only once: each argument travels in a variable, inside quotes.
func throughInterpreter(cmd *exec.Cmd) (err error) {
	if cmd.Path, err = systemProgram("cmd.exe"); err != nil {
		return err
	}
	cmd.Env = os.Environ()
	var words []string
	for i, arg := range cmd.Args {
		if strings.ContainsAny(arg, "\r\n") {
			return fmt.Errorf("a batch file cannot take the argument %q, which has a line break", arg)
		}
		name := fmt.Sprintf("STUBSMITH_ARG%d", i)
		cmd.Env = append(cmd.Env, name+`="`+strings.ReplaceAll(arg, `"`, `""`)+`"`)
		words = append(words, "%"+name+"%")
	}
	cmd.SysProcAttr.CmdLine = `cmd.exe /d /v:off /s /c "` + strings.Join(words, " ") + `"`
	return nil
}

// systemProgram prefers System32 to PATH, which the user can change.
func systemProgram(name string) (string, error) {
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return "", err
	}
	if path, err := exec.LookPath(filepath.Join(system, name)); err == nil {
		return path, nil
	}
	return exec.LookPath(name)
}

// scratchFile returns a file that is gone once all have closed it.
func scratchFile() (*os.File, error) {
	name := filepath.Join(os.TempDir(), fmt.Sprintf("hook-%d-%d.txt", os.Getpid(), time.Now().UnixNano()))
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}

// tree is a hook and all that it starts, held in a job.
type tree struct{ job windows.Handle }

// startTree holds the hook back until it is in the job, so that no child escapes.
func startTree(cmd *exec.Cmd) (tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return tree{}, err
	}
	t := tree{job}
	cmd.SysProcAttr.CreationFlags = windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW
	// If we are killed, the hook must not work on while a recovery runs.
	if err = t.limit(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE); err == nil {
		err = cmd.Start()
	}
	if err == nil {
		err = t.adopt(cmd)
	}
	if err != nil {
		closeHandle(job)
	}
	return t, err
}

func (t tree) adopt(cmd *exec.Cmd) error {
	var err error
	handleErr := cmd.Process.WithHandle(func(process uintptr) {
		if err = windows.AssignProcessToJobObject(t.job, windows.Handle(process)); err == nil {
			err = call("ntdll.dll", "NtResumeProcess", process)
		}
	})
	if err = errors.Join(err, handleErr); err != nil {
		return errors.Join(err, cmd.Process.Kill())
	}
	return nil
}

func (t tree) limit(flags uint32) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	done, _, err := win32.Proc("kernel32.dll", "SetInformationJobObject").Call(uintptr(t.job),
		windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), unsafe.Sizeof(limits))
	if uint32(done) == 0 {
		return err
	}
	return nil
}

func (t tree) kill() {
	_ = windows.TerminateJobObject(t.job, 1) // our own job cannot refuse
}

// release lets a daemon that the hook has left behind live on.
func (t tree) release() {
	_ = t.limit(0) // it worked at the start
	closeHandle(t.job)
}
