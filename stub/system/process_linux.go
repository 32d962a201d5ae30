package system

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Harden does nothing: the Linux stub loads no library.
func Harden() {}

// Console returns the standard streams.
func Console() (stdout, stderr io.Writer) { return os.Stdout, os.Stderr }

// Elevated reports whether this process runs as root.
func Elevated() bool { return os.Geteuid() == 0 }

// ServiceAccount is false: root is a user like another, with a home folder.
func ServiceAccount() bool { return false }

// Elevate always fails: on Linux it is for the user to become root.
func Elevate([]string, bool) (exitCode int, err error) {
	return 0, ErrNeedsRoot
}

// Launch starts a program in the folder dir, and does not wait for it. Under
// sudo it runs as the user who called sudo.
func Launch(program, dir string) error {
	cmd := exec.Command(program)
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Setsid: true}
	err := startAsUser(cmd)
	if errors.Is(err, errNoUser) {
		if err = trustProgram(program); err == nil {
			err = cmd.Start()
		}
	}
	if err != nil {
		return err
	}
	return cmd.Process.Release()
}

var errNoUser = errors.New("this was not started with sudo; run it as the user who installed the app")

func shareStreams(cmd *exec.Cmd) { cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr }

// startAsUser starts cmd as the user who called sudo.
func startAsUser(cmd *exec.Cmd) error {
	uid, uidErr := strconv.ParseUint(os.Getenv("SUDO_UID"), 10, 32)
	gid, gidErr := strconv.ParseUint(os.Getenv("SUDO_GID"), 10, 32)
	if !Elevated() || uidErr != nil || gidErr != nil || uid == 0 {
		return errNoUser
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "SUDO_") })
	cmd.Env = append(cmd.Env, "HOME=", "USER="+os.Getenv("SUDO_USER"), "LOGNAME="+os.Getenv("SUDO_USER"))
	if account, err := user.LookupId(os.Getenv("SUDO_UID")); err == nil {
		cmd.Env = append(cmd.Env, "HOME="+account.HomeDir)
	}
	return cmd.Start()
}
