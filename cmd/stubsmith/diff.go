package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stubsmith/stubsmith/builder"
)

func diffCommand() *cobra.Command {
	var opt builder.DiffOptions
	cmd := &cobra.Command{
		Use:   "diff OLD.lcp NEW.lcp -o PATCH.lcp",
		Short: "Write the LCP patch pack between two packs",
		Long: `Write a patch pack that any LCP reader can apply: each new or changed file
whole, and a Delete entry for each that is gone. OLD and NEW are full packs.
For a far smaller patch that installs itself, use "stubsmith patch".`,
		Example: "  stubsmith diff game-1.0.lcp game-1.1.lcp -o game-1.1-patch.lcp",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			progress, done := newProgress(cmd.ErrOrStderr())
			opt.Old, opt.New, opt.Progress = args[0], args[1], progress
			result, err := builder.Diff(cmd.Context(), opt)
			if done(); err != nil {
				return err
			}
			return reportPack(cmd.OutOrStdout(), result, fmt.Sprintf("%s new or changed, %d deleted", counted(result.Written, "file"), result.Deleted))
		},
	}
	cmd.Flags().StringVarP(&opt.Output, "output", "o", "", "the patch pack to write")
	cmd.Flags().StringVar(&opt.Base, "base", "", "the chain's first pack, whose id the patch names as its parent (default OLD)")
	splitFlag(cmd, &opt.Split, chunkUsage)
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}
