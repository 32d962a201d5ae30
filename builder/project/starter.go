package project

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

const starter = `# The release, as "stubsmith build" makes it. Paths on disk count from this
# file, and ${NAME} stands for an environment variable.

name: {{quote .Name}}
version: {{quote .Version}}    # or ${VERSION}, or pass --version
# An upgrade finds the install by its id: keep it, even if the name changes.
id: {{quote .ID}}
# publisher: Example Ltd
# description: What the app does, in one line.
# url: https://example.com

# The folder that becomes the install folder, and what to leave out of it.
source: {{quote .Source}}
exclude: [".git", "**/*.pdb"{{if eq .Source "."}}, "*-[0-9]*-{setup,patch}*"{{end}}]
target: {{.Target}}

# The main program, which the shortcuts start.
{{if .Launch}}launch: {{quote .Launch}}{{else}}# launch: bin/app.exe{{end}}
# shortcuts: {menu: true, desktop: false}
# scope: user    # or machine, or choose

# icon: art/icon.png    # PNG or ICO
# backdrop: art/backdrop.png    # PNG or JPEG
# license: LICENSE.txt

# Files that are written once, and then left to the user.
# keep: ["config/*.ini"]

# components:
#   - {id: music, name: Soundtrack, files: ["music/**"], default: false}

# hooks:
#   after_install:
#     - run: ["{dir}/bin/app.exe", --register]

# sign: [signtool, sign, /a, /fd, sha256, "{in}"]
`

// Init writes a commented project file at path for the release in the folder
// source, and returns what it guessed. It never overwrites a file.
func Init(path, source string) (*Guess, error) {
	if !isFolder(source) {
		return nil, fmt.Errorf("%s is not a folder; name the one that holds the release's files", source)
	}
	guess, err := guessFrom(source, filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := template.Must(template.New("").Funcs(template.FuncMap{"quote": quote}).Parse(starter)).Execute(&text, guess); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s already exists; edit it, or remove it to start again", path)
	} else if err != nil {
		return nil, err
	}
	_, err = text.WriteTo(file)
	if err := cmp.Or(err, file.Close()); err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	return guess, nil
}

// quote returns text as a YAML value that Load reads back unchanged.
func quote(text string) (string, error) {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(strings.ReplaceAll(text, "${", "$${"))
	return strings.TrimSpace(quoted.String()), err
}
