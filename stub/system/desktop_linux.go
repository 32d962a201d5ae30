package system

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// desktopWants returns the desktop entries, and the icon and types they name.
func (s *System) desktopWants(dir, data string, in *engine.Install) []want {
	app, id := &in.App, slug(in.App.ID)
	types, definitions := s.mimeTypes(app)
	var wants, entries []want
	icon := ""
	if len(app.Icon) > 0 {
		icon = filepath.Join(data, "stubsmith", id+".png")
		wants = append(wants, fileWant(icon, string(app.Icon)))
		wants[0].own = filepath.Dir(icon)
	}
	if definitions != "" {
		wants = append(wants, fileWant(filepath.Join(data, "mime/packages", id+".xml"), definitions))
	}
	entry := desktopEntry{app: app, program: inside(dir, app.Launch), icon: icon}
	if desktop := desktopFolder(); in.Shortcuts.Desktop && in.Scope != manifest.ScopeMachine && desktop != "" {
		w := fileWant(filepath.Join(desktop, id+".desktop"), entry.String())
		w.value.Type = 0o755 // desktops start only executable entries
		entries = append(entries, w)
	}
	if in.Shortcuts.Menu || len(types) > 0 {
		entry.types, entry.hidden = types, !in.Shortcuts.Menu
		entries = append(entries, fileWant(filepath.Join(data, "applications", id+".desktop"), entry.String()))
	}
	if len(entries) == 0 {
		return nil
	}
	for _, w := range entries {
		w.optional = true
		wants = append(wants, w)
	}
	return wants
}

// desktopFolder returns nothing if the user has no desktop. Naming the home
// folder is how one turns it off.
func desktopFolder() string {
	desktop, err := namedFolder("XDG_DESKTOP_DIR", "Desktop")
	if err != nil {
		return ""
	}
	if _, err := os.Stat(desktop); err != nil || sameFolder(desktop, os.Getenv("HOME")) {
		return ""
	}
	return desktop
}

type desktopEntry struct {
	app           *manifest.App
	program, icon string
	types         []string
	hidden        bool
}

func (e desktopEntry) String() string {
	text := "[Desktop Entry]\nType=Application\n"
	add := func(key, value string) {
		if value != "" {
			text += key + "=" + strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\t", `\t`, "\r", `\r`).Replace(value) + "\n"
		}
	}
	add("Name", oneLine(e.app.Name))
	if !strings.EqualFold(e.app.Description, e.app.Name) {
		add("Comment", oneLine(e.app.Description))
	}
	add("Exec", e.command())
	add("TryExec", e.program)
	add("Path", filepath.Dir(e.program))
	add("Icon", e.icon)
	if len(e.types) > 0 {
		add("MimeType", strings.Join(e.types, ";")+";")
	}
	if e.hidden {
		add("NoDisplay", "true")
	}
	return text
}

func (e desktopEntry) command() string {
	line := execWord(e.program)
	// The format allows no = in a program's name, and GLib looks for the
	// program before it reads %%. As an argument the name is safe from both.
	if strings.ContainsAny(e.program, "=%") {
		line = "/bin/sh -c " + execWord(`exec "$0" "$@"`) + " " + line
	}
	switch {
	case len(e.types) == 0:
		return line
	case len(e.app.Protocols) > 0:
		return line + " %u"
	}
	return line + " %f"
}

func execWord(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "$", `\$`, "%", "%%").Replace(word) + `"`
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || unicode.IsControl(r) }), " ")
}

func entryValue(entry []byte, key string) string {
	_, rest, _ := strings.Cut(string(entry), "\n"+key+"=")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}
