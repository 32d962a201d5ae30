package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/stubsmith/stubsmith/builder"
)

func packCommands() []*cobra.Command {
	return []*cobra.Command{packCommand(), diffCommand(), extractCommand(), listCommand(), inspectCommand(), verifyCommand()}
}

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printable quotes text from a file if a terminal could take it for a command,
// or a reader for more than one line.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// counted writes "1 file" or "2 files".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// reportPack says what pack or diff wrote.
func reportPack(out io.Writer, p builder.Packed, content string) error {
	if len(p.Paths) > 1 {
		content += ", in " + counted(len(p.Paths), "chunk")
	}
	_, err := fmt.Fprintf(out, "Wrote %s (%s): %s\n", p.Paths[0], byteCount(p.Size), content)
	return err
}
