package main

import (
	"os"
	"os/exec"

	"github.com/stubsmith/stubsmith/scripts/bench/measure"
	"github.com/stubsmith/stubsmith/scripts/bench/report"
)

// extractSuite compares pack and extract with tar.
func extractSuite(t *trial) error {
	pack, archive := t.path("new.lcp"), t.path("new.tar.zst")
	ours, err := t.archiveJob(report.Ours("pack", "Linux"), pack,
		t.stubsmith("pack", t.trees.New, "--version", newVersion, "-o", pack),
		func(dir string) *exec.Cmd { return t.stubsmith("extract", pack, "-C", dir) })
	if err != nil {
		return err
	}
	if !t.hasPeer("tar") {
		return t.race(t.rounds, ours)
	}
	tar, err := t.archiveJob(report.Tar, archive,
		exec.Command("tar", "--zstd", "-cf", archive, "-C", t.trees.New, "."),
		func(dir string) *exec.Cmd { return exec.Command("tar", "--zstd", "-xf", archive, "-C", dir) })
	if err != nil {
		return err
	}
	return t.race(t.rounds, ours, tar)
}

// archiveJob times the creation of an archive, and returns the job that extracts it.
func (t *trial) archiveJob(subject, file string, create *exec.Cmd, extract func(dir string) *exec.Cmd) (measure.Job, error) {
	if err := t.timeBuild(subject, create); err != nil {
		return measure.Job{}, err
	}
	job := t.fillJob(subject, extract)
	job.Prepare = func(round int) error { return os.Mkdir(t.folder(subject, round), 0o755) }
	return job, t.recordFileSize(subject, file)
}
