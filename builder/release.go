package builder

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/builder/stamp"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/parallel"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// release is one version of an app, from a folder, a pack or an installer.
type release struct {
	app manifest.App
	// files are in a manifest's order. Those in pkg have no Disk until fetched.
	files    []scan.File
	icon     *stamp.Icon
	backdrop []byte
	warnings []string

	// The rest is set for a release that was shipped.
	pkg         *payload.Package
	uninstaller *manifest.Uninstaller
	id          lcp.ID
}

// openShipped opens a full installer or pack. The caller closes the release.
func openShipped(ctx context.Context, path string) (*release, error) {
	pkg, err := payload.Open(path)
	if err != nil {
		return nil, err
	}
	r := &release{app: *pkg.App, pkg: pkg, id: pkg.Pack.ID}
	if err := r.readShipped(ctx); err != nil {
		return nil, errors.Join(err, pkg.Close())
	}
	return r, nil
}

func (r *release) readShipped(ctx context.Context) error {
	m, err := r.pkg.Manifest()
	if err != nil {
		return err
	}
	if len(m.Bases) > 0 {
		return notARelease(r.pkg.Path)
	}
	r.uninstaller, r.files = m.Uninstaller, make([]scan.File, len(m.Files))
	for i, f := range m.Files {
		r.files[i].File = f
	}
	if r.pkg.HasManifest() {
		return nil
	}
	sums, err := r.pkg.Sums(ctx, payload.Request{Items: payload.Items(m, nil, nil)})
	if err != nil {
		return err
	}
	for i, f := range regular(r.files) {
		f.Sum = sums[i]
	}
	return nil
}

func notARelease(patch string) error {
	return fmt.Errorf("%s is a patch; name a full installer, a full pack or a folder", patch)
}

// readPictures takes the icon and the backdrop from a shipped Windows exe.
func (r *release) readPictures() error {
	if r.pkg.Locator == nil || !r.app.Target.Windows() {
		return nil
	}
	exe, err := os.Open(r.pkg.Path)
	if err != nil {
		return err
	}
	defer exe.Close()
	if r.icon, err = stamp.ReadIcon(exe); err != nil {
		return inFile(r.pkg.Path, err)
	}
	r.backdrop, err = r.pkg.Backdrop()
	return err
}

func (r *release) close() error {
	if r == nil || r.pkg == nil {
		return nil
	}
	return r.pkg.Close()
}

// hash works out the sums that are not known yet, which are of files on disk.
func (r *release) hash(ctx context.Context, progress Progress, stage string) error {
	files := slices.DeleteFunc(regular(r.files), func(f *scan.File) bool { return f.Sum != nil })
	if len(files) == 0 {
		return nil
	}
	advance := progress.start(stage, sizeOf(files))
	return parallel.Each(ctx, len(files), func(ctx context.Context, i int) (err error) {
		files[i].Sum, err = sumOfFile(ctx, files[i].Disk)
		advance(files[i].Size)
		return err
	})
}

func sumOfFile(ctx context.Context, path string) (manifest.Sum, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return sumOf(ctx, f)
}

func sumOf(ctx context.Context, r io.Reader) (manifest.Sum, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, interruptible{ctx, r})
	return hash.Sum(nil), err
}

// cache keeps the contents of shipped files in a scratch folder, each once.
type cache struct {
	dir      string
	progress Progress
	paths    map[string]string
	count    int
}

// fetch gives each of these files of r a Disk.
func (c *cache) fetch(ctx context.Context, r *release, files []*scan.File) error {
	const perFolder = 256
	var items []payload.Item
	var paths []string
	var size int64
	for _, f := range files {
		if f.Disk == "" {
			f.Disk = c.paths[string(f.Sum)]
		}
		if f.Disk == "" {
			f.Disk = filepath.Join(c.dir, strconv.Itoa(c.count/perFolder), strconv.Itoa(c.count))
			if c.count%perFolder == 0 {
				if err := os.MkdirAll(filepath.Dir(f.Disk), 0o700); err != nil {
					return err
				}
			}
			c.count++
			items, paths, size = append(items, payload.Item{File: &f.File, Extents: f.Extents}), append(paths, f.Disk), size+f.Size
		}
		c.paths[string(f.Sum)] = f.Disk
	}
	if len(items) == 0 {
		return nil
	}
	return r.pkg.Write(ctx, payload.Request{
		Items:    items,
		Progress: c.progress.start("Unpacking "+filepath.Base(r.pkg.Path), size),
		Sink: func(i int, _ bool) (payload.Output, error) {
			f, err := os.OpenFile(paths[i], os.O_WRONLY|os.O_CREATE, 0o600)
			return scratchFile{f}, err
		},
	})
}

type scratchFile struct{ *os.File }

func (f scratchFile) Finish() error { return f.Close() }

// find returns the release's file with that key, or nil.
func (r *release) find(key manifest.Key) *scan.File {
	if i := slices.IndexFunc(r.at(key.Path), func(f scan.File) bool { return f.Component == key.Component }); i >= 0 {
		return &r.at(key.Path)[i]
	}
	return nil
}

// at returns the files that the release's components have at path.
func (r *release) at(path string) []scan.File {
	first, _ := slices.BinarySearchFunc(r.files, path, func(f scan.File, path string) int { return strings.Compare(f.Path, path) })
	last := first
	for last < len(r.files) && r.files[last].Path == path {
		last++
	}
	return r.files[first:last]
}
