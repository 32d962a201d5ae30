// Package xpack reads the exes that PatchForge makes: XPACK01 installers and
// XPATCH01 patches. They are untrusted: every path, offset and length is
// checked, and no command that one names is ever run.
package xpack

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/trailer"
)

// ErrNotXPack is the error for a file that ends in neither magic.
var ErrNotXPack = errors.New("not an XPACK01 installer or an XPATCH01 patch")

const (
	setupMagic = "XPACK01\x00"
	patchMagic = "XPATCH01"
	// maxMetadata allows for a patch that lists two checksums for each of some
	// 200,000 files.
	maxMetadata = 48 << 20
)

// Exe is an open PatchForge exe. Exactly one of Setup and Patch is set.
type Exe struct {
	// App holds the name, version, publisher and components. Its id and those
	// of the components are derived from their names.
	App manifest.App
	// Commands are what the exe would run.
	Commands     []Command
	BackdropSize int64
	Setup        *Setup
	Patch        *Patch

	name string
	// body is the exe up to its metadata.
	body *io.SectionReader
	meta metadata
	// open finds a file beside the exe.
	open  func(name string) (*io.SectionReader, error)
	files []*os.File
}

// Command is a command line in an exe's metadata, and the key that holds it.
type Command struct {
	When string `json:"when"`
	Line string `json:"command"`
}

// metadata is the JSON at the end of either kind of exe.
type metadata struct {
	Name           string `json:"app_name"`
	Version        string `json:"version"`
	Description    string `json:"description"`
	Copyright      string `json:"copyright"`
	Company        string `json:"company_info"`
	BackdropOffset int64  `json:"backdrop_offset"`
	BackdropSize   int64  `json:"backdrop_size"`

	RunOnStartup    string `json:"run_on_startup"`
	RunBefore       string `json:"run_before"`
	RunAfter        string `json:"run_after"`
	RunOnFinish     string `json:"run_on_finish"`
	RunAfterInstall string `json:"run_after_install"`

	setupMetadata
	patchMetadata
}

// Open opens the exe at path and reads its list of files or changes. The
// sidecar of an external component is opened only when it is read.
func Open(path string) (*Exe, error) {
	x := &Exe{name: path}
	x.open = func(name string) (*io.SectionReader, error) {
		return x.openFile(filepath.Join(filepath.Dir(path), name))
	}
	whole, err := x.openFile(path)
	if err == nil {
		err = x.wrap(x.read(whole))
	}
	if err != nil {
		return nil, errors.Join(err, x.Close())
	}
	return x, nil
}

func (x *Exe) openFile(path string) (*io.SectionReader, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	x.files = append(x.files, f)
	return io.NewSectionReader(f, 0, info.Size()), nil
}

// Close closes the exe and its sidecars.
func (x *Exe) Close() (err error) {
	for _, f := range x.files {
		err = errors.Join(err, f.Close())
	}
	return err
}

func (x *Exe) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", x.name, err)
}

func (x *Exe) read(whole *io.SectionReader) error {
	magic, err := x.readMetadata(whole)
	if err != nil {
		return err
	}
	m := &x.meta
	if _, err := span(x.body, m.BackdropOffset, m.BackdropSize, "the backdrop"); err != nil {
		return err
	}
	x.App = manifest.App{
		ID: project.DeriveID(m.Name), Name: m.Name, Version: m.Version, Target: manifest.DefaultTarget,
		Publisher: m.Company, Description: m.Description, Copyright: m.Copyright,
	}
	x.Commands, x.BackdropSize = m.commands(), m.BackdropSize
	if magic == setupMagic {
		x.Setup, err = readSetup(x)
	} else {
		x.Patch, err = readPatch(x)
	}
	return err
}

func (x *Exe) readMetadata(whole *io.SectionReader) (magic string, err error) {
	for _, magic := range []string{setupMagic, patchMagic} {
		text, start, err := trailer.Find(whole, whole.Size(), magic, maxMetadata)
		if errors.Is(err, trailer.ErrAbsent) {
			continue
		} else if err != nil {
			return "", err
		}
		if err := json.Unmarshal(text, &x.meta); err != nil {
			return "", fmt.Errorf("its metadata is unreadable: %w", err)
		}
		x.body = io.NewSectionReader(whole, 0, start)
		return magic, nil
	}
	return "", ErrNotXPack
}

func (m *metadata) commands() []Command {
	var named []Command
	for _, c := range []Command{
		{"run_on_startup", m.RunOnStartup}, {"run_before", m.RunBefore}, {"run_after", m.RunAfter},
		{"run_on_finish", m.RunOnFinish}, {"run_after_install", m.RunAfterInstall},
	} {
		if c.Line != "" {
			named = append(named, c)
		}
	}
	return named
}
