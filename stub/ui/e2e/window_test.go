//go:build linux

package e2e

import (
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stubsmith/stubsmith/builder"
	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/scripts/wine"
)

const windows = manifest.DefaultTarget

const (
	codeCancelled = 1602
	codeFailed    = 1603
	codeDamaged   = 1620
	codeDiffers   = 13
)

func TestWindow(t *testing.T) {
	d := newDesktop(t)
	for _, c := range []struct {
		name string
		test func(*user)
	}{
		{"install and launch", func(u *user) { installAndLaunch(u, windows) }},
		{"install and launch on 386", func(u *user) { installAndLaunch(u, "windows/386") }},
		{"update", update},
		{"patch", patch},
		{"cancel", cancel},
		{"error and retry", errorAndRetry},
		{"modify, repair and uninstall", maintain},
		{"uninstaller", uninstaller},
		{"unusable folders", unusableFolders},
		{"browse", browse},
		{"passive", passive},
		{"verify", verify},
		{"damaged", damaged},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(d.newUser(t)) })
	}
}

func (u *user) withAppAndBackdrop(p *project.Project) {
	program, err := os.ReadFile(u.driver)
	must(u.t, err)
	write(u.t, filepath.Join(p.Source, "app.exe"), string(program))
	var picture strings.Builder
	must(u.t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 48))))
	p.App.Launch, p.Backdrop = "app.exe", filepath.Join(u.t.TempDir(), "backdrop.png")
	write(u.t, p.Backdrop, picture.String())
}

// withHook bundles the driver, and runs it after the install.
func (u *user) withHook(verb, file string) func(*project.Project) {
	return func(p *project.Project) {
		p.Bundle = []string{u.driver}
		withHook("{bundle}/driver.exe", verb, file)(p)
	}
}

func installAndLaunch(u *user, target manifest.Target) {
	u.open(build(u.t, target, "1.0", withChoices(u.t), u.withAppAndBackdrop))
	u.see("Title: "+appName+" Setup\n", "Static: "+appName+"\n", "Only for m&e [x]", " needed, ",
		"Static: &Components\nSysListView32: x--\n", "Static: Lice&nce\nEdit: Be kind.\r\nShare & enjoy.\n", "&Install (focus)")
	u.alt("a", "For &all users [x]", `Edit: C:\Program Files`)
	u.alt("e", "Only for m&e [x] (focus)", `\Programs\`)
	u.key(tab, "SysListView32: x-- (focus)")
	u.key(down)
	u.key(down)
	u.key(space, "SysListView32: -xx (focus)")
	u.do("recolour", "") // This makes every control anew.
	u.see("SysListView32: -xx (focus)")

	// Enter comes before the new folder has been surveyed.
	u.do("alt", "f")
	u.see(" (focus)\nButton: &Browse")
	u.do("type", `"`+u.folder+`"`)
	u.key(enter, appName+" is installed", " (focus)\nButton: &Launch\nButton: Close")
	wantFiles(u.t, u.dir, "1.0", "de version voice")
	u.key(enter)
	u.wantExit(u.t, 0)
	awaitFile(u.t, filepath.Join(u.dir, "launched"))
}

func update(u *user) {
	u.install(build(u.t, windows, "1.0"))
	write(u.t, filepath.Join(u.dir, "version.txt"), "mine")
	u.setup(build(u.t, windows, "1.1"))
	u.see("Version 1.0 is installed", "&Update 1.0 to 1.1 (focus)")
	u.key(enter, "is updated", "from 1.0 to 1.1", "saved: version.txt")
	u.leave(0)
	wantFiles(u.t, u.dir, "1.1", "version")
}

func patch(u *user) {
	old, exe := build(u.t, windows, "1.0"), filepath.Join(u.t.TempDir(), "patch.exe")
	_, err := builder.Patch(u.t.Context(), builder.PatchOptions{
		Options: builder.Options{Output: exe, Level: block.Fast}, From: []builder.Source{{Path: old}}, To: build(u.t, windows, "1.1"),
		LoadProject: func(o project.Overrides) (*project.Project, error) { return project.New(o), nil },
	})
	must(u.t, err)
	u.install(old)
	u.setup(exe)
	u.see("&Update 1.0 to 1.1 (focus)")
	u.key(enter, "is updated")
	u.leave(0)
	wantFiles(u.t, u.dir, "1.1", "version")

	u.setup(exe)
	u.see("&Update (focus)")
	u.key(enter, "Static: Already up to date")
	u.leave(0)

	u.install(build(u.t, windows, "1.2"))
	u.setup(exe)
	u.see("holds version 1.2, and this patch updates 1.0 to 1.1", "&Update (disabled)")
	u.leave(codeCancelled)
}

func cancel(u *user) {
	u.install(build(u.t, windows, "1.0"))
	u.setup(build(u.t, windows, "1.1", u.withHook("hold", "never")))
	u.see("&Update 1.0 to 1.1 (focus)")
	u.key(enter, "Updating "+appName, "Running a setup step", "msctls_progress32:  (focus)", "Button: Cancel\n")
	u.key(escape, "Static: Cancelled", "Nothing was changed. (focus)")
	wantFiles(u.t, u.dir, "1.0", "version")
	u.alt("b", "&Update 1.0 to 1.1 (focus)")
	u.leave(codeCancelled)
}

func errorAndRetry(u *user) {
	needed := filepath.Join(u.t.TempDir(), "needed")
	u.setup(build(u.t, windows, "1.0", u.withHook("need", wine.Path(needed))))
	u.see("&Install (focus)")
	u.key(enter, "was not installed", "driver.exe", "Nothing was changed.", "try again", "Log: ", " (focus)\nButton: &Retry")
	wantFiles(u.t, u.dir, "", "")
	write(u.t, needed, "")
	u.key(enter, "is installed")
	u.leave(0)
	wantFiles(u.t, u.dir, "1.0", "version")
}

func maintain(u *user) {
	exe := build(u.t, windows, "1.0", withChoices(u.t))
	u.install(exe)
	u.setup(exe)
	if screen := u.see("&Repair (focus)\nButton: &Modify (disabled)\nButton: &Uninstall"); strings.Contains(screen, "Lice&nce") {
		u.t.Errorf("an accepted licence is shown again:\n%s", screen)
	}
	u.alt("c", "SysListView32: x-- (focus)")
	u.key(down)
	u.key(space, "SysListView32: -x-", "&Modify\nButton: &Repair")
	u.key(enter, "is modified")
	u.leave(0)
	wantFiles(u.t, u.dir, "1.0", "de version")

	write(u.t, filepath.Join(u.dir, "version.txt"), "mine")
	u.setup(exe)
	u.see("&Repair (focus)")
	u.key(enter, "overwrites any changes", "&No (focus)")
	u.alt("y", "is repaired")
	u.leave(0)
	wantFiles(u.t, u.dir, "1.0", "de version")

	u.setup(exe)
	u.see("&Repair (focus)", "&Uninstall")
	u.alt("u", "Uninstall "+appName+" from", "&No (focus)")
	u.alt("y", "is uninstalled")
	u.leave(0)
	wantFiles(u.t, u.dir, "", "")
}

func uninstaller(u *user) {
	u.install(build(u.t, windows, "1.0", withChoices(u.t)))
	write(u.t, filepath.Join(u.dir, "en.txt"), "mine")
	u.open(filepath.Join(u.dir, "uninstall.exe"))
	if screen := u.see("&Uninstall (focus)"); strings.Contains(screen, "Browse") || strings.Contains(screen, "Components") {
		u.t.Errorf("the uninstaller asks too much:\n%s", screen)
	}
	u.key(enter, "is uninstalled", "left: en.txt")
	u.leave(0)
	wantFiles(u.t, u.dir, "", "en")
}

func unusableFolders(u *user) {
	u.install(build(u.t, windows, "2.0"))
	u.setup(build(u.t, windows, "1.0"))
	u.see("--allow-downgrade", " (focus)\nButton: &Browse", "&Update (disabled)")
	u.do("type", "games")
	u.see("Give the folder's full path.", "(disabled)")
	u.do("type", u.folder+"2")
	u.see("Button: &Install\n")
	u.leave(codeCancelled)
	wantFiles(u.t, u.dir, "2.0", "version")
}

func browse(u *user) {
	write(u.t, filepath.Join(u.dir, "letter.txt"), "Dear all")
	u.open(build(u.t, windows, "1.0", func(p *project.Project) { p.App.Name = "Tool" }))
	u.see("&Install (focus)")
	u.alt("b", "Title: Choose a folder for Tool", "Edit:  (focus)")
	u.do("type", u.folder)
	u.key(enter, "Title: Tool Setup", "Edit: "+u.folder+`\Tool`+"\n")
	u.leave(codeCancelled)
}

func passive(u *user) {
	release := filepath.Join(u.t.TempDir(), "release")
	u.setup(build(u.t, windows, "1.0", withChoices(u.t), u.withHook("hold", wine.Path(release))), "/passive")
	u.see("Installing "+appName, "Running a setup step")
	write(u.t, release, "")
	u.wantExit(u.t, 0)

	u.setup(build(u.t, windows, "1.1", u.withHook("need", "absent")), "/passive")
	u.wantExit(u.t, codeFailed)
	wantFiles(u.t, u.dir, "1.0", "en version")
}

func verify(u *user) {
	exe := build(u.t, windows, "1.0")
	u.install(exe)
	write(u.t, filepath.Join(u.dir, "version.txt"), "mine")
	u.setup(exe, "--verify")
	u.see("did not pass the check", "--repair", "changed: version.txt")
	u.leave(codeDiffers)
}

func damaged(u *user) {
	exe := build(u.t, windows, "1.0")
	info, err := os.Stat(exe)
	must(u.t, err)
	must(u.t, os.Truncate(exe, info.Size()-20))
	u.setup(exe)
	u.see("Setup cannot start", "Download the installer again")
	u.leave(codeDamaged)
}
