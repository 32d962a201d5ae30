package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// Request is a setup or a patch, with the user's choices.
type Request struct {
	Package *payload.Package
	// Scope and Shortcuts are for a first install. A later run keeps the
	// scope, and the shortcuts unless SetShortcuts is set.
	Scope        manifest.Scope
	Shortcuts    manifest.Shortcuts
	SetShortcuts bool
	// Components, if nil, are those installed, or else the defaults.
	Components     []string
	AllowDowngrade bool
	// Repair overwrites edited files without saving them.
	Repair bool
	// KeepBackup keeps the outgoing files for Rollback.
	KeepBackup bool
}

// Apply installs, upgrades, modifies, repairs or patches.
func Apply(ctx context.Context, opt Options, request Request) (Report, error) {
	m, err := request.Package.Manifest()
	if err != nil {
		return Report{}, AsError(err)
	}
	if m.Uninstaller == nil {
		return Report{}, failf(Damaged, "%s is a pack, not an installer", request.Package.Path)
	}
	a := &applier{Request: request, manifest: m}
	if len(m.Bases) > 0 {
		return perform(ctx, opt, changing, request.Scope, a.patch)
	}
	return perform(ctx, opt, creating, request.Scope, a.setup)
}

// applier turns a Request into a change.
type applier struct {
	Request
	manifest *manifest.Manifest
}

func (a *applier) setup(r *run) error {
	app := &a.manifest.App
	old, err := r.soundReceipt(a.manifest.Files)
	if err != nil {
		return err
	}
	if old != nil {
		if err := Admits(r.disk.root, &old.Install, app, a.AllowDowngrade); err != nil {
			return err
		}
	}
	c, err := a.newChange(old)
	if err != nil {
		return err
	}
	for i := range a.manifest.Files {
		c.add(&a.manifest.Files[i], a.manifest.Files[i].Extents, supplied)
	}
	a.addUninstaller(c)
	if a.Repair && old != nil && old.App.Version == app.Version {
		c.policy = overwriteEdits
	}
	c.source = &packageSource{pkg: a.Package, manifest: a.manifest}
	c.before, c.after = app.Hooks.BeforeInstall, app.Hooks.AfterInstall
	return r.execute(c)
}

// Admits returns why a setup for app may not run over the install in dir.
func Admits(dir string, installed *Install, app *manifest.App, allowDowngrade bool) error {
	if !strings.EqualFold(installed.App.ID, app.ID) {
		return otherApp(Failed, dir, &installed.App)
	}
	if !allowDowngrade && Newer(installed.App.Version, app.Version) {
		return failf(NewerInstalled, "%s holds version %s, which is newer than %s", dir, installed.App.Version, app.Version)
	}
	return nil
}

// newChange starts the change from old, which may be nil, with no goals yet.
func (a *applier) newChange(old *receipt) (*change, error) {
	app := &a.manifest.App
	next := &receipt{}
	next.Install = Install{App: *app, Scope: a.Scope, Components: app.DefaultSelection(), Shortcuts: a.Shortcuts}
	if old != nil {
		next.Scope, next.Components = old.Scope, app.Carry(&old.App, old.Components)
		if !a.SetShortcuts {
			next.Shortcuts = CarryShortcuts(&old.Install, app)
		}
	}
	if a.Components != nil {
		var err error
		if next.Components, err = app.Select(a.Components); err != nil {
			return nil, &Error{Cause: BadArguments, Err: err}
		}
	}
	program := sync.OnceValues(a.Package.Uninstaller)
	go program() //nolint:errcheck // Planning leaves a core free for this. The commit gets its result.
	want := make([]goal, 0, len(a.manifest.Files)+1)
	return &change{old: old, next: next, want: want, program: program, keepBackup: a.KeepBackup}, nil
}

// CarryShortcuts returns the shortcuts after an update: the user's choice, unless
// the earlier release had nothing to choose.
func CarryShortcuts(old *Install, app *manifest.App) manifest.Shortcuts {
	if old.App.Launch == "" {
		return app.Shortcuts
	}
	return old.Shortcuts
}

// add makes f a goal if it is selected. Files must come in a manifest's order.
func (c *change) add(f *manifest.File, extents []manifest.Extent, reach reach) {
	if !f.In(c.next.Components) || f.Bundled() {
		return
	}
	if last := len(c.want) - 1; last >= 0 && c.want[last].file.Path == f.Path {
		c.want[last].reach = min(c.want[last].reach, reach) // a folder that components share
		return
	}
	if c.next.Scope == manifest.ScopeMachine && f.Mode&0o022 != 0 {
		row := *f
		row.Mode &^= 0o022
		f = &row
	}
	c.want = append(c.want, goal{f, extents, reach})
}

func (a *applier) addUninstaller(c *change) {
	u, target := a.manifest.Uninstaller, a.manifest.App.Target
	f := &manifest.File{Path: target.Uninstaller(), Mode: 0o755, Time: time.Now().UnixNano(), Size: u.Size, Sum: u.Sum}
	if u.Signature != nil {
		f.Size += int64(len(u.Signature.Tail))
	}
	if target.Windows() {
		f.Mode = f.WindowsMode()
	}
	if old := c.old.file(f.Path); old != nil && old.SameContent(f) {
		f = old
	}
	c.next.Uninstaller, c.next.Signed = u.Sum, u.Signature != nil
	c.want = append(c.want, goal{file: f})
}

// file returns a receipt's row for a path near its end, or nil. r may be nil.
func (r *receipt) file(path string) *manifest.File {
	if r != nil {
		for _, f := range slices.Backward(r.files) {
			if f.Path == path {
				return f
			}
		}
	}
	return nil
}

// packageSource is the source of a setup or a patch.
type packageSource struct {
	pkg      *payload.Package
	manifest *manifest.Manifest
	// base is nil for a setup.
	base *manifest.Base
}

func (s *packageSource) bundle() []payload.Item {
	return payload.Items(s.manifest, s.base, (*manifest.File).Bundled)
}

func (s *packageSource) check(p *plan, items []payload.Item, meter *meter) error {
	if err := s.pkg.Check(slices.Concat(items, s.bundle())); err != nil || s.base == nil {
		return err
	}
	if err := checkLinks(p); err != nil {
		return err
	}
	return checkReads(p.survey, s.base, payload.Reads(s.manifest, items), meter)
}

func (s *packageSource) fill(p *plan, items []payload.Item, sink payload.Sink, meter *meter) error {
	meter.start(Writing, sizeOfItems(items))
	return s.pkg.Write(meter.ctx, payload.Request{
		Items: items, Sink: sink,
		Old:      func(key manifest.Key) string { return p.disk.full(p.at(key.Path).Path) },
		Progress: meter.count,
	})
}

func sizeOfItems(items []payload.Item) (size int64) {
	for _, item := range items {
		size += item.File.Size
	}
	return size
}

func otherApp(cause Cause, dir string, app *manifest.App) error {
	return &Error{Cause: cause, Err: fmt.Errorf("%s holds another app: %s %s (%s)", dir, app.Name, app.Version, app.ID)}
}
