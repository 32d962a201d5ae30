package xpack

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

type patchMetadata struct {
	Engine      string `json:"engine"`
	PatchOffset int64  `json:"patch_data_offset"`
	PatchSize   int64  `json:"patch_data_size"`
	Removed     int    `json:"files_removed"`
	Extras      []struct {
		Dest   string `json:"dest"`
		Offset int64  `json:"offset"`
		Size   int64  `json:"size"`
	} `json:"extra_files"`

	VerifyMethod string `json:"verify_method"`
	OldSums      string `json:"source_checksums"`
	NewSums      string `json:"checksums"`
	// A patch of a single file may have these in place of the lists.
	OldSum string `json:"orig_checksum"`
	NewSum string `json:"new_checksum"`
}

// Form says what a patch's data is.
type Form string

// The forms of patch data.
const (
	// Container is PFMD version 2: JojoDiff patches for a folder.
	Container Form = "pfmd"
	// SingleFile is one JojoDiff patch, for a file that it does not name.
	SingleFile Form = "single-file"
	// Opaque is another engine's own container, which only that engine applies.
	Opaque Form = "opaque"
)

// Patch is the content of an XPATCH01 patch.
type Patch struct {
	// Engine is "jojodiff" or "hdiffpatch".
	Engine string
	Form   Form
	// VerifyMethod is "md5", "crc32c", "filesize" or "".
	VerifyMethod string
	// Changes of an Opaque patch come from its checksums: they have no sizes,
	// and leave out the files that are deleted.
	Changes []Change
	// Deleted counts the files that the patch removes.
	Deleted int
	// Extras are written after the changes.
	Extras []Change

	exe              *Exe
	data             *io.SectionReader
	oldSums, newSums map[string]string
}

// Change is a file that a patch writes or deletes.
type Change struct {
	Path string
	Op   lcp.Operation
	// StoredSize is what the change takes up in the patch.
	StoredSize int64
	data       *io.SectionReader
	extra      bool
}

const containerMagic = "PFMD"

func readPatch(x *Exe) (p *Patch, err error) {
	m := &x.meta
	p = &Patch{Engine: m.Engine, Form: Opaque, VerifyMethod: m.VerifyMethod, Deleted: m.Removed, exe: x}
	if p.Deleted < 0 || p.Deleted > manifest.MaxFiles {
		return nil, fmt.Errorf("it claims to remove %d files", p.Deleted)
	}
	if p.data, err = span(x.body, m.PatchOffset, m.PatchSize, "its patch data"); err != nil {
		return nil, err
	}
	if err := p.readSums(); err != nil {
		return nil, err
	}
	if err := p.readExtras(); err != nil {
		return nil, err
	}
	t := newTable(p.data, "the PFMD container")
	switch {
	case p.Engine != "jojodiff":
		p.listFromSums()
	case string(t.bytes(len(containerMagic))) == containerMagic:
		p.Form, err = Container, p.readContainer(t)
	default:
		p.Form = SingleFile
	}
	return p, err
}

func (p *Patch) readExtras() error {
	var total int64
	for _, extra := range p.exe.meta.Extras {
		// These are typed by hand, often on Windows.
		path := strings.TrimPrefix(strings.ReplaceAll(extra.Dest, `\`, "/"), "./")
		if err := lcp.CheckPath(path); err != nil {
			return err
		}
		data, err := span(p.exe.body, extra.Offset, extra.Size, "the extra file "+path)
		if err != nil {
			return err
		}
		if total += extra.Size; total > p.exe.body.Size() {
			return fmt.Errorf("the extra file %s overlaps another", path)
		}
		p.Extras = append(p.Extras, Change{Path: path, StoredSize: extra.Size, data: data, extra: true})
	}
	return nil
}

func (p *Patch) listFromSums() {
	for _, path := range slices.Sorted(maps.Keys(p.newSums)) {
		c := Change{Path: path}
		if _, existed := p.oldSums[path]; existed {
			c.Op = lcp.Modify
		}
		p.Changes = append(p.Changes, c)
	}
}

func (p *Patch) readContainer(t *table) error {
	const version, smallestRow = 2, 1 + 2 + 1 + 8
	if found := t.uint8(); found != version {
		t.fail("%w PFMD version %d: only version %d is known", lcp.ErrUnsupported, found, version)
	}
	p.Deleted = 0
	seen := map[string]bool{}
	for n := t.count(smallestRow); n > 0 && t.err == nil; n-- {
		c := readChange(t)
		if seen[c.Path] {
			t.fail("%s is listed twice", c.Path)
		}
		if seen[c.Path] = true; c.Op == lcp.Delete {
			p.Deleted++
		}
		p.Changes = append(p.Changes, c)
	}
	for _, path := range slices.Sorted(maps.Keys(p.newSums)) {
		if !seen[path] {
			t.fail("%s has a checksum, but is not in the PFMD container", path)
		}
	}
	return t.finish()
}

func readChange(t *table) Change {
	op := t.uint8()
	c := Change{Path: t.path(), StoredSize: t.size()}
	c.data = t.section(c.StoredSize, c.Path)
	switch op {
	case 0:
		if c.Op = lcp.Delete; c.StoredSize != 0 {
			t.fail("%s is deleted, yet carries data", c.Path)
		}
	case 1:
		c.Op = lcp.Modify
	case 2:
		c.Op = lcp.Create
	default:
		t.fail("%s: %w operation %d", c.Path, lcp.ErrUnsupported, op)
	}
	return c
}

// Data returns the patch data as the engine wrote it.
func (p *Patch) Data() *io.SectionReader { return fresh(p.data) }

// Single returns the change that a SingleFile patch makes to the file at path.
func (p *Patch) Single(path string) Change {
	return Change{Path: path, Op: lcp.Modify, StoredSize: p.data.Size(), data: p.data}
}

// Size returns the size of the file that c makes, or zero if the patch is
// Opaque. For a modified file it reads, and so checks, the instructions.
func (c Change) Size(ctx context.Context) (int64, error) {
	if c.Op != lcp.Modify || c.data == nil {
		return c.StoredSize, nil
	}
	var m jojoMeasure
	if err := decodeJojo(cancellable{ctx, fresh(c.data)}, &m); err != nil {
		return 0, fmt.Errorf("%s: %w", c.Path, err)
	}
	return m.size, nil
}

// Verify checks all that can be checked without the old files: the checksums
// of new files, and that each JojoDiff patch is well formed.
func (p *Patch) Verify(ctx context.Context) error {
	changes := p.Changes
	switch p.Form {
	case Opaque:
		return nil
	case SingleFile:
		changes = []Change{p.Single("the file")}
	}
	for _, c := range changes {
		_, err := c.Size(ctx)
		if err == nil && c.Op == lcp.Create {
			err = p.Write(ctx, io.Discard, c, nil)
		}
		if err != nil {
			return p.exe.wrap(err)
		}
	}
	return nil
}

// Checkable reports whether Verify compares the content of c with a checksum.
func (p *Patch) Checkable(c Change) bool {
	_, after := p.sumsOf(c)
	return p.Form == Container && c.Op == lcp.Create && after != ""
}
