package project

import (
	"cmp"
	"debug/elf"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Guess is what Init makes of a folder.
type Guess struct {
	Name, ID, Version string
	// Source counts from the project file, and Launch from Source. Launch is
	// empty if the folder holds no program.
	Source, Launch string
	Target         manifest.Target
}

var (
	// genericName matches folders that are named for a build, not for its app.
	genericName = regexp.MustCompile(`(?i)^([-_. ]?(app|bin|builds?|dist|out|output|publish|release|debug|target|unpacked|win(dows|32|64)?|linux|x86|x?64|amd64|arm64|net[\d.]+|v?[\d.]+))+$`)
	// versioned splits a name such as my-app-1.2.3-win64.
	versioned = regexp.MustCompile(`^(.+?)[-_ ]v?(\d{1,6}(?:\.\d{1,6}){1,3})(?:[-_ ].*)?$`)
	// helper matches programs that come with an app and are not the app.
	helper = regexp.MustCompile(`(?i)unins|setup|install|update|patch|crash|redist|helper|sandbox|createdump|elevate|\.so(\.|$)`)
)

func guessFrom(source, projectDir string) (*Guess, error) {
	source, err := filepath.Abs(source)
	if err != nil {
		return nil, err
	}
	if projectDir, err = filepath.Abs(projectDir); err != nil {
		return nil, err
	}
	relative, err := filepath.Rel(projectDir, source)
	if err != nil {
		relative = source // on another drive
	}
	main := mainProgram(source, namedFolder(source))
	name := filepath.Base(source)
	if genericName.MatchString(name) {
		name = cmp.Or(main.stem(), namedFolder(source))
	}
	guess := &Guess{Version: "1.0", Source: filepath.ToSlash(relative), Launch: main.path, Target: cmp.Or(main.target, manifest.DefaultTarget)}
	if parts := versioned.FindStringSubmatch(name); parts != nil {
		name, guess.Version = parts[1], parts[2]
	}
	guess.Name = displayName(name)
	guess.ID = DeriveID(guess.Name)
	return guess, nil
}

// namedFolder returns the name of the nearest folder that has one of its own.
func namedFolder(dir string) string {
	for genericName.MatchString(filepath.Base(dir)) {
		dir = filepath.Dir(dir)
	}
	return filepath.Base(dir)
}

// displayName turns my-app into My App.
func displayName(name string) string {
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(`-_ /\`, r) }), " ")
	if checkName(name) != nil {
		return "My App"
	}
	if name == strings.ToLower(name) {
		return cases.Title(language.Und).String(name)
	}
	return name
}

type program struct {
	path   string
	size   int64
	target manifest.Target
}

func (p program) stem() string {
	_, name := path.Split(p.path)
	return strings.TrimSuffix(name, path.Ext(name))
}

// mainProgram prefers a program that is named like the app, then one that is
// not a helper, then the one nearest the top, and then the largest.
func mainProgram(source, appName string) program {
	const maxDepth = 4
	letters := func(name string) string { return strings.Join(plainWord.FindAllString(strings.ToLower(name), -1), "") }
	rank := func(p program) int {
		rank := strings.Count(p.path, "/")
		if stem := letters(p.stem()); stem != "" && strings.HasPrefix(letters(appName), stem) {
			return rank - maxDepth
		}
		if helper.MatchString(p.path) {
			return rank + maxDepth
		}
		return rank
	}
	found := programsIn(source, maxDepth)
	if len(found) == 0 {
		return program{}
	}
	best := slices.MinFunc(found, func(a, b program) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(b.size, a.size)) })
	if rank(best) >= maxDepth {
		return program{target: best.target}
	}
	return best
}

func programsIn(source string, maxDepth int) (found []program) {
	// A folder that cannot be read only makes for a poorer guess.
	_ = fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return nil
		}
		if entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || strings.Count(name, "/") == maxDepth-1) {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			if target := targetOf(filepath.Join(source, name), info); target != "" {
				found = append(found, program{name, info.Size(), target})
			}
		}
		return nil
	})
	return found
}

// targetOf returns the system that a file runs on, if it is a program.
func targetOf(name string, info fs.FileInfo) manifest.Target {
	extension := strings.ToLower(filepath.Ext(name))
	if extension == ".exe" {
		return manifest.DefaultTarget
	}
	if extension != "" && info.Mode()&0o100 == 0 {
		return ""
	}
	binary, err := elf.Open(name)
	if err != nil {
		return ""
	}
	defer binary.Close()
	if binary.Machine == elf.EM_AARCH64 {
		return "linux/arm64"
	}
	return "linux/amd64"
}
