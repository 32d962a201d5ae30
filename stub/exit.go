package stub

import (
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
	"github.com/stubsmith/stubsmith/stub/ui"
)

// codeRestart is Windows Installer's code for success that needs a restart.
const codeRestart = 3010

// codeOf returns a cause's exit code. Those on Windows are Windows Installer's,
// which deployment tools know.
func codeOf(cause engine.Cause) int {
	codes := [...]struct{ windows, linux int }{
		engine.Failed:         {1603, 1},
		engine.BadArguments:   {1639, 2},
		engine.Damaged:        {1620, 3},
		engine.WrongInstall:   {1642, 4},
		engine.NewerInstalled: {1638, 5},
		engine.DiskFull:       {112, 6},
		engine.Busy:           {1618, 7},
		engine.Cancelled:      {1602, 8},
		engine.Differs:        {13, 9},
	}
	if manifest.Host.Windows() {
		return codes[cause].windows
	}
	return codes[cause].linux
}

// causeOf returns the cause behind a child's exit code.
func causeOf(code int) engine.Cause {
	for cause := engine.Failed; cause <= engine.Differs; cause++ {
		if codeOf(cause) == code {
			return cause
		}
	}
	return engine.Failed
}

func exitCode(outcome ui.Outcome) int {
	switch {
	case outcome.Err != nil:
		return codeOf(outcome.Err.Cause)
	case outcome.Report.Restart && manifest.Host.Windows():
		return codeRestart
	}
	return 0
}
