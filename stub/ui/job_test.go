package ui

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// fakeJob is a job whose folders and run the test decides.
type fakeJob struct {
	app      manifest.App
	root     string
	proposal Choice
	folders  map[string]Situation
	run      func(context.Context, Observer) Outcome
}

func newJob(t *testing.T) *fakeJob {
	j := &fakeJob{root: t.TempDir(), folders: map[string]Situation{}, app: manifest.App{
		Name: `R&D "100%" <Tool>`, Version: "1.1", Size: 1 << 20, Launch: "app", Scope: manifest.ScopeChoose, License: "Be kind.",
		Components: []manifest.Component{
			{ID: "en", Group: "language", Default: true, Size: 1 << 20},
			{ID: "de", Name: "Deutsch", Group: "language"},
			{ID: "voice", Requires: []string{"de"}, Description: "Spoken parts."},
			{ID: "music", Size: 8 << 20},
		},
	}}
	j.proposal = Choice{Dir: j.DefaultDir(manifest.ScopeUser), Scope: manifest.ScopeUser, Components: []string{"en"}}
	return j
}

// install puts a version in dir, with the actions that it allows.
func (j *fakeJob) install(dir, version string, actions ...Action) *engine.Install {
	install := &engine.Install{App: j.app, Scope: manifest.ScopeUser, Components: []string{"en"}}
	install.App.Version = version
	j.folders[dir] = Situation{Installed: install, Actions: actions, Components: install.Components, Free: 1 << 30}
	if dir == j.proposal.Dir {
		j.proposal.Action = actions[0]
	}
	return install
}

func (j *fakeJob) App() *manifest.App  { return &j.app }
func (j *fakeJob) Backdrop() []byte    { return nil }
func (j *fakeJob) Proposal() Choice    { return j.proposal }
func (j *fakeJob) Launch(Choice) error { return nil }

func (j *fakeJob) DefaultDir(scope manifest.Scope) string {
	return filepath.Join(j.root, string(scope), "Tool")
}

func (j *fakeJob) Survey(dir string) Situation {
	if found, known := j.folders[dir]; known {
		return found
	}
	return Situation{Actions: []Action{Install}, Components: j.app.DefaultSelection(), Free: 4 << 20}
}

func (j *fakeJob) Run(ctx context.Context, choice Choice, observer Observer) Outcome {
	outcome := j.run(ctx, observer)
	outcome.Choice = choice
	return outcome
}

// form returns the job's form after its first survey.
func (j *fakeJob) form() *form {
	f := newForm(j)
	moveTo(f, j.proposal.Dir)
	return f
}

func moveTo(f *form, dir string) {
	f.setDir(dir)
	f.learn(f.answers.Dir, f.survey(f.answers.Dir))
}

func failure(cause engine.Cause) *engine.Error {
	return &engine.Error{Cause: cause, Err: errors.New("cannot write a.txt")}
}

func want(t *testing.T, what, got, wanted string) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s:\n got %q\nwant %q", what, got, wanted)
	}
}
