package system

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// mimeTypes returns the types that the app opens, and the XML that defines
// those that are new. An extension that the system knows keeps its type, or
// other programs would stop opening it.
func (h host) mimeTypes(app *manifest.App) (types []string, definitions string) {
	var globs []byte
	if len(app.FileTypes) > 0 {
		globs, _ = os.ReadFile(filepath.Join(h.root, "usr/share/mime/globs2")) // without it, every type is new
	}
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;").Replace
	for _, kind := range app.FileTypes {
		name := knownType(string(globs), kind.Extension)
		if name == "" {
			name = "application/x-" + mimeToken(app.ID+kind.Extension)
			definitions += fmt.Sprintf("  <mime-type type=\"%s\">\n    <comment>%s</comment>\n    <glob pattern=\"*%s\"/>\n  </mime-type>\n",
				name, escape(oneLine(cmp.Or(kind.Description, app.Name))), escape(kind.Extension))
		}
		if !slices.Contains(types, name) {
			types = append(types, name)
		}
	}
	for _, scheme := range app.Protocols {
		types = append(types, "x-scheme-handler/"+scheme)
	}
	if definitions != "" {
		definitions = `<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
` + definitions + "</mime-info>\n"
	}
	return types, definitions
}

// knownType searches lines of weight:type:pattern, which come heaviest first.
func knownType(globs, extension string) string {
	for line := range strings.Lines(globs) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) > 2 && fields[2] == "*"+extension {
			return fields[1]
		}
	}
	return ""
}

// mimeToken spells in hexadecimal what the name of a type cannot hold.
func mimeToken(text string) string {
	var token []byte
	for _, c := range []byte(strings.ToLower(text)) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '.' || c == '-' {
			token = append(token, c)
		} else {
			token = fmt.Appendf(token, "%02x", c)
		}
	}
	return string(token)
}

func isMimePackage(path string) bool { return strings.HasSuffix(filepath.Dir(path), "/mime/packages") }

// refreshCaches has the desktop's tools, if it has any, index a changed file.
func (s *System) refreshCaches(path string) {
	tool, folder := "update-desktop-database", filepath.Dir(path)
	if isMimePackage(path) {
		tool, folder = "update-mime-database", filepath.Dir(folder)
	} else if filepath.Base(folder) != "applications" {
		return
	}
	program, err := systemProgram(tool)
	if err != nil || trustProgram(program) != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, folder)
	cmd.Env = append(os.Environ(), "PKGSYSTEM_ENABLE_FSYNC=0") // the caches can be made again
	if err := cmd.Run(); err != nil {
		s.logf("%s %s: %v", tool, folder, err)
	}
}

// dropCaches empties a folder that holds nothing but those tools' indexes.
func dropCaches(folder string) {
	caches := map[string]string{
		"applications": "mimeinfo.cache",
		"mime":         "XMLnamespaces aliases application generic-icons globs globs2 icons magic mime.cache subclasses treemagic types version",
	}[filepath.Base(folder)]
	entries, err := os.ReadDir(folder)
	foreign := func(e os.DirEntry) bool { return !slices.Contains(strings.Fields(caches), e.Name()) }
	if err != nil || slices.ContainsFunc(entries, foreign) {
		return
	}
	for _, e := range entries {
		_ = os.Remove(filepath.Join(folder, e.Name())) // what stays keeps the folder, and does no harm
	}
}
