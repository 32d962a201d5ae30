package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stubsmith/stubsmith/scripts/bench/corpus"
	"github.com/stubsmith/stubsmith/scripts/bench/measure"
	"github.com/stubsmith/stubsmith/scripts/bench/report"
	"github.com/stubsmith/stubsmith/scripts/internal/shell"
)

const megabyte = 1e6

// A trial is one suite on one corpus.
type trial struct {
	*bench

	suite string
	trees corpus.Trees
	dir   string
	rows  report.Results
}

func (t *trial) path(name string) string { return filepath.Join(t.dir, name) }

// folder names the install folder of a subject in one round.
func (t *trial) folder(subject string, round int) string {
	return t.path(fmt.Sprintf("%s-%d", strings.NewReplacer(" ", "-", ",", "").Replace(subject), round))
}

func (t *trial) record(subject string, metric report.Metric, value float64) {
	t.recordFor(t.trees.Name, subject, metric, value)
}

func (t *trial) recordFor(corpus, subject string, metric report.Metric, value float64) {
	for _, row := range t.rows {
		if row.Corpus == corpus && row.Subject == subject {
			row.Figures[metric] = value
			return
		}
	}
	figures := map[report.Metric]float64{metric: value}
	t.rows = append(t.rows, report.Row{Suite: t.suite, Corpus: corpus, Subject: subject, Figures: figures})
}

func (t *trial) recordBuild(subject string, cost measure.Cost) {
	t.record(subject, report.BuildTime, cost.Seconds)
	t.record(subject, report.BuildPeak, float64(cost.PeakBytes)/megabyte)
}

// race times the jobs, whose names are the subjects of their rows.
func (t *trial) race(rounds int, jobs ...measure.Job) error {
	costs, err := t.meter.Race(rounds, jobs...)
	for i, cost := range costs {
		t.record(jobs[i].Name, report.RunTime, cost.Seconds)
		t.record(jobs[i].Name, report.RunPeak, float64(cost.PeakBytes)/megabyte)
	}
	return err
}

func (t *trial) recordFileSize(subject, file string) error {
	size, err := fileSize(file)
	t.record(subject, report.FileSize, float64(size)/megabyte)
	return err
}

func fileSize(file string) (int64, error) {
	info, err := os.Stat(file)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// holds returns a check that dir has exactly the tree, besides what installers
// add for their own use.
func holds(dir, tree string) func() error {
	return func() error {
		return shell.Run("diff", "--recursive", "--brief", "--exclude=.stubsmith",
			"--exclude=uninstall", "--exclude=uninstall.exe", "--exclude=unins000.*", tree, dir)
	}
}
