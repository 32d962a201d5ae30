package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

const maxComponents = 256

// draft is a component as the file has it, before the defaults are worked out.
type draft struct {
	manifest.Component
	part Part
	at   value
	// stated says that the file gave Default a value.
	stated bool
}

func (d *decoder) readComponents(v value) {
	if v.isList() && len(v.node.Content) > maxComponents {
		v.fail("there are %d, and the limit is %d", len(v.node.Content), maxComponents)
		return
	}
	faults := len(d.faults)
	drafts := list(v, readComponent)
	p := d.project
	p.Parts = map[string]Part{}
	for _, c := range drafts {
		if c.ID != "" && p.App.Component(c.ID) != nil {
			c.at.fail("the id %q is used twice; give each component its own", c.ID)
		}
		p.App.Components = append(p.App.Components, c.Component)
		p.Parts[c.ID] = c.part
	}
	if len(d.faults) == faults {
		d.later = append(d.later, func() { d.linkComponents(drafts) })
	}
}

func readComponent(v value) draft {
	c := draft{at: v}
	v.object(fields{
		"id":          func(v value) { c.ID = strings.ToLower(v.checked(checkID)) },
		"name":        func(v value) { c.Name = v.checked(checkName) },
		"description": func(v value) { c.Description = v.prose() },
		"default":     func(v value) { c.Default, c.stated = v.bool(), true },
		"group":       func(v value) { c.Group = v.checked(checkName) },
		"requires":    func(v value) { c.Requires = list(v, value.componentID) },
		"external":    func(v value) { c.External = v.bool() },
		"source":      func(v value) { c.part.Source = v.diskPath() },
		"files":       func(v value) { c.part.Files = list(v, value.pattern) },
	}, "id")
	c.Name = cmp.Or(c.Name, c.ID)
	c.Requires = slices.Compact(slices.Sorted(slices.Values(c.Requires)))
	return c
}

// componentID reads a reference to a component, which may come later in the file.
func (v value) componentID() string {
	id := strings.ToLower(strings.TrimSpace(v.text()))
	app := &v.decoder.project.App
	v.decoder.later = append(v.decoder.later, func() {
		if v.failed() || app.Component(id) != nil {
			return
		}
		var ids []string
		for _, c := range app.Components {
			ids = append(ids, c.ID)
		}
		v.fail("there is no component %q; %s", id, suggest(id, ids))
	})
	return id
}

// linkComponents checks the components against each other, and then works out
// which are on by default.
func (d *decoder) linkComponents(drafts []draft) {
	if len(d.faults) > 0 {
		return
	}
	app := &d.project.App
	unifyGroups(app.Components)
	for _, c := range drafts {
		hasExtra := slices.ContainsFunc(d.project.ExtraFiles, func(e ExtraFile) bool { return e.Component == c.ID })
		if c.part.Source == "" && len(c.part.Files) == 0 && len(c.Requires) == 0 && !hasExtra {
			c.at.fail(`%q has no files; give it "files" or "source"`, c.ID)
		}
		if cycle := cycleFrom(app, []string{c.ID}, map[string]bool{}); cycle != nil {
			c.at.fail(`"requires" goes in a circle (%s); remove one step`, strings.Join(cycle, " -> "))
			return
		}
		if _, err := app.Select([]string{c.ID}); err != nil {
			c.at.fail("%q could never be installed with all that it requires: %v", c.ID, err)
		}
	}
	setDefaults(app, drafts)
	dropUnsupported(app)
}

// unifyGroups gives groups that differ only in letter case their first spelling.
func unifyGroups(components []manifest.Component) {
	spelling := map[string]string{}
	for i, c := range components {
		key := strings.ToLower(c.Group)
		spelling[key] = cmp.Or(spelling[key], c.Group)
		components[i].Group = spelling[key]
	}
}

// cycleFrom extends a chain of requirements until it is back at its start, and
// returns nil if it never is.
func cycleFrom(app *manifest.App, chain []string, seen map[string]bool) []string {
	for _, id := range app.Component(chain[len(chain)-1]).Requires {
		if id == chain[0] {
			return append(chain, id)
		}
		if !seen[id] {
			seen[id] = true
			if cycle := cycleFrom(app, append(chain, id), seen); cycle != nil {
				return cycle
			}
		}
	}
	return nil
}

// setDefaults turns on each component that does not say otherwise, but in a
// group only one: that which says so, or else the first.
func setDefaults(app *manifest.App, drafts []draft) {
	chosen := map[string]string{}
	for i, c := range app.Components {
		if !c.Default || c.Group == "" {
			continue
		}
		if other := chosen[c.Group]; other != "" {
			drafts[i].at.fail(`%q and %q are both the default of group %q; keep "default: true" on one`, other, c.ID, c.Group)
		}
		chosen[c.Group] = c.ID
	}
	for i, c := range app.Components {
		if !drafts[i].stated && (c.Group == "" || chosen[c.Group] == "") {
			app.Components[i].Default, chosen[c.Group] = true, c.ID
		}
	}
}

// dropUnsupported turns off each component that requires one that is off.
func dropUnsupported(app *manifest.App) {
	off := func(id string) bool { return !app.Component(id).Default }
	for i, c := range app.Components {
		needed, _ := app.Select([]string{c.ID}) // linkComponents has reported any error
		app.Components[i].Default = c.Default && !slices.ContainsFunc(needed, off)
	}
}
