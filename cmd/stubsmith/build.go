package main

import (
	"cmp"
	"fmt"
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

// project loads the project file that -c names, or else the one in source, or else
// the one in the working folder. source, which may be "", is the release's source,
// unless it holds a project file that names another.
func (f *releaseFlags) project(source string) (*project.Project, error) {
	path := f.config
	if inside := project.Find(source); path == "" && source != "" && inside != "" {
		if p, err := project.Load(inside, f.overrides); err != nil || p.Source != "" {
			return p, err
		}
		path = inside
	}
	f.overrides.Source = source
	if path = cmp.Or(path, project.Find(".")); path == "" {
		return project.New(f.overrides), nil
	}
	return project.Load(path, f.overrides)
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
			p, err := f.project(cmp.Or(args...))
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
			printResult(cmd, result, start)
			return nil
		},
	}
	f.register(cmd)
	return cmd
}

func printResult(cmd *cobra.Command, r *builder.Result, start time.Time) {
	for _, warning := range r.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", printable(warning))
	}
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "Wrote %s: %s %s for %s\n", r.Paths[0], r.App.Name, r.App.Version, r.App.Target)
	for _, sidecar := range r.Paths[1:] {
		fmt.Fprintf(out, "  with %s\n", sidecar)
	}
	fmt.Fprintf(out, "%s, %s -> %s (%s of it the stub), in %.1f s\n",
		counted(r.Files, "file"), byteCount(r.Size), byteCount(r.Written), byteCount(r.Stub), time.Since(start).Seconds())
}
