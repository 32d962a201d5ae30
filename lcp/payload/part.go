package payload

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/trailer"
)

// part is one pack of a package: in the exe, or in chunks beside it.
type part struct {
	name   string
	reader *lcp.Reader
	files  []*pooledFile
}

// part opens the pack that holds a component's data.
func (p *Package) part(component string) (*part, error) {
	if component != "" {
		if c := p.App.Component(component); c == nil || !c.External {
			component = ""
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if open := p.parts[component]; open != nil {
		return open, nil
	}
	opened := &part{name: p.name()}
	data, size, err := p.locate(opened, component)
	if err == nil {
		opened.reader, err = lcp.NewReader(data, size)
	}
	if err != nil {
		_ = opened.close() // nothing was written
		return nil, blame(opened.name, err)
	}
	p.parts[component] = opened
	return opened, nil
}

func (p *Package) locate(part *part, component string) (io.ReaderAt, int64, error) {
	var sidecars []trailer.Sidecar
	switch {
	case p.Locator == nil && component == "":
		return joinChunks(part.name, func(i int) (lcp.Chunk, error) { return part.open(lcp.ChunkName(p.Path, i)) })
	case p.Locator != nil && component == "" && p.Locator.Pack.Size > 0:
		exe, err := part.open(p.Path)
		return io.NewSectionReader(exe.Data, p.Locator.Pack.Offset, p.Locator.Pack.Size), p.Locator.Pack.Size, err
	case p.Locator != nil:
		sidecars = slices.DeleteFunc(slices.Clone(p.Locator.Sidecars), func(s trailer.Sidecar) bool { return s.Component != component })
	}
	if len(sidecars) == 0 {
		return nil, 0, damagef("it does not say where the data of %q is", component)
	}
	chunks, problems := make([]lcp.Chunk, len(sidecars)), make([]error, len(sidecars))
	for i, s := range sidecars {
		chunks[i], problems[i] = part.openSidecar(filepath.Dir(p.Path), s)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, 0, err
	}
	part.name = sidecars[0].Name
	return joinChunks(part.name, func(i int) (lcp.Chunk, error) {
		if i >= len(chunks) {
			return lcp.Chunk{}, fs.ErrNotExist
		}
		return chunks[i], nil
	})
}

func joinChunks(name string, open func(int) (lcp.Chunk, error)) (io.ReaderAt, int64, error) {
	chunks, err := lcp.OpenChunks(name, open)
	if err != nil {
		return nil, 0, err
	}
	return chunks, chunks.Size(), nil
}

func (part *part) openSidecar(dir string, s trailer.Sidecar) (lcp.Chunk, error) {
	chunk, err := part.open(filepath.Join(dir, s.Name))
	if errors.Is(err, fs.ErrNotExist) {
		return chunk, damagef("the part %s is missing from %s", s.Name, dir)
	} else if err != nil {
		return chunk, err
	}
	head, err := trailer.Head(chunk.Data)
	switch {
	case err != nil:
		return chunk, err
	case head != s.Head && chunk.Size >= min(s.Size, trailer.HeadSize):
		return chunk, damagef("the part %s is damaged, or belongs to another build", s.Name)
	case chunk.Size != s.Size:
		return chunk, damagef("the part %s has %d bytes, and should have %d", s.Name, chunk.Size, s.Size)
	}
	return chunk, nil
}

func (part *part) open(path string) (lcp.Chunk, error) {
	f, size, err := openPooled(path)
	if err != nil {
		return lcp.Chunk{}, err
	}
	part.files = append(part.files, f)
	return lcp.Chunk{Data: f, Size: size}, nil
}

func (part *part) close() (err error) {
	for _, f := range part.files {
		err = errors.Join(err, f.close())
	}
	return err
}

// pooledFile gives each concurrent read a handle of its own, because Windows
// takes the reads on one handle in turn.
type pooledFile struct {
	path string
	mu   sync.Mutex
	idle []*os.File
}

func openPooled(path string) (*pooledFile, int64, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	return &pooledFile{path: path, idle: []*os.File{f}}, info.Size(), nil
}

func (p *pooledFile) ReadAt(b []byte, offset int64) (n int, err error) {
	var f *os.File
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		f, p.idle = p.idle[last], p.idle[:last]
	}
	p.mu.Unlock()
	if f == nil {
		if f, err = os.Open(p.path); err != nil {
			return 0, err
		}
	}
	n, err = f.ReadAt(b, offset)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, f)
	return n, err
}

func (p *pooledFile) close() (err error) {
	for _, f := range p.idle {
		err = errors.Join(err, f.Close())
	}
	p.idle = nil
	return err
}
