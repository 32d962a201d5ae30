package project

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseYAML returns the one document in text, or nil if it has none.
func parseYAML(text string) (*yaml.Node, error) {
	found, err := documents(text)
	switch {
	case err != nil:
		return nil, syntaxError(text, err)
	case len(found) == 0:
		return nil, nil
	case len(found) > 1:
		return nil, fmt.Errorf(`line %d: a second document starts here; remove the "---"`, found[1].Line)
	}
	return found[0].Content[0], nil
}

func documents(text string) (found []*yaml.Node, err error) {
	for parser := yaml.NewDecoder(strings.NewReader(text)); ; {
		document := &yaml.Node{}
		if err := parser.Decode(document); errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return nil, err
		}
		if !isNull(document.Content[0]) {
			found = append(found, document)
		}
	}
}

// noise is what to drop from the parser's complaint. An unknown anchor's name
// may be a password that starts with a star.
var noise = regexp.MustCompile(`^yaml: (line \d+: )?| '.*' referenced$`)

// syntaxError gives the parser's complaint its line and its likely cure. The
// parser's own line is often that before the enclosing block, so this looks for
// the shortest start of the file that fails in the same way.
func syntaxError(text string, err error) error {
	lines := slices.Collect(strings.Lines(text))
	at := sort.Search(len(lines)-1, func(i int) bool {
		_, early := documents(strings.Join(lines[:i+1], ""))
		return early != nil && early.Error() == err.Error()
	})
	problem := noise.ReplaceAllString(err.Error(), "")
	return fmt.Errorf("line %d: %s; %s", at+1, problem, cure(problem, strings.Join(lines[max(at-1, 0):at+1], "")))
}

// cure guesses what is wrong from the line at fault and the one before it.
func cure(problem, lines string) string {
	switch {
	case strings.Contains(problem, "escape") || strings.Contains(problem, "hexdecimal"):
		return backslashHint
	case strings.Contains(problem, "anchor") || strings.Contains(problem, "alphabetic"):
		return `put quotes around a value that starts with * or &, as in "**/*.pdb"`
	case strings.Contains(lines, "\u00a0"):
		return "text from a web page has left a no-break space here or on the line before: retype the spaces"
	case strings.Contains("\n"+lines, "\n\t"):
		return "indent with spaces, not tabs"
	case strings.Contains(problem, "any token"):
		return "put quotes around a value that starts with %, @ or `"
	}
	return `check the indentation, and put quotes around a value that starts with {, that holds ": ", or that holds a brace inside [ ] or { }`
}
