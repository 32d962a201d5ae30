package main

import (
	"bufio"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/stubsmith/stubsmith/builder"
)

func listCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list FILE",
		Short: "List the files of a pack or an installer, or the changes of a patch",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			listing, err := builder.List(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), listing)
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			printListing(out, listing)
			return out.Flush()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return cmd
}

func printListing(out io.Writer, l *builder.Listing) {
	const format = "%s%12v %12v  %-16s  %s\n"
	column := func(operation string) string {
		if len(l.Updates) == 0 {
			return ""
		}
		return fmt.Sprintf("%-6s ", operation)
	}
	fmt.Fprintf(out, format, column("Change"), "Size", "Stored", "Modified (UTC)", "Path")
	for _, f := range l.Files {
		stored, modified := "-", "-"
		if f.StoredSize > 0 {
			stored = fmt.Sprint(f.StoredSize)
		}
		if !f.Modified.IsZero() {
			modified = f.Modified.Format(time.DateOnly + " 15:04")
		}
		fmt.Fprintf(out, format, column(f.Operation), f.Size, stored, modified, listedName(f, len(l.Updates) > 1))
	}
	printUpdates(out, l.Updates)
}

func listedName(f builder.ListedFile, cumulative bool) string {
	name := printable(f.Path)
	switch {
	case f.Kind == "folder":
		name += "/"
	case f.Target != "":
		name += " -> " + printable(f.Target)
	case f.Extra:
		name += "  (extra file)"
	}
	if f.Component != "" {
		name += "  [" + printable(f.Component) + "]"
	}
	if cumulative {
		name += "  (from " + printable(f.From) + ")"
	}
	return name
}
