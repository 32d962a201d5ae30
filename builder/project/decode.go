package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

const (
	// maxWork limits the bytes of the values read, each counted every time that
	// an alias repeats it.
	maxWork = 8 * maxTextSize
	// maxFaults is as many faults as are worth reading in one go.
	maxFaults = 20
)

// decoder turns YAML nodes into a Project. It notes each fault and reads on.
type decoder struct {
	project *Project
	faults  []fault
	work    int
	// later holds the checks that need the whole file.
	later []func()
}

type fault struct {
	node *yaml.Node
	text string
}

// err runs the remaining checks and returns all faults, in the file's order.
func (d *decoder) err() error {
	for _, check := range d.later {
		check()
	}
	if d.work > maxWork {
		return fmt.Errorf("%s: its values, with aliases written out, pass the limit of %d MiB", d.project.file, maxWork>>20)
	}
	slices.SortStableFunc(d.faults, func(a, b fault) int { return cmp.Compare(a.node.Line, b.node.Line) })
	var errs []error
	for _, f := range d.faults {
		errs = append(errs, d.project.faultAt(f.node.Line, errors.New(f.text)))
	}
	return errors.Join(errs...)
}

// faultAt places err in the project file, unless line is zero.
func (p *Project) faultAt(line int, err error) error {
	if line == 0 || err == nil {
		return err
	}
	return fmt.Errorf("%s: line %d: %w", p.file, line, err)
}

// value is a node of the project file.
type value struct {
	decoder *decoder
	node    *yaml.Node
	// label is the key that the node stands under.
	label string
}

// fail notes a fault in v. Only a node's first counts: the rest follow from it.
func (v value) fail(format string, args ...any) {
	if !v.failed() {
		v.decoder.faults = append(v.decoder.faults, fault{v.node, v.label + ": " + fmt.Sprintf(format, args...)})
	}
}

func (v value) failed() bool {
	faults := v.decoder.faults
	return len(faults) >= maxFaults || slices.ContainsFunc(faults, func(f fault) bool { return f.node == v.node })
}

func (v value) child(node *yaml.Node, label string) value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	const nodeCost = 16
	if v.decoder.work += nodeCost + len(node.Value); v.decoder.work > maxWork {
		node = &yaml.Node{Kind: yaml.ScalarNode}
	}
	return value{v.decoder, node, label}
}

func (v value) isList() bool   { return v.node.Kind == yaml.SequenceNode }
func (v value) isObject() bool { return v.node.Kind == yaml.MappingNode }

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

// fields has a reader for each key that an object may have.
type fields map[string]func(value)

// object reads each key of v, and returns the lines of those that have a value.
func (v value) object(known fields, required ...string) map[string]int {
	names := slices.Sorted(maps.Keys(known))
	if !v.isObject() {
		v.fail(`expected "key: value" pairs, with keys from %s`, strings.Join(names, ", "))
		return nil
	}
	lines := map[string]int{}
	faults := len(v.decoder.faults)
	for pair := range slices.Chunk(v.node.Content, 2) {
		key := v.child(pair[0], v.label)
		name := key.node.Value
		switch child := v.child(pair[1], name); {
		case key.failed():
		case known[name] == nil:
			key.fail("unknown key %q; %s", name, suggest(name, names))
		case lines[name] != 0:
			key.fail("the key %q is already on line %d; keep one of the two", name, lines[name])
		case !isNull(child.node):
			lines[name] = key.node.Line
			known[name](child)
		}
	}
	for _, name := range required {
		if lines[name] == 0 && len(v.decoder.faults) == faults {
			v.fail("the key %q is missing", name)
		}
	}
	return lines
}

// list reads each item of v. A lone value counts as a list of one.
func list[T any](v value, read func(value) T) []T {
	if !v.isList() {
		return []T{read(v)}
	}
	items := []T{}
	for _, node := range v.node.Content {
		items = append(items, read(v.child(node, v.label)))
	}
	return items
}

// suggest says what to write in place of wrong.
func suggest(wrong string, choices []string) string {
	if best, ok := closest(wrong, choices); ok {
		return fmt.Sprintf("did you mean %q?", best)
	}
	if len(choices) == 0 {
		return "there are none"
	}
	return "use one of " + strings.Join(choices, ", ")
}

// closest returns the choice that wrong is most likely a slip for.
func closest(wrong string, choices []string) (best string, ok bool) {
	const longest = 255
	wrong = strings.ToLower(wrong[:min(len(wrong), longest)])
	limit := len(wrong)/4 + 2
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(wrong, strings.ToLower(choice)); distance < limit {
			best, ok, limit = choice, true, distance
		}
	}
	return best, ok
}
