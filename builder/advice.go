package builder

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// warn notes what is most likely a slip, but may be meant.
func (r *release) warn(format string, a ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, a...))
}

// advise looks for slips in the project that only users would notice.
func (r *release) advise(p *project.Project) {
	r.advisePatterns("keep", r.app.Keep)
	for _, c := range r.app.Components {
		r.advisePatterns("component "+c.ID, p.Parts[c.ID].Files)
	}
	hooks := &r.app.Hooks
	for _, hook := range hooks.BeforeInstall {
		if programInRelease(hook) != "" {
			r.warn("before_install runs %s, which a first install does not have yet; list it under bundle", hook.Run[0])
		}
	}
	for _, hook := range slices.Concat(hooks.AfterInstall, hooks.AfterPatch) {
		if f := r.adviseProgram(hook); f != nil && f.Component != "" && len(r.at(f.Path)) == 1 {
			r.warn("a hook runs %s, so an install fails without the component %s", hook.Run[0], f.Component)
		}
	}
	for _, hook := range hooks.BeforeUninstall {
		r.adviseProgram(hook)
	}
}

func (r *release) advisePatterns(setting string, patterns []string) {
	for i, pattern := range patterns {
		if !slices.ContainsFunc(r.files, func(f scan.File) bool { return scan.Match(patterns[i:i+1], f.Path, r.app.Target) }) {
			r.warn("%s: %q matches no file of the release; a pattern counts from the top of the install folder", setting, pattern)
		}
	}
}

// adviseProgram returns the release's file that a hook runs, if any.
func (r *release) adviseProgram(hook manifest.Hook) *scan.File {
	name := r.app.Target.Fold(programInRelease(hook))
	if name == "" {
		return nil
	}
	i := slices.IndexFunc(r.files, func(f scan.File) bool {
		have := r.app.Target.Fold(f.Path)
		return have == name || r.app.Target.Windows() && strings.TrimSuffix(have, path.Ext(have)) == name
	})
	if i < 0 {
		r.warn("a hook runs %s, which is not in the release", hook.Run[0])
		return nil
	}
	return &r.files[i]
}

// programInRelease returns the path of a hook's program below the install folder,
// or "" if it may lie elsewhere.
func programInRelease(hook manifest.Hook) string {
	if len(hook.Run) == 0 {
		return ""
	}
	name, below := strings.CutPrefix(hook.Run[0], "{dir}/")
	relative := strings.Contains(name, "/") && !path.IsAbs(name) && !strings.Contains(name, ":")
	if name = path.Clean(name); !below && !relative || strings.Contains(name, "{") || strings.HasPrefix(name, "../") {
		return ""
	}
	return name
}
