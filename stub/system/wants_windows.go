package system

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/windows/registry"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

const (
	uninstallKey    = `Software\Microsoft\Windows\CurrentVersion\Uninstall\`
	installLocation = "InstallLocation"
	classesKey      = `Software\Classes`
	openCommand     = `\shell\open\command`
)

// wants puts the project's own values first: where two name one setting, the
// first counts.
func (s *System) wants(dir string, old, in *engine.Install) ([]want, error) {
	wants, err := projectValues(dir, old, in)
	if err != nil {
		return nil, err
	}
	wants = append(wants, programsEntry(dir, in)...)
	if in.App.Launch != "" {
		program := inside(dir, in.App.Launch)
		wants = append(wants, handlers(program, in)...)
		wants = append(wants, s.shortcutWants(program, in)...)
	}
	paths, err := pathWants(dir, in)
	return append(wants, paths...), err
}

func valueWant(key, name string, value *engine.Value) want {
	return want{Setting: engine.Setting{Kind: kindValue, Path: key, Name: name}, value: value}
}

func textWant(key, name, text string) want { return valueWant(key, name, textValue(registry.SZ, text)) }

func dword(n uint32) *engine.Value {
	return &engine.Value{Type: registry.DWORD, Data: binary.LittleEndian.AppendUint32(nil, n)}
}

func owned(key string, wants []want) []want {
	for i := range wants {
		wants[i].own = key
	}
	return wants
}

// programsEntry is the app's entry in Add/Remove Programs.
func programsEntry(dir string, in *engine.Install) []want {
	app := &in.App
	key := keyFor(in.Scope, uninstallKey+slug(app.ID))
	uninstaller := filepath.Join(dir, manifest.Host.Uninstaller())
	// In UTC: under Wine, finding the time zone takes thousands of registry reads.
	date := textWant(key, "InstallDate", time.Now().UTC().Format("20060102"))
	date.perVersion = true
	var wants []want
	for _, pair := range [][2]string{
		{installLocation, dir},
		{"UninstallString", `"` + uninstaller + `"`},
		{"QuietUninstallString", `"` + uninstaller + `" --uninstall --silent`},
		{"DisplayIcon", uninstaller},
		{"DisplayVersion", app.Version},
		{"Publisher", app.Publisher},
		{"Comments", app.Description},
		{"URLInfoAbout", app.URL},
		{"DisplayName", app.Name},
	} {
		if pair[1] != "" {
			wants = append(wants, textWant(key, pair[0], pair[1]))
		}
	}
	kib := min((app.SizeOf(in.Components)+1023)/1024, math.MaxUint32)
	return owned(key, append(wants, date, valueWant(key, "EstimatedSize", dword(uint32(kib))),
		valueWant(key, "NoModify", dword(1)), valueWant(key, "NoRepair", dword(1))))
}

// handlers registers the file types and URL protocols.
func handlers(program string, in *engine.Install) []want {
	classes := keyFor(in.Scope, classesKey) + `\`
	opener := func(key, description string) []want {
		return []want{
			textWant(key+openCommand, "", `"`+strings.ReplaceAll(program, "%", "%%")+`" "%1"`),
			textWant(key+`\DefaultIcon`, "", `"`+program+`",0`),
			textWant(key, "", description),
		}
	}
	var wants []want
	for _, kind := range in.App.FileTypes {
		id := slug(in.App.ID) + kind.Extension
		wants = append(wants, owned(classes+id, opener(classes+id, cmp.Or(kind.Description, in.App.Name)))...)
		wants = append(wants, textWant(classes+kind.Extension+`\OpenWithProgids`, id, ""), textWant(classes+kind.Extension, "", id))
	}
	for _, scheme := range in.App.Protocols {
		wants = append(wants, opener(classes+scheme, "URL:"+in.App.Name)...)
		wants = append(wants, textWant(classes+scheme, "URL Protocol", ""))
	}
	return wants
}

func projectValues(dir string, old, in *engine.Install) ([]want, error) {
	values := manifest.Placeholders{Dir: dir, Name: in.App.Name, Version: in.App.Version, Scope: string(in.Scope)}
	if old != nil {
		values.PreviousVersion = old.App.Version
	}
	var wants []want
	for _, entry := range in.App.Registry {
		value, err := projectValue(entry, values)
		if err != nil {
			return nil, fmt.Errorf("registry value %q in %s: %w", entry.Name, entry.Key, err)
		}
		w := valueWant(keyFor(in.Scope, entry.Key), entry.Name, value)
		w.perVersion = strings.Contains(entry.Value, "{previous_version}")
		wants = append(wants, w)
	}
	return wants, nil
}

func projectValue(entry manifest.RegistryValue, values manifest.Placeholders) (*engine.Value, error) {
	text, err := expand(entry.Value, values)
	if err != nil {
		return nil, err
	}
	switch entry.Type {
	case "", "string":
		return textValue(registry.SZ, text), nil
	case "expand":
		return textValue(registry.EXPAND_SZ, text), nil
	case "dword":
		n, err := strconv.ParseUint(text, 10, 32)
		return dword(uint32(n)), err
	case "qword":
		n, err := strconv.ParseUint(text, 10, 64)
		return &engine.Value{Type: registry.QWORD, Data: binary.LittleEndian.AppendUint64(nil, n)}, err
	}
	return nil, fmt.Errorf("unknown type %q", entry.Type)
}
