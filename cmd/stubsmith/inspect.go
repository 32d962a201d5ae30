package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stubsmith/stubsmith/builder"
)

func inspectCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Describe a pack, an installer or a patch",
		Long: `Show what FILE is: its app, version, components and parts, and the commands that
it would run. For a patch, show what it changes, which files cost the most bytes,
and the old files that it needs. Nothing in FILE is run.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			summary, err := builder.Inspect(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), summary)
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			printSummary(out, summary)
			return out.Flush()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the description as JSON")
	return cmd
}

// printField prints one line for each value that is not empty.
func printField(out io.Writer, label string, values ...string) {
	for _, value := range values {
		if value != "" {
			fmt.Fprintf(out, "%-11s %s\n", label+":", printable(value))
		}
	}
}

func printSummary(out io.Writer, s *builder.Summary) {
	printField(out, "Format", formatName(s))
	printField(out, "Name", s.Name)
	printField(out, "App id", s.AppID)
	printField(out, "Version", s.Version)
	printField(out, "Publisher", s.Publisher)
	printField(out, "Target", s.Target)
	printField(out, "Layout", s.Layout)
	printField(out, "Codec", s.Codec)
	printField(out, "Checksums", s.Checksums)
	printField(out, "Files", fmt.Sprint(s.Files))
	if s.Size > 0 {
		printField(out, "Size", byteCount(s.Size))
	}
	if s.Pack != nil {
		printPackSummary(out, s.Pack, s.Kind == "patch")
	}
	printField(out, "Part", s.Parts...)
	if s.Signed {
		printField(out, "Signature", "present (not checked)")
	}
	if s.BackdropSize > 0 {
		printField(out, "Backdrop", byteCount(s.BackdropSize))
	}
	for _, c := range s.Components {
		printField(out, "Component", componentLine(c))
	}
	printField(out, "Extra file", s.ExtraFiles...)
	for _, c := range s.Commands {
		printField(out, "Would run", c.Line+"  ("+c.When+")")
	}
	printUpdates(out, s.Updates)
}

func formatName(s *builder.Summary) string {
	return map[string]string{
		"lcp full": "LCP pack", "lcp patch": "LCP patch pack",
		"stubsmith full": "Stubsmith installer", "stubsmith patch": "Stubsmith patch",
		"xpack01 full": "PatchForge installer (XPACK01)", "xpatch01 patch": "PatchForge patch (XPATCH01)",
	}[s.Format+" "+s.Kind]
}

func printPackSummary(out io.Writer, p *builder.PackSummary, patch bool) {
	line := fmt.Sprintf("%s; entries: %d", byteCount(p.Size), p.Entries)
	if !p.Directory {
		line += "; no directory"
	}
	printField(out, "Pack", line)
	printField(out, "Pack id", p.ID.String())
	if patch {
		printField(out, "Parent", fmt.Sprintf("%s, id %s", p.ParentVersion, p.ParentID))
	}
}

func componentLine(c builder.ComponentSummary) string {
	notes := []string{c.Name, byteCount(c.Size)}
	if c.Default {
		notes = append(notes, "default")
	}
	if c.External {
		notes = append(notes, "external")
	}
	if c.Group != "" {
		notes = append(notes, "group "+c.Group)
	}
	if len(c.Requires) > 0 {
		notes = append(notes, "requires "+strings.Join(c.Requires, " and "))
	}
	return c.ID + " (" + strings.Join(notes, ", ") + ")"
}

// printUpdates adds to printUpdate the old files that each update needs.
func printUpdates(out io.Writer, updates []builder.Update) {
	for _, u := range updates {
		u.From, u.Changes = printable(cmp.Or(u.From, "the old version")), slices.Clone(u.Changes)
		for i := range u.Changes {
			u.Changes[i].Path = printable(u.Changes[i].Path)
		}
		fmt.Fprintln(out)
		printUpdate(out, &u)
		printField(out, "Needs", u.Needs...)
	}
}
