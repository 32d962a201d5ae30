package project

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stubsmith/stubsmith/builder/sign"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

const (
	defaultTimeout = 10 * time.Minute
	maxTimeout     = 24 * time.Hour
	// restartCode is ERROR_SUCCESS_REBOOT_REQUIRED, which runtimes' installers return.
	restartCode = 3010
)

func readHooks(v value) (hooks manifest.Hooks) {
	stage := func(into *[]manifest.Hook, allowed []string) func(value) {
		return func(v value) {
			*into = list(v, func(v value) manifest.Hook { return readHook(v, allowed) })
		}
	}
	v.object(fields{
		"before_install":   stage(&hooks.BeforeInstall, allPlaceholders()),
		"after_install":    stage(&hooks.AfterInstall, allPlaceholders()),
		"before_patch":     stage(&hooks.BeforePatch, allPlaceholders()),
		"after_patch":      stage(&hooks.AfterPatch, allPlaceholders()),
		"before_uninstall": stage(&hooks.BeforeUninstall, installPlaceholders()),
	})
	return hooks
}

// readHook reads a command, or an object that has one under "run".
func readHook(v value, allowed []string) manifest.Hook {
	hook := manifest.Hook{Timeout: int(defaultTimeout.Seconds()), OK: []int{0}}
	run := func(v value) { hook.Run = readCommand(v, allowed) }
	if !v.isObject() {
		run(v)
	} else {
		v.object(fields{
			"run":     run,
			"timeout": func(v value) { hook.Timeout = readTimeout(v) },
			"ok":      func(v value) { hook.OK = list(v, readExitCode) },
			"restart": func(v value) { hook.Restart = list(v, readExitCode) },
		}, "run")
	}
	if hook.Restart == nil && !slices.Contains(hook.OK, restartCode) {
		hook.Restart = []int{restartCode}
	}
	if len(hook.OK) == 0 {
		v.fail(`"ok" is empty; list the exit codes that mean success, such as [0]`)
	}
	if slices.ContainsFunc(hook.OK, func(code int) bool { return slices.Contains(hook.Restart, code) }) {
		v.fail(`an exit code is in both "ok" and "restart"; keep it in one`)
	}
	return hook
}

func readCommand(v value, allowed []string) []string {
	if !v.isList() || len(v.node.Content) == 0 {
		v.fail(`no shell runs a hook, so each is a list of a program and its arguments, as in: - run: ["{dir}/tool.exe", --quiet]`)
		return nil
	}
	command := list(v, func(v value) string { return v.template(allowed) })
	if command[0] == "" && !v.child(v.node.Content[0], v.label).failed() {
		v.fail("the first item, which names the program, is empty")
	}
	command[0] = strings.ReplaceAll(command[0], `\`, "/")
	v.decoder.later = append(v.decoder.later, func() { checkBundled(v, command) })
	return command
}

// checkBundled finds a hook that would fail on every machine for want of a file.
func checkBundled(v value, command []string) {
	var names []string
	for _, file := range v.decoder.project.Bundle {
		names = append(names, filepath.Base(file))
	}
	name, inBundle := strings.CutPrefix(command[0], "{bundle}/")
	switch {
	case len(names) == 0 && slices.Contains(placeholdersIn(strings.Join(command, " ")), "{bundle}"):
		v.fail(`{bundle} is empty; list its files under the top-level key "bundle"`)
	case inBundle && !strings.Contains(name, "{") && !slices.Contains(names, name):
		v.fail("%q is not in the bundle; %s", name, suggest(name, names))
	}
}

func readTimeout(v value) int {
	text := strings.TrimSpace(v.text())
	limit, err := time.ParseDuration(text)
	if err != nil {
		limit, err = time.ParseDuration(text + "s")
	}
	if err != nil || limit < time.Second || limit > maxTimeout {
		v.fail("%q is not allowed; use seconds, or a time such as 90s or 5m, from 1s to 24h", text)
	}
	return int(math.Ceil(limit.Seconds()))
}

// readExitCode returns a code as a signed 32-bit number, which a 32-bit stub
// can read too: 0x80070666 becomes -2147023258.
func readExitCode(v value) int {
	text := strings.TrimSpace(v.text())
	digits, negative := strings.CutPrefix(text, "-")
	code, err := parseNumber(digits, 32)
	if err != nil {
		v.fail("%q is not an exit code; use a 32-bit number such as 0, 1638 or 0x80070666", text)
	}
	if negative {
		code = -code
	}
	return int(int32(code))
}

// parseNumber reads decimal, or hexadecimal after 0x. A leading zero is not octal.
func parseNumber(text string, bits int) (uint64, error) {
	if digits, hex := strings.CutPrefix(strings.ToLower(text), "0x"); hex {
		return strconv.ParseUint(digits, 16, bits)
	}
	return strconv.ParseUint(text, 10, bits)
}

// readSign reads the sign command. No fault quotes any of it.
func readSign(v value) []string {
	if !v.isList() {
		v.fail(`no shell runs the command, so it is a list of a program and its arguments, as in [signtool, sign, /a, "{in}"]`)
		return nil
	}
	faults := len(v.decoder.faults)
	command := list(v, readSignArgument)
	if len(command) == 0 || len(v.decoder.faults) > faults {
		return nil
	}
	if err := sign.Check(command); err != nil {
		v.fail("%v", err)
	}
	command[0] = strings.ReplaceAll(command[0], `\`, "/")
	return command
}

func readSignArgument(v value) string {
	text := v.escaped()
	for _, found := range placeholdersIn(text) {
		if found != "{in}" && found != "{out}" {
			v.fail(`unknown placeholder; use {in} or {out}, or write "{{" to mean a brace`)
		}
	}
	return text
}
