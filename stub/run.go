package stub

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
	"github.com/stubsmith/stubsmith/stub/system"
	"github.com/stubsmith/stubsmith/stub/ui"
)

func (j *job) Run(ctx context.Context, choice ui.Choice, observer ui.Observer) ui.Outcome {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	j.log.printf("%s %s in %s, scope %s, components %q", j.app.Name, j.app.Version, choice.Dir, choice.Scope, choice.Components)
	outcome := ui.Outcome{Choice: choice}
	var err error
	if !j.needsElevation(choice) {
		outcome.Report, err = j.perform(ctx, choice, observer)
		// A folder that only administrators can change holds an install for all users.
		if errors.Is(err, fs.ErrPermission) && manifest.Host.Windows() && choice.Action == ui.Patch && j.installed(choice.Dir) == nil {
			outcome.Choice.Scope = manifest.ScopeMachine
		}
	}
	if j.needsElevation(outcome.Choice) {
		err = j.delegate(&outcome, observer, func(argv []string) (int, error) { return system.Elevate(argv, !j.options.Silent) })
	}
	// An install that belongs to an ordinary user is that user's to change.
	if errors.Is(err, system.ErrUntrusted) && choice.Scope == manifest.ScopeUser && !j.options.Relaunched {
		j.log.printf("%v", err)
		if childErr := j.delegate(&outcome, observer, system.Unelevate); !errors.Is(childErr, errNotStarted) {
			err = childErr
		}
	}
	j.logReport(&outcome.Report)
	outcome.Err = engine.AsError(err)
	outcome.Log = j.log.conclude(outcome.Err)
	return outcome
}

func (j *job) logReport(r *engine.Report) {
	for _, list := range []struct {
		label string
		paths []string
	}{{"saved", r.Saved}, {"left", r.Left}, {"missing", r.Missing}, {"changed", r.Changed}} {
		for _, path := range list.paths {
			j.log.printf("%s: %s", list.label, path)
		}
	}
}

// perform does the work in this process.
func (j *job) perform(ctx context.Context, c ui.Choice, observer ui.Observer) (engine.Report, error) {
	if !filepath.IsAbs(c.Dir) {
		return engine.Report{}, badArguments(fmt.Errorf("%q is not the full path of a folder", c.Dir))
	}
	if manifest.Host.Windows() {
		_ = os.Chdir(os.TempDir()) // a working folder cannot be removed
	}
	host := system.New(j.log.printf)
	if c.Action == ui.Uninstall && !c.DryRun && engine.Vacant(c.Dir) {
		like := engine.Install{App: *j.app, Scope: c.Scope, Shortcuts: manifest.Shortcuts{Menu: true, Desktop: true}}
		return engine.Report{UpToDate: true}, host.Forget(c.Dir, like)
	}
	opt := engine.Options{Dir: c.Dir, System: host, DryRun: c.DryRun,
		Progress: observer.Progress, Log: j.log.printf, AskToClose: observer.AskToClose}
	switch c.Action {
	case ui.Verify:
		return engine.Verify(ctx, opt, j.app.ID)
	case ui.Recover:
		return engine.Recover(ctx, opt)
	case ui.Extract:
		return engine.Extract(ctx, opt, j.pkg, c.Components)
	case ui.Uninstall:
		return engine.Uninstall(ctx, opt, j.app.ID, j.bare)
	case ui.Rollback:
		return engine.Rollback(ctx, opt, j.app.ID, j.bare)
	case ui.Install, ui.Update, ui.Modify, ui.Repair, ui.Patch:
	}
	request := engine.Request{Package: j.pkg, Scope: c.Scope, Shortcuts: c.Shortcuts, Repair: c.Action == ui.Repair,
		AllowDowngrade: j.options.AllowDowngrade, KeepBackup: j.options.KeepBackup}
	request.Components, request.SetShortcuts = j.changes(c)
	return engine.Apply(ctx, opt, request)
}

// bare is an engine.Program.
func (j *job) bare() ([]byte, error) {
	if j.pkg != nil {
		return j.pkg.Uninstaller()
	}
	return j.program, nil
}

// changes returns what the user has decided, as opposed to accepted. The engine
// carries the rest over itself, once it has recovered the folder and knows for sure.
func (j *job) changes(c ui.Choice) (components []string, setShortcuts bool) {
	s := j.situation(engine.Peek(c.Dir))
	if j.options.Components != nil || !j.isPatch() && !slices.Equal(c.Components, s.Components) {
		components = append([]string{}, c.Components...)
	}
	return components, j.options.Shortcuts != nil || s.Installed != nil && c.Shortcuts != engine.CarryShortcuts(s.Installed, j.app)
}

func (j *job) needsElevation(c ui.Choice) bool {
	if c.Scope != manifest.ScopeMachine || c.Action == ui.Extract || system.Elevated() {
		return false
	}
	if c.DryRun || c.Action == ui.Verify || c.Action == ui.Recover {
		return engine.Peek(c.Dir).Interrupted != ""
	}
	return true
}

var errNotStarted = errors.New("cannot change rights")

// delegate has a child process with other rights carry out the choice.
func (j *job) delegate(outcome *ui.Outcome, observer ui.Observer, start func([]string) (int, error)) error {
	if j.options.Relaunched {
		return errors.New("an install for all users needs administrator rights")
	}
	c := outcome.Choice
	if install := j.installed(c.Dir); install != nil {
		outcome.Report.From = install.App.Version
	}
	observer.Delegated(true)
	code, err := start(j.childArgs(c))
	observer.Delegated(false)
	if install := j.installed(c.Dir); install != nil {
		outcome.Report.To = install.App.Version
	}
	switch {
	case errors.Is(err, system.ErrDeclined):
		return &engine.Error{Cause: engine.Cancelled, Err: err}
	case err != nil:
		return fmt.Errorf("%w: %w", errNotStarted, err)
	case code == 0 || code == codeRestart:
		outcome.Report.Restart = code == codeRestart
		return nil
	}
	outcome.Shown = true
	return &engine.Error{Cause: causeOf(code), Unfinished: engine.Peek(c.Dir).Interrupted != "",
		Err: fmt.Errorf("the process that did the work ended with code %d; the log says why", code)}
}

// childArgs spells out a choice, so that the child asks nothing.
func (j *job) childArgs(c ui.Choice) []string {
	o := j.options
	o.Passive, o.Relaunched = !o.Silent, true
	o.Dir, o.Scope, o.Log = c.Dir, c.Scope, j.log.path()
	o.Repair, o.Uninstall, o.Rollback = c.Action == ui.Repair, c.Action == ui.Uninstall, c.Action == ui.Rollback
	if j.pkg != nil && !o.Uninstall {
		o.Components, _ = j.changes(c)
		o.Shortcuts = &c.Shortcuts
	}
	return o.Args()
}
