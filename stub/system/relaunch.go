package system

import (
	"fmt"
	"os"
	"os/exec"
)

// Unelevate runs this exe again as the ordinary user who is behind an elevated
// process, with the same standard streams, and waits for its exit code.
func Unelevate(args []string) (exitCode int, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	cmd := exec.Command(self, args...)
	shareStreams(cmd)
	if err := startAsUser(cmd); err != nil {
		return 0, fmt.Errorf("give up administrator rights: %w", err)
	}
	if err := cmd.Wait(); cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}
