package builder

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/builder/scan"
	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// earlierOutputs returns the installer at output, the app's other installers and
// patches beside it, and all their sidecars.
func earlierOutputs(output, id string) (paths []string) {
	const smallestStub = 1 << 20
	if locatorOf(output) != nil {
		paths = append(sidecarsOf(output), output)
	}
	entries, _ := os.ReadDir(filepath.Dir(output)) // the folder may not exist yet
	for _, entry := range entries {
		path := filepath.Join(filepath.Dir(output), entry.Name())
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() >= smallestStub && installs(path, id) {
			paths = slices.Concat(paths, []string{path}, partsOf(path))
		}
	}
	return paths
}

func installs(path, id string) bool {
	pkg, err := payload.OpenInstaller(path)
	if err != nil {
		return false
	}
	defer pkg.Close()
	return strings.EqualFold(pkg.App.ID, id)
}

// withoutOutputFolders drops the folders that hold nothing but the output, which
// an earlier run has made. files are sorted by path.
func withoutOutputFolders(files []scan.File, output string) []scan.File {
	dir, err := scan.RealPath(filepath.Dir(output))
	for err == nil {
		i := slices.IndexFunc(files, func(f scan.File) bool { return f.Kind == manifest.Folder && f.Disk == dir })
		if i < 0 || slices.ContainsFunc(files[i:], func(f scan.File) bool { return manifest.Parent(f.Path) == files[i].Path }) {
			break
		}
		files, dir = slices.Delete(files, i, i+1), filepath.Dir(dir)
	}
	return files
}
