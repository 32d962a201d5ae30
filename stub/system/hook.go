package system

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// maxOutput is how much of the end of a hook's output is logged.
const maxOutput = 1 << 20

// Run runs a hook to its end, and says whether it asked for a restart. If ctx
// ends or the time limit passes, it ends the hook and all that the hook started.
func (s *System) Run(ctx context.Context, hook manifest.Hook, values manifest.Placeholders) (restart bool, err error) {
	if len(hook.Run) == 0 {
		return false, errors.New("a hook names no program")
	}
	cmd, err := hookCommand(hook.Run, values)
	if err != nil {
		return false, fmt.Errorf("cannot run the hook %s: %w", hook.Run[0], err)
	}
	s.logf("run %q", cmd.Args)
	if hook.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(hook.Timeout)*time.Second,
			fmt.Errorf("stopped at its time limit of %d s", hook.Timeout))
		defer cancel()
	}
	lastLine, err := s.runLogged(ctx, cmd)
	if err != nil {
		return false, fmt.Errorf("the hook %s: %w", cmd.Args[0], err)
	}
	// A Windows exit code has 32 bits, which people write with or without a sign.
	code := cmd.ProcessState.ExitCode()
	matches := func(listed int) bool { return uint32(listed) == uint32(code) }
	s.logf("hook %s: %s", cmd.Args[0], cmd.ProcessState)
	switch {
	case !cmd.ProcessState.Exited():
	case slices.ContainsFunc(hook.Restart, matches):
		return true, nil
	case slices.ContainsFunc(hook.OK, matches), len(hook.OK) == 0 && code == 0:
		return false, nil
	}
	return false, fmt.Errorf("the hook %s ended with %s%s", cmd.Args[0], cmd.ProcessState, lastLine)
}

func hookCommand(run []string, values manifest.Placeholders) (*exec.Cmd, error) {
	argv := make([]string, len(run))
	for i, text := range run {
		var err error
		if argv[i], err = expand(text, values); err != nil {
			return nil, err
		}
	}
	program, err := findProgram(argv[0], values.Dir)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return nil, engine.ErrNoProgram
	} else if err != nil {
		return nil, err
	}
	for _, path := range append([]string{program}, shippedFiles(argv[1:], values)...) {
		if err := trustProgram(path); err != nil {
			return nil, err
		}
	}
	cmd, err := command(program, argv[1:])
	if err != nil {
		return nil, err
	}
	cmd.Dir = values.Dir
	cmd.Env = cmd.Environ()
	return cmd, nil
}

// findProgram counts a relative path from dir. A bare name that is not there,
// such as msiexec or sh, is the system's.
func findProgram(name, dir string) (string, error) {
	path, err := exec.LookPath(resolve(name, dir))
	if err != nil && filepath.Base(name) == name && !isFile(resolve(name, dir)) {
		return systemProgram(name)
	}
	return path, err
}

func resolve(path, dir string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return inside(dir, path)
}

// shippedFiles returns the arguments that name files of the release. A script
// or an .msi has as much power as the program that runs it.
func shippedFiles(args []string, values manifest.Placeholders) []string {
	var files []string
	for _, arg := range args {
		path := resolve(arg, values.Dir)
		if (within(values.Dir, path) || values.Bundle != "" && within(values.Bundle, path)) && isFile(path) {
			files = append(files, path)
		}
	}
	return files
}

// runLogged collects the output in a file. A pipe would make us wait for a
// daemon that the hook leaves behind, or kill it by closing.
func (s *System) runLogged(ctx context.Context, cmd *exec.Cmd) (lastLine string, err error) {
	output, err := scratchFile()
	if err != nil {
		s.logf("the hook's output is not recorded: %v", err)
		return "", runTree(ctx, cmd)
	}
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	err = runTree(ctx, cmd)
	for _, line := range strings.FieldsFunc(tail(output), func(r rune) bool { return r == '\n' || r == '\r' }) {
		s.logf("  | %s", line)
		lastLine = fmt.Sprintf(": %.200s", line)
	}
	return lastLine, err
}

func tail(f *os.File) string {
	info, err := f.Stat()
	if err != nil {
		return err.Error()
	}
	size := min(info.Size(), maxOutput)
	text, err := io.ReadAll(io.NewSectionReader(f, info.Size()-size, size))
	if err != nil {
		return err.Error()
	}
	return strings.ToValidUTF8(string(text), "?")
}

// runTree returns no error for a program that ended by itself, however it did.
func runTree(ctx context.Context, cmd *exec.Cmd) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	tree, err := startTree(cmd)
	if cmd.Process == nil {
		return fmt.Errorf("%w: %w", engine.ErrNoProgram, err)
	} else if err != nil {
		return err
	}
	defer tree.release()
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case err = <-done:
		if cmd.ProcessState != nil {
			return nil
		}
		return err
	case <-ctx.Done():
		tree.kill()
		<-done
		return context.Cause(ctx)
	}
}
