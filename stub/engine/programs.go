package engine

import (
	"path"
	"slices"
	"strings"
)

// awaitPrograms returns once no program is using what we are about to change.
func (r *run) awaitPrograms(p *plan, c *change) error {
	if len(p.departures) == 0 {
		return nil
	}
	var outgoing, watched []string
	for _, d := range p.departures {
		if isProgram(d.Path) {
			outgoing = append(outgoing, d.Path)
		}
	}
	if launch := c.install().App.Launch; launch != "" && p.owner(launch) != nil && !slices.Contains(outgoing, launch) {
		outgoing = append(outgoing, launch)
	}
	for _, path := range outgoing {
		if path != c.install().App.Target.Uninstaller() {
			watched = append(watched, r.disk.name(path))
		}
	}
	for {
		programs := r.System.Users(watched)
		if len(programs) == 0 {
			programs = r.running(outgoing)
		}
		if len(programs) == 0 {
			return nil
		}
		if r.AskToClose == nil || !r.AskToClose(programs) {
			if err := r.ctx.Err(); err != nil {
				return err
			}
			return failf(Busy, "files in %s are in use: %s", r.disk.root, strings.Join(programs, ", "))
		}
	}
}

func isProgram(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".exe" || extension == ".dll" || extension == ".pyd"
}

// running returns those of the programs that stay loaded or locked for longer
// than a virus scan takes.
func (r *run) running(programs []string) []string {
	programs = slices.Clone(programs)
	_ = r.disk.retry(func() error {
		programs = slices.DeleteFunc(programs, func(path string) bool { return !isRunning(r.disk.full(path)) })
		if len(programs) == 0 || r.ctx.Err() != nil {
			return nil
		}
		return errInUse
	})
	return programs
}
