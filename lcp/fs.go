package lcp

import (
	"io"
	"io/fs"
	"path"
	"sort"
	"time"
)

// FS returns the pack as a read-only file system. Folders are implied by the
// paths, and Delete entries are left out.
func (r *Reader) FS() fs.FS {
	tree := fileTree{".": {name: "."}}
	for _, f := range r.Files {
		if f.Op != Delete && r.Lookup(f.Path) == f {
			tree.node(f.Path).file = f
		}
	}
	for _, n := range tree {
		sort.Slice(n.children, func(i, j int) bool { return n.children[i].Name() < n.children[j].Name() })
	}
	return tree
}

// fileTree maps each path to its node.
type fileTree map[string]*node

// node returns the node at name, adding it and its folders as needed.
func (t fileTree) node(name string) *node {
	n := t[name]
	if n == nil {
		n = &node{name: path.Base(name)}
		parent := t.node(path.Dir(name))
		t[name], parent.children = n, append(parent.children, n)
	}
	return n
}

func (t fileTree) Open(name string) (fs.File, error) {
	n := t[name]
	switch {
	case !fs.ValidPath(name):
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	case n == nil:
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	case n.IsDir():
		return &openFolder{node: n, unread: n.children}, nil
	case len(n.children) > 0:
		return nil, damaged("%s is both a file and a folder", name)
	}
	content, err := n.file.Open()
	if err != nil {
		return nil, err
	}
	return openFile{content, n}, nil
}

// node is a file or a folder, and an fs.DirEntry.
type node struct {
	name     string
	file     *File
	children []fs.DirEntry
}

func (n *node) Name() string      { return n.name }
func (n *node) IsDir() bool       { return n.file == nil }
func (n *node) Type() fs.FileMode { return info{node: n}.Mode().Type() }

func (n *node) Info() (fs.FileInfo, error) {
	if n.IsDir() {
		return info{node: n}, nil
	}
	e, err := n.file.Entry()
	if err != nil {
		return nil, err
	}
	return info{n, e}, nil
}

// info is an fs.FileInfo whose Sys is the Entry.
type info struct {
	*node
	entry Entry
}

func (i info) Size() int64        { return i.entry.Size }
func (i info) ModTime() time.Time { return i.entry.ModTime }
func (i info) Sys() any           { return i.entry }

func (i info) Mode() fs.FileMode {
	switch {
	case i.IsDir():
		return fs.ModeDir | 0o755
	case i.entry.Attributes&AttrReadOnly != 0:
		return 0o444
	}
	return 0o644
}

type openFile struct {
	io.ReadCloser
	node *node
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.node.Info() }

type openFolder struct {
	node   *node
	unread []fs.DirEntry
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.node.Info() }
func (f *openFolder) Close() error               { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.node.name, Err: fs.ErrInvalid}
}

func (f *openFolder) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(f.unread) {
		count = len(f.unread)
	}
	batch := append([]fs.DirEntry(nil), f.unread[:count]...)
	f.unread = f.unread[count:]
	return batch, nil
}
