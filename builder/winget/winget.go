// Package winget describes an installer to the Windows Package Manager.
package winget

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Options supply what winget needs and an installer does not know.
type Options struct {
	// URL is where the installer will be downloaded from.
	URL string
	// Identifier is the package's name in winget. The default is Publisher.App.
	Identifier string
	// Publisher defaults to the app's, or if it has none to the app's name.
	Publisher string
	// License is the name of the app's licence, such as MIT or Proprietary.
	License string
}

// Package is one version of an app, as winget knows it.
type Package struct {
	// Options has its defaults filled in.
	Options
	app *manifest.App
	sum manifest.Sum
}

// newPackage describes the setup of app whose SHA-256 is sum.
func newPackage(app *manifest.App, sum manifest.Sum, opt Options) (*Package, error) {
	opt.Publisher = cmp.Or(opt.Publisher, app.Publisher, app.Name)
	opt.Identifier = cmp.Or(opt.Identifier, segment(opt.Publisher)+"."+segment(app.Name))
	opt.License = cmp.Or(opt.License, "Not stated")
	p := &Package{Options: opt, app: app, sum: sum}
	if err := p.check(); err != nil {
		return nil, err
	}
	return p, nil
}

// Dir returns the folder that the manifests have in a winget repository.
func (p *Package) Dir() string {
	initial, _ := utf8.DecodeRuneInString(strings.ToLower(p.Identifier))
	return filepath.Join("manifests", string(initial), strings.ReplaceAll(p.Identifier, ".", "/"), p.app.Version)
}

var (
	notInSegment = regexp.MustCompile(`[^\pL\pM\pN+#&_-]`)
	identifier   = sync.OnceValue(func() *regexp.Regexp { // slow to compile
		return regexp.MustCompile(`^[^.\s\\/:*?"<>|\pC]{1,32}(\.[^.\s\\/:*?"<>|\pC]{1,32}){1,7}$`)
	})
)

// segment makes one part of an identifier from a name.
func segment(name string) string {
	return fmt.Sprintf("%.32s", notInSegment.ReplaceAllString(name, ""))
}

// check holds the package to the limits of winget's schema.
func (p *Package) check() error {
	var errs []error
	if address, err := url.Parse(p.URL); err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		errs = append(errs, errors.New("--url must be the installer's web address, such as https://example.com/setup.exe"))
	} else if address.User != nil {
		errs = append(errs, errors.New("--url holds a user name or password, which the manifest would publish"))
	}
	if !identifier().MatchString(p.Identifier) || utf8.RuneCountInString(p.Identifier) > 128 {
		errs = append(errs, fmt.Errorf("winget does not allow the identifier %q: pass one with --id, such as Example.MyApp, with up to 32 characters between dots", p.Identifier))
	}
	// The version also names a folder.
	if version := p.app.Version; manifest.CheckPath(version, manifest.DefaultTarget) != nil || strings.Contains(version, "/") {
		errs = append(errs, fmt.Errorf(`winget does not allow the version %q: build with one that could name a folder on Windows`, version))
	}
	return errors.Join(append(errs,
		checkLength("the URL", p.URL, 0, 2048),
		checkLength("the app's name", p.app.Name, 2, 256),
		checkLength("the publisher (--publisher)", p.Publisher, 2, 256),
		checkLength("the licence's name (--license)", p.License, 3, 512),
	)...)
}

func checkLength(what, text string, least, most int) error {
	if n := utf8.RuneCountInString(text); n < least || n > most {
		return fmt.Errorf("winget needs %d to %d characters in %s, which has %d", least, most, what, n)
	}
	return nil
}
