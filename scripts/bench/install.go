package main

import (
	"errors"
	"os/exec"

	"github.com/stubsmith/stubsmith/scripts/bench/measure"
	"github.com/stubsmith/stubsmith/scripts/bench/report"
)

// installSuite builds an installer with each generator, and races them into
// empty folders.
func installSuite(t *trial) error {
	if err := t.startWine(); err != nil {
		return err
	}
	var jobs []measure.Job
	for _, p := range []platform{onWine(), onLinux()} {
		if _, err := t.buildTiny(p.target); err != nil {
			return err
		}
		for _, level := range t.levels {
			job, err := t.ourInstaller(p, level)
			if err != nil {
				return err
			}
			jobs = append(jobs, job)
		}
	}
	for _, p := range t.installerPeers() {
		if !t.hasPeer(p.flag) {
			continue
		}
		job, err := t.peerInstaller(p)
		if err != nil {
			return err
		}
		jobs = append(jobs, job)
	}
	// No installer can do much better than to copy the finished files.
	jobs = append(jobs, t.fillJob("cp -a", func(dir string) *exec.Cmd { return exec.Command("cp", "-a", t.trees.New, dir) }))
	return t.race(t.rounds, jobs...)
}

func (t *trial) ourInstaller(p platform, level string) (measure.Job, error) {
	subject, setup := report.Ours(level, p.name), t.path("setup-"+level+p.exeSuffix)
	if err := t.timeBuild(subject, t.buildCommand(t.trees.New, newVersion, p.target, level, setup)); err != nil {
		return measure.Job{}, err
	}
	_, payload, err := weigh(setup)
	t.record(subject, report.Payload, float64(payload)/megabyte)
	job := t.fillJob(subject, func(dir string) *exec.Cmd { return t.installer(p, setup, dir) })
	return job, errors.Join(err, t.recordFileSize(subject, setup))
}

func (t *trial) peerInstaller(p peer) (measure.Job, error) {
	setup, err := t.peerFile(p.subject, p.file, p.build)
	if err != nil {
		return measure.Job{}, err
	}
	job := t.fillJob(p.subject, func(dir string) *exec.Cmd { return p.install(setup, dir) })
	return job, t.recordFileSize(p.subject, setup)
}

// fillJob is a command that must leave the new release in a folder, which is
// another one in each round.
func (t *trial) fillJob(subject string, command func(dir string) *exec.Cmd) measure.Job {
	return measure.Job{
		Name:    subject,
		Command: func(round int) *exec.Cmd { return command(t.folder(subject, round)) },
		Check:   holds(t.folder(subject, 0), t.trees.New),
	}
}
