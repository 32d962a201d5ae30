package main

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/stubsmith/stubsmith/builder/stubs"
	"github.com/stubsmith/stubsmith/scripts/internal/shell"
)

// A release holds what the archives of all platforms have in common.
type release struct {
	version    string
	root, work string
	overlay    string
	documents  []member
}

func newRelease(ctx context.Context, version, work string) (*release, error) {
	root, err := shell.Output(exec.Command("go", "list", "-m", "-f", "{{.Dir}}"))
	if err != nil {
		return nil, err
	}
	r := &release{version: version, root: root, work: work, overlay: filepath.Join(work, "overlay.json")}
	if err := r.prepareStubs(ctx); err != nil {
		return nil, err
	}
	notices, err := r.notices()
	if err != nil {
		return nil, err
	}
	r.documents, err = readMembers(os.DirFS(root), "README.md", "CHANGELOG.md", "LICENSE*", "docs/*.*", "docs/*/*.*")
	r.documents = append(r.documents, member{"THIRD-PARTY-NOTICES.txt", 0o644, notices})
	return r, err
}

// prepareStubs compiles the stubs, and writes an overlay through which the go
// command sees them in the source tree. The tree itself stays untouched.
func (r *release) prepareStubs(ctx context.Context) error {
	dir := filepath.Join(r.work, "stubs")
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	if err := stubs.WritePrebuilt(ctx, dir); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	replace := make(map[string]string)
	for _, entry := range entries {
		replace[filepath.Join(r.root, stubs.PrebuiltDir, entry.Name())] = filepath.Join(dir, entry.Name())
	}
	text, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return err
	}
	return os.WriteFile(r.overlay, text, 0o644)
}

// archive returns the file name and the bytes of one platform's archive.
func (r *release) archive(p platform) (name string, data []byte, err error) {
	program, extension, pack := "stubsmith", ".tar.gz", tarGz
	if p.os == "windows" {
		program, extension, pack = "stubsmith.exe", ".zip", zipped
	}
	builder, err := r.compile(p)
	if err != nil {
		return "", nil, err
	}
	folder := "stubsmith-" + r.version + "-" + p.os + "-" + p.arch
	data, err = pack(folder, append([]member{{program, 0o755, builder}}, r.documents...))
	return folder + extension, data, err
}

func (r *release) compile(p platform) ([]byte, error) {
	out := filepath.Join(r.work, "builder")
	_, err := r.goCommand(p, "build", "-o", out, "-tags=dist", "-overlay", r.overlay, "-trimpath", "-buildvcs=false",
		"-ldflags=-s -w -X main.version="+r.version, "./cmd/stubsmith")
	if err != nil {
		return nil, err
	}
	return os.ReadFile(out)
}

// goCommand overrides the user's settings that would change the output.
func (r *release) goCommand(p platform, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir = r.root
	cmd.Env = append(cmd.Environ(), "GOOS="+p.os, "GOARCH="+p.arch,
		"CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOWORK=off")
	return shell.Output(cmd)
}

// readMembers reads the files that match the patterns.
func readMembers(root fs.FS, patterns ...string) ([]member, error) {
	var members []member
	for _, pattern := range patterns {
		names, err := fs.Glob(root, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			data, err := fs.ReadFile(root, name)
			if err != nil {
				return nil, err
			}
			members = append(members, member{name, 0o644, data})
		}
	}
	return members, nil
}
