package main

// The scripts in testdata/script run once. Those in testdata/scenario run twice:
// for Linux, and for Windows under Wine. Besides testscript's own commands they have:
//
//	stubsmith ARGS...       the builder
//	run [-OUTCOME] EXE ARGS an installer, under Wine if its name ends in .exe;
//	                        OUTCOME is one of the keys of outcomes, by default ok
//	same [-times] A B       A and B hold the same app, ignoring what an install adds
//	snapshot DIR            remember all of DIR
//	untouched DIR           DIR is as remembered
//	random FILE SIZE SEED   write incompressible bytes
//	append FILE TEXT        add a line
//	flip FILE OFFSET        invert a byte; a negative offset counts from the end
//	cut FILE COUNT          remove bytes from the end
//	smaller FILE BYTES      the installer's payload is less than that
//	[wine]                  Wine can be used, and is then set up for `run` and `exec wine`
//	[qemu] [root]           qemu-aarch64 can be used; the test runs as root
//	[pe]                    the scenario's target is Windows
//
// $APP is a name that no other test uses, since the Wine prefix is shared. $TARGET
// is the target, and $X is ".exe" for Windows. $HOME is an empty folder.

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
	"github.com/stubsmith/stubsmith/scripts/treetest"
	"github.com/stubsmith/stubsmith/scripts/wine"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"stubsmith": main}) }

type command = func(ts *testscript.TestScript, negated bool, args []string)

func TestScripts(t *testing.T) { runScripts(t, "script", manifest.Host, nil) }

func TestScenarios(t *testing.T) {
	t.Run("linux", func(t *testing.T) { runScripts(t, "scenario", manifest.Host, nil) })
	t.Run("windows", func(t *testing.T) {
		wine.ForTest(t)
		runScripts(t, "scenario", manifest.DefaultTarget, nil)
	})
}

// runScripts runs the scripts in a folder of testdata, with any extra commands.
func runScripts(t *testing.T, folder string, target manifest.Target, extra map[string]command) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the scripts run Linux programs")
	}
	commands := map[string]command{
		"run": runInstaller, "same": sameTrees, "snapshot": snapshot, "untouched": untouched,
		"random": writeRandom, "append": appendLine, "flip": flipByte, "cut": cutEnd, "smaller": smallerPayload,
	}
	maps.Copy(commands, extra)
	testscript.Run(t, testscript.Params{
		Dir:  filepath.Join("..", "..", "testdata", folder),
		Cmds: commands,
		Setup: func(env *testscript.Env) error {
			return setUpScript(env, target)
		},
		Condition: func(name string) (bool, error) { return condition(name, target) },
	})
}

var sharedPrefix = sync.OnceValues(wine.Default)

func condition(name string, target manifest.Target) (bool, error) {
	switch name {
	case "pe":
		return target.Windows(), nil
	case "root":
		return os.Geteuid() == 0, nil
	case "qemu":
		_, err := exec.LookPath("qemu-aarch64")
		return err == nil || os.Getenv("CI") == "true", nil
	case "wine":
		_, err := sharedPrefix()
		if errors.Is(err, wine.ErrMissing) && os.Getenv("CI") != "true" {
			return false, nil
		}
		return err == nil, err
	}
	return false, fmt.Errorf("unknown condition %q", name)
}

// goEnvironment lets the builder compile stubs, and share them, with another HOME.
var goEnvironment = sync.OnceValues(func() ([]string, error) {
	names := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GOTOOLCHAIN"}
	out, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	vars := []string{"STUBSMITH_CACHE=" + filepath.Join(cache, "stubsmith")}
	for i, value := range strings.Split(strings.TrimSuffix(string(out), "\n"), "\n") {
		vars = append(vars, names[i]+"="+value)
	}
	return vars, err
})

func setUpScript(env *testscript.Env, target manifest.Target) error {
	vars, err := goEnvironment()
	if err != nil {
		return err
	}
	env.Vars = append(env.Vars, vars...)
	if prefix, err := sharedPrefix(); err == nil {
		env.Vars = append(env.Vars, prefix.Env()...)
		env.Setenv("TMPDIR", os.TempDir()) // where Wine finds its server
		env.Setenv("DRIVE_C", prefix.DriveC())
	}
	examples, err := filepath.Abs(filepath.Join("..", "..", "testdata"))
	if err != nil {
		return err
	}
	home := filepath.Join(env.WorkDir, ".home")
	env.Setenv("HOME", home)
	env.Setenv("TESTDATA", examples)
	env.Setenv("APP", "App"+strings.ToLower(rand.Text()[:10]))
	env.Setenv("TARGET", string(target))
	env.Setenv("X", filepath.Ext(target.Uninstaller()))
	env.Values[snapshots{}] = map[string]treetest.Tree{}
	return os.Mkdir(home, 0o755)
}

// outcomes holds each outcome's exit code on Linux and on Windows.
var outcomes = map[string][2]int{
	"ok": {0, 0}, "restart": {0, 3010}, "failed": {1, 1603}, "usage": {2, 1639}, "damaged": {3, 1620},
	"wrong": {4, 1642}, "newer": {5, 1638}, "full": {6, 112}, "busy": {7, 1618}, "cancelled": {8, 1602}, "differs": {9, 13},
}

func runInstaller(ts *testscript.TestScript, negated bool, args []string) {
	outcome := "ok"
	if len(args) > 0 && strings.HasPrefix(args[0], "-") {
		outcome, args = args[0][1:], args[1:]
	}
	codes, known := outcomes[outcome]
	if negated || !known || len(args) == 0 {
		ts.Fatalf("usage: run [-OUTCOME] EXE ARGS...")
	}
	program, want := ts.MkAbs(args[0]), codes[0]
	if args = args[1:]; strings.HasSuffix(program, ".exe") {
		prefix, err := sharedPrefix()
		ts.Check(err)
		ts.Check(prefix.Start())
		program, args, want = "wine", append([]string{program}, args...), codes[1]%256
	}
	var exit *exec.ExitError
	got := 0
	if err := ts.Exec(program, args...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d (%s)", got, want, outcome)
	}
}

func readTree(ts *testscript.TestScript, dir string) treetest.Tree {
	tree, err := treetest.Read(ts.MkAbs(dir))
	ts.Check(err)
	return tree
}

func sameTrees(ts *testscript.TestScript, negated bool, args []string) {
	times := len(args) > 0 && args[0] == "-times"
	if times {
		args = args[1:]
	}
	if len(args) != 2 {
		ts.Fatalf("usage: same [-times] A B")
	}
	_, err := os.Stat(ts.MkAbs(filepath.Join(args[1], "uninstall.exe")))
	windows := ts.Getenv("X") != "" || err == nil
	comparable := func(e *treetest.Entry) {
		if !times {
			e.Time = 0
		}
		if windows { // it has only a read-only flag, and coarser times
			e.Mode, e.Time = e.Mode&(fs.ModeType|0o200), e.Time/100
		}
	}
	diff := treetest.Diff(readTree(ts, args[0]).App().Map(comparable), readTree(ts, args[1]).App().Map(comparable))
	if (diff == "") == negated {
		ts.Fatalf("comparing %s with %s:\n%s", args[0], args[1], diff)
	}
}

type snapshots struct{}

func remembered(ts *testscript.TestScript) map[string]treetest.Tree {
	trees, _ := ts.Value(snapshots{}).(map[string]treetest.Tree)
	return trees
}

// wholeTree leaves out the time of the state folder, in which every run takes its lock.
func wholeTree(ts *testscript.TestScript, dir string) treetest.Tree {
	tree := readTree(ts, dir)
	if state, there := tree[manifest.StateDir]; there {
		state.Time = 0
		tree[manifest.StateDir] = state
	}
	if ts.Getenv("X") != "" {
		return tree.Map(func(e *treetest.Entry) { e.Time /= 100 })
	}
	return tree
}

func snapshot(ts *testscript.TestScript, _ bool, args []string) {
	remembered(ts)[args[0]] = wholeTree(ts, args[0])
}

func untouched(ts *testscript.TestScript, _ bool, args []string) {
	before, known := remembered(ts)[args[0]]
	if diff := treetest.Diff(before, wholeTree(ts, args[0])); !known || diff != "" {
		ts.Fatalf("%s has no snapshot, or has changed:\n%s", args[0], diff)
	}
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

// edit rewrites a file in place, whatever its mode, and makes it if need be.
func edit(ts *testscript.TestScript, name string, change func([]byte) []byte) {
	path := ts.MkAbs(name)
	data, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		ts.Check(err)
	}
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, change(data), 0o644))
}

func writeRandom(ts *testscript.TestScript, _ bool, args []string) {
	edit(ts, args[0], func([]byte) []byte {
		data := make([]byte, number(ts, args[1]))
		_, err := mathrand.NewChaCha8([32]byte{byte(number(ts, args[2]))}).Read(data)
		ts.Check(err)
		return data
	})
}

func appendLine(ts *testscript.TestScript, _ bool, args []string) {
	edit(ts, args[0], func(data []byte) []byte { return append(data, args[1]+"\n"...) })
}

func flipByte(ts *testscript.TestScript, _ bool, args []string) {
	edit(ts, args[0], func(data []byte) []byte {
		data[(number(ts, args[1])+len(data))%len(data)] ^= 0xff
		return data
	})
}

func cutEnd(ts *testscript.TestScript, _ bool, args []string) {
	edit(ts, args[0], func(data []byte) []byte { return data[:len(data)-number(ts, args[1])] })
}

func smallerPayload(ts *testscript.TestScript, negated bool, args []string) {
	pkg, err := payload.Open(ts.MkAbs(args[0]))
	ts.Check(err)
	defer pkg.Close()
	if size := pkg.Pack.Size(); size < int64(number(ts, args[1])) == negated {
		ts.Fatalf("the payload of %s has %d bytes", args[0], size)
	}
}
