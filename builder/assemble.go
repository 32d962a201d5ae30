package builder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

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

// maxEmbedded is the largest pack that goes inside an exe. Windows neither
// starts nor signs a file of 4 GiB.
const maxEmbedded = 3_500_000_000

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
	paths, err := a.out.Commit()
	if err != nil {
		return nil, err
	}
	return a.result(r, paths)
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

func (a *assembly) result(r *release, paths []string) (*Result, error) {
	files := slices.DeleteFunc(regular(r.files), (*scan.File).Bundled)
	result := &Result{App: r.app, Paths: paths, Files: len(files), Size: sizeOf(files), Stub: int64(len(a.stub))}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		result.Written += info.Size()
	}
	return result, nil
}

// write writes the exe and its sidecars.
func (a *assembly) write(name string, backdrop []byte) (err error) {
	locator := &trailer.Locator{Kind: trailer.Setup}
	if len(a.manifest.Bases) > 0 {
		locator.Kind = trailer.Patch
	}
	if locator.Manifest, err = a.addManifest(); err != nil {
		return err
	}
	exe, err := a.out.Create(name, 0o777)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, exe.Close()) }()
	if _, err := exe.Write(a.stub); err != nil {
		return err
	}
	locator.Pack.Offset = int64(len(a.stub))
	if err := a.writePacks(exe, name, locator); err != nil {
		return err
	}
	end, err := exe.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	locator.Pack.Size = end - locator.Pack.Offset
	if len(backdrop) > 0 {
		locator.Backdrop = trailer.Span{Offset: end, Size: int64(len(backdrop))}
	}
	if _, err := exe.Write(backdrop); err != nil {
		return err
	}
	return trailer.Write(exe, end+int64(len(backdrop)), locator)
}

// addManifest puts the manifest first in the main pack, and returns its SHA-256.
func (a *assembly) addManifest() (string, error) {
	entry, sum, err := a.spool.AddManifest(&a.manifest, a.Level)
	a.entries[""] = slices.Insert(a.entries[""], 0, entry)
	return sum.String(), err
}

func (a *assembly) writePacks(exe io.Writer, name string, locator *trailer.Locator) error {
	components := []string{""}
	for _, c := range a.manifest.App.Components {
		if len(a.entries[c.ID]) > 0 {
			components = append(components, c.ID)
		}
	}
	for _, component := range components {
		entries, header := a.entries[component], a.header
		var size int64
		for _, e := range entries {
			size += e.StoredSize + 2*int64(len(e.Path)+lcp.MinChunkSize/4)
		}
		header.ID = contentID(fmt.Sprint(locator.Manifest, component, size))
		fill := func(w io.Writer) error { return a.spool.WritePack(a.ctx, w, header, entries) }
		var err error
		if component == "" && a.Split == 0 && size <= maxEmbedded {
			err = fill(exe)
		} else {
			err = a.writeSidecars(sidecarName(name, component), component, locator, fill)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// contentID derives a pack's id from text that stands for its content.
func contentID(text string) lcp.ID { return uuid.NewSHA1(uuid.NameSpaceOID, []byte("stubsmith "+text)) }

func (a *assembly) writeSidecars(name, component string, locator *trailer.Locator, fill func(io.Writer) error) error {
	names, err := a.out.CreateChunks(name, a.Split, fill)
	if err != nil {
		return err
	}
	for _, name := range names {
		sidecar := trailer.Sidecar{Name: name, Component: component}
		if err := describeSidecar(a.out.Path(name), &sidecar); err != nil {
			return err
		}
		locator.Sidecars = append(locator.Sidecars, sidecar)
	}
	return nil
}

func describeSidecar(path string, sidecar *trailer.Sidecar) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if sidecar.Head, err = trailer.Head(f); err != nil {
		return err
	}
	sidecar.Size, err = f.Seek(0, io.SeekEnd)
	return err
}

// sidecarName names the pack beside an exe: setup.lcp, or setup.music.lcp.
func sidecarName(exe, component string) string {
	if strings.EqualFold(filepath.Ext(exe), ".exe") {
		exe = exe[:len(exe)-len(".exe")]
	}
	if component != "" {
		exe += "." + component
	}
	return exe + ".lcp"
}

// isSidecarOf reports whether a build of exe could have written name.
func isSidecarOf(exe, name string, app *manifest.App) bool {
	pack := strings.TrimSuffix(strings.TrimRight(name, "0123456789"), ".")
	return pack == sidecarName(exe, "") ||
		slices.ContainsFunc(app.Components, func(c manifest.Component) bool { return pack == sidecarName(exe, c.ID) })
}
