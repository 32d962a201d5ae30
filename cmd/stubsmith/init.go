package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stubsmith/stubsmith/builder/project"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a starter project file",
		Long: `Write a commented ` + project.FileName + ` in the working folder, for the release whose
files are in DIR (by default the working folder itself). The app's name and main
program are guessed from DIR. An existing file is never overwritten.`,
		Example: "  stubsmith init build/windows",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			source := "."
			if len(args) > 0 {
				source = args[0]
			}
			guess, err := project.Init(project.FileName, source)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s\n  name:    %s\n  version: %s\n  target:  %s\n  launch:  %s\nCheck these guesses, then run: stubsmith build\n",
				project.FileName, guess.Name, guess.Version, guess.Target, cmp.Or(guess.Launch, "(no program found)"))
			return err
		},
	}
}
