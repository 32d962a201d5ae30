package main

import (
	"errors"
	"os/exec"
	"strconv"

	"github.com/stubsmith/stubsmith/scripts/bench/measure"
	"github.com/stubsmith/stubsmith/scripts/bench/report"
	"github.com/stubsmith/stubsmith/scripts/internal/shell"
)

// patchSuite makes a patch with each tool, and races them over the old release.
func patchSuite(t *trial) error {
	older, err := t.buildUntimed(onLinux(), t.trees.Old, oldVersion, "fast")
	if err != nil {
		return err
	}
	var jobs []measure.Job
	for _, level := range t.levels {
		job, err := t.ourPatch(level, older)
		if err != nil {
			return err
		}
		jobs = append(jobs, job)
	}
	if t.hasPeer("xdelta3") {
		job, err := t.xdeltaPatch()
		if err != nil {
			return err
		}
		jobs = append(jobs, job)
	}
	if size, ok := recordedHDiffPatch()[t.trees.Name]; ok {
		t.record(report.HDiffPatch, report.Bytes, size)
	}
	return t.race(t.rounds, jobs...)
}

// recordedHDiffPatch gives the bytes that HDiffPatch 4.12, the best peer, needs
// with -m-6 and lzma2. These are constants from an earlier measurement on the
// same releases: this benchmark does not run it.
func recordedHDiffPatch() map[string]float64 {
	return map[string]float64{"app": 755_549, "node": 3_888_410, "wad": 7_228_020, "jdk": 24_809_941}
}

func (t *trial) ourPatch(level, older string) (measure.Job, error) {
	subject, patch := report.Ours(level, "Linux"), t.path("patch-"+level)
	if err := t.timeBuild(subject, t.patchCommand(level, patch)); err != nil {
		return measure.Job{}, err
	}
	_, payload, err := weigh(patch)
	t.record(subject, report.Bytes, float64(payload))
	job := t.fillJob(subject, func(dir string) *exec.Cmd { return t.installer(onLinux(), patch, dir) })
	job.Prepare = func(round int) error { return t.installUntimed(onLinux(), older, t.folder(subject, round)) }
	return job, err
}

// xdeltaPatch works on tars, since xdelta3 knows only single files. Its source
// window covers the whole old one.
func (t *trial) xdeltaPatch() (measure.Job, error) {
	oldTar, newTar := t.path("old.tar"), t.path("new.tar")
	if err := errors.Join(makeTar(t.trees.Old, oldTar), makeTar(t.trees.New, newTar)); err != nil {
		return measure.Job{}, err
	}
	oldSize, err := fileSize(oldTar)
	if err != nil {
		return measure.Job{}, err
	}
	const smallestWindow, largestWindow = 1 << 19, 1 << 31
	window := strconv.FormatInt(min(max(oldSize, smallestWindow), largestWindow), 10)
	delta, err := t.peerFile(report.Xdelta, "patch.xdelta", func(out string) (*exec.Cmd, error) {
		return exec.Command("xdelta3", "-e", "-f", "-9", "-S", "lzma", "-B", window, "-s", oldTar, newTar, out), nil
	})
	if err != nil {
		return measure.Job{}, err
	}
	size, err := fileSize(delta)
	t.record(report.Xdelta, report.Bytes, float64(size))
	return measure.Job{
		Name: report.Xdelta,
		Command: func(round int) *exec.Cmd {
			// Our patches flush what they write, so this one must too.
			const script = `xdelta3 -d -B "$1" -s "$2" "$3" "$4" && sync "$4"`
			return exec.Command("sh", "-c", script, "sh", window, oldTar, delta, t.folder(report.Xdelta, round))
		},
		Check: func() error { return shell.Run("cmp", newTar, t.folder(report.Xdelta, 0)) },
	}, err
}

// makeTar writes the same bytes every time, so that a cached delta still fits.
func makeTar(tree, out string) error {
	return shell.Run("tar", "--create", "--file", out, "--sort=name", "--mtime=@0",
		"--owner=0", "--group=0", "--numeric-owner", "--directory", tree, ".")
}
