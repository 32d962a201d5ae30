package builder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/builder/output"
	"github.com/stubsmith/stubsmith/builder/plain"
	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/builder/sign"
	"github.com/stubsmith/stubsmith/builder/spool"
	"github.com/stubsmith/stubsmith/builder/stamp"
	"github.com/stubsmith/stubsmith/builder/stubs"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
	"github.com/stubsmith/stubsmith/lcp/trailer"
)

// assembly is a setup or a patch in the making.
type assembly struct {
	Options
	ctx     context.Context
	project *project.Project
	out     *output.Set
	spool   *spool.Spool

	stub     []byte
	manifest manifest.Manifest
	// header has a patch's lineage.
	header lcp.Header
	// entries are by external component, and under "" for the main pack.
	entries map[string][]spool.Entry
}

// newAssembly starts the output. The caller must close the assembly.
func newAssembly(ctx context.Context, p *project.Project, opt Options) (*assembly, error) {
	if opt.Split != 0 && opt.Split < lcp.MinChunkSize {
		return nil, fmt.Errorf("a part cannot be smaller than %d bytes", lcp.MinChunkSize)
	}
	out, err := output.New(opt.Output)
	if err != nil {
		return nil, err
	}
	a := &assembly{Options: opt, ctx: ctx, project: p, out: out, entries: map[string][]spool.Entry{}}
	if a.spool, err = spool.New(out.Scratch()); err != nil {
		return nil, errors.Join(err, out.Close())
	}
	return a, nil
}

func (a *assembly) close() error { return errors.Join(a.spool.Close(), a.out.Close()) }

func (a *assembly) signs() bool { return len(a.project.Sign) > 0 && a.manifest.App.Target.Windows() }

// prepareStub stamps the stub for a release, and describes its uninstaller.
func (a *assembly) prepareStub(r *release) (err error) {
	if err := a.out.Protect(slices.Concat(a.project.Inputs(), namedLike(a.Output, r.files))...); err != nil {
		return err
	}
	a.Progress.start("Preparing the stub for "+string(r.app.Target), 0)
	a.manifest.App, a.manifest.Plain, a.header.Version = r.app, a.Plain, r.app.Version
	if a.Stub == nil {
		if a.Stub, err = stubs.Get(a.ctx, r.app.Target); err != nil {
			return err
		}
	}
	if a.stub, err = stamp.Stamp(a.Stub, &r.app, r.icon); err != nil {
		return err
	}
	// If this is the very stub that the release shipped, its signature still fits.
	if _, err := trailer.Uninstaller(bytes.NewReader(a.stub), r.uninstaller); err == nil && r.uninstaller.Signature != nil {
		a.manifest.Uninstaller = r.uninstaller
		return nil
	}
	finished := a.stub
	if a.signs() {
		if finished, err = a.signedCopy(); err != nil {
			return fmt.Errorf("signing the uninstaller: %w", err)
		}
	}
	a.manifest.Uninstaller, err = trailer.Describe(a.stub, finished)
	return err
}

func (a *assembly) signedCopy() ([]byte, error) {
	path := filepath.Join(a.out.Scratch(), a.manifest.App.Target.Uninstaller())
	if err := os.WriteFile(path, a.stub, 0o600); err != nil {
		return nil, err
	}
	if err := sign.File(a.ctx, a.project.Sign, a.project.Dir, path); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// add puts an entry in the pack that holds a component's data.
func (a *assembly) add(component string, entry spool.Entry) {
	if c := a.manifest.App.Component(component); c == nil || !c.External {
		component = ""
	}
	if entry.ModTime.IsZero() {
		entry.ModTime = time.Unix(0, 0)
	}
	a.entries[component] = append(a.entries[component], entry)
}

// addBlock is a block.Store.
func (a *assembly) addBlock(b block.Block) (int, error) {
	index := len(a.manifest.Blocks)
	entry, err := a.spool.Add(payload.BlockName(index), b.Entry)
	a.manifest.Blocks = append(a.manifest.Blocks, b.Row)
	a.add(b.Row.Component, entry)
	return index, err
}

// addPlain adds an entry for each file and sets its sum. operation may be nil.
func (a *assembly) addPlain(files []*scan.File, advance func(int64), operation func(*scan.File) lcp.Operation) error {
	for i, f := range files {
		if i > 0 && files[i-1].Path == f.Path {
			return fmt.Errorf("components %q and %q both have %q, which the plain layout cannot hold; leave out --plain", files[i-1].Component, f.Component, f.Path)
		}
	}
	entries, err := plain.Pack(a.ctx, files, plain.Options{Level: a.Level, Progress: advance}, a.spool)
	if err != nil {
		return err
	}
	for i, entry := range entries {
		if operation != nil {
			entry.Op = operation(files[i])
		}
		a.add(files[i].Component, entry)
	}
	return nil
}

// finish writes and signs the exe, has check read it back, and names it.
func (a *assembly) finish(r *release, check func(*payload.Package, *manifest.Manifest) error) (*Result, error) {
	a.Progress.start("Writing "+a.Output, 0)
	name := filepath.Base(a.Output)
	if err := a.write(name, r.backdrop); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", a.Output, err)
	}
	if a.signs() {
		if err := sign.File(a.ctx, a.project.Sign, a.project.Dir, a.out.Path(name)); err != nil {
			return nil, fmt.Errorf("signing %s: %w", name, err)
		}
	}
	a.manifest.Files, a.entries = nil, nil // reading back needs the memory
	err := readBack(a.out.Path(name), check)
	if changed := scan.Unchanged(r.files); changed != nil {
		return nil, changed
	} else if err != nil {
		return nil, fmt.Errorf("the output failed its check: %w", err)
	}
	written, err := a.out.Commit(sidecarsOf(a.Output))
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(regular(r.files), (*scan.File).Bundled)
	return &Result{
		App: r.app, Paths: written.Paths, Warnings: r.warnings,
		Files: len(files), Size: sizeOf(files), Written: written.Size, Stub: int64(len(a.stub)),
	}, nil
}

func readBack(path string, check func(*payload.Package, *manifest.Manifest) error) error {
	pkg, err := payload.Open(path)
	if err != nil {
		return err
	}
	defer pkg.Close()
	m, err := pkg.Manifest()
	if err != nil {
		return err
	}
	if _, err := pkg.Uninstaller(); err != nil {
		return err
	}
	return check(pkg, m)
}
