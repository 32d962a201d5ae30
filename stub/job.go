package stub

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
	"github.com/stubsmith/stubsmith/stub/args"
	"github.com/stubsmith/stubsmith/stub/engine"
	"github.com/stubsmith/stubsmith/stub/system"
	"github.com/stubsmith/stubsmith/stub/ui"
)

// job implements ui.Job.
type job struct {
	options  args.Options
	log      *runLog
	self     string
	app      *manifest.App
	proposal ui.Choice

	// pkg is nil in the uninstaller, which has a home and its own bytes instead.
	pkg     *payload.Package
	home    string
	program []byte
}

func (j *job) isPatch() bool { return j.pkg != nil && j.pkg.IsPatch() }

func (j *job) App() *manifest.App { return j.app }

func (j *job) Proposal() ui.Choice { return j.proposal }

func (j *job) Backdrop() []byte {
	if j.pkg == nil {
		return nil
	}
	picture, _ := j.pkg.Backdrop() // the window does without
	return picture
}

func (j *job) DefaultDir(scope manifest.Scope) string {
	dir, _ := system.DefaultDir(j.app, scope) // the user will have to name one
	return dir
}

func (j *job) Launch(choice ui.Choice) error {
	program := filepath.Join(choice.Dir, filepath.FromSlash(j.app.Launch))
	return system.Launch(program, filepath.Dir(program))
}

// installed returns this app's install in dir, or nil.
func (j *job) installed(dir string) *engine.Install {
	if install := engine.Peek(dir).Install; install != nil && strings.EqualFold(install.App.ID, j.app.ID) {
		return install
	}
	return nil
}

func (j *job) Survey(dir string) ui.Situation {
	status := engine.Peek(dir)
	s := j.situation(status)
	s.Free, s.Problem = engine.FreeSpace(dir), engine.AsError(j.problem(dir, status.Install))
	return s
}

// problem returns why nothing can be done in dir, which holds install or nothing.
// It may read a patch's whole manifest, so it must not hold up the window.
func (j *job) problem(dir string, install *engine.Install) error {
	switch {
	case install == nil || j.pkg == nil:
		return engine.CheckPlace(dir)
	case j.isPatch():
		return engine.AdmitsPatch(dir, &install.App, j.pkg)
	}
	return engine.Admits(dir, install, j.app, j.options.AllowDowngrade)
}

// situation is the part of a survey that follows from a folder's status alone.
func (j *job) situation(status engine.Status) ui.Situation {
	s := ui.Situation{Components: j.app.DefaultSelection()}
	if j.pkg != nil {
		s.Overhead = j.pkg.Locator.Pack.Offset
	}
	if install := status.Install; install != nil && strings.EqualFold(install.App.ID, j.app.ID) {
		s.Installed, s.Components = install, j.app.Carry(&install.App, install.Components)
	}
	switch {
	case j.pkg == nil && status.Backup != "":
		s.Actions = []ui.Action{ui.Uninstall, ui.Rollback}
	case j.pkg == nil:
		s.Actions = []ui.Action{ui.Uninstall}
	case j.isPatch():
		s.Actions = []ui.Action{ui.Patch}
	case s.Installed == nil:
		s.Actions = []ui.Action{ui.Install}
	case s.Installed.App.Version != j.app.Version:
		s.Actions = []ui.Action{ui.Update}
	default:
		s.Actions = []ui.Action{ui.Repair, ui.Modify, ui.Uninstall}
	}
	return s
}

func badArguments(err error) error { return &engine.Error{Cause: engine.BadArguments, Err: err} }

// propose works out the choice to start from.
func (j *job) propose() (err error) {
	o, c := j.options, &j.proposal
	if c.Scope, err = j.firstScope(); err != nil {
		return err
	}
	if c.Dir, err = j.findDir(c.Scope); err != nil {
		return err
	}
	c.DryRun, c.Shortcuts = o.DryRun, j.app.Shortcuts
	status := engine.Peek(c.Dir)
	s := j.situation(status)
	if c.Components = s.Components; s.Installed != nil {
		if o.Scope != "" && o.Scope != s.Installed.Scope {
			return badArguments(fmt.Errorf("the install in %s has the scope %s; uninstall it first to change that", c.Dir, s.Installed.Scope))
		}
		c.Scope, c.Shortcuts = s.Installed.Scope, engine.CarryShortcuts(s.Installed, j.app)
	} else if status.Interrupted != "" && o.Scope == "" {
		c.Scope = status.Interrupted
	} else if o.Uninstall {
		for _, found := range system.Find(j.app) {
			if found.Dir == c.Dir && o.Scope == "" {
				c.Scope = found.Scope
			}
		}
	} else if j.isPatch() && o.Scope == "" && !system.ServiceAccount() {
		// An install made by other means is for all users only if its folder is.
		if !system.Elevated() || system.New(j.log.printf).Trust(c.Dir) != nil {
			c.Scope = manifest.ScopeUser
		}
	}
	if o.Shortcuts != nil {
		c.Shortcuts = *o.Shortcuts
	}
	if o.Components != nil {
		if c.Components, err = j.app.Select(o.Components); err != nil {
			return badArguments(err)
		}
	}
	if c.Action, err = j.action(s); err == nil && !manifest.Host.Windows() && j.needsElevation(*c) {
		return system.ErrNeedsRoot // which is best said before any question
	}
	return err
}

// firstScope returns the scope of a first install.
func (j *job) firstScope() (manifest.Scope, error) {
	service := system.ServiceAccount()
	switch {
	case service && j.options.Scope == manifest.ScopeUser:
		return "", badArguments(errors.New("this runs as SYSTEM, so an install for one user would be for nobody; use --scope machine"))
	case j.options.Scope != "":
		return j.options.Scope, nil
	case service || j.app.Scope == manifest.ScopeMachine:
		return manifest.ScopeMachine, nil
	}
	return manifest.ScopeUser, nil
}

// action returns what the command line asks for.
func (j *job) action(s ui.Situation) (ui.Action, error) {
	o := j.options
	switch {
	case (o.Repair || o.Extract != "") && (j.pkg == nil || j.isPatch()):
		return 0, badArguments(errors.New("only the full installer can repair or extract: this program does not hold all the files"))
	case o.Extract != "":
		return ui.Extract, nil
	case o.Repair:
		return ui.Repair, nil
	case o.Verify:
		return ui.Verify, nil
	case o.Uninstall:
		return ui.Uninstall, nil
	case o.Rollback:
		return ui.Rollback, nil
	case o.Recover || j.pkg == nil && filepath.Dir(j.self) != j.home:
		return ui.Recover, nil
	case s.Actions[0] != ui.Repair:
		return s.Actions[0], nil
	case o.Components != nil:
		return ui.Modify, nil
	case o.Silent || o.Passive || o.DryRun:
		return ui.Install, nil // only a repair that was asked for may discard edits
	}
	return ui.Repair, nil
}

// findDir returns the folder to work on.
func (j *job) findDir(scope manifest.Scope) (string, error) {
	switch o := j.options; {
	case o.Extract != "":
		return o.Extract, nil
	case o.Dir != "":
		return o.Dir, nil
	case j.pkg == nil:
		return j.home, nil
	}
	var recorded []string
	for _, found := range system.Find(j.app) {
		if j.options.Scope == "" || j.options.Scope == found.Scope {
			recorded = append(recorded, found.Dir)
		}
	}
	if j.isPatch() {
		return j.findPatchable(slices.Concat(recorded, system.Locate(j.app), []string{filepath.Dir(j.self)})), nil
	}
	for _, dir := range recorded {
		if j.installed(dir) != nil || engine.Peek(dir).Interrupted != "" {
			return dir, nil
		}
	}
	// An install without its receipt is still the one to mend, and a deleted one to forget.
	for _, dir := range recorded {
		if j.options.Uninstall || engine.Peek(dir).Install == nil && !engine.Vacant(dir) {
			return dir, nil
		}
	}
	return system.DefaultDir(j.app, scope)
}

// findPatchable returns the first folder that the patch has work to do in; or
// else the first that holds the app; or else the first that exists, to say why it does not fit.
func (j *job) findPatchable(dirs []string) string {
	fallback := dirs[max(0, slices.IndexFunc(dirs, func(dir string) bool {
		_, err := os.Stat(dir)
		return err == nil
	}))]
	if len(dirs) == 1 {
		return fallback
	}
	current := ""
	for _, dir := range dirs {
		install := j.installed(dir)
		if install != nil && install.App.Version != j.app.Version || engine.Peek(dir).Interrupted != "" {
			return dir
		}
		if install != nil && current == "" {
			current = dir
		}
		if install == nil {
			if m, err := j.pkg.Manifest(); err == nil && engine.Fits(dir, m) {
				return dir
			}
		}
	}
	if current != "" {
		return current
	}
	return fallback
}
