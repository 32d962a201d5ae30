package winget

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

const (
	schemaVersion = "1.10.0"
	locale        = "en-US"
)

// File is a manifest, with the name that winget expects it to have.
type File struct {
	Name string
	Text []byte
}

// Manifests returns the version, installer and default locale manifests.
func (p *Package) Manifests() ([]File, error) {
	version, err1 := encode(p, "version", "", versionManifest{DefaultLocale: locale})
	installer, err2 := encode(p, "installer", ".installer", p.installerManifest())
	texts, err3 := encode(p, "defaultLocale", ".locale."+locale, p.localeManifest())
	return []File{version, installer, texts}, errors.Join(err1, err2, err3)
}

// document is what every kind of manifest has around its own keys.
type document[Body any] struct {
	Identifier    string `yaml:"PackageIdentifier"`
	Version       string `yaml:"PackageVersion"`
	Body          Body   `yaml:",inline"`
	Kind          string `yaml:"ManifestType"`
	SchemaVersion string `yaml:"ManifestVersion"`
}

func encode[Body any](p *Package, kind, suffix string, body Body) (File, error) {
	var text bytes.Buffer
	fmt.Fprintf(&text, "# yaml-language-server: $schema=https://aka.ms/winget-manifest.%s.%s.schema.json\n\n", kind, schemaVersion)
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(document[Body]{p.Identifier, p.app.Version, body, kind, schemaVersion}), encoder.Close())
	return File{p.Identifier + suffix + ".yaml", text.Bytes()}, err
}

type versionManifest struct {
	DefaultLocale string `yaml:"DefaultLocale"`
}

type localeManifest struct {
	Locale           string `yaml:"PackageLocale"`
	Publisher        string `yaml:"Publisher"`
	Name             string `yaml:"PackageName"`
	URL              string `yaml:"PackageUrl,omitempty"`
	License          string `yaml:"License"`
	Copyright        string `yaml:"Copyright,omitempty"`
	ShortDescription string `yaml:"ShortDescription"`
	Description      string `yaml:"Description,omitempty"`
}

func (p *Package) localeManifest() localeManifest {
	m := localeManifest{
		Locale: locale, Publisher: p.Publisher, Name: p.app.Name, URL: p.app.URL, License: p.License,
		Copyright:        fit(p.app.Copyright, 512),
		ShortDescription: cmp.Or(fit(p.app.Description, 256), p.app.Name+" for Windows"),
	}
	if m.ShortDescription != p.app.Description {
		m.Description = fit(p.app.Description, 10000)
	}
	return m
}

// fit cuts text to limit characters, and drops one shorter than winget's 3.
func fit(text string, limit int) string {
	switch length := utf8.RuneCountInString(text); {
	case length < 3:
		return ""
	case length > limit:
		return fmt.Sprintf("%.*s…", limit-1, text)
	}
	return text
}

type installerManifest struct {
	MinimumOS   string       `yaml:"MinimumOSVersion"`
	Type        string       `yaml:"InstallerType"`
	Modes       []string     `yaml:"InstallModes"`
	ReturnCodes []returnCode `yaml:"ExpectedReturnCodes"`
	Upgrade     string       `yaml:"UpgradeBehavior"`
	Repair      string       `yaml:"RepairBehavior"`
	Protocols   []string     `yaml:"Protocols,omitempty"`
	Extensions  []string     `yaml:"FileExtensions,omitempty"`
	ProductCode string       `yaml:"ProductCode"`
	Installers  []installer  `yaml:"Installers"`
}

type returnCode struct {
	Code     int    `yaml:"InstallerReturnCode"`
	Response string `yaml:"ReturnResponse"`
}

type installer struct {
	Architecture string         `yaml:"Architecture"`
	Scope        manifest.Scope `yaml:"Scope"`
	URL          string         `yaml:"InstallerUrl"`
	SHA256       string         `yaml:"InstallerSha256"`
	Switches     switches       `yaml:"InstallerSwitches"`
	Elevation    string         `yaml:"ElevationRequirement,omitempty"`
}

type switches struct {
	Silent   string `yaml:"Silent"`
	Progress string `yaml:"SilentWithProgress"`
	Location string `yaml:"InstallLocation"`
	Log      string `yaml:"Log"`
	Repair   string `yaml:"Repair"`
	Custom   string `yaml:"Custom"`
}

func (p *Package) installerManifest() installerManifest {
	var extensions []string
	for _, kind := range p.app.FileTypes {
		extensions = append(extensions, strings.TrimPrefix(kind.Extension, "."))
	}
	installers := []installer{p.installer(cmp.Or(p.app.Scope, manifest.ScopeUser))}
	if p.app.Scope == manifest.ScopeChoose {
		installers = []installer{p.installer(manifest.ScopeUser), p.installer(manifest.ScopeMachine)}
	}
	return installerManifest{
		MinimumOS: "10.0.0.0",
		Type:      "exe",
		Modes:     []string{"interactive", "silent", "silentWithProgress"},
		ReturnCodes: []returnCode{
			{112, "diskFull"}, {1602, "cancelledByUser"}, {1618, "packageInUse"}, {1620, "contactSupport"},
			{1638, "downgrade"}, {1639, "invalidParameter"}, {3010, "rebootRequiredToFinish"},
		},
		Upgrade:    "install",
		Repair:     "installer",
		Protocols:  distinct(p.app.Protocols, 64),
		Extensions: distinct(extensions, 512),
		// The id names the app's key under Add/Remove Programs.
		ProductCode: p.app.ID,
		Installers:  installers,
	}
}

func (p *Package) installer(scope manifest.Scope) installer {
	entry := installer{
		Architecture: map[string]string{"amd64": "x64", "386": "x86", "arm64": "arm64"}[p.app.Target.Arch()],
		Scope:        scope,
		URL:          p.URL,
		SHA256:       strings.ToUpper(p.sum.String()),
		Switches: switches{
			Silent: "--silent", Progress: "--passive", Repair: "--repair", Custom: "--scope " + string(scope),
			Location: `--dir "<INSTALLPATH>"`, Log: `--log "<LOGPATH>"`,
		},
	}
	if scope == manifest.ScopeMachine {
		// winget then elevates it, as a silent run opens no prompt of its own.
		entry.Elevation = "elevationRequired"
	}
	return entry
}

// distinct returns up to limit of the items, sorted and with none twice.
func distinct(items []string, limit int) []string {
	items = slices.Compact(slices.Sorted(slices.Values(items)))
	return items[:min(len(items), limit)]
}
