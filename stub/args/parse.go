package args

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Parse reads our own switches, in any letter case, from the arguments after
// the program's name. It reads on past a mistake and reports the first, so that
// Silent and Log hold even with an error.
func Parse(argv []string) (Options, error) {
	p := parser{rest: argv}
	return p.parse()
}

type parser struct {
	options Options
	rest    []string
	// foreign admits the spellings of other Windows installers.
	foreign bool
	err     error
}

func (p *parser) fail(format string, a ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, a...)
	}
}

func (p *parser) parse() (Options, error) {
	for len(p.rest) > 0 {
		word := p.next()
		own := word
		if p.foreign {
			own = p.translate(word)
		}
		if word == "" || own != "" && !p.apply(own) {
			p.unknown(word)
		}
	}
	p.checkModes()
	p.options.Passive = p.options.Passive && !p.options.Silent
	return p.options, p.err
}

func (p *parser) next() string {
	word := p.rest[0]
	p.rest = p.rest[1:]
	return word
}

func (p *parser) unknown(word string) {
	if strings.HasPrefix(word, "-") || p.foreign && strings.HasPrefix(word, "/") {
		p.fail("unknown switch %s", word)
		return
	}
	p.fail(`unexpected argument "%s": a folder goes after --dir, in quotes if it has spaces`, word)
}

// apply takes one of our own switches, and reports whether word is one.
func (p *parser) apply(word string) bool {
	if word == "-h" || word == "-?" {
		word = "--help"
	}
	word, dashed := strings.CutPrefix(word, "--")
	if !dashed {
		return false
	}
	name, value, joined := strings.Cut(word, "=")
	name = strings.ToLower(name)
	for _, t := range p.options.toggles() {
		if t.name == name {
			*t.on = true
			if joined {
				p.fail("--%s takes no value", name)
			}
			return true
		}
	}
	if !slices.Contains([]string{"dir", "log", "extract", "scope", "components", "shortcuts"}, name) {
		return false
	}
	if !joined {
		if len(p.rest) == 0 || p.isSwitch(p.rest[0]) {
			p.fail("--%s needs a value", name)
			return true
		}
		value = p.next()
	}
	p.assign(name, value)
	return true
}

// isSwitch tells a forgotten value from one that is given, so that
// "--dir --silent" is a silent error and not a folder.
func (p *parser) isSwitch(word string) bool {
	if strings.HasPrefix(word, "--") {
		return true
	}
	_, known := alias(strings.ToLower(word))
	return p.foreign && known
}

func (p *parser) assign(name, value string) {
	o := &p.options
	switch name {
	case "dir":
		o.Dir = p.once(name, o.Dir, value)
	case "log":
		o.Log = p.once(name, o.Log, value)
	case "extract":
		o.Extract = p.once(name, o.Extract, value)
	case "scope":
		o.Scope = manifest.Scope(p.once(name, string(o.Scope), strings.ToLower(value)))
		if o.Scope != manifest.ScopeUser && o.Scope != manifest.ScopeMachine {
			p.fail("--scope is user or machine, not %q", value)
		}
	case "components":
		o.Components = append(append([]string{}, o.Components...), splitList(value)...)
	case "shortcuts":
		chosen := p.shortcuts(value)
		p.once(name, shortcutList(o.Shortcuts), shortcutList(chosen))
		o.Shortcuts = chosen
	}
}

// once returns the value of a switch that cannot be empty or have two values.
// An empty one is most often a script's unset variable.
func (p *parser) once(name, earlier, value string) string {
	switch {
	case value == "":
		p.fail("--%s needs a value", name)
	case earlier != "" && earlier != value:
		p.fail(`--%s is given twice, as "%s" and as "%s"`, name, earlier, value)
	}
	return cmp.Or(earlier, value)
}

func (p *parser) shortcuts(list string) *manifest.Shortcuts {
	var chosen manifest.Shortcuts
	places := splitList(strings.ToLower(list))
	for _, place := range places {
		switch {
		case place == "menu":
			chosen.Menu = true
		case place == "desktop":
			chosen.Desktop = true
		case place != "none" || len(places) > 1:
			p.fail("--shortcuts is menu, desktop, both or none, not %q", list)
		}
	}
	return &chosen
}

func splitList(list string) []string {
	var items []string
	for _, item := range strings.Split(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (p *parser) checkModes() {
	var modes []string
	for _, t := range p.options.toggles() {
		if t.mode && *t.on {
			modes = append(modes, t.name)
		}
	}
	if p.options.Extract != "" {
		modes = append(modes, "extract")
	}
	if len(modes) > 1 {
		p.fail("--%s and --%s exclude each other", modes[0], modes[1])
	}
}
