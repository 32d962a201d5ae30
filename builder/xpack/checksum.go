package xpack

import (
	"bufio"
	"context"
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"strconv"
	"strings"

	"github.com/stubsmith/stubsmith/lcp"
)

// digest works out a checksum in the form that a patch's metadata uses.
type digest struct {
	// hash is nil for the method "filesize".
	hash hash.Hash
	size int64
}

func newDigest(method string) *digest {
	switch method {
	case "md5":
		return &digest{hash: md5.New()}
	case "crc32c":
		return &digest{hash: crc32.New(crc32.MakeTable(crc32.Castagnoli))}
	}
	return &digest{}
}

func (d *digest) Write(p []byte) (int, error) {
	d.size += int64(len(p))
	if d.hash == nil {
		return len(p), nil
	}
	return d.hash.Write(p)
}

func (d *digest) String() string {
	if d.hash == nil {
		return strconv.FormatInt(d.size, 10)
	}
	return hex.EncodeToString(d.hash.Sum(nil))
}

func (p *Patch) readSums() (err error) {
	m := &p.exe.meta
	known := m.VerifyMethod == "filesize" || newDigest(m.VerifyMethod).hash != nil
	if !known && m.OldSums+m.NewSums+m.OldSum+m.NewSum != "" {
		return fmt.Errorf("%w verify_method %q", lcp.ErrUnsupported, m.VerifyMethod)
	}
	if p.oldSums, err = parseSums(m.OldSums); err != nil {
		return err
	}
	p.newSums, err = parseSums(m.NewSums)
	return err
}

// parseSums reads "path|value;path|value". A path may hold a semicolon.
func parseSums(list string) (map[string]string, error) {
	sums := map[string]string{}
	for list != "" {
		path, rest, found := strings.Cut(list, "|")
		if err := lcp.CheckPath(path); err != nil {
			return nil, err
		}
		if sums[path], list, _ = strings.Cut(rest, ";"); !found || sums[path] == "" {
			return nil, fmt.Errorf("its list of checksums has no value for %q", path)
		}
	}
	return sums, nil
}

// sumsOf returns the checksums of c before and after, each "" if not stated.
func (p *Patch) sumsOf(c Change) (before, after string) {
	if c.data == p.data {
		return sole(p.oldSums, p.exe.meta.OldSum), sole(p.newSums, p.exe.meta.NewSum)
	}
	if c.extra {
		return "", ""
	}
	return p.oldSums[c.Path], p.newSums[c.Path]
}

// sole returns the one value in sums, if it has just one.
func sole(sums map[string]string, otherwise string) string {
	if len(sums) == 1 {
		for _, sum := range sums {
			return sum
		}
	}
	return otherwise
}

// CheckOld compares the file that c changes with its source checksum.
func (p *Patch) CheckOld(ctx context.Context, c Change, old *io.SectionReader) error {
	before, after := p.sumsOf(c)
	if before == "" {
		return nil
	}
	d := newDigest(p.VerifyMethod)
	if _, err := io.Copy(d, cancellable{ctx, fresh(old)}); err != nil {
		return err
	}
	switch found := d.String(); {
	case strings.EqualFold(found, before):
		return nil
	case strings.EqualFold(found, after):
		return fmt.Errorf("%s is patched already", c.Path)
	default:
		return fmt.Errorf("%s is not the file that the patch was made for: its %s is %s, not %s", c.Path, p.VerifyMethod, found, before)
	}
}

// Write writes the file that c makes to w, and then checks its checksum. Only
// a Modify needs old.
func (p *Patch) Write(ctx context.Context, w io.Writer, c Change, old *io.SectionReader) (err error) {
	d := newDigest(p.VerifyMethod)
	out := bufio.NewWriterSize(io.MultiWriter(w, d), 64<<10)
	data := cancellable{ctx, fresh(c.data)}
	if c.Op == lcp.Modify {
		err = decodeJojo(data, jojoWriter{old, out})
	} else {
		_, err = io.CopyN(out, data, c.StoredSize)
	}
	if err == nil {
		err = out.Flush()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	if _, want := p.sumsOf(c); want != "" && !strings.EqualFold(d.String(), want) {
		return fmt.Errorf("%s: %w: the result's %s is %s, not %s", c.Path, lcp.ErrChecksum, p.VerifyMethod, d, want)
	}
	return nil
}
