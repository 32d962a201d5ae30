package project

import (
	"strings"
	"testing"
)

// faults pairs a project file that has one fault with a part of its message.
var faults = []struct{ text, want string }{
	{"name: A\nverison: 1", `line 2: the project file: unknown key "verison"; did you mean "version"?`},
	{"Name: A", `did you mean "name"?`},
	{"licence: A", `did you mean "license"?`},
	{"extra-files: []", `did you mean "extra_files"?`},
	{"colour: red", "use one of backdrop, bundle,"},
	{"name: A\n\nname: B", `line 3: the project file: the key "name" is already on line 1`},
	{"just text", `expected "key: value" pairs`},
	{"name: A\n---\nname: B", "line 2: a second document"},
	{"name: [A, B]", "name: expected one value, not a list"},
	{"name: ''", "name: it is empty"},
	{"name: " + strings.Repeat("é", 101), "101 characters; shorten it to 100"},
	{"version: " + strings.Repeat("é", 17), "34 bytes; shorten it to 32"},
	{"version: |\n 1\n 2", "holds a line break"},
	{"version: ${UNSET}", "line 1: version: the environment variable UNSET is not set"},
	{"version: ${V:-1}", `"${" must start a variable`},
	{"source: ${EMPTY}/bin", "EMPTY is empty"},
	{"source: ''", "the path is empty"},
	{"id: my app", `as in "my-app"`},
	{"id: aux.app", `"aux.app" is not allowed`},
	{"scope: machin", `did you mean "machine"?`},
	{"target: windows/x64", `did you mean "windows/a`},
	{"url: example.com", "such as https://example.com"},

	{`source: "C:\Users\me"`, "use single quotes"},
	{`source: "build\windows"`, "use single quotes"},
	{`launch: "bin\new.exe"`, "use single quotes"},
	{`launch: "bin\Launcher.exe"`, "use single quotes"},
	{`source: "out\_x"`, "use single quotes"},
	{"exclude: [**/*.pdb]", `as in "**/*.pdb"`},
	{"exclude: [!keep.txt]", "quotes"},
	{"hooks:\n\tafter_install: []", "line 2: found character that cannot start any token; indent with spaces"},
	{"keep: [${VAR}]", "holds a brace inside [ ]"},
	{"name: A\nid: a\nkeep: [${VAR}]\nscope: user", "line 3: did not find expected"},
	{"name: A\nid: a\nlaunch: {dir}/a\nscope: user", "line 3: did not find expected key"},
	{"name: A\nkeep: *a\nscope: user", "line 2: unknown anchor;"},
	{"name:\u00a0A\nid: a", "no-break space"},
	{"keep:\n- a\n- 'b[c'", `line 3: keep: "b[c" is not a valid pattern`},
	{"keep: ['!a']", "cannot be negated"},
	{"keep: [../a]", "outside the release"},
	{`launch: C:\Games\a.exe`, "outside the release"},
	{"launch: '{dir}/a.exe'", "leave out {dir}"},
	{"launch: ./", "name a program"},
	{"extra_files: [{source: a, dest: /a}]", "outside the release"},
	{"extra_files: [{dest: a}]", `the key "source" is missing`},
	{"extra_files: [{source: a, component: x}]", `there is no component "x"; there are none`},
	{"bundle: [a/x.exe, b/X.exe]", "is also named"},

	{"components:\n- {id: a, files: x}\n- {id: A, files: y}", `line 3: components: the id "a" is used twice`},
	{"components: [{name: A, files: x}]", `the key "id" is missing`},
	{"components: [{id: 'a,b', files: x}]", `"a,b" is not allowed`},
	{"components: [{id: a}]", `"a" has no files`},
	{"components: [{id: a, files: x, default: maybe}]", "use true or false"},
	{"components:\n- {id: music, files: x}\n- id: b\n  requires: [musik]", `line 4: requires: there is no component "musik"; did you mean "music"?`},
	{"components: [{id: a, requires: b}, {id: b, requires: c}, {id: c, requires: b}]", "circle (b -> c -> b)"},
	{"components: [{id: a, requires: a}]", "circle (a -> a)"},
	{"components: [{id: a, group: g, files: x}, {id: b, group: g, requires: a}]", `"b" could never be installed`},
	{"components:\n- {id: a, files: x, group: g, default: true}\n- {id: b, files: y, group: g, default: true}", `line 3: components: "a" and "b" are both the default of group "g"`},
	{"components: [" + strings.Repeat("a,", 257) + "]", "the limit is 256"},

	{"hooks: {after_install: setup.exe /S}", "no shell runs a hook"},
	{"hooks: {after_install: [setup.exe /S]}", "no shell runs a hook"},
	{"hooks: {after_install: [{run: setup.exe /S}]}", "no shell runs a hook"},
	{"hooks: {after_install: [['']]}", "names the program, is empty"},
	{"hooks: {after_instal: []}", `did you mean "after_install"?`},
	{"hooks: {after_install: [[a, '{dri}']]}", `unknown placeholder {dri} (write "{{" to mean a brace); did you mean "{dir}"?`},
	{"hooks: {after_install: [[a, {dir}]]}", `put quotes around one that starts with {`},
	{"hooks: {after_install: [['{bundle}/a.exe']]}", "{bundle} is empty"},
	{"hooks: {after_install: [['{bundle}/vc.exe']]}\nbundle: r/vc2.exe", `did you mean "vc2.exe"?`},
	{"bundle: a\nhooks: {before_uninstall: [['{bundle}/a']]}", "{bundle} has no value here"},
	{"hooks: {after_install: [{run: [a], timeout: 0}]}", "from 1s to 24h"},
	{"hooks: {after_install: [{run: [a], ok: [one]}]}", "not an exit code"},
	{"hooks: {after_install: [{run: [a], ok: []}]}", `"ok" is empty`},
	{"hooks: {after_install: [{run: [a], restart: 0}]}", "in both"},

	{`registry: [{key: HKCU\Software\A, value: x}]`, "leave out HKCU"},
	{`registry: [{key: 'Software\{name}', value: x}]`, "{name} is not filled in here"},
	{`registry: [{key: Software\A, type: dword, value: 4294967296}]`, "is not a dword"},
	{`registry: [{key: Software\A, type: dword}]`, `the key "value" is missing`},
	{`locate: [{registry: Software\A}]`, "must start with HKCU or HKLM"},
	{"locate: [{name: A}]", `either "registry" or "ini"`},
	{"locate: [{ini: a.ini}]", `"name" must say`},
	{"locate: [{ini: '{dir}/a.ini', name: A}]", "{dir} has no value here"},
	{"file_types: [a b]", "not an extension"},
	{"protocols: [my app]", "not a URL scheme"},
	{"protocols: [https]", "belongs to the system"},

	{"sign: tool -p hunter2 {in}", "no shell runs the command"},
	{"sign: [tool, hunter2]", `needs "{in}"`},
	{"sign: ['tool hunter2 {in}']", `needs "{in}"`},
	{"sign: [tool, '{hunter}2', '{in}']", "unknown placeholder"},
	{"sign: [tool, *hunter2, '{in}']", "put quotes around"},
	{"sign: [tool, !hunter2 , '{in}']", "put quotes around"},
	{"sign: [tool, hunter2, {in}]", "put quotes around"},
}

func TestEachFaultIsNamedOnce(t *testing.T) {
	t.Setenv("EMPTY", "")
	for _, c := range faults {
		_, err := parse(c.text, FileName, Overrides{})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s\ngot  %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestFaultsComeTogetherInOrder(t *testing.T) {
	_, err := parse("extra_files: [{source: a, component: x}]\nscope: all\nnmae: A", FileName, Overrides{})
	lines := strings.Split(err.Error(), "\n")
	for i, want := range []string{"line 1: component", "line 2: scope", "line 3: the project file"} {
		if len(lines) != 3 || !strings.HasPrefix(lines[i], FileName+": "+want) {
			t.Fatalf("got %v", err)
		}
	}
}

func TestAliasesCannotMultiplyTheWork(t *testing.T) {
	text := "hooks:\n after_install:\n  - &a [" + strings.Repeat("x,", 2000) + "]\n" + strings.Repeat("  - *a\n", 2000)
	_, err := parse(text, FileName, Overrides{})
	wantError(t, err, "with aliases written out")
}
