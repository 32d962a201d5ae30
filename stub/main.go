// Package stub is the installer's program: arguments in, exit code out. What it
// does depends on what has been appended to it: a setup, a patch or, with
// nothing appended, an uninstall.
package stub

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
	"github.com/stubsmith/stubsmith/lcp/trailer"
	"github.com/stubsmith/stubsmith/stub/args"
	"github.com/stubsmith/stubsmith/stub/engine"
	"github.com/stubsmith/stubsmith/stub/system"
	"github.com/stubsmith/stubsmith/stub/ui"
)

// The collector stays out of the way until the heap nears the 256 MB that an
// installer may use.
const (
	gcPercent   = 400
	memoryLimit = 208 << 20
)

// Main runs the stub, and returns its exit code.
func Main() int {
	system.Harden()
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(memoryLimit)
	stdout, stderr := system.Console()
	options, usageErr := args.FromProcess()
	log, err := openLog(options.Log)
	defer log.close()
	if options.Relaunched {
		err = nil // having shed its rights, a child may be shut out of its parent's log
	}
	if err = errors.Join(usageErr, err); err != nil {
		return fail(&engine.Error{Cause: engine.BadArguments, Err: err}, options, log, stderr)
	}
	if options.Help {
		ui.Show(args.Usage, options.Silent, stdout)
		return 0
	}
	j, err := openJob(options, log)
	if err != nil {
		return fail(engine.AsError(err), options, log, stderr)
	}
	if options.Version {
		ui.Show(j.app.Name+" "+j.app.Version, options.Silent, stdout)
		return 0
	}
	if err := j.propose(); err != nil {
		return fail(engine.AsError(err), options, log, stderr)
	}
	return exitCode(j.frontend(stdout, stderr)(j))
}

func fail(err *engine.Error, options args.Options, log *runLog, stderr io.Writer) int {
	outcome := ui.Outcome{Err: err, Log: log.conclude(err)}
	ui.Fail(outcome, options.Silent || options.Passive && !options.Relaunched, stderr)
	return exitCode(outcome)
}

func (j *job) frontend(stdout, stderr io.Writer) ui.Frontend {
	switch {
	case j.options.Silent:
		return ui.Silent(stdout, stderr)
	case j.options.Passive && j.options.Relaunched:
		return ui.Child(stdout, stderr)
	}
	return ui.Interactive(stdout, stderr, j.options.Passive)
}

// openJob finds out what this exe is.
func openJob(options args.Options, log *runLog) (*job, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	log.printf("running %s %q", self, options.Args())
	j := &job{options: options, log: log, self: self}
	j.pkg, err = payload.OpenInstaller(self)
	switch {
	case errors.Is(err, trailer.ErrAbsent):
		return j, j.becomeUninstaller(err)
	case err != nil:
		return nil, err
	}
	j.app = j.pkg.App
	return j, nil
}

// maxUninstaller is far above the size of any uninstaller.
const maxUninstaller = 64 << 20

// becomeUninstaller checks that the install beside this program knows it. A
// download that was cut short has no trailer either, and must do nothing.
func (j *job) becomeUninstaller(absent error) error {
	j.home = engine.HomeOf(j.self)
	status := engine.Peek(j.home)
	info, err := os.Stat(j.self)
	if err != nil {
		return err
	}
	if info.Size() <= maxUninstaller {
		if j.program, err = os.ReadFile(j.self); err != nil {
			return err
		}
	}
	if !status.Owns(manifest.SumOf(j.program)) {
		return fmt.Errorf("%w, and it is not the uninstaller of an install in %s", absent, j.home)
	}
	if j.app = (&manifest.App{Name: filepath.Base(j.home), Target: manifest.Host}); status.Install != nil {
		j.app = &status.Install.App
	}
	return nil
}
