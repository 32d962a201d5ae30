package builder

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

const stdinName = "standard input"

// packStream is a full, plain pack that is being read from a pipe.
type packStream struct {
	*lcp.StreamReader
	// manifest is nil if the pack has none.
	manifest *manifest.Manifest
	// entry is where the reader is, unless done is set.
	entry lcp.Entry
	done  bool
}

// replay keeps what has been read, for as long as seen is not nil.
type replay struct {
	r    io.Reader
	seen *bytes.Buffer
}

func (r *replay) Read(p []byte) (int, error) {
	n, err := r.r.Read(p)
	if r.seen != nil {
		r.seen.Write(p[:n])
	}
	return n, err
}

// openStream reads the start of standard input. A full, plain pack is then
// extracted as it arrives. All else needs random access, and is saved first.
func (e *extractor) openStream() (*chainLink, error) {
	if e.Stdin == nil {
		return nil, errors.New("there is no standard input to read")
	}
	in := &replay{r: interruptible{e.ctx, e.Stdin}, seen: new(bytes.Buffer)}
	s, err := startStream(in, e.NoVerify)
	if err != nil && !errors.Is(err, lcp.ErrNotPack) {
		return nil, inFile(stdinName, err)
	}
	if s == nil {
		return e.spool(io.MultiReader(in.seen, in.r))
	}
	in.seen = nil
	e.cleanups = append(e.cleanups, s.Close)
	link := &chainLink{stream: s, name: stdinName, header: s.Header, app: &manifest.App{}}
	if s.manifest != nil {
		link.app = &s.manifest.App
	}
	return link, nil
}

// startStream returns nil for a pack that cannot be extracted as it arrives.
func startStream(in io.Reader, noVerify bool) (*packStream, error) {
	r, err := lcp.NewStreamReader(in)
	if err != nil || r.IsPatch() {
		return nil, err
	}
	r.SkipChecksums = noVerify
	s := &packStream{StreamReader: r}
	if err := s.next(); err != nil || s.entry.Path != manifest.Name {
		return s, err
	}
	if s.entry.Size > manifest.MaxSize {
		return nil, fmt.Errorf("its manifest claims %d bytes", s.entry.Size)
	}
	if s.manifest, err = manifest.Decode(r); err == nil {
		_, err = io.Copy(io.Discard, r)
	}
	if err != nil || !s.manifest.Plain || len(s.manifest.Bases) > 0 {
		return nil, errors.Join(err, r.Close())
	}
	return s, s.next()
}

func (s *packStream) next() (err error) {
	s.entry, err = s.Next()
	if s.done = errors.Is(err, io.EOF); s.done {
		return nil
	}
	return err
}

// spool saves a stream beside the stage, where there is room for its files too.
func (e *extractor) spool(r io.Reader) (*chainLink, error) {
	dir, err := os.MkdirTemp(e.Dir, manifest.StateDir+"-")
	if err != nil {
		return nil, err
	}
	e.cleanups = append(e.cleanups, func() error { return os.RemoveAll(dir) })
	f, err := os.Create(filepath.Join(dir, stdinName))
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(f, r)
	if err := errors.Join(err, f.Close()); err != nil {
		return nil, err
	}
	link, err := e.open(f.Name())
	if err != nil {
		return nil, err
	}
	link.name = stdinName
	return link, nil
}

func (e *extractor) stageStream(s *packStream, selection []string) error {
	e.Progress.start("Extracting", 0)
	if s.manifest != nil {
		return inFile(stdinName, e.streamListed(s, selection))
	}
	for !s.done {
		f := payload.FileOf(s.entry)
		var err error
		switch {
		case !e.wanted(f.Path):
		case s.entry.Op == lcp.Delete:
			e.result.Deleted++
			err = e.stage.Delete(&f)
		default:
			err = e.put(&f, false, s)
		}
		if err == nil {
			err = s.next()
		}
		if err != nil {
			return inFile(stdinName, err)
		}
	}
	return nil
}

// streamListed stages the files that a stream's manifest lists.
func (e *extractor) streamListed(s *packStream, selection []string) error {
	awaited, err := e.stageShapes(s.manifest, selection)
	for err == nil && !s.done {
		if f := awaited[s.entry.Path]; f != nil {
			delete(awaited, f.Path)
			if err := e.putListed(f, s); err != nil {
				return err
			}
		}
		err = s.next()
	}
	for path := range awaited {
		if err == nil {
			return fmt.Errorf("it lacks the entry %s", path)
		}
	}
	return err
}

// stageShapes stages the folders and links, and returns the regular files.
func (e *extractor) stageShapes(m *manifest.Manifest, selection []string) (map[string]*manifest.File, error) {
	regular, chosen := map[string]*manifest.File{}, e.chooser(&m.App, selection)
	for i := range m.Files {
		switch f := &m.Files[i]; {
		case !chosen(f):
		case f.Kind == manifest.Regular:
			regular[f.Path] = f
		case !e.kept(f):
			if err := e.stage.Add(f); err != nil {
				return nil, err
			}
		}
	}
	return regular, nil
}

func (e *extractor) putListed(f *manifest.File, s *packStream) error {
	hash := sha256.New()
	content := io.TeeReader(s, hash)
	if s.entry.Size == f.Size {
		if err := e.put(f, true, content); err != nil {
			return err
		}
	}
	if _, err := io.Copy(io.Discard, content); err != nil {
		return err
	}
	if s.entry.Size != f.Size || !f.Sum.Matches(hash.Sum(nil)) {
		return fmt.Errorf("%s does not match its SHA-256", f.Path)
	}
	return nil
}
