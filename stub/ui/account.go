package ui

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// headline returns a few words on how a run ended.
func (o *Outcome) headline(app *manifest.App) string {
	switch {
	case o.cancelled():
		return textCancelled
	case o.Err != nil:
		return fmt.Sprintf(o.Choice.Action.text().failed, app.Name)
	case o.Report.UpToDate && o.Choice.Action < Uninstall:
		return textUpToDateTitle
	case o.Choice.DryRun:
		return textDryRunTitle
	}
	return fmt.Sprintf(o.done().text().done, app.Name)
}

// done returns what a successful run amounted to.
func (o *Outcome) done() Action {
	if o.Choice.Action == Repair && o.Report.From == "" {
		return Install
	}
	return o.Choice.Action
}

// summary returns one line on what a successful run did.
func (o *Outcome) summary(app *manifest.App) string {
	report, action := &o.Report, o.done()
	format := action.text().summary
	switch {
	case action == Recover && !report.Recovered:
		format = textNoRecovery
	case action == Uninstall && report.UpToDate && !report.Recovered:
		format = textNotInstalled
	case report.UpToDate && action < Uninstall:
		format = textUpToDate
	case o.Choice.DryRun && action != Verify:
		return fmt.Sprintf(textDryRun, o.Choice.Dir, len(report.Written), formatSize(report.Bytes), len(report.Removed))
	}
	from, to := cmp.Or(report.From, app.Version), cmp.Or(report.To, report.From, app.Version)
	return fmt.Sprintf(format, app.Name, from, to, o.Choice.Dir)
}

// results returns the lines that tell what a run did or found. Of a failed
// run, they hold only what a verification found.
func (o *Outcome) results(app *manifest.App) []string {
	report := &o.Report
	findings := listed(listed(nil, textMissing, report.Missing), textChanged, report.Changed)
	if o.Err != nil {
		return findings
	}
	lines := []string{o.summary(app)}
	if report.Recovered && o.Choice.Action != Recover {
		lines = append(lines, textRecovered)
	}
	if report.Restart {
		lines = append(lines, textRestart)
	}
	savedIn := fmt.Sprintf(textSavedIn, report.SavedIn)
	if o.Choice.DryRun {
		lines = listed(listed(lines, textWrite, report.Written), textRemove, report.Removed)
		savedIn = textWouldSave
	}
	if len(report.Saved) > 0 {
		lines = listed(append(lines, savedIn), textSaved, report.Saved)
	}
	if len(report.Left) > 0 {
		lines = listed(append(lines, textLeftIn), textLeft, report.Left)
	}
	return lines
}

// trouble returns the lines that follow an error's own text: whether anything
// changed, what to do next, and where the log is.
func (o *Outcome) trouble() []string {
	state := textUnchanged
	if o.Err.Unfinished {
		state = textUnfinished
	} else if o.Report.Recovered {
		state = textRecovered + " " + textUnchangedSince
	}
	lines := []string{state, adviceText(o.Err.Cause)}
	if o.Log != "" {
		lines = append(lines, fmt.Sprintf(textLog, o.Log))
	}
	return lines
}

func (o *Outcome) cancelled() bool { return o.Err != nil && o.Err.Cause == engine.Cancelled }

// newsworthy reports whether an elevated child must speak for itself: all that
// its parent learns is the exit code.
func (o *Outcome) newsworthy() bool {
	return o.Err != nil || o.Choice.DryRun || len(o.Report.Saved)+len(o.Report.Left) > 0
}

// retryable reports whether the same run could succeed once the user has put
// something right.
func (o *Outcome) retryable() bool {
	return o.Err != nil && (o.Err.Cause == engine.Failed || o.Err.Cause == engine.DiskFull || o.Err.Cause == engine.Busy)
}

// launchable reports whether to offer to start the app.
func (o *Outcome) launchable(app *manifest.App) bool {
	return o.Err == nil && app.Launch != "" && !o.Report.NoProgram && o.Choice.Action < Uninstall && !o.Choice.DryRun && !o.Report.Restart
}

// leftEarly is the outcome when the user leaves before any run.
func leftEarly(choice Choice) Outcome {
	return Outcome{Choice: choice, Err: &engine.Error{Cause: engine.Cancelled, Err: errors.New(textLeftEarly)}}
}

func listed(lines []string, prefix string, paths []string) []string {
	for _, path := range paths {
		lines = append(lines, prefix+path)
	}
	return lines
}

// formatSize writes a size as Explorer does, in units of 1024. The usual
// library would bring regexp and math/big into every installer.
func formatSize(size int64) string {
	if size < 1000 {
		return fmt.Sprintf("%d B", size)
	}
	value, units := float64(size)/1024, "KMGTPE"
	for ; value >= 999.5; value /= 1024 {
		units = units[1:]
	}
	if value < 99.95 {
		return fmt.Sprintf("%.1f %cB", value, units[0])
	}
	return fmt.Sprintf("%.0f %cB", value, units[0])
}
