package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/stubsmith/stubsmith/builder"
)

func extractCommand() *cobra.Command {
	var opt builder.ExtractOptions
	cmd := &cobra.Command{
		Use:   "extract FILE... -C DIR",
		Short: "Unpack packs, installers and patches into a folder",
		Long: `Unpack a pack or an installer, or apply a patch, without running anything in it.
Give a base and its patches in any order. FILE may be - for standard input.
PatchForge's XPACK01 installers and XPATCH01 patches are read too.

DIR changes only when every file has been unpacked and checked.`,
		Example: `  stubsmith extract game-1.0.lcp patch-1.1.lcp patch-1.2.lcp -C game
  stubsmith extract setup.exe -C docs --only "**/*.md"`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			progress, done := newProgress(cmd.ErrOrStderr())
			opt.Stdin, opt.Progress = cmd.InOrStdin(), progress
			result, err := builder.Extract(cmd.Context(), args, opt)
			if done(); err != nil {
				return err
			}
			return reportExtracted(cmd.OutOrStdout(), result)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&opt.Dir, "directory", "C", "", "the folder to extract into, which is made if need be")
	flags.StringArrayVar(&opt.Only, "only", nil, "extract only the paths or folders that match this `glob`; may be repeated")
	flags.StringSliceVar(&opt.Components, "components", nil, "the components to extract, in place of the default ones")
	flags.BoolVar(&opt.NoVerify, "no-verify", false, "skip the CRC32 checks of LCP packs")
	flags.BoolVar(&opt.NoOverwrite, "no-overwrite", false, "leave files that are in DIR already")
	flags.BoolVar(&opt.NoTimestamps, "no-timestamps", false, "give files the present time")
	flags.BoolVar(&opt.NoSkip, "no-skip-unchanged", false, "rewrite files that have the right content already")
	flags.StringVar(&opt.File, "file", "", "the file that a single-file XPATCH01 patch applies to")
	flags.BoolVar(&opt.Raw, "raw", false, "write out an XPATCH01 patch's data and extra files, and apply nothing")
	cmd.MarkFlagsOneRequired("directory", "file")
	cmd.MarkFlagsMutuallyExclusive("raw", "file")
	cobra.CheckErr(cmd.MarkFlagDirname("directory"))
	return cmd
}

func reportExtracted(out io.Writer, r builder.Extracted) error {
	line := "Wrote " + counted(r.Written, "file")
	for _, part := range []struct {
		n    int
		text string
	}{{r.Deleted, "deleted"}, {r.Unchanged, "unchanged"}, {r.Kept, "not overwritten"}} {
		if part.n > 0 {
			line += fmt.Sprintf(", %d %s", part.n, part.text)
		}
	}
	if r.RawPath != "" {
		line += "; the patch data is " + r.RawPath
	}
	_, err := fmt.Fprintln(out, line)
	return err
}
