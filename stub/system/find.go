package system

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Found is an install that an installer recorded. It may since have been deleted.
type Found struct {
	Dir   string
	Scope manifest.Scope
}

// DefaultDir returns the usual install folder for a scope.
func DefaultDir(app *manifest.App, scope manifest.Scope) (string, error) {
	programs, err := programsFolder(scope)
	if err != nil {
		return "", err
	}
	return filepath.Join(programs, title(app)), nil
}

// Find returns the recorded installs of an app, this user's first.
func Find(app *manifest.App) []Found {
	s := &System{host: newHost()}
	return s.find(app)
}

func (s *System) find(app *manifest.App) []Found {
	var all []Found
	for _, scope := range []manifest.Scope{manifest.ScopeUser, manifest.ScopeMachine} {
		for _, dir := range s.recordedDirs(app.ID, scope) {
			found := Found{filepath.Clean(dir), scope}
			if filepath.IsAbs(dir) && !slices.Contains(all, found) {
				all = append(all, found)
			}
		}
	}
	return all
}

// registered returns the folder that the system knows the app by, if any.
func (s *System) registered(id string, scope manifest.Scope) string {
	for _, dir := range s.recordedDirs(id, scope) {
		if filepath.IsAbs(dir) {
			return filepath.Clean(dir)
		}
	}
	return ""
}

// Locate returns the folders that app.Locate points to, in its order. They need
// not exist.
func Locate(app *manifest.App) []string {
	var dirs []string
	for _, place := range app.Locate {
		texts, base := readLocation(app, place)
		for _, text := range texts {
			if dir := folderIn(text, base); dir != "" && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// readLocation returns what a place holds, and the folder from which a relative
// path there counts.
func readLocation(app *manifest.App, place manifest.Location) (texts []string, base string) {
	if place.INI == "" {
		return registryTexts(place.Registry, place.Name), ""
	}
	file, err := expand(place.INI, manifest.Placeholders{Name: app.Name, Version: app.Version})
	if err == nil {
		file, err = filepath.Abs(file)
	}
	if err != nil {
		return nil, ""
	}
	return []string{readINI(file, place.Section, place.Name)}, filepath.Dir(file)
}

// folderIn reads a folder as programs store one: perhaps in quotes, or as the
// path of a file in it.
func folderIn(text, base string) string {
	path := strings.Trim(strings.TrimSpace(text), `"`)
	if path == "" || base == "" && !filepath.IsAbs(path) {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if isFile(path) {
		return filepath.Dir(path)
	}
	return filepath.Clean(path)
}
