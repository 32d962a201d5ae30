package system

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/ini.v1"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/stub/engine"
)

// host is what tests replace of the machine.
type host struct {
	// root is the folder above usr and etc.
	root string
}

func newHost() host { return host{root: "/"} }

func foldName(name string) string { return name }

func fold(setting engine.Setting) engine.Setting { return setting }

func homeFolder() (string, error) {
	home := os.Getenv("HOME")
	if !filepath.IsAbs(home) {
		return "", errors.New("the home folder is not known: set HOME to its full path")
	}
	return filepath.Clean(home), nil
}

// userFolder returns the value of {home}, {config}, {data} or {documents}.
func userFolder(placeholder string) (string, error) {
	switch placeholder {
	case "{config}":
		return baseFolder("XDG_CONFIG_HOME", ".config")
	case "{data}":
		return baseFolder("XDG_DATA_HOME", ".local/share")
	case "{documents}":
		return namedFolder("XDG_DOCUMENTS_DIR", "Documents")
	}
	return homeFolder()
}

func baseFolder(variable, usual string) (string, error) {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Clean(dir), nil
	}
	home, err := homeFolder()
	return filepath.Join(home, usual), err
}

// namedFolder returns a folder whose name depends on the user's language.
func namedFolder(key, usual string) (string, error) {
	home, err := homeFolder()
	if err != nil {
		return "", err
	}
	config, err := userFolder("{config}")
	dir := readINI(filepath.Join(config, "user-dirs.dirs"), "", key)
	if dir = strings.Replace(dir, "$HOME", home, 1); filepath.IsAbs(dir) {
		return filepath.Clean(dir), err
	}
	return filepath.Join(home, usual), err
}

func (h host) dataFolder(scope manifest.Scope) (string, error) {
	if scope == manifest.ScopeMachine {
		return filepath.Join(h.root, "usr/local/share"), nil
	}
	return userFolder("{data}")
}

// programsFolder is not the data folder itself, where an app keeps its user's
// data under its own name.
func programsFolder(scope manifest.Scope) (string, error) {
	if scope == manifest.ScopeMachine {
		return "/opt", nil
	}
	data, err := userFolder("{data}")
	return filepath.Join(data, "programs"), err
}

func recordFile(data, id string) string {
	return filepath.Join(data, "stubsmith", slug(id)+".install")
}

func (h host) recordedDirs(id string, scope manifest.Scope) []string {
	data, err := h.dataFolder(scope)
	if err != nil {
		return nil
	}
	value, err := getFile(recordFile(data, id))
	if err != nil || value == nil {
		return nil
	}
	return []string{strings.TrimSuffix(string(value.Data), "\n")}
}

func registryTexts(_, _ string) []string { return nil }

// readINI returns nothing for a file or key that is not there.
func readINI(file, section, key string) string {
	if !isFile(file) {
		return ""
	}
	parsed, err := ini.LoadSources(ini.LoadOptions{
		Insensitive: true, IgnoreContinuation: true, SkipUnrecognizableLines: true, IgnoreInlineComment: true,
	}, file)
	if err != nil {
		return ""
	}
	return parsed.Section(section).Key(key).Value()
}
