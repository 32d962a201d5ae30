package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/project"
)

// releaseFlags are the flags that build and patch share.
type releaseFlags struct {
	builder.Options
	overrides project.Overrides
	config    string
}

func (f *releaseFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.overrides.Name, "name", "", "the app's `name`")
	flags.StringVar(&f.overrides.Version, "version", "", "the release's `version`, of at most 32 bytes")
	flags.StringVarP(&f.config, "config", "c", "", "the project `file` (default "+project.FileName+", if there is one)")
	flags.StringVarP(&f.Output, "output", "o", "", "the `file` to write")
	flags.BoolVar(&f.Plain, "plain", false, "one entry for each file, which any LCP reader can extract")
	targetFlag(cmd, &f.overrides.Target)
	levelFlag(cmd, &f.Level)
	splitFlag(cmd, &f.Split, "put the pack beside the exe, in parts of at most this `size`, such as 700MB")
	cobra.CheckErr(cmd.MarkFlagFilename("config", "yaml", "yml"))
}

// project loads the project file that -c names, or the one in the working folder.
func (f *releaseFlags) project(overrides project.Overrides) (*project.Project, error) {
	path := f.config
	if path == "" {
		path = project.FileName
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return project.New(overrides), nil
		}
	}
	return project.Load(path, overrides)
}

func buildCommand() *cobra.Command {
	var f releaseFlags
	cmd := &cobra.Command{
		Use:   "build [DIR]",
		Short: "Build an installer from a folder",
		Long: `Build an installer from the folder DIR, or from the release that the project file
describes. Flags override the project file. The output is called
NAME-VERSION-setup.exe unless -o names it.`,
		Example: `  stubsmith build ./app --name "My App" --version 1.0 -o setup.exe
  stubsmith build --target linux/amd64 --level max`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := f.projectFor(args)
			if err != nil {
				return err
			}
			start := time.Now()
			var done func()
			f.Progress, done = newProgress(cmd.ErrOrStderr())
			result, err := builder.Build(cmd.Context(), p, f.Options)
			if done(); err != nil {
				return err
			}
			printResult(cmd.OutOrStdout(), result, start)
			return nil
		},
	}
	f.register(cmd)
	return cmd
}

// projectFor returns the project of a build. A folder on the command line is the
// source, unless it holds a project file that names another.
func (f *releaseFlags) projectFor(args []string) (*project.Project, error) {
	if len(args) > 0 {
		inside := filepath.Join(args[0], project.FileName)
		if _, err := os.Stat(inside); err == nil && f.config == "" {
			f.config = inside
			if p, err := project.Load(inside, f.overrides); err != nil || p.Source != "" {
				return p, err
			}
		}
		f.overrides.Source = args[0]
	}
	return f.project(f.overrides)
}

func printResult(out io.Writer, r *builder.Result, start time.Time) {
	fmt.Fprintf(out, "Wrote %s: %s %s for %s\n", r.Paths[0], r.App.Name, r.App.Version, r.App.Target)
	for _, sidecar := range r.Paths[1:] {
		fmt.Fprintf(out, "  with %s\n", sidecar)
	}
	fmt.Fprintf(out, "%s, %s -> %s (%s of it the stub), in %.1f s\n",
		counted(r.Files, "file"), byteCount(r.Size), byteCount(r.Written), byteCount(r.Stub), time.Since(start).Seconds())
}
