package ui

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

func TestToggleKeepsToGroupsAndRequirements(t *testing.T) {
	f := newJob(t).form()
	for _, step := range [][2]string{
		{"music", "en music"}, {"voice", "de voice music"}, {"en", "en music"},
		{"voice", "de voice music"}, {"voice", "de music"}, {"voice", "de voice music"}, {"de", "music"},
	} {
		f.toggle(step[0])
		want(t, "after "+step[0], strings.Join(f.answers.Components, " "), step[1])
	}
	want(t, "remark", f.remark(f.app.Component("voice")), "Needs Deutsch. Spoken parts.")
}

func TestToggleAlwaysLeavesAValidSelection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ids := []string{"a", "b", "c", "d", "e"}
		f := &form{app: &manifest.App{}}
		for _, id := range ids {
			f.app.Components = append(f.app.Components, manifest.Component{
				ID: id, Group: rapid.SampledFrom([]string{"", "x", "y"}).Draw(t, "group"),
				Requires: rapid.SliceOfN(rapid.SampledFrom(ids), 0, 1).Draw(t, "requires"),
			})
		}
		for _, id := range rapid.SliceOf(rapid.SampledFrom(ids)).Draw(t, "clicks") {
			_, impossible := f.app.Select([]string{id})
			before := f.selected(id)
			f.toggle(id)
			if whole, err := f.app.Select(f.answers.Components); err != nil || !slices.Equal(whole, f.answers.Components) {
				t.Fatalf("%q is not a whole selection: %q, %v", f.answers.Components, whole, err)
			}
			if impossible == nil && f.selected(id) == before {
				t.Fatalf("%s did not switch", id)
			}
		}
	})
}

func TestScopeMovesOnlyTheUsualFolder(t *testing.T) {
	j := newJob(t)
	f := j.form()
	f.setScope(manifest.ScopeMachine)
	want(t, "usual folder", f.answers.Dir, j.DefaultDir(manifest.ScopeMachine))
	own := filepath.Join(j.root, "own")
	moveTo(f, ` "`+own+string(filepath.Separator)+`" `)
	f.setScope(manifest.ScopeUser)
	want(t, "own folder", f.answers.Dir, own)
}

func TestAnInstallBringsItsScopeAndSelection(t *testing.T) {
	j := newJob(t)
	other := filepath.Join(j.root, "other")
	j.install(other, "1.0", Update).Scope = manifest.ScopeMachine
	f := j.form()
	f.toggle("music")
	moveTo(f, filepath.Join(j.root, "new"))
	want(t, "in a new folder", fmt.Sprint(f.scope(), f.answers.Components), "user[en music]")
	moveTo(f, other)
	want(t, "in an install", fmt.Sprint(f.choice(Update).Scope, f.answers.Components), "machine[en]")
}

func TestTheCommandLineOutlastsTheFirstSurvey(t *testing.T) {
	j := newJob(t)
	j.install(j.proposal.Dir, "1.0", Patch)
	j.proposal.Components = []string{"de"}
	want(t, "components", fmt.Sprint(j.form().choice(Patch).Components), "[de]")
}

func TestALateSurveyIsIgnored(t *testing.T) {
	j := newJob(t)
	f := newForm(j)
	f.setDir(filepath.Join(j.root, "new"))
	f.learn(j.proposal.Dir, Situation{Actions: []Action{Uninstall}})
	if !f.stale || slices.Contains(f.actions(), Uninstall) {
		t.Errorf("the form took the survey of another folder: %+v", f.found)
	}
}

func TestAPickedFolderWithOtherFilesGetsTheAppsName(t *testing.T) {
	j := newJob(t)
	for _, dir := range []string{"empty", "documents/x", "install/x", "TOOL/x"} {
		if err := os.MkdirAll(filepath.Join(j.root, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	j.install(filepath.Join(j.root, "install"), "1.0", Update)
	for picked, meant := range map[string]string{
		"empty": "empty", "absent": "absent", "documents": "documents/Tool", "install": "install", "TOOL": "TOOL",
	} {
		want(t, picked, j.form().resolvePick(filepath.Join(j.root, picked)), filepath.Join(j.root, meant))
	}
	j.proposal.Action = Patch
	want(t, "a patch", j.form().resolvePick(j.root), j.root)
}

func TestNotes(t *testing.T) {
	j := newJob(t)
	taken := filepath.Join(j.root, "taken")
	j.folders[taken] = Situation{Actions: []Action{Install}, Problem: failure(engine.Failed), Free: -1}
	f := j.form()
	note := func() string { return fmt.Sprint(f.note()) }
	want(t, "new folder", note()+" "+f.space(), "false 2.0 MB needed, 4.0 MB free")
	f.toggle("music")
	want(t, "little space", note(), textLowSpace+"true")
	f.toggle("music")
	if err := os.MkdirAll(filepath.Join(j.root, "documents"), 0o755); err != nil {
		t.Fatal(err)
	}
	moveTo(f, j.root)
	want(t, "other files", note(), textCrowded+"true")
	f.toggle("music")
	moveTo(f, "games")
	want(t, "relative", note(), textNoFolder+"true")
	moveTo(f, taken)
	want(t, "problem", note()+" "+f.space(), "Cannot write a.txt. Choose another folder.true 10.0 MB needed")
	f.found.Overhead = 4 << 20
	want(t, "with the uninstaller", f.space(), "14.0 MB needed")
}

func TestLongVersionsStayOffTheButton(t *testing.T) {
	f := newJob(t).form()
	f.app.Version = "2"
	for installed, label := range map[string]string{"1": "&Update 1 to 2", "2027.10.100-beta.12+build.98765": "&Update"} {
		f.found.Installed = &engine.Install{App: manifest.App{Version: installed}}
		want(t, "from "+installed, f.label(Update), label)
	}
}

func TestOnlyANewLicenceIsShownAgain(t *testing.T) {
	j := newJob(t)
	install := j.install(j.proposal.Dir, "1.0", Update)
	same := j.form().asksLicense()
	install.App.License = "Be quick."
	want(t, "same and changed", fmt.Sprint(same, j.form().asksLicense()), "false true")
}
