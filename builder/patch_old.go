package builder

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/builder/xpack"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/trailer"
)

func (p *patcher) openOld() error {
	for _, source := range p.From {
		b := &base{path: source.Path}
		p.bases = append(p.bases, b)
		if err := p.openBase(b); err != nil {
			return err
		}
		if b.pkg != nil && source.Version != "" && source.Version != b.app.Version {
			return fmt.Errorf("%s is version %s, not %s", b.path, b.app.Version, source.Version)
		}
		if b.app.Version = cmp.Or(source.Version, b.app.Version); b.app.Version == "" {
			return fmt.Errorf("%s does not say which version it is: pass --from-version", b.path)
		}
		if err := errors.Join(lcp.CheckVersion(b.app.Version), b.hash(p.ctx, p.Progress, "Reading "+b.path)); err != nil {
			return err
		}
		if b.pkg == nil {
			b.id = contentID(fmt.Sprint(p.next.app.ID, b.app.Version, len(b.files), sizeOf(regular(b.files))))
		}
	}
	return nil
}

func (p *patcher) openBase(b *base) (err error) {
	next := &p.next.app
	if isFolder(b.path) {
		return p.openFolder(b)
	}
	b.release, err = openShipped(p.ctx, b.path)
	if errors.Is(err, trailer.ErrAbsent) {
		if foreignErr := p.openForeign(b); !errors.Is(foreignErr, xpack.ErrNotXPack) {
			return foreignErr
		}
	}
	switch {
	case err != nil:
		return err
	case b.app.Target == "":
		return p.liken(b, b.files)
	case !strings.EqualFold(b.app.ID, next.ID):
		return fmt.Errorf("%s and %s are different apps: their ids are %q and %q", b.path, p.To, b.app.ID, next.ID)
	case b.app.Target.OS() != next.Target.OS():
		return fmt.Errorf("%s is for %s, and the patch would be for %s", b.path, b.app.Target, next.Target)
	}
	return nil
}

// openFolder reads an old release's folder, which may be an install of it.
func (p *patcher) openFolder(b *base) error {
	dir, err := project.SourceOf(b.path)
	if err != nil {
		return err
	}
	options := p.gatherer.options
	options.Omit = slices.Concat(options.Omit, p.project.Private(b.path, dir))
	for _, name := range []string{manifest.StateDir, p.next.app.Target.Uninstaller()} {
		options.Omit = append(options.Omit, filepath.Join(dir, name))
	}
	files, err := scan.Folder(p.ctx, dir, options)
	if err != nil {
		return err
	}
	if len(regular(files)) == 0 {
		return fmt.Errorf("the folder %s is empty: a patch needs the old release's files", b.path)
	}
	if !p.next.app.Target.Windows() {
		if err := scan.MarkPrograms(files); err != nil {
			return err
		}
	}
	b.release = new(release)
	return p.liken(b, files)
}

// liken gives files that came with no settings the components of the new
// release: that of the file with the same path, or else by the project's patterns.
func (p *patcher) liken(b *base, files []scan.File) error {
	files = slices.DeleteFunc(files, func(f scan.File) bool { return scan.Match(p.project.Exclude, f.Path, p.project.App.Target) })
	files, err := p.adapt(files)
	if err != nil {
		return err
	}
	for i := range files {
		if same := p.next.at(files[i].Path); len(same) == 1 && files[i].Kind != manifest.Folder {
			files[i].Component = same[0].Component
		}
	}
	b.app.Components = p.next.app.Components
	return p.settle(b, files)
}

// settle gives a base its files, as a release of the new one's target.
func (p *patcher) settle(b *base, files []scan.File) error {
	next := &p.next.app
	b.files = withFolders(files)
	markKept(b.files, next)
	var problems []error
	for i := range b.files {
		problems = append(problems, manifest.CheckPath(b.files[i].Path, next.Target))
	}
	if err := errors.Join(problems...); err != nil {
		return fmt.Errorf("%s has names that will not work for %s:\n%w", b.path, next.Target, err)
	}
	return nil
}

// openForeign unpacks a PatchForge installer.
func (p *patcher) openForeign(b *base) error {
	exe, err := xpack.Open(b.path)
	if err != nil {
		return err
	}
	defer exe.Close()
	if exe.Setup == nil {
		return notARelease(b.path)
	}
	p.Progress.start("Unpacking "+filepath.Base(b.path), 0)
	if err := exe.Setup.CheckParts(p.ctx); err != nil {
		return err
	}
	b.release = &release{app: manifest.App{Version: exe.App.Version}}
	files, err := p.unpackForeign(exe.Setup, "", "")
	for _, c := range exe.App.Components {
		if err != nil {
			return err
		}
		// Under the same name it is the same component, whatever its id is now.
		id := c.ID
		for _, now := range p.next.app.Components {
			if strings.EqualFold(now.Name, c.Name) || strings.EqualFold(now.ID, c.ID) {
				id = now.ID
			}
		}
		var more []scan.File
		more, err = p.unpackForeign(exe.Setup, c.ID, id)
		files, b.app.Components = append(files, more...), append(b.app.Components, manifest.Component{ID: id})
	}
	if err = cmp.Or(err, p.settle(b, files)); err != nil {
		return err
	}
	b.markOverlaid()
	return nil
}

func (p *patcher) unpackForeign(setup *xpack.Setup, component, id string) ([]scan.File, error) {
	dir, err := os.MkdirTemp(p.assembly.out.Scratch(), "foreign-")
	if err != nil {
		return nil, err
	}
	if err := setup.Unpack(p.ctx, component, dir); err != nil {
		return nil, err
	}
	files, err := scan.Folder(p.ctx, dir, scan.Options{Target: p.next.app.Target})
	for i := range files {
		// The format has no times or modes, and those of the copy are chance.
		files[i].Time, files[i].Mode = 0, files[i].WindowsMode()
	}
	return placed(files, ".", id), err
}

// markOverlaid notes the base files that a component may have overwritten, which
// PatchForge allows. A patch can neither read them nor insist on their content.
func (b *base) markOverlaid() {
	b.uncertain = map[manifest.Key]bool{}
	for _, f := range regular(b.files) {
		if f.Component == "" && len(b.at(f.Path)) > 1 {
			b.uncertain[f.Key()], f.Keep = true, true
		}
	}
}
