package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/stubsmith/stubsmith/scripts/bench/measure"
	"github.com/stubsmith/stubsmith/scripts/bench/report"
)

// maintainSuite times what follows an install. Each round takes one folder
// through all the steps. Uninstalls come last, as they slow what follows.
func maintainSuite(t *trial) error {
	if err := t.startWine(); err != nil {
		return err
	}
	var upkeep, removal []measure.Job
	for _, p := range []platform{onWine(), onLinux()} {
		older, err := t.buildUntimed(p, t.trees.Old, oldVersion, "fast")
		if err != nil {
			return err
		}
		setup, err := t.buildUntimed(p, t.trees.New, newVersion, "default")
		if err != nil {
			return err
		}
		l := lifecycle{t, p, setup}
		upkeep = append(upkeep, l.install(), l.step("no-change upgrade"), l.step("verify", "--verify"), l.repair(), l.upgrade(older))
		removal = append(removal, l.uninstall())
	}
	if err := t.race(t.rounds, upkeep...); err != nil {
		return err
	}
	return t.race(t.rounds, removal...)
}

// A lifecycle makes the jobs that one installer of the new release can do.
type lifecycle struct {
	*trial

	platform platform
	setup    string
}

func (l lifecycle) app(round int) string { return l.folder(l.platform.name, round) }

// step runs the installer on the round's folder, which must then hold the new release.
func (l lifecycle) step(action string, flags ...string) measure.Job {
	return measure.Job{
		Name:    report.Ours(action, l.platform.name),
		Command: func(round int) *exec.Cmd { return l.installer(l.platform, l.setup, l.app(round), flags...) },
		Prepare: l.ensureInstalled,
		Check:   holds(l.app(0), l.trees.New),
	}
}

// ensureInstalled makes up for an install that was too long to be repeated.
func (l lifecycle) ensureInstalled(round int) error {
	if _, err := os.Stat(l.app(round)); err == nil {
		return nil
	}
	return l.installUntimed(l.platform, l.setup, l.app(round))
}

func (l lifecycle) install() measure.Job {
	job := l.step("install")
	job.Prepare = nil
	return job
}

func (l lifecycle) repair() measure.Job {
	job := l.step("repair", "--repair")
	job.Prepare = func(round int) error {
		if err := l.ensureInstalled(round); err != nil {
			return err
		}
		return damage(l.app(round), l.trees.New)
	}
	return job
}

func (l lifecycle) upgrade(older string) measure.Job {
	subject := report.Ours("upgrade", l.platform.name)
	job := l.fillJob(subject, func(dir string) *exec.Cmd { return l.installer(l.platform, l.setup, dir) })
	job.Prepare = func(round int) error { return l.installUntimed(l.platform, older, l.folder(subject, round)) }
	return job
}

func (l lifecycle) uninstall() measure.Job {
	job := l.step("uninstall")
	job.Command = func(round int) *exec.Cmd {
		dir := l.app(round)
		return l.installer(l.platform, filepath.Join(dir, "uninstall"+l.platform.exeSuffix), dir, "--uninstall")
	}
	job.Check = func() error { return lacks(l.app(0), l.trees.New) }
	return job
}

// damage deletes from dir the first of every hundred files of the tree.
func damage(dir, tree string) error {
	count := 0
	return fs.WalkDir(os.DirFS(tree), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if count++; count%100 != 1 {
			return nil
		}
		return os.Remove(filepath.Join(dir, name))
	})
}

// lacks checks that nothing of the tree is left in dir.
func lacks(dir, tree string) error {
	entries, err := os.ReadDir(tree)
	for _, entry := range entries {
		if _, err := os.Lstat(filepath.Join(dir, entry.Name())); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is still in %s", entry.Name(), dir)
		}
	}
	return err
}
