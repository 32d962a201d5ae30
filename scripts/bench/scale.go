package main

import (
	"os/exec"

	"github.com/stubsmith/stubsmith/scripts/bench/measure"
	"github.com/stubsmith/stubsmith/scripts/internal/shell"
)

// scaleSuite runs every command and every installer mode once, on Linux. Its
// point is growth: time in step with the input, and flat memory.
func scaleSuite(t *trial) error {
	if _, err := t.buildUntimed(onLinux(), t.trees.Old, oldVersion, "fast"); err != nil {
		return err
	}
	if _, err := shell.Output(t.stubsmith("pack", t.trees.Old, "--version", oldVersion, "-o", "old.lcp")); err != nil {
		return err
	}
	return t.race(1, append(t.scaleCommands(), t.scaleModes()...)...)
}

func (t *trial) scaleCommands() []measure.Job {
	extracted := t.path("extracted")
	return []measure.Job{
		once("build", t.buildCommand(t.trees.New, newVersion, onLinux().target, "default", "setup"), nil),
		once("patch", t.patchCommand("default", "patch"), nil),
		once("pack", t.stubsmith("pack", t.trees.New, "--version", newVersion, "-o", "new.lcp"), nil),
		once("diff", t.stubsmith("diff", "old.lcp", "new.lcp", "-o", "diff.lcp"), nil),
		once("list", t.stubsmith("list", "setup"), nil),
		once("verify", t.stubsmith("verify", "setup"), nil),
		once("extract", t.stubsmith("extract", "old.lcp", "-C", extracted), holds(extracted, t.trees.Old)),
		once("apply patch", t.installer(onLinux(), t.path("patch"), extracted), holds(extracted, t.trees.New)),
	}
}

func (t *trial) scaleModes() []measure.Job {
	l := lifecycle{t, onLinux(), t.path("setup")}
	older := t.path("setup-" + oldVersion)
	return []measure.Job{
		once("install", t.installer(l.platform, older, l.app(0)), holds(l.app(0), t.trees.Old)),
		once("upgrade", t.installer(l.platform, l.setup, l.app(0)), holds(l.app(0), t.trees.New)),
		once("no-change upgrade", t.installer(l.platform, l.setup, l.app(0)), nil),
		once("verify install", t.installer(l.platform, l.setup, l.app(0), "--verify"), nil),
		renamed("repair", l.repair()),
		renamed("uninstall", l.uninstall()),
	}
}

func renamed(name string, job measure.Job) measure.Job {
	job.Name = name
	return job
}

func once(name string, cmd *exec.Cmd, check func() error) measure.Job {
	return measure.Job{Name: name, Command: func(int) *exec.Cmd { return cmd }, Check: check}
}
