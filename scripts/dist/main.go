// Dist writes the release archives: builders that carry every stub, and so need
// no Go. The same source, version and Go release give the same bytes.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
)

// A platform is where a builder runs.
type platform struct{ os, arch string }

func platforms() []platform {
	return []platform{
		{"linux", "amd64"}, {"linux", "arm64"},
		{"darwin", "amd64"}, {"darwin", "arm64"},
		{"windows", "amd64"}, {"windows", "arm64"},
	}
}

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "the release's version")
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	if err := dist(context.Background(), *version, *out, platforms()); err != nil {
		log.Fatal("dist: ", err)
	}
}

// dist writes an archive for each platform into out, and then their checksums.
func dist(ctx context.Context, version, out string, platforms []platform) (err error) {
	if !regexp.MustCompile(`^[\w.+-]+$`).MatchString(version) {
		return fmt.Errorf("the version %q must be letters, digits and any of . _ + -", version)
	}
	work, err := os.MkdirTemp("", "stubsmith-dist-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work)) }()
	r, err := newRelease(ctx, version, work)
	if err != nil {
		return err
	}
	var sums []byte
	for _, p := range platforms {
		name, data, err := r.archive(p)
		if err != nil {
			return err
		}
		if err := write(out, name, data); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), name)
	}
	return write(out, "SHA256SUMS", sums)
}

func write(dir, name string, data []byte) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	log.Print(filepath.Join(dir, name))
	return os.WriteFile(filepath.Join(dir, name), data, 0o644)
}
