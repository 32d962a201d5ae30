// Package payload turns an installer or a pack into the contents of its files,
// whatever its layout. It is the one reader that the stub and the builder share.
package payload

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/trailer"
)

// ErrDamaged matches every error that blames the installer or pack: its bytes
// are wrong, or a part is missing.
var ErrDamaged = lcp.ErrDamaged

// damage is an error that matches ErrDamaged, without saying so twice.
type damage struct{ error }

func (d damage) Is(target error) bool { return target == ErrDamaged }
func (d damage) Unwrap() error        { return d.error }

func damagef(format string, a ...any) error { return damage{fmt.Errorf(format, a...)} }

// blame calls the file name damaged, unless it merely could not be read.
func blame(name string, err error) error {
	var unreadable *fs.PathError
	switch {
	case err == nil || errors.As(err, &unreadable):
		return err
	case errors.Is(err, ErrDamaged):
		return fmt.Errorf("%s: %w", name, err)
	}
	return damagef("%s is damaged or incomplete: %w", name, err)
}

// BlockName returns the path of a block's entry in a solid pack.
func BlockName(index int) string { return manifest.StateDir + "/" + strconv.Itoa(index) }

// Package is an open installer or pack. It is safe for concurrent use.
type Package struct {
	// Path is where it was opened.
	Path string
	// Locator is nil for a pack.
	Locator *trailer.Locator
	// Pack is the main pack. External components have packs of their own.
	Pack *lcp.Reader
	// App has only its Version if the pack has no manifest.
	App *manifest.App
	// Manifest returns the manifest, which is read on first use. For a pack
	// that has none it is derived from the entries, and has no SHA-256s.
	Manifest func() (*manifest.Manifest, error)

	exe *os.File
	mu  sync.Mutex
	// parts are the open packs, by external component.
	parts map[string]*part
}

// Open opens an installer or a pack, and checks its manifest against the
// locator. A file that is neither gives an error matching trailer.ErrAbsent.
func Open(path string) (*Package, error) {
	p, err := OpenInstaller(path)
	if err == nil && !p.HasManifest() {
		p.Manifest = sync.OnceValues(func() (*manifest.Manifest, error) {
			m, err := derive(p.Pack)
			return m, blame(p.name(), err)
		})
	}
	return p, err
}

// OpenInstaller is Open for the stub, which can do without the code for packs
// that have no manifest.
func OpenInstaller(path string) (*Package, error) {
	exe, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	p := &Package{Path: path, exe: exe, parts: map[string]*part{}}
	p.Manifest = sync.OnceValues(p.readManifest)
	if err := p.open(); err != nil {
		_ = p.Close() // nothing was written
		return nil, err
	}
	return p, nil
}

func (p *Package) name() string { return filepath.Base(p.Path) }

func (p *Package) open() error {
	info, err := p.exe.Stat()
	if err != nil {
		return err
	}
	var magic [len(lcp.Magic)]byte
	if _, err := p.exe.ReadAt(magic[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if string(magic[:]) != lcp.Magic {
		if p.Locator, err = trailer.Read(p.exe, info.Size()); err != nil {
			return blame(p.name(), err)
		}
	}
	main, err := p.part("")
	if err != nil {
		return err
	}
	p.Pack = main.reader
	return blame(main.name, p.readApp())
}

// HasManifest reports whether the pack carries a manifest of its own.
func (p *Package) HasManifest() bool {
	return len(p.Pack.Files) > 0 && p.Pack.Files[0].Path == manifest.Name && p.Pack.Files[0].Op != lcp.Delete
}

func (p *Package) readApp() error {
	if !p.HasManifest() && p.Locator == nil {
		p.App = &manifest.App{Version: p.Pack.Version}
		return nil
	}
	return p.useManifest(func(r io.Reader) (err error) {
		p.App, err = manifest.DecodeApp(r)
		return err
	})
}

// useManifest hands the manifest's text to use, and then checks all of it.
func (p *Package) useManifest(use func(io.Reader) error) error {
	if !p.HasManifest() {
		return errors.New("it has no manifest")
	}
	entry := p.Pack.Files[0]
	if entry.Size > manifest.MaxSize {
		return fmt.Errorf("its manifest claims %d bytes", entry.Size)
	}
	text, err := entry.Open()
	if err != nil {
		return err
	}
	defer text.Close()
	hash := sha256.New()
	if err := use(io.TeeReader(text, hash)); err != nil {
		return fmt.Errorf("manifest: %w", err)
	}
	if _, err := io.Copy(hash, text); err != nil {
		return err
	}
	if p.Locator != nil && manifest.Sum(hash.Sum(nil)).String() != p.Locator.Manifest {
		return errors.New("its manifest does not match its checksum")
	}
	return nil
}

func (p *Package) readManifest() (m *manifest.Manifest, err error) {
	err = p.useManifest(func(r io.Reader) error {
		m, err = manifest.Decode(r)
		return err
	})
	if err == nil && p.Locator != nil && (p.Locator.Kind == trailer.Patch) != (len(m.Bases) > 0) {
		err = errors.New("its locator and its manifest disagree on whether it is a patch")
	}
	if err != nil {
		return nil, blame(p.name(), err)
	}
	return m, nil
}

// IsPatch reports whether the package updates an earlier release.
func (p *Package) IsPatch() bool {
	if p.Locator != nil {
		return p.Locator.Kind == trailer.Patch
	}
	return p.Pack.IsPatch()
}

// Backdrop returns the installer's picture, or nothing.
func (p *Package) Backdrop() ([]byte, error) {
	const most = 64 << 20
	if p.Locator == nil || p.Locator.Backdrop.Size > most {
		return nil, nil
	}
	picture := make([]byte, p.Locator.Backdrop.Size)
	_, err := io.ReadFull(io.NewSectionReader(p.exe, p.Locator.Backdrop.Offset, int64(len(picture))), picture)
	return picture, err
}

// Uninstaller returns the program that an installer leaves with the app.
func (p *Package) Uninstaller() ([]byte, error) {
	m, err := p.Manifest()
	if err != nil {
		return nil, err
	}
	program, err := trailer.Uninstaller(p.exe, m.Uninstaller)
	return program, blame(p.name(), err)
}

// Close closes the package's files.
func (p *Package) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	err := p.exe.Close()
	for _, part := range p.parts {
		err = errors.Join(err, part.close())
	}
	return err
}
