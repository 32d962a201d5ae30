package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

func patchCommand() *cobra.Command {
	var f releaseFlags
	var opt builder.PatchOptions
	var from, versions []string
	cmd := &cobra.Command{
		Use:   "patch --from OLD [--from OLDER] --to NEW",
		Short: "Build an exe that updates an install",
		Long: `Build a small exe that updates an install of OLD to NEW. Each may be a shipped
installer, a pack or a folder. The name, icon, target and settings come from NEW
or, if that is not an installer, from the flags and the project file. The output
is called NAME-VERSION-patch.exe unless -o names it.`,
		Example: `  stubsmith patch --from app-1.0-setup.exe --to app-1.1-setup.exe
  stubsmith patch --from v1 --from-version 1.0 --to v2 --name "My App" --version 1.1`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if opt.From, err = pairVersions(from, versions); err != nil {
				return err
			}
			opt.LoadProject = f.projectOfPatch
			start := time.Now()
			var done func()
			opt.Options = f.Options
			opt.Progress, done = newProgress(cmd.ErrOrStderr())
			result, err := builder.Patch(cmd.Context(), opt)
			if done(); err != nil {
				return err
			}
			printResult(cmd, result, start)
			return printPatch(cmd.OutOrStdout(), result.Paths[0])
		},
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&from, "from", nil, "an `OLD` release; several make one patch that updates any of them")
	flags.StringArrayVar(&versions, "from-version", nil, "the `version` of an OLD that is a folder; repeat it for each, in order")
	flags.StringVar(&opt.To, "to", "", "the `NEW` release")
	flags.StringVar(&opt.Base, "base", "", "the installer or pack `file` of the chain's first release, to name as the parent")
	cobra.CheckErr(cmd.MarkFlagRequired("from"))
	cobra.CheckErr(cmd.MarkFlagRequired("to"))
	return cmd
}

// projectOfPatch is a builder.PatchOptions.LoadProject.
func (f *releaseFlags) projectOfPatch(shipped project.Overrides) (*project.Project, error) {
	given := &f.overrides
	if given.Target != "" && shipped.Target != "" && given.Target != shipped.Target {
		return nil, fmt.Errorf("%s is for %s; a patch to it takes no other --target", shipped.Source, shipped.Target)
	}
	// A project file that was only found here keeps its target: it may be another build's.
	if given.Version = cmp.Or(given.Version, shipped.Version); f.config != "" {
		given.Target = cmp.Or(given.Target, shipped.Target)
	}
	return f.project(shipped.Source)
}

// pairVersions gives the versions to all the sources, or else to the folders.
func pairVersions(paths, versions []string) ([]builder.Source, error) {
	sources := make([]builder.Source, len(paths))
	forAll := len(versions) == len(paths)
	for i, path := range paths {
		sources[i].Path = path
		if info, err := os.Stat(path); len(versions) > 0 && (forAll || err == nil && info.IsDir()) {
			sources[i].Version, versions = versions[0], versions[1:]
		}
	}
	if len(versions) > 0 {
		return nil, fmt.Errorf("--from-version %s belongs to no --from", versions[0])
	}
	return sources, nil
}

func printPatch(out io.Writer, path string) error {
	pkg, err := payload.Open(path)
	if err != nil {
		return err
	}
	defer pkg.Close()
	updates, err := builder.Changes(pkg)
	for i := range updates {
		printUpdate(out, &updates[i])
	}
	return err
}

// printUpdate says what a patch changes, and what costs the most.
func printUpdate(out io.Writer, u *builder.Update) {
	const shown = 10
	fmt.Fprintf(out, "From %s: %d added, %d changed, %d removed; reads %s\n",
		printable(u.From), u.Count(lcp.Create), u.Count(lcp.Modify), u.Count(lcp.Delete), counted(len(u.Needs), "old file"))
	for _, c := range u.Costliest(shown) {
		fmt.Fprintf(out, "  %9s  %s\n", byteCount(c.Stored), printable(c.Path))
	}
}
