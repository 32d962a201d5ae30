package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/stubsmith/stubsmith/scripts/internal/shell"
)

// conda is a package of conda-forge, less its metadata.
type conda struct {
	platform, name, version, build string
}

func (c conda) fetch(dir, work string) error {
	cache := filepath.Join(work, "pkgs")
	cmd := exec.Command("micromamba", "create", "--yes", "--quiet", "--no-deps", "--download-only",
		"--root-prefix", work, "--prefix", filepath.Join(work, "env"),
		"--override-channels", "--channel", "conda-forge", "--platform", c.platform,
		c.name+"="+c.version+"="+c.build)
	cmd.Env = append(os.Environ(), "CONDA_PKGS_DIRS="+cache)
	if _, err := shell.Output(cmd); err != nil {
		return err
	}
	unpacked, err := findFolder(cache, c.name+"-"+c.version+"-"+c.build)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(unpacked, "info")); err != nil {
		return err
	}
	return os.Rename(unpacked, dir)
}

// findFolder searches root, because the layout of micromamba's cache depends
// on its version and on the channel's address.
func findFolder(root, name string) (string, error) {
	var found string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == name {
			found = path
			return fs.SkipAll
		}
		return err
	})
	if err == nil && found == "" {
		err = fmt.Errorf("micromamba left no folder %s in %s", name, root)
	}
	return found, err
}

// debian is a package of one Debian release, from this machine's mirror.
type debian struct {
	suite, name string
}

func (d debian) fetch(dir, work string) error {
	if err := d.configureApt(work); err != nil {
		return err
	}
	if err := apt(work, "update", "--error-on=any"); err != nil {
		return err
	}
	if err := apt(work, "download", d.name); err != nil {
		return err
	}
	debs, err := filepath.Glob(filepath.Join(work, "*.deb"))
	if err != nil || len(debs) != 1 {
		return errors.Join(fmt.Errorf("apt-get left %d packages in %s, not one", len(debs), work), err)
	}
	return shell.Run("dpkg", "--extract", debs[0], dir)
}

// configureApt writes sources for the one suite, so that the machine's own
// sources and package lists stay as they are.
func (d debian) configureApt(work string) error {
	mirrors, err := shell.Output(exec.Command("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"))
	if err != nil {
		return err
	}
	mirror, _, _ := strings.Cut(mirrors, "\n")
	if mirror == "" {
		return errors.New("apt knows no Debian mirror: run apt-get update")
	}
	if err := os.MkdirAll(filepath.Join(work, "lists", "partial"), 0o755); err != nil {
		return err
	}
	line := fmt.Sprintf("deb [arch=amd64 target=Packages signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n", mirror, d.suite)
	return os.WriteFile(filepath.Join(work, "sources.list"), []byte(line), 0o644)
}

func apt(work string, args ...string) error {
	cmd := exec.Command("apt-get", append([]string{
		"-o", "Dir::Etc::SourceList=" + filepath.Join(work, "sources.list"),
		"-o", "Dir::Etc::SourceParts=-",
		"-o", "Dir::State::Lists=" + filepath.Join(work, "lists"),
		"-o", "Dir::State::Status=" + os.DevNull,
		"-o", "Dir::Cache=" + work,
	}, args...)...)
	cmd.Dir = work
	_, err := shell.Output(cmd)
	return err
}
