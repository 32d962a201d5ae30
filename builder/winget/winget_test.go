package winget

import (
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

const address = "https://example.com/setup.exe"

func sampleApp() *manifest.App {
	return &manifest.App{ID: "com.example.tool", Name: `R&D: "100%" <Tool>`, Version: "1.10", Publisher: "Example, Inc.", Target: "windows/386"}
}

// decoded returns one of the package's manifests as winget would read it.
func decoded[Body any](t *testing.T, app *manifest.App, index int) document[Body] {
	t.Helper()
	p, err := newPackage(app, manifest.SumOf(nil), Options{URL: address})
	if err != nil {
		t.Fatal(err)
	}
	files, err := p.Manifests()
	if err != nil {
		t.Fatal(err)
	}
	var doc document[Body]
	if err := yaml.Unmarshal(files[index].Text, &doc); err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestIdentifierComesFromPublisherAndName(t *testing.T) {
	for publisher, want := range map[string]string{
		"Example, Inc.":         "manifests/e/ExampleInc/R&D100Tool/1.10",
		"":                      "manifests/r/R&D100Tool/R&D100Tool/1.10",
		strings.Repeat("Ö", 40): "manifests/ö/" + strings.Repeat("Ö", 32) + "/R&D100Tool/1.10",
	} {
		app := sampleApp()
		app.Publisher = publisher
		if p, err := newPackage(app, nil, Options{URL: address}); err != nil || filepath.ToSlash(p.Dir()) != want {
			t.Errorf("got %+v, %v; want %s", p, err, want)
		}
	}
}

func TestOneInstallerForEachScope(t *testing.T) {
	for scope, want := range map[manifest.Scope]string{
		"":                    "x86 user --scope user ;",
		manifest.ScopeMachine: "x86 machine --scope machine elevationRequired;",
		manifest.ScopeChoose:  "x86 user --scope user ;x86 machine --scope machine elevationRequired;",
	} {
		app := sampleApp()
		app.Scope = scope
		var got string
		for _, i := range decoded[installerManifest](t, app, 1).Body.Installers {
			got += strings.Join([]string{i.Architecture, string(i.Scope), i.Switches.Custom, i.Elevation}, " ") + ";"
		}
		if got != want {
			t.Errorf("scope %q gives %q, want %q", scope, got, want)
		}
	}
}

func TestTextStaysTextWithinWingetsLimits(t *testing.T) {
	app := sampleApp()
	app.Description, app.Copyright = strings.Repeat("é", 300), "©"
	doc := decoded[localeManifest](t, app, 2)
	if m := doc.Body; doc.Version != "1.10" || m.Name != app.Name || m.Copyright != "" ||
		m.ShortDescription != strings.Repeat("é", 255)+"…" || m.Description != app.Description {
		t.Errorf("got %+v", doc)
	}
}

func TestRefusals(t *testing.T) {
	for want, spoil := range map[string]func(*manifest.App, *Options){
		"web address":              func(_ *manifest.App, o *Options) { o.URL = "setup.exe" },
		"user name or password":    func(_ *manifest.App, o *Options) { o.URL = "https://me:secret@example.com/a.exe" },
		`identifier "NoDot"`:       func(_ *manifest.App, o *Options) { o.Identifier = "NoDot" },
		`identifier "ExampleInc."`: func(a *manifest.App, _ *Options) { a.Name = "???" },
		`version ".."`:             func(a *manifest.App, _ *Options) { a.Version = ".." },
		`version "1/2"`:            func(a *manifest.App, _ *Options) { a.Version = "1/2" },
		"(--license), which has 1": func(_ *manifest.App, o *Options) { o.License = "X" },
	} {
		app, opt := sampleApp(), Options{URL: address}
		spoil(app, &opt)
		if _, err := newPackage(app, nil, opt); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
