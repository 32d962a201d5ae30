package xpack

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/stubsmith/stubsmith/builder/project"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

const maxComponents = 1000

type setupMetadata struct {
	Codec      string   `json:"codec"`
	Folder     string   `json:"install_subdir"`
	DataOffset int64    `json:"pack_data_offset"`
	DataSize   int64    `json:"pack_data_size"`
	BinFile    string   `json:"bin_file"`
	BinParts   int      `json:"bin_parts"`
	PartCRCs   []uint32 `json:"bin_part_crcs"`
	PartSize   int64    `json:"bin_part_size"`

	Components []struct {
		Index    uint32   `json:"index"`
		Label    string   `json:"label"`
		Group    string   `json:"group"`
		Default  bool     `json:"default_checked"`
		Requires []uint32 `json:"requires"`
	} `json:"components"`
	ExternalNames   map[uint32]string `json:"external_components"`
	ExternalOffsets map[uint32]int64  `json:"external_offsets"`
	ExternalSizes   map[uint32]int64  `json:"external_csizes"`
}

// Setup is the content of an XPACK01 installer.
type Setup struct {
	// Codec is "lzma" or "zstd".
	Codec string
	// Folder is the name of the folder that the installer proposes.
	Folder string
	// Files are in the order in which they are installed: the base, then each
	// component. Of files that share a path, the last selected one stays.
	Files []File
	// Sidecars names the files that belong beside the exe.
	Sidecars []string

	exe   *Exe
	parts []part
	// ids and streams are by component index. The base's id is "".
	ids     map[uint32]string
	streams map[uint32]*io.SectionReader
	// sizes holds the decoded length of each stream, by component id.
	sizes map[string]int64
}

// File is a file of an installer. The format has no times, modes or folders.
type File struct {
	Path string
	// Component is an id in Exe.App.Components, or "" for the base.
	Component string
	Size      int64
	CRC32     uint32

	index  uint32
	offset int64
}

func readSetup(x *Exe) (*Setup, error) {
	m := &x.meta
	s := &Setup{Codec: cmp.Or(m.Codec, "lzma"), Folder: m.Folder, exe: x, streams: map[uint32]*io.SectionReader{}}
	if s.Codec != "lzma" && s.Codec != "zstd" {
		return nil, fmt.Errorf("unknown codec %q: lzma and zstd can be read", s.Codec)
	}
	blob, err := s.openBlob()
	if err != nil {
		return nil, err
	}
	if err := s.readComponents(); err != nil {
		return nil, err
	}
	t := newTable(blob, "the file table")
	s.readFiles(t)
	s.readStreams(t)
	if err := t.finish(); err != nil {
		return nil, err
	}
	return s, s.arrange()
}

func (s *Setup) readComponents() error {
	m, app := &s.exe.meta, &s.exe.App
	if len(m.Components) > maxComponents {
		return fmt.Errorf("it has %d components, and the limit is %d", len(m.Components), maxComponents)
	}
	s.ids = map[uint32]string{0: ""}
	for _, c := range m.Components {
		if _, taken := s.ids[c.Index]; taken {
			return fmt.Errorf("the component index %d is taken twice", c.Index)
		}
		id := project.DeriveID(c.Label)
		for app.Component(id) != nil {
			id += fmt.Sprint("-", c.Index)
		}
		sidecar, external := m.ExternalNames[c.Index]
		if external {
			if err := s.addSidecar(sidecar); err != nil {
				return err
			}
		}
		s.ids[c.Index] = id
		app.Components = append(app.Components, manifest.Component{ID: id, Name: c.Label, Group: c.Group, Default: c.Default, External: external})
	}
	return s.linkComponents()
}

func (s *Setup) linkComponents() error {
	for i, c := range s.exe.meta.Components {
		for _, index := range c.Requires {
			id, known := s.ids[index]
			if !known {
				return fmt.Errorf("the component %q requires the unknown component %d", c.Label, index)
			}
			if own := &s.exe.App.Components[i]; id != "" && !slices.Contains(own.Requires, id) {
				own.Requires = append(own.Requires, id)
			}
		}
	}
	return nil
}

func (s *Setup) readFiles(t *table) {
	const smallestRow = 2 + 1 + 8 + 8 + 4 + 4
	for n := t.count(smallestRow); n > 0 && t.err == nil; n-- {
		f := File{Path: t.path(), offset: t.size(), Size: t.size(), index: t.uint32(), CRC32: t.uint32()}
		var known bool
		if f.Component, known = s.ids[f.index]; !known {
			t.fail("%s belongs to the unknown component %d", f.Path, f.index)
		}
		s.Files = append(s.Files, f)
	}
}

func (s *Setup) readStreams(t *table) {
	const smallestRow = 4 + 8
	for n := t.count(smallestRow); n > 0 && t.err == nil; n-- {
		index, size := t.uint32(), t.size()
		if _, known := s.ids[index]; !known || s.streams[index] != nil {
			t.fail("stream %d is listed twice, or belongs to no component", index)
		}
		s.streams[index] = t.section(size, fmt.Sprint("stream ", index))
	}
}

func streamOrder(a, b File) int {
	return cmp.Or(cmp.Compare(a.index, b.index), cmp.Compare(a.offset, b.offset), cmp.Compare(a.Size, b.Size))
}

// arrange sorts the files as their streams hold them, and sums their sizes.
// They must tile each stream, or a small table could demand a vast decode.
func (s *Setup) arrange() error {
	slices.SortStableFunc(s.Files, streamOrder)
	sizes, seen := map[string]int64{}, map[manifest.Key]bool{}
	for _, f := range s.Files {
		key := manifest.Key{Component: f.Component, Path: f.Path}
		switch {
		case seen[key]:
			return fmt.Errorf("%s is listed twice", f.Path)
		case f.offset != sizes[f.Component]:
			return fmt.Errorf("%s starts at byte %d of its stream, not at %d", f.Path, f.offset, sizes[f.Component])
		}
		seen[key] = true
		sizes[f.Component] += f.Size
	}
	app := &s.exe.App
	s.sizes, app.Size = sizes, sizes[""]
	for i := range app.Components {
		app.Components[i].Size = sizes[app.Components[i].ID]
	}
	return nil
}

// Select returns the ids of the named components and of all that they require.
// A name is an id, a label or an index. Nil stands for the default selection.
func (s *Setup) Select(names []string) ([]string, error) {
	if names == nil {
		return s.exe.App.DefaultSelection(), nil
	}
	ids := slices.Clone(names)
	for i, name := range names {
		for _, c := range s.exe.meta.Components {
			if s.exe.App.Component(ids[i]) == nil && (strings.EqualFold(name, c.Label) || name == strconv.Itoa(int(c.Index))) {
				ids[i] = s.ids[c.Index]
			}
		}
	}
	return s.exe.App.Select(ids)
}

// Installed returns the files that the base and the given components leave in
// a folder. As on Windows, paths that differ only in letter case are one.
func (s *Setup) Installed(components []string) []File {
	var files []File
	at := map[string]int{}
	for _, f := range s.Files {
		if f.Component != "" && !slices.Contains(components, f.Component) {
			continue
		}
		key := s.exe.App.Target.Fold(f.Path)
		if i, taken := at[key]; taken && files[i].Component != f.Component {
			f.Path = files[i].Path
			files[i] = f
			continue
		}
		at[key] = len(files)
		files = append(files, f)
	}
	return files
}
