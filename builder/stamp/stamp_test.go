package stamp

import (
	"bytes"
	"debug/pe"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/tc-hib/winres"
	"github.com/tc-hib/winres/version"

	"github.com/stubsmith/stubsmith/builder/stubs"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sampleApp() *manifest.App {
	return &manifest.App{
		ID: "tool", Name: `R&D "100%" <张三🎮>`, Version: "1.10-beta", Target: manifest.DefaultTarget,
		Publisher: "O'Neil", Copyright: "© O'Neil", Description: "Does things",
	}
}

func TestStampedResources(t *testing.T) {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	app := sampleApp()
	exe := must(Stamp(must(stubs.Get(t.Context(), app.Target)), app, nil))
	if logged.Len() > 0 {
		t.Errorf("stamping logged %q", &logged)
	}

	header := must(pe.NewFile(bytes.NewReader(exe))).OptionalHeader.(*pe.OptionalHeader64)
	if header.CheckSum != 0 || header.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_SECURITY] != (pe.DataDirectory{}) {
		t.Error("the checksum or the certificate entry is set")
	}
	resources := must(winres.LoadFromEXE(bytes.NewReader(exe)))
	xml := string(resources.Get(winres.RT_MANIFEST, winres.ID(1), winres.LCIDDefault))
	for _, want := range []string{`level="asInvoker"`, "permonitorv2", "Common-Controls", "longPathAware", "supportedOS"} {
		if !strings.Contains(xml, want) {
			t.Errorf("the manifest lacks %s", want)
		}
	}
	info := must(version.FromBytes(resources.Get(winres.RT_VERSION, winres.ID(1), winres.LCIDDefault)))
	if want := [4]uint16{1, 10}; info.FileVersion != want || info.ProductVersion != want {
		t.Errorf("the versions are %v and %v", info.FileVersion, info.ProductVersion)
	}
	for key, want := range map[string]string{
		version.ProductName: app.Name, version.ProductVersion: app.Version, version.FileVersion: "1.10.0.0",
		version.CompanyName: app.Publisher, version.LegalCopyright: app.Copyright, version.Comments: app.Description,
	} {
		if got := (*info.Table()[winres.LCIDDefault])[key]; got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
}

func TestIconReadBackStampsTheSameBytes(t *testing.T) {
	app := sampleApp()
	stub := must(stubs.Get(t.Context(), app.Target))
	for name, icon := range map[string]*Icon{
		"default": nil,
		"PNG":     must(parseIcon(pngOf(300, 200))),
		"ICO":     must(parseIcon(icoOf(bitmapOf(4), bitmapOf(32), bitmapOf(8)))),
	} {
		first := must(Stamp(stub, app, icon))
		installer := append(bytes.Clone(first), "a payload"...)
		if again := must(Stamp(stub, app, must(ReadIcon(bytes.NewReader(installer))))); !bytes.Equal(first, again) {
			t.Errorf("%s: the second stamp differs", name)
		}
	}
	if _, err := ReadIcon(bytes.NewReader(stub)); err == nil || !strings.Contains(err.Error(), "cannot read the exe's icon") {
		t.Errorf("a bare stub gives %v", err)
	}
}

func TestNumericVersion(t *testing.T) {
	for text, want := range map[string]string{
		"1.10": "1.10.0.0", "v2.3.4-rc.5": "2.3.4.0", "1.2.3.4.5": "1.2.3.4", "Gold": "0.0.0.0",
		"20270102.07": "65535.7.0.0", "1.99999999999999999999": "1.65535.0.0",
	} {
		if got := numericVersion(text).GetVersionString(); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func BenchmarkStamp(b *testing.B) {
	stub := must(stubs.Get(b.Context(), manifest.DefaultTarget))
	for b.Loop() {
		must(Stamp(stub, sampleApp(), nil))
	}
}
