// Package xpacktest makes PatchForge exes for tests. It checks nothing, so it
// makes bad ones as readily as good ones.
package xpacktest

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// ExeName is the name of the exe in every Release.
const ExeName = "game.exe"

// stubSize is the length of the blank that stands in for PatchForge's stub.
const stubSize = 256

var le = binary.LittleEndian

// Meta is an exe's JSON metadata.
type Meta map[string]any

// Release is an exe and its sidecars, by file name.
type Release map[string][]byte

// Save writes the release to a new folder and returns the exe's path.
func (r Release) Save(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range r {
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o666))
	}
	return filepath.Join(dir, ExeName)
}

// File is a file of an installer. Component 0 is the base.
type File struct {
	Path, Content string
	Component     uint32
}

// Component is an optional part. Its index is its place in the list, from 1.
type Component struct {
	Label, Group string
	Default      bool
	Requires     []int
	// Sidecar, if set, names the file that holds its stream.
	Sidecar string
}

// Setup describes an XPACK01 installer.
type Setup struct {
	// XZ chooses that codec over zstd.
	XZ         bool
	Files      []File
	Components []Component
	// Parts, if not zero, puts the data in that many .bin files.
	Parts int
	// Edit, if set, changes the data before its checksums are taken.
	Edit func(blob []byte) []byte
	// Meta overrides the metadata.
	Meta Meta
}

// Build returns the installer, of "Sample Game" 1.0.
func (s Setup) Build(t testing.TB) Release {
	t.Helper()
	r, meta := Release{}, Meta{"version": "1.0", "codec": "zstd"}
	if s.XZ {
		meta["codec"] = "lzma"
	}
	blob, streams := s.table()
	blob = append(blob, s.streams(t, streams, r, meta)...)
	if s.Edit != nil {
		blob = s.Edit(blob)
	}
	embedded := s.place(blob, r, meta)
	maps.Copy(meta, s.Meta)
	r[ExeName] = exe(t, embedded, meta, "XPACK01\x00")
	return r
}

func (s Setup) table() (table []byte, streams [][]byte) {
	table, streams = le.AppendUint32(nil, uint32(len(s.Files))), make([][]byte, len(s.Components)+1)
	for _, f := range s.Files {
		table = append(le.AppendUint16(table, uint16(len(f.Path))), f.Path...)
		table = le.AppendUint64(le.AppendUint64(table, uint64(len(streams[f.Component]))), uint64(len(f.Content)))
		table = le.AppendUint32(le.AppendUint32(table, f.Component), crc32.ChecksumIEEE([]byte(f.Content)))
		streams[f.Component] = append(streams[f.Component], f.Content...)
	}
	return table, streams
}

func (s Setup) streams(t testing.TB, streams [][]byte, r Release, meta Meta) []byte {
	var components []Meta
	names, offsets, sizes := map[int]string{}, map[int]int{}, map[int]int{}
	out := le.AppendUint32(nil, uint32(len(streams)))
	for i, stream := range streams {
		stream = s.compress(t, stream)
		if i > 0 {
			c := s.Components[i-1]
			components = append(components, Meta{"index": i, "label": c.Label, "group": c.Group, "default_checked": c.Default, "requires": c.Requires})
			if c.Sidecar != "" {
				names[i], offsets[i], sizes[i] = c.Sidecar, len(r[c.Sidecar]), len(stream)
				r[c.Sidecar], stream = append(r[c.Sidecar], stream...), nil
			}
		}
		out = append(le.AppendUint64(le.AppendUint32(out, uint32(i)), uint64(len(stream))), stream...)
	}
	maps.Copy(meta, Meta{"components": components, "external_components": names, "external_offsets": offsets, "external_csizes": sizes})
	return out
}

func (s Setup) compress(t testing.TB, data []byte) []byte {
	if !s.XZ {
		return zstd.EncodeTo(nil, data)
	}
	var out bytes.Buffer
	w, err := xz.WriterConfig{DictCap: 1 << 16}.NewWriter(&out)
	must(t, err)
	_, err = w.Write(data)
	must(t, err)
	must(t, w.Close())
	return out.Bytes()
}

// place puts the blob in sidecars, or returns it for the exe.
func (s Setup) place(blob []byte, r Release, meta Meta) []byte {
	meta["pack_data_size"] = len(blob)
	if s.Parts == 0 {
		meta["pack_data_offset"], meta["bin_part_crcs"] = stubSize, []uint32{crc32.ChecksumIEEE(blob)}
		return blob
	}
	var crcs []uint32
	for part := range slices.Chunk(blob, (len(blob)+s.Parts-1)/s.Parts) {
		name := "base.bin"
		if crcs = append(crcs, crc32.ChecksumIEEE(part)); s.Parts > 1 {
			name += fmt.Sprintf(".%03d", len(crcs))
		}
		r[name] = part
	}
	maps.Copy(meta, Meta{"bin_file": "base.bin", "bin_parts": len(crcs), "bin_part_crcs": crcs})
	return nil
}

// The operations of a PFMD container.
const (
	Delete byte = iota
	Modify
	Create
)

// Change is an entry of a PFMD container.
type Change struct {
	Op         byte
	Path, Data string
}

// Container returns a PFMD container of version 2.
func Container(changes ...Change) string {
	out := le.AppendUint32([]byte("PFMD\x02"), uint32(len(changes)))
	for _, c := range changes {
		out = append(le.AppendUint16(append(out, c.Op), uint16(len(c.Path))), c.Path...)
		out = append(le.AppendUint64(out, uint64(len(c.Data))), c.Data...)
	}
	return string(out)
}

// Patch describes an XPATCH01 patch.
type Patch struct {
	Data   string
	Extras []File
	// Meta overrides the metadata.
	Meta Meta
}

// Build returns the patch, to "Sample Game" 1.1. Its engine is JojoDiff, and
// its checksums are by MD5, unless Meta says otherwise.
func (p Patch) Build(t testing.TB) Release {
	t.Helper()
	body := []byte(p.Data)
	var extras []Meta
	for _, f := range p.Extras {
		extras = append(extras, Meta{"dest": f.Path, "offset": stubSize + len(body), "size": len(f.Content)})
		body = append(body, f.Content...)
	}
	meta := Meta{
		"version": "1.1", "engine": "jojodiff", "verify_method": "md5", "extra_files": extras,
		"patch_data_offset": stubSize, "patch_data_size": len(p.Data),
	}
	maps.Copy(meta, p.Meta)
	return Release{ExeName: exe(t, body, meta, "XPATCH01")}
}

func exe(t testing.TB, body []byte, meta Meta, magic string) []byte {
	all := Meta{"app_name": "Sample Game"}
	maps.Copy(all, meta)
	text, err := json.Marshal(all)
	must(t, err)
	return slices.Concat([]byte("MZ"), make([]byte, stubSize-2), body, text, le.AppendUint32(nil, uint32(len(text))), []byte(magic))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
