package project

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

const (
	maxName  = 100  // characters
	maxProse = 1000 // characters
	// maxVersion is the size in bytes of the field in an LCP header.
	maxVersion = 32
)

// Complete fills in the defaults, and reports all that is missing or wrong for
// a build. Call it once flags and the project file have both had their say.
func (p *Project) Complete() error {
	app := &p.App
	app.Name, app.Version = strings.TrimSpace(app.Name), strings.TrimSpace(app.Version)
	app.ID = cmp.Or(app.ID, DeriveID(app.Name))
	app.Scope = cmp.Or(app.Scope, manifest.ScopeUser)
	if app.Launch != "" && !p.Has("shortcuts") {
		app.Shortcuts.Menu = true
	}
	target, badTarget := manifest.ParseTarget(string(cmp.Or(app.Target, manifest.DefaultTarget)))
	app.Target = target
	return errors.Join(
		required("name", app.Name, "pass --name", checkName),
		required("version", app.Version, "pass --version", checkVersion),
		required("source", p.Source, "name its folder on the command line", func(string) error { return nil }),
		required("id", app.ID, "", checkID),
		badTarget,
		p.checkLaunch(),
		p.checkFiles(),
	)
}

func required(key, text, remedy string, check func(string) error) error {
	if text == "" {
		return fmt.Errorf("the release has no %s: %s, or set %q in %s", key, remedy, key, FileName)
	}
	if err := check(text); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

// checkLaunch reports settings that would have no program to start.
func (p *Project) checkLaunch() error {
	app := &p.App
	var key string
	switch {
	case app.Launch != "":
		return nil
	case app.Shortcuts != manifest.Shortcuts{}:
		key = "shortcuts"
	case len(app.FileTypes) > 0:
		key = "file_types"
	case len(app.Protocols) > 0:
		key = "protocols"
	default:
		return nil
	}
	return p.faultAt(p.keys[key], fmt.Errorf(`%s: there is no program to start; name it with "launch"`, key))
}

func checkText(text string, limit int) error {
	switch {
	case !utf8.ValidString(text):
		return fmt.Errorf("%q is not UTF-8 text", text)
	case utf8.RuneCountInString(text) > limit:
		return fmt.Errorf("it has %d characters; shorten it to %d", utf8.RuneCountInString(text), limit)
	case strings.ContainsFunc(text, isControl):
		return fmt.Errorf("%q holds a line break or another control character; remove it", text)
	}
	return nil
}

func checkName(name string) error {
	if name == "" {
		return errors.New("it is empty")
	}
	return checkText(name, maxName)
}

func checkVersion(version string) error {
	if len(version) > maxVersion {
		return fmt.Errorf("it has %d bytes; shorten it to %d", len(version), maxVersion)
	}
	return checkName(version)
}

var identifier = sync.OnceValue(func() *regexp.Regexp { // slow to compile
	return regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]{0,98}[A-Za-z0-9])?$`)
})

// checkID keeps an id safe as a registry key, a file's name and a flag's value.
func checkID(id string) error {
	if !identifier().MatchString(id) || isDevice(id) {
		return fmt.Errorf("%q is not allowed; use up to 100 ASCII letters and digits, with . _ or - between them, as in %q", id, DeriveID(id))
	}
	return nil
}

func checkURL(text string) error {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return fmt.Errorf("%q is not a web address such as https://example.com", text)
	}
	return checkText(text, maxProse)
}

func checkNotTop(path string) error {
	if path == "." {
		return errors.New("this is the install folder; name a program in it, as in bin/app.exe")
	}
	return nil
}
