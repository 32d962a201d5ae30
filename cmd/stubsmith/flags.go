package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// choiceFlag adds a flag that parse reads, and whose values the shell completes.
func choiceFlag(cmd *cobra.Command, name, usage string, choices []string, parse func(string) error) {
	cmd.Flags().Func(name, usage, parse)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

func targetFlag(cmd *cobra.Command, target *manifest.Target) {
	var choices []string
	for _, t := range manifest.Targets() {
		choices = append(choices, string(t))
	}
	usage := fmt.Sprintf("the `OS/ARCH` to install on: one of %s (default %s)", choices, manifest.DefaultTarget)
	choiceFlag(cmd, "target", usage, choices, func(text string) (err error) {
		*target, err = manifest.ParseTarget(text)
		return err
	})
}

func levelFlag(cmd *cobra.Command, level *block.Level) {
	choiceFlag(cmd, "level", "the compression `level`: fast, default or max", []string{"fast", "default", "max"}, func(text string) (err error) {
		*level, err = block.ParseLevel(text)
		return err
	})
}

func splitFlag(cmd *cobra.Command, size *int64, usage string) {
	cmd.Flags().Func("split", usage, func(text string) error {
		bytes, err := humanize.ParseBytes(text)
		switch {
		case err != nil || bytes > math.MaxInt64:
			return errors.New("write a size such as 700MB or 2GiB")
		case bytes < lcp.MinChunkSize:
			return fmt.Errorf("a part cannot be smaller than %d bytes", lcp.MinChunkSize)
		}
		*size = int64(bytes)
		return nil
	})
}
