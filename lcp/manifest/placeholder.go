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
	return strings.NewReplacer(
		"{{", "{",
		"{dir}", p.Dir, "{bundle}", p.Bundle,
		"{name}", p.Name, "{version}", p.Version, "{previous_version}", p.PreviousVersion,
		"{scope}", p.Scope,
		"{home}", p.Home, "{config}", p.Config, "{data}", p.Data, "{documents}", p.Documents,
	).Replace(text)
}
