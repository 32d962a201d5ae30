// Package sign has a Windows exe signed by a command of the user's choosing,
// since keys live in tokens and cloud services that only their own tools reach.
package sign

import (
	"context"
	"debug/pe"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stubsmith/stubsmith/builder/output"
)

// File signs the exe at path by running command in dir, with no shell.
//
// In the arguments, {in} stands for the exe and {out} for the signed copy that
// the tool writes, which then replaces it. A command with no {out} signs {in}
// in place. "{{" stands for "{".
//
// No error holds any part of the command, or of the environment.
func File(ctx context.Context, command []string, dir, path string) error {
	if err := Check(command); err != nil {
		return err
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	before, err := measure(path)
	if err != nil {
		return fmt.Errorf("cannot sign %s: %w", path, err)
	}
	if !uses(command, "{out}") {
		return signTo(ctx, command, dir, path, path, before)
	}
	// The copy needs a folder of its own, as tools refuse to overwrite a file.
	scratch, err := os.MkdirTemp(filepath.Dir(path), ".stubsmith-sign-")
	if err != nil {
		return err
	}
	defer func() { _ = output.RemoveAll(scratch) }()
	signed := filepath.Join(scratch, "signed.exe")
	if err := signTo(ctx, command, dir, path, signed, before); err != nil {
		return err
	}
	if err := os.Chmod(signed, before.mode); err != nil {
		return err
	}
	return os.Rename(signed, path)
}

// Check reports whether command has the form that File needs.
func Check(command []string) error {
	if len(command) == 0 || !uses(command, "{in}") {
		return errors.New(`the sign command needs "{in}" in one of its arguments, to stand for the file to sign`)
	}
	return nil
}

func uses(command []string, placeholder string) bool {
	return slices.ContainsFunc(command[1:], func(arg string) bool {
		return strings.Contains(strings.ReplaceAll(arg, "{{", " "), placeholder)
	})
}

func signTo(ctx context.Context, command []string, dir, in, out string, before layout) error {
	fill := strings.NewReplacer("{{", "{", "{in}", in, "{out}", out)
	args := make([]string, len(command))
	for i, arg := range command {
		args[i] = fill.Replace(arg)
	}
	var printed tail
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &printed, &printed
	// A tool may leave an agent running that holds its output open.
	cmd.WaitDelay = time.Second

	err := explain(cmd.Run())
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil {
		err = checkSigned(out, before)
	}
	if said := redact(printed.String(), command, os.Environ()); err != nil && said != "" {
		return fmt.Errorf("%w; it printed, with its arguments and the environment hidden:\n%s", err, said)
	}
	return err
}

// explain rewords the errors of os/exec, which quote the command.
func explain(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return fmt.Errorf("the sign command failed (%s)", exit.ProcessState)
	}
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist):
		return errors.New("the sign command's program, its first item, was not found: install it, or give its path")
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("the sign command's program, its first item, cannot be started: %w", err)
}

func checkSigned(path string, before layout) error {
	after, err := measure(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("the sign command reported success, but left no signed file")
	case err != nil:
		return fmt.Errorf("the sign command left a damaged file: %w", err)
	case after.signature == 0:
		return errors.New("the sign command reported success, but the file has no signature")
	case after.body < before.body || after.body >= before.body+8:
		// Signing pads the file to a multiple of 8 bytes, and adds nothing else.
		return errors.New("the sign command changed more of the file than its signature")
	}
	return nil
}

// layout is an exe's size before its certificate table, and that table's size.
type layout struct {
	body, signature int64
	mode            fs.FileMode
}

func measure(path string) (layout, error) {
	info, err := os.Stat(path)
	if err != nil {
		return layout{}, err
	}
	exe, err := pe.Open(path)
	if err != nil {
		return layout{}, errors.New("it is not a Windows exe")
	}
	defer exe.Close()
	var table pe.DataDirectory
	switch header := exe.OptionalHeader.(type) {
	case *pe.OptionalHeader32:
		table = header.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_SECURITY]
	case *pe.OptionalHeader64:
		table = header.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_SECURITY]
	}
	found := layout{body: info.Size() - int64(table.Size), signature: int64(table.Size), mode: info.Mode().Perm()}
	if table.Size != 0 && found.body != int64(table.VirtualAddress) {
		return layout{}, errors.New("it does not end with its signature")
	}
	return found, nil
}
