package main

import (
	"github.com/spf13/cobra"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/plain"
)

const chunkUsage = "the largest `size` of one chunk, such as 700MB or 2GiB (default 4 GiB less one byte)"

func packCommand() *cobra.Command {
	var opt builder.PackOptions
	cmd := &cobra.Command{
		Use:   "pack DIR -o FILE.lcp --version V",
		Short: "Write a folder as an LCP pack",
		Long: `Write DIR as a LANCommander pack, with one entry for each file. If DIR has links,
empty folders or executable files, a manifest entry records them.`,
		Example:           "  stubsmith pack build/game -o game-1.0.lcp --version 1.0",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) error {
			progress, done := newProgress(cmd.ErrOrStderr())
			opt.Dir, opt.Progress = args[0], progress
			result, err := builder.Pack(cmd.Context(), opt)
			if done(); err != nil {
				return err
			}
			return reportPack(cmd.OutOrStdout(), result, counted(result.Written, "file"))
		},
	}
	cmd.Flags().StringVarP(&opt.Output, "output", "o", "", "the pack to write")
	cmd.Flags().StringVar(&opt.Version, "version", "", "the pack's version: any text of up to 32 bytes")
	cmd.Flags().BoolVar(&opt.NoDirectory, "no-directory", false, "leave out the index at the pack's end")
	usage := "the `codec`: auto (zstd, but files that are compressed already are stored), zstd, deflate or none"
	choiceFlag(cmd, "codec", usage, plain.CodecNames(), func(text string) (err error) {
		opt.Codec, err = plain.ParseCodec(text)
		return err
	})
	levelFlag(cmd, &opt.Level)
	splitFlag(cmd, &opt.Split, chunkUsage)
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	cobra.CheckErr(cmd.MarkFlagRequired("version"))
	return cmd
}
