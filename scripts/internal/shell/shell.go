// Package shell runs the programs that the scripts depend on.
package shell

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
)

// Output runs cmd and returns its standard output, trimmed. If it fails, the
// error gives the command line and all that it printed.
func Output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, &stdout, &stderr)
	}
	return strings.TrimSpace(stdout.String()), nil
}

// Run runs a program for its effect.
func Run(program string, args ...string) error {
	_, err := Output(exec.Command(program, args...))
	return err
}
