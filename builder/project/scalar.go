package project

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

const backslashHint = `between double quotes a backslash starts an escape: use single quotes, or forward slashes`

// written returns v as the file spells it, so that 1.10 stays 1.10. Its faults
// never quote the value, which may be a secret.
func (v value) written() string {
	switch node := v.node; {
	case v.isList():
		v.fail("expected one value, not a list")
	case v.isObject():
		v.fail(`expected one value; put quotes around one that starts with { or holds ": ", as in "{dir}"`)
	case node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str":
		v.fail("YAML takes a leading ! for a tag; put quotes around the value")
	case node.Style&yaml.DoubleQuotedStyle != 0 && strings.ContainsFunc(node.Value, isControl):
		v.fail(backslashHint)
	default:
		return node.Value
	}
	return ""
}

// isControl also covers the separators that "\L" and "\P" stand for in YAML.
func isControl(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }

var variable = regexp.MustCompile(`\$\$\{|\$\{([A-Za-z_]\w*\})?`)

// expand replaces each ${NAME} in v with what insert makes of that variable,
// and "$${" with "${". It runs on parsed values, so no variable becomes YAML.
func (v value) expand(insert func(name, text string) string) string {
	return variable.ReplaceAllStringFunc(v.written(), func(match string) string {
		switch match {
		case "$${":
			return "${"
		case "${":
			v.fail(`"${" must start a variable such as ${VERSION}; write "$${" to mean the text itself`)
			return ""
		}
		name := match[len("${") : len(match)-len("}")]
		text, set := os.LookupEnv(name)
		if !set {
			v.fail(`the environment variable %s is not set; set it, or write "$${" to mean the text "${"`, name)
		}
		return insert(name, text)
	})
}

// text returns v with its variables expanded.
func (v value) text() string {
	return v.expand(func(_, text string) string { return text })
}

// checked returns v's text without space around it, such as the line end that a
// variable read from a file has.
func (v value) checked(check func(string) error) string {
	text := strings.TrimSpace(v.text())
	if err := check(text); err != nil {
		v.fail("%v", err)
	}
	return text
}

// prose returns v's text on one line.
func (v value) prose() string {
	text := strings.Join(strings.Fields(v.text()), " ")
	if err := checkText(text, maxProse); err != nil {
		v.fail("%v", err)
	}
	return text
}

func (v value) oneOf(choices ...string) string {
	text := strings.ToLower(strings.TrimSpace(v.text()))
	if !slices.Contains(choices, text) {
		v.fail("%q is not allowed; %s", text, suggest(text, choices))
	}
	return text
}

func (v value) bool() bool {
	text := strings.TrimSpace(v.text())
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
	default:
		v.fail("%q is not allowed; use true or false", text)
	}
	return false
}

// slashed returns v as a path with forward slashes. An empty variable would
// turn ${OUT}/bin into /bin, and so is a fault here.
func (v value) slashed() string {
	text := v.expand(func(name, text string) string {
		if text == "" {
			v.fail("the environment variable %s is empty, which is not allowed in a path", name)
		}
		return text
	})
	switch {
	case strings.TrimSpace(text) == "":
		v.fail("the path is empty")
	case strings.ContainsFunc(text, isControl):
		v.fail("the path %q holds a control character", text)
	case v.node.Style&yaml.DoubleQuotedStyle != 0 && strings.Contains(v.node.Value, "\u00a0"):
		v.fail(backslashHint) // this is what became of "\_"
	}
	return strings.ReplaceAll(text, `\`, "/")
}

// diskPath returns v as a path that is ready to open.
func (v value) diskPath() string {
	p := v.decoder.project
	name := filepath.Clean(v.slashed())
	if !filepath.IsAbs(name) {
		name = filepath.Join(p.Dir, name)
	}
	p.paths[name] = v.node.Line
	return name
}

var outside = regexp.MustCompile(`^(/|[A-Za-z]:(/|$)|\.\.(/|$))`)

// releasePath returns v as a path from the top of the release.
func (v value) releasePath() string { return v.inRelease(v.slashed()) }

func (v value) inRelease(name string) string {
	name = path.Clean(name)
	if outside.MatchString(name) {
		v.fail("%q is outside the release; count from the top of the install folder, as in bin/app.exe", name)
	} else if strings.HasPrefix(name, "{dir}") {
		v.fail("this path counts from the install folder already; leave out {dir}")
	}
	return name
}

func (v value) checkedPath(check func(string) error) string {
	name := v.releasePath()
	if err := check(name); err != nil {
		v.fail("%v", err)
	}
	return name
}

// pattern returns v as a glob over paths in the release.
func (v value) pattern() string {
	glob := v.slashed()
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	glob = v.inRelease(glob)
	if strings.HasPrefix(glob, "!") {
		v.fail("a pattern cannot be negated; for a name that starts with !, write ? in its place")
	} else if !doublestar.ValidatePattern(glob) {
		v.fail("%q is not a valid pattern; close each [ and {, or write [[] or [{] to mean the character itself", glob)
	}
	return glob
}
