package system

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// scriptHeader opens a login script that we made, which goes with its last line.
const scriptHeader = "# Made by an installer, to add to PATH.\n"

func (s *System) pathWants(dir string, in *engine.Install) ([]want, error) {
	var wants []want
	for _, path := range in.App.Path {
		folder := inside(dir, path)
		if !fitsPath(folder) {
			return nil, fmt.Errorf("%q cannot be put on PATH: choose a folder with no colon or line break in its name", folder)
		}
		for _, script := range s.loginScripts(in) {
			wants = append(wants, want{
				Setting: engine.Setting{Kind: kindPath, Path: script, Name: folder},
				value:   presence(true),
			})
		}
	}
	return wants, nil
}

func (h host) loginScripts(in *engine.Install) []string {
	if in.Scope == manifest.ScopeMachine {
		return []string{filepath.Join(h.root, "etc/profile.d", "stubsmith-"+slug(in.App.ID)+".sh")}
	}
	home, err := homeFolder()
	if err != nil {
		return nil
	}
	scripts := []string{filepath.Join(home, ".profile")}
	// Bash skips .profile if it finds one of its own, and zsh never reads it.
	for _, name := range []string{".bash_profile", ".bash_login"} {
		if isFile(filepath.Join(home, name)) {
			scripts = append(scripts, filepath.Join(home, name))
			break
		}
	}
	if isFile(filepath.Join(home, ".zprofile")) || isFile(filepath.Join(home, ".zshrc")) {
		scripts = append(scripts, filepath.Join(home, ".zprofile"))
	}
	return scripts
}

func isLoginScript(path string) bool {
	name := filepath.Base(path)
	return slices.Contains([]string{".profile", ".bash_profile", ".bash_login", ".zprofile"}, name) ||
		strings.HasSuffix(filepath.Dir(path), "/etc/profile.d") && strings.HasPrefix(name, "stubsmith-")
}

func fitsPath(folder string) bool {
	return isFullPath(folder) && utf8.ValidString(folder) && !strings.ContainsAny(folder, ":\n\r\x00")
}

// pathLine puts a folder last, so that the app hides none of the system's
// programs, and only once, as one login script may read another.
func pathLine(folder string) string {
	quoted := "'" + strings.ReplaceAll(folder, "'", `'\''`) + "'"
	return `case ":$PATH:" in *:` + quoted + `:*) ;; *) export PATH="$PATH":` + quoted + " ;; esac # added by an installer\n"
}

// followed returns the file to write for a setting. People often keep their
// login scripts elsewhere, behind links.
func followed(setting engine.Setting) string {
	if target, err := filepath.EvalSymlinks(setting.Path); err == nil && setting.Kind == kindPath {
		return target
	}
	return setting.Path
}

func getPathEntry(setting engine.Setting) (*engine.Value, error) {
	script, err := getFile(followed(setting))
	return presence(script != nil && strings.Contains("\n"+string(script.Data), "\n"+pathLine(setting.Name))), err
}

func setPathEntry(setting engine.Setting, wanted bool) error {
	path, line := followed(setting), pathLine(setting.Name)
	script, err := getFile(path)
	if err != nil {
		return err
	}
	if script == nil {
		script = &engine.Value{Type: 0o644, Data: []byte(scriptHeader)}
	}
	lines := strings.SplitAfter(string(script.Data), "\n")
	if slices.Contains(lines, line) == wanted {
		return remove(draft(path))
	}
	text := strings.Join(slices.DeleteFunc(lines, func(l string) bool { return l == line }), "")
	switch {
	case text == scriptHeader && !wanted:
		return os.Remove(path)
	case wanted && text != "" && !strings.HasSuffix(text, "\n"):
		text += "\n" + line
	case wanted:
		text += line
	}
	return writeFile(path, []byte(text), fs.FileMode(script.Type))
}
