package winget

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/stubsmith/stubsmith/builder/output"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// Read describes the installer at path. It refuses one that winget could not
// install: winget downloads a single Windows exe, and runs it on any machine.
func Read(path string, opt Options) (*Package, error) {
	exe, err := payload.Open(path)
	if err != nil {
		return nil, err
	}
	defer exe.Close()
	if problem := unfit(exe); problem != "" {
		return nil, fmt.Errorf("winget cannot install %s: %s", path, problem)
	}
	sum, err := hashFile(path)
	if err != nil {
		return nil, err
	}
	return newPackage(exe.App, sum, opt)
}

func unfit(exe *payload.Package) string {
	switch {
	case exe.Locator == nil:
		return `it is a pack; make an installer with "stubsmith build"`
	case exe.IsPatch():
		return "it is a patch; use the full installer, which also upgrades"
	case !exe.App.Target.Windows():
		return fmt.Sprintf("it is for %s, not for Windows", exe.App.Target)
	}
	for _, sidecar := range exe.Locator.Sidecars {
		if sidecar.Component == "" {
			return "it is split, and winget downloads only the exe"
		}
		if slices.Contains(exe.App.DefaultSelection(), sidecar.Component) {
			return fmt.Sprintf(`winget downloads only the exe, and the default component %q is external; make it "default: false" or "external: false"`, sidecar.Component)
		}
	}
	return ""
}

func hashFile(path string) (manifest.Sum, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), err
}

// Write puts the manifests in dir, all or none, and returns their paths.
func (p *Package) Write(dir string) (paths []string, err error) {
	files, err := p.Manifests()
	if err != nil {
		return nil, err
	}
	set, err := output.New(filepath.Join(dir, files[0].Name))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, set.Close()) }()
	for _, f := range files {
		file, err := set.Create(f.Name, 0o666)
		if err != nil {
			return nil, err
		}
		_, err = file.Write(f.Text)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
	}
	written, err := set.Commit(nil)
	return written.Paths, err
}
