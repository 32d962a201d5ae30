//go:build !dist

package stubs

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// cached returns the stub that source compiles to. The cache only saves time:
// where there is none, or it cannot be written, each build compiles afresh.
func cached(ctx context.Context, source fs.FS, target manifest.Target) ([]byte, error) {
	entry, noCache := entryPath(source, target)
	if noCache == nil {
		if stub, ok := readEntry(entry); ok {
			return stub, nil
		}
	}
	stub, err := compile(ctx, source, target)
	if err != nil {
		return nil, fmt.Errorf("cannot compile the %s stub: %w", target, err)
	}
	if noCache == nil {
		_ = writeEntry(entry, stub)
	}
	return stub, nil
}

func entryPath(source fs.FS, target manifest.Target) (string, error) {
	dir := os.Getenv("STUBSMITH_CACHE")
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(user, "stubsmith")
	}
	key, err := cacheKey(source, target)
	return filepath.Join(dir, fmt.Sprintf("%s-%x", fileName(target), key[:16])), err
}

// cacheKey hashes all that a stub is made from. The builder's Go version stands
// in for the toolchain's, which would take a process to learn.
func cacheKey(source fs.FS, target manifest.Target) ([]byte, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %s %q %q\n", shortModule, runtime.Version(), buildFlags(target), buildEnv(target))
	err := fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		data, err := fs.ReadFile(source, path)
		fmt.Fprintf(hash, "%q %d\n", path, len(data))
		hash.Write(data)
		return err
	})
	return hash.Sum(nil), err
}

// readEntry reads a cache entry, which is a stub and then its CRC32.
func readEntry(path string) (stub []byte, ok bool) {
	data, err := os.ReadFile(path)
	end := len(data) - crc32.Size
	if err != nil || end <= 0 {
		return nil, false
	}
	return data[:end], crc32.ChecksumIEEE(data[:end]) == binary.LittleEndian.Uint32(data[end:])
}

// writeEntry renames a finished file into place, so builders need no lock.
func writeEntry(path string, stub []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(binary.LittleEndian.AppendUint32(stub, crc32.ChecksumIEEE(stub)))
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
