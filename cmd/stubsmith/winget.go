package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stubsmith/stubsmith/builder/winget"
)

func wingetCommand() *cobra.Command {
	var (
		opt winget.Options
		dir string
	)
	cmd := &cobra.Command{
		Use:   "winget FILE --url URL",
		Short: "Write winget manifests for an installer",
		Long: `Write the version, installer and default locale manifests with which winget
installs FILE. They hold its SHA-256, so run this on the very file that you
publish, after any signing.`,
		Example: "  stubsmith winget setup.exe --url https://example.com/1.0/setup.exe --license MIT",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			pkg, err := winget.Read(args[0], opt)
			if err != nil {
				return err
			}
			paths, err := pkg.Write(cmp.Or(dir, pkg.Dir()))
			for _, path := range paths {
				fmt.Fprintln(cmd.OutOrStdout(), path)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opt.URL, "url", "", "the `URL` from which winget downloads FILE")
	flags.StringVar(&opt.Identifier, "id", "", "the package's `ID` in winget (default Publisher.App)")
	flags.StringVar(&opt.Publisher, "publisher", "", "the publisher's `NAME` (default the installer's, or else the app's name)")
	flags.StringVar(&opt.License, "license", "", "the licence's `NAME`, such as MIT or Proprietary (default \"Not stated\")")
	flags.StringVarP(&dir, "output", "o", "", "the `DIR` to write to (default manifests/p/Publisher/App/VERSION)")
	cobra.CheckErr(cmd.MarkFlagRequired("url"))
	return cmd
}
