package main

// The scripts in testdata/system change what a whole account shares, such as
// PATH. They have these commands too:
//
//	ownprefix          use a Wine prefix that no other test uses meanwhile
//	cmdline LINE       run a raw Windows command line, and print its full exit code
//	repeat VAR N TEXT  set a variable to N copies of TEXT

import (
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/scripts/wine"
)

func TestSystemScripts(t *testing.T) {
	runScripts(t, "system", manifest.Host, map[string]command{
		"ownprefix": ownPrefix, "cmdline": rawCommandLine, "repeat": repeatText,
	})
}

func ownPrefix(ts *testscript.TestScript, _ bool, _ []string) {
	desktop, err := wine.OpenDesktop("system", 640, 480)
	ts.Check(err)
	ts.Defer(func() { ts.Check(desktop.Close()) })
	for _, variable := range desktop.Env() {
		name, value, _ := strings.Cut(variable, "=")
		ts.Setenv(name, value)
	}
	ts.Setenv("DRIVE_C", desktop.DriveC())
}

// rawCommandLine goes through a batch file, because wine quotes its arguments anew.
func rawCommandLine(ts *testscript.TestScript, _ bool, args []string) {
	batch := "@" + strings.Join(args, " ") + "\r\n@echo code %errorlevel%\r\n@exit 0\r\n"
	ts.Check(os.WriteFile(ts.MkAbs("line.bat"), []byte(batch), 0o644))
	ts.Check(ts.Exec("wine", "cmd", "/c", "line.bat"))
}

func repeatText(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], strings.Repeat(args[2], number(ts, args[1])))
}
