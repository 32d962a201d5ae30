package system

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

func command(program string, args []string) (*exec.Cmd, error) {
	return exec.Command(program, args...), nil
}

func systemProgram(name string) (string, error) { return exec.LookPath(name) }

// scratchFile returns a file that is gone once all have closed it.
func scratchFile() (*os.File, error) {
	f, err := os.CreateTemp("", "hook")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// tree is a hook and all that it starts. The hook leads a session.
type tree struct{ leader int }

func startTree(cmd *exec.Cmd) (tree, error) {
	// If we are killed, the hook must not work on while a recovery runs.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return tree{}, err
	}
	return tree{cmd.Process.Pid}, nil
}

func (tree) release() {}

// kill ends the hook's session, and their descendants in other sessions. Each
// is stopped when found, so that it neither forks nor orphans a child unseen.
func (t tree) kill() {
	members := map[int]bool{}
	for known := -1; known < len(members); {
		known = len(members)
		files, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is well formed
		for _, file := range files {
			if pid, parent, session := readStat(file); session == t.leader || members[parent] {
				members[pid] = true
				_ = syscall.Kill(pid, syscall.SIGSTOP) // it may have ended
			}
		}
	}
	members[-t.leader] = true // the process group, in case there is no /proc
	for pid := range members {
		_ = syscall.Kill(pid, syscall.SIGKILL) // as above
	}
}

// readStat returns zeros for a process that has ended.
func readStat(file string) (pid, parent, session int) {
	stat, err := os.ReadFile(file)
	if err != nil {
		return 0, 0, 0
	}
	var state string
	var group int
	// The program's name, in brackets, may hold anything.
	fields := filepath.Base(filepath.Dir(file)) + string(stat[bytes.LastIndexByte(stat, ')')+1:])
	if _, err := fmt.Sscan(fields, &pid, &state, &parent, &group, &session); err != nil {
		return 0, 0, 0
	}
	return pid, parent, session
}
