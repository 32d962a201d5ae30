package system

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// sandbox stands in for both roots of the registry. Shortcuts go to the real
// folders, under a name that no other test has.
type sandbox struct {
	suffix    string
	key       registry.Key
	shortcuts []string
}

func (m *machine) isolate() {
	m.suffix = " " + rand.Text()[:8]
	for _, scope := range []manifest.Scope{manifest.ScopeUser, manifest.ScopeMachine} {
		in := m.release("")
		in.Scope = scope
		for _, w := range m.shortcutWants("", in) {
			must(m, makeFolder(filepath.Dir(w.Path)))
			m.shortcuts = append(m.shortcuts, w.Path)
		}
	}
	var err error
	m.key, _, err = registry.CreateKey(registry.CURRENT_USER, `Software\Test`+m.suffix, registry.ALL_ACCESS)
	must(m, err)
	m.Cleanup(func() {
		must(m, call("advapi32.dll", "RegDeleteTreeW", uintptr(m.key), 0))
		must(m, registry.DeleteKey(m.key, ""))
	})
	for name, root := range map[string]registry.Key{userRoot: registry.CURRENT_USER, machineRoot: registry.LOCAL_MACHINE} {
		key, _, err := registry.CreateKey(m.key, name, registry.ALL_ACCESS)
		must(m, err)
		must(m, call("advapi32.dll", "RegOverridePredefKey", uintptr(root), uintptr(key)))
		m.Cleanup(func() { must(m, call("advapi32.dll", "RegOverridePredefKey", uintptr(root), 0)) })
	}
	for _, key := range []string{`HKCU\Software`, `HKLM\Software`, userEnvironment, machineEnvironment} {
		must(m, setKey(key, presence(true)))
	}
}

func (m *machine) desktopShortcut() string { return m.shortcuts[1] }

func (m *machine) state() map[string]string {
	state := map[string]string{}
	m.dump(state, userRoot)
	m.dump(state, machineRoot)
	for _, path := range m.shortcuts {
		if isFile(path) {
			state[path] = "file " + read(m, path)
		}
	}
	return state
}

func (m *machine) dump(state map[string]string, path string) {
	// The shell keeps notes of its own.
	if strings.HasSuffix(path, `\Explorer`) || strings.HasSuffix(path, `\Windows NT`) {
		return
	}
	key, err := registry.OpenKey(m.key, path, registry.READ)
	must(m, err)
	defer key.Close()
	if !strings.HasSuffix(path, `\Software\Microsoft`) && !strings.HasSuffix(path, `\Windows`) && !strings.HasSuffix(path, `\CurrentVersion`) {
		state[path] = "key"
	}
	names, err := key.ReadValueNames(0)
	must(m, err)
	for _, name := range names {
		state[path+":"+name] = m.value(path, name)
	}
	names, err = key.ReadSubKeyNames(0)
	must(m, err)
	for _, name := range names {
		m.dump(state, path+`\`+name)
	}
}

// value returns a value's type and content.
func (m *machine) value(key, name string) string {
	value, err := getValue(key, name)
	switch must(m, err); {
	case value == nil:
		return ""
	case isText(value):
		return fmt.Sprint(value.Type, " ", textOf(value))
	}
	return fmt.Sprintf("%d %d", value.Type, value.Data)
}

func detach(*exec.Cmd) {}

const programsKey = `HKCU\` + uninstallKey + "com.example.tool"

func TestWhatWindowsIsTold(t *testing.T) {
	m := newMachine(t)
	dir := m.dir("a")
	program := dir + `\bin\tool.exe`
	put(t, program, "")
	m.move(dir, m.release("1"), false)
	m.move(dir, m.release("2"), false)
	state := m.state()
	for name, want := range map[string]string{
		programsKey + ":DisplayName":          "1 " + oddName + m.suffix,
		programsKey + ":DisplayVersion":       "1 2",
		programsKey + ":InstallLocation":      "1 " + dir,
		programsKey + ":QuietUninstallString": `1 "` + dir + `\uninstall.exe" --uninstall --silent`,
		programsKey + ":EstimatedSize":        "4 [5 0 0 0]",

		`HKCU\Software\Classes\.tool:`:                                    "1 com.example.tool.tool",
		`HKCU\Software\Classes\com.example.tool.tool\shell\open\command:`: `1 "` + program + `" "%1"`,
		`HKCU\Software\Classes\tool:URL Protocol`:                         "1 ",
		`HKCU\Software\Example\Tool:From`:                                 "1 1",
		`HKCU\Software\Example\Tool\Deep:Count`:                           "4 [7 0 0 0]",
		`HKCU\Environment:Path`:                                           "2 " + dir + `\bin`,
	} {
		if state[name] != want {
			t.Errorf("%s is %q, want %q", name, state[name], want)
		}
	}
	if target, _, err := readLink(m.desktopShortcut()); err != nil || !sameFolder(target, program) {
		t.Errorf("the shortcut starts %q, %v", target, err)
	}
	m.move(dir, nil, false)
}

// plain is a release without shortcuts.
func (m *machine) plain() *engine.Install {
	in := m.release("1")
	in.Shortcuts = manifest.Shortcuts{}
	return in
}

func TestPathIsRestoredExactly(t *testing.T) {
	m := newMachine(t)
	bin := m.dir("a") + `\bin`
	long := `%SystemRoot%\x;;` + strings.Repeat(`C:\some\folder;`, 340) + `C:\last`
	for earlier, during := range map[string]string{
		long: long + ";" + bin, `C:\a;`: `C:\a;` + bin + ";", "": bin + ";",
		`"` + strings.ToUpper(bin) + `\";C:\a`: `"` + strings.ToUpper(bin) + `\";C:\a`,
	} {
		for _, kind := range []uint32{registry.SZ, registry.EXPAND_SZ} {
			must(t, setValue(userEnvironment, "Path", textValue(kind, earlier)))
			before := m.state()
			m.move(m.dir("a"), m.plain(), false)
			m.move(m.dir("a"), m.plain(), true)
			if got := m.value(userEnvironment, "Path"); got != fmt.Sprint(kind, " ", during) {
				t.Errorf("%q became %q", earlier, got)
			}
			m.move(m.dir("a"), nil, false)
			m.expect(before)
		}
	}
}

func TestEarlierValuesReturnAndLaterOnesStay(t *testing.T) {
	m := newMachine(t)
	const key, protocol = `HKCU\Software\Example\Tool`, `HKCU\Software\Classes\tool`
	must(t, setValue(key, "Home", &engine.Value{Type: registry.BINARY, Data: []byte{1, 2, 3}}))
	m.move(m.dir("a"), m.plain(), false)
	must(t, setValue(key+`\Deep`, "Count", dword(8)))
	must(t, setValue(protocol+openCommand, "", textValue(registry.SZ, "other.exe")))
	must(t, setValue(programsKey, "DisplayName", textValue(registry.SZ, "renamed")))
	must(t, setValue(userEnvironment, "Path", textValue(registry.SZ, m.dir("a")+`\bin;C:\later`)))
	changes := m.move(m.dir("a"), nil, false)
	got := []string{
		m.value(key, "Home"), m.value(key+`\Deep`, "Count"), m.value(protocol, "URL Protocol"),
		m.value(userEnvironment, "Path"), m.state()[programsKey],
	}
	if want := []string{"3 [1 2 3]", "4 [8 0 0 0]", "1 ", `1 C:\later`, ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if m.undo(changes); m.value(userEnvironment, "Path") != "1 "+m.dir("a")+`\bin;C:\later` {
		t.Error("a rollback moved the entry on PATH")
	}
}

func TestShortcutThatCannotBeMadeIsLogged(t *testing.T) {
	var log string
	s, file := New(func(format string, a ...any) { log += fmt.Sprintf(format, a...) }), filepath.Join(tempDir(t), "file")
	put(t, file, "")
	must(t, s.Set(engine.Setting{Kind: kindShortcut, Path: file + `\a.lnk`}, link{Target: file}.value()))
	if !strings.Contains(log, "a.lnk as it is") {
		t.Errorf("the log is %s", log)
	}
}

func TestFindAndLocateSeeBothViews(t *testing.T) {
	app := &manifest.App{ID: "test" + rand.Text()}
	for root, dir := range map[string]string{machineRoot: `C:\wide`, machineRoot32: `"%SystemDrive%\narrow\"`} {
		key := root + `\Software\` + app.ID
		must(t, setValue(key, "Dir", textValue(registry.EXPAND_SZ, dir)))
		t.Cleanup(func() {
			must(t, setValue(key, "Dir", nil))
			must(t, setKey(key, nil))
		})
	}
	app.Locate = []manifest.Location{{Registry: `HKLM\Software\` + app.ID, Name: "dir"}}
	if got := slices.Sorted(slices.Values(Locate(app))); !slices.EqualFunc(got, []string{`C:\narrow`, `C:\wide`}, strings.EqualFold) {
		t.Errorf("got %q", got)
	}
}

func TestWatch(t *testing.T) {
	m := newMachine(t)
	for _, program := range []string{m.dir("short.exe"), m.dir(strings.Repeat("long name ", 20) + ".exe")} {
		put(t, program, "x")
		key, name := runOnce(program, manifest.ScopeUser)
		must(t, m.Watch(program, manifest.ScopeUser))
		line := strings.TrimPrefix(m.value(key, name), "1 ")
		if words := strings.Split(line, `"`); len(words) != 3 || !sameFolder(words[1], program) ||
			words[2] != " --recover --silent" || utf16Len(line) >= maxRunOnce {
			t.Errorf("the command is %q", line)
		}
		for range 2 {
			must(t, m.Unwatch(program, manifest.ScopeUser))
		}
		if m.value(key, name) != "" {
			t.Error("the command is still there")
		}
	}
}

func TestUsersNamesOtherPrograms(t *testing.T) {
	s := New(t.Logf)
	self, err := os.Executable()
	must(t, err)
	if _, err := askRestartManager([]string{self}); err != nil {
		t.Errorf("Restart Manager: %v", err)
	}
	s.holders = func(paths []string) ([]holder, error) {
		if len(paths) != maxAsked || paths[0] != "game.exe" {
			t.Errorf("asked about %d files, first %s", len(paths), paths[0])
		}
		return []holder{{"Setup", programOf(uint32(os.Getpid()))}, {"Game", `C:\game.exe`}, {"Game", ""}, {"", `C:\tool.exe`}}, nil
	}
	if got := s.Users(append(slices.Repeat([]string{"a.dll"}, 2000), "game.exe")); !slices.Equal(got, []string{"Game", "tool.exe"}) {
		t.Errorf("got %q", got)
	}
}

func TestAccessLists(t *testing.T) {
	const (
		programFiles = "O:BAD:P(A;;0x1301bf;;;BA)(A;OICIIO;GA;;;CO)(A;;0x1200a9;;;BU)"
		systemDrive  = "O:SYD:P(A;OICI;FA;;;BA)(A;OICIIO;SDGXGWGR;;;AU)(A;;LC;;;AU)"
		belowDrive   = "O:BAD:(A;OICIID;FA;;;BA)(A;ID;0x1301bf;;;AU)"
	)
	for _, c := range []struct {
		sddl string
		role role
		want string
	}{
		{protectedFolder, content, ""},
		{programFiles, content, ""},
		{systemDrive, ancestor, ""},
		{systemDrive, content, "the account S-1-5-11 may change it"},
		{belowDrive, ancestor, "the account S-1-5-11 may change it"},
		{"O:BAD:(A;;WD;;;BU)", ancestor, "the account S-1-5-32-545 may change it"},
		{"O:BUD:(A;;FA;;;BA)", content, "it does not belong to the administrators"},
		{"O:BA", content, "it has no access list"},
	} {
		descriptor, err := windows.SecurityDescriptorFromString(c.sddl)
		must(t, err)
		if got := outsider(descriptor, harmful(c.role, false), trustedAccounts()); got != c.want {
			t.Errorf("%s: got %q, want %q", c.sddl, got, c.want)
		}
	}
}

func TestProtectedFolderIsTrusted(t *testing.T) {
	s, dir := New(t.Logf), tempDir(t)
	must(t, s.Protect(dir))
	put(t, filepath.Join(dir, "receipt"), "")
	must(t, s.Trust(dir))
	must(t, s.Trust(filepath.Join(dir, "receipt")))
}

// Wine's cmd.exe expands a line twice, so a percent sign cannot be tested there.
func TestBatchArgumentsStayText(t *testing.T) {
	r := newHookRig(t)
	put(t, filepath.Join(r.dir, "setup.cmd"), "@bin\\hook.exe act echo %1 %2 %3\r\n")
	_, err := r.run(t.Context(), manifest.Hook{Run: []string{"setup.cmd", "a & echo b", "", "<c> | d"}})
	must(t, err)
	r.logged(`with ["a & echo b" "" "<c> | d"]`)
	_, err = r.run(t.Context(), manifest.Hook{Run: []string{"setup.cmd", "a\nb"}})
	wantError(t, err, "line break")
}

func TestElevateWaitsForTheCode(t *testing.T) {
	if code, err := Elevate([]string{"act", "exit", "1603"}, false); code != 1603 || err != nil {
		t.Errorf("got %d, %v", code, err)
	}
}

func TestLaunchFailsWithoutADialog(t *testing.T) {
	wantError(t, Launch(filepath.Join(tempDir(t), "missing.exe"), os.TempDir()), "missing.exe")
}

func TestStructureLayouts(t *testing.T) {
	want := map[uintptr]uintptr{4: 60, 8: 112}[unsafe.Sizeof(uintptr(0))]
	if request, info := unsafe.Sizeof(shellRequest{}), unsafe.Sizeof(processInfo{}); request != want || info != 668 {
		t.Errorf("the sizes are %d and %d", request, info)
	}
}
