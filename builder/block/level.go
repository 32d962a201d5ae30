package block

import (
	"fmt"
	"strings"
)

// Level trades build time for size.
type Level int

// The levels. The zero value is the default.
const (
	Default Level = iota
	Fast
	Max
)

// ParseLevel returns the level of the given name, in any letter case.
func ParseLevel(name string) (Level, error) {
	for _, level := range []Level{Fast, Default, Max} {
		if strings.EqualFold(name, level.String()) {
			return level, nil
		}
	}
	return Default, fmt.Errorf("unknown level %q: use fast, default or max", name)
}

func (l Level) String() string {
	switch l {
	case Default:
		return "default"
	case Fast:
		return "fast"
	case Max:
		return "max"
	}
	return fmt.Sprintf("Level(%d)", int(l))
}
