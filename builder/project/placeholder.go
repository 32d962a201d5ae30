package project

import (
	"regexp"
	"slices"
	"strings"
)

// folderPlaceholders have a value before any install has been found.
func folderPlaceholders() []string {
	return []string{"{home}", "{config}", "{data}", "{documents}", "{name}"}
}

// installPlaceholders have a value wherever there is an install.
func installPlaceholders() []string {
	return append([]string{"{dir}", "{version}", "{previous_version}", "{scope}"}, folderPlaceholders()...)
}

// allPlaceholders adds the one that only lasts while a setup or patch runs.
func allPlaceholders() []string { return append(installPlaceholders(), "{bundle}") }

// placeholder matches an escaped brace too, so as to step over it.
var placeholder = regexp.MustCompile(`\{\{|\$?\{[A-Za-z_]+\}`)

// placeholdersIn returns what looks like a placeholder in text. "${HOME}" is
// meant for a shell, and a GUID in braces is plain text.
func placeholdersIn(text string) []string {
	return slices.DeleteFunc(placeholder.FindAllString(text, -1), func(match string) bool {
		return match == "{{" || match[0] == '$'
	})
}

// escaped returns v's text with each brace from a variable doubled, so that a
// variable never becomes a placeholder.
func (v value) escaped() string {
	return v.expand(func(_, text string) string { return strings.ReplaceAll(text, "{", "{{") })
}

// template returns v as text in which the installer fills in placeholders.
func (v value) template(allowed []string) string {
	text := v.escaped()
	for _, found := range placeholdersIn(text) {
		switch {
		case !slices.Contains(allPlaceholders(), found):
			v.fail(`unknown placeholder %s (write "{{" to mean a brace); %s`, found, suggest(found, allowed))
		case !slices.Contains(allowed, found):
			v.fail("%s has no value here; use one of %s", found, strings.Join(allowed, ", "))
		}
	}
	return text
}

// literal returns the text of a value that takes no placeholders.
func (v value) literal() string {
	for _, found := range placeholdersIn(v.written()) {
		if slices.Contains(allPlaceholders(), found) {
			v.fail("%s is not filled in here; write the text itself", found)
		}
	}
	return v.checked(func(text string) error { return checkText(text, maxProse) })
}
