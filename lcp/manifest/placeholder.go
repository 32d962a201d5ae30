package manifest

import "strings"

// Placeholders are the values that hooks, registry values and INI paths refer
// to as {name}.
type Placeholders struct {
	Dir             string // {dir}: the install folder
	Bundle          string // {bundle}: the folder of the bundled prerequisites
	Name            string // {name}
	Version         string // {version}
	PreviousVersion string // {previous_version}: empty on a first install
	Scope           string // {scope}
	Home            string // {home}: the user's home or profile folder
	Config          string // {config}: %APPDATA%, or $XDG_CONFIG_HOME
	Data            string // {data}: %LOCALAPPDATA%, or $XDG_DATA_HOME
	Documents       string // {documents}
}

// Expand fills in the placeholders in one pass, so a value is never read as a
// placeholder itself. "{{" stands for "{", and other braces stay as they are.
func (p Placeholders) Expand(text string) string {
	pairs := []string{
		"{{", "{",
		"{dir}", p.Dir, "{bundle}", p.Bundle,
		"{name}", p.Name, "{version}", p.Version, "{previous_version}", p.PreviousVersion,
		"{scope}", p.Scope,
		"{home}", p.Home, "{config}", p.Config, "{data}", p.Data, "{documents}", p.Documents,
	}
	var out []byte
	for text != "" { // strings.Replacer would add 20 KB to every installer
		from, to := text[:1], text[:1]
		for i := 0; i < len(pairs); i += 2 {
			if strings.HasPrefix(text, pairs[i]) {
				from, to = pairs[i], pairs[i+1]
			}
		}
		out, text = append(out, to...), text[len(from):]
	}
	return string(out)
}
