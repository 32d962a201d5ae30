// Stubsmith builds self-extracting installers, patches and LCP packs.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

// version is set by the linker in a release.
var version string

const (
	exitFailed = 1
	exitUsage  = 2
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := run(ctx, newRoot())
	stop()
	os.Exit(code)
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "stubsmith",
		Short: "Build self-extracting installers, patches and LCP packs",
		Example: `  stubsmith build ./app --name "My App" --version 1.0 -o setup.exe
  stubsmith patch --from old-setup.exe --to setup.exe`,
		Version:       builderVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(buildCommand(), patchCommand())
	root.AddCommand(packCommands()...)
	root.AddCommand(projectCommands()...)
	return root
}

// run executes the command line and returns the exit code. An error that comes
// before a command starts its work is one of usage.
func run(ctx context.Context, root *cobra.Command) int {
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case !started:
		fmt.Fprintf(root.ErrOrStderr(), "stubsmith: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	fmt.Fprintf(root.ErrOrStderr(), "stubsmith: %v\n", err)
	return exitFailed
}

func builderVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
