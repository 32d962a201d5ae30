package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stubsmith/stubsmith/builder"
)

// verdict is the output of verify --json.
type verdict struct {
	OK    bool   `json:"ok"`
	Error string `json:"error,omitempty"`
	builder.Verified
}

func verifyCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify FILE",
		Short: "Check a pack, an installer or a patch for damage",
		Long: `Decode FILE, with its chunks and sidecars, and check every checksum in it.
Nothing is written. The exit code is 1 if anything is wrong or missing.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			progress, done := newProgress(cmd.ErrOrStderr())
			result, err := builder.Verify(cmd.Context(), args[0], progress)
			switch done(); {
			case asJSON && err != nil:
				return errors.Join(err, printJSON(cmd.OutOrStdout(), verdict{Error: err.Error()}))
			case asJSON:
				return printJSON(cmd.OutOrStdout(), verdict{OK: true, Verified: result})
			case err != nil:
				return err
			}
			line := fmt.Sprintf("%s: OK, %s checked", args[0], counted(result.Checked, "file"))
			if result.Unchecked > 0 {
				line += fmt.Sprintf("; the content of %d more cannot be checked from the patch alone", result.Unchecked)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), line)
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}
