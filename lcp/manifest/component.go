package manifest

import (
	"fmt"
	"slices"
	"strings"
)

// Component is an optional part of a release. Files that belong to none form
// the base, whose id is "".
type Component struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Default     bool   `json:"default,omitempty"`
	// Group names an either-or group: at most one member is installed.
	Group    string   `json:"group,omitempty"`
	Requires []string `json:"requires,omitempty"`
	// External puts the component's data in a sidecar of its own.
	External bool `json:"external,omitempty"`
	// Size is the installed size of its files.
	Size int64 `json:"size"`
}

// Component returns the component with that id, in any letter case, or nil.
func (a *App) Component(id string) *Component {
	for i := range a.Components {
		if strings.EqualFold(a.Components[i].ID, id) {
			return &a.Components[i]
		}
	}
	return nil
}

// Select completes a choice of components with all that they require, and
// returns it in the manifest's order. It refuses an unknown id, and two
// members of one group.
func (a *App) Select(ids []string) ([]string, error) {
	chosen := map[string]bool{}
	for queue := slices.Clone(ids); len(queue) > 0; queue = queue[1:] {
		c := a.Component(queue[0])
		if c == nil {
			return nil, fmt.Errorf("there is no component %q; %s", queue[0], a.componentList())
		}
		if !chosen[c.ID] {
			chosen[c.ID] = true
			queue = append(queue, c.Requires...)
		}
	}
	selection := []string{}
	member := map[string]string{}
	for _, c := range a.Components {
		if !chosen[c.ID] {
			continue
		}
		if other, taken := member[c.Group]; taken && c.Group != "" {
			return nil, fmt.Errorf("components %q and %q exclude each other (group %q)", other, c.ID, c.Group)
		}
		member[c.Group] = c.ID
		selection = append(selection, c.ID)
	}
	return selection, nil
}

func (a *App) componentList() string {
	if len(a.Components) == 0 {
		return "this release has none"
	}
	var ids []string
	for _, c := range a.Components {
		ids = append(ids, c.ID)
	}
	return "choose from " + strings.Join(ids, ", ")
}

// DefaultSelection returns the components of a first install.
func (a *App) DefaultSelection() []string { return a.Carry(&App{}, nil) }

// Carry returns the selection after a move from old, where selected was
// installed. The user's choices stand, a new component gets its default unless
// that would overrule one, and those that are gone are dropped.
func (a *App) Carry(old *App, selected []string) []string {
	selection := []string{}
	for _, id := range selected {
		if more, err := a.Select(append(slices.Clone(selection), id)); err == nil {
			selection = more
		}
	}
	declined := func(id string) bool { return old.Component(id) != nil && !slices.Contains(selection, id) }
	for _, c := range a.Components {
		if !c.Default {
			continue
		}
		more, err := a.Select(append(slices.Clone(selection), c.ID))
		if err == nil && !slices.ContainsFunc(more, declined) {
			selection = more
		}
	}
	return selection
}

// SizeOf returns the installed size of the base and the given components.
func (a *App) SizeOf(selection []string) int64 {
	size := a.Size
	for _, c := range a.Components {
		if slices.Contains(selection, c.ID) {
			size += c.Size
		}
	}
	return size
}
