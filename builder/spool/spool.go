// Package spool holds compressed entries on disk until their pack can be
// written. A pack starts with its entry count and its manifest, which are known
// only when all else is done.
package spool

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/stubsmith/stubsmith/builder/block"
	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Spool is a scratch file of entries' data. It is not safe for concurrent use.
type Spool struct {
	file   *os.File
	buffer *bufio.Writer
	size   int64
}

// Entry is an entry whose stored bytes are in a spool.
type Entry struct {
	lcp.Entry
	Offset int64
}

// New makes a spool in dir. The caller must Close it.
func New(dir string) (*Spool, error) {
	file, err := os.CreateTemp(dir, "spool-")
	if err != nil {
		return nil, err
	}
	return &Spool{file: file, buffer: bufio.NewWriterSize(file, 1<<20)}, nil
}

// Append adds data, and returns its offset.
func (s *Spool) Append(data []byte) (offset int64, err error) {
	offset = s.size
	s.size += int64(len(data))
	_, err = s.buffer.Write(data)
	return offset, err
}

// Add adds an entry that is whole in memory.
func (s *Spool) Add(path string, e block.Entry) (Entry, error) {
	entry := Entry{Entry: lcp.Entry{Path: path, Attributes: lcp.AttrArchive, Size: e.Size, StoredSize: int64(len(e.Stored)), CRC32: e.CRC}}
	if e.Compressed {
		entry.Method = lcp.Zstd
	}
	var err error
	entry.Offset, err = s.Append(e.Stored)
	return entry, err
}

// AddManifest adds a manifest's entry, and also returns its SHA-256.
func (s *Spool) AddManifest(m *manifest.Manifest, level block.Level) (Entry, manifest.Sum, error) {
	var text bytes.Buffer
	if err := m.Encode(&text); err != nil {
		return Entry{}, nil, err
	}
	if text.Len() > manifest.MaxSize {
		return Entry{}, nil, fmt.Errorf("the list of files takes %d bytes, and may take %d", text.Len(), manifest.MaxSize)
	}
	// Frames of this size let a reader stream a long manifest in little memory.
	compressed, err := block.Compress(level, slices.Collect(slices.Chunk(text.Bytes(), 4<<20))...)
	if err != nil {
		return Entry{}, nil, err
	}
	entry, err := s.Add(manifest.Name, compressed)
	entry.ModTime = time.Unix(0, 0)
	return entry, manifest.SumOf(text.Bytes()), err
}

// WritePack writes a pack of these entries to w. It sets the header's count.
func (s *Spool) WritePack(ctx context.Context, w io.Writer, header lcp.Header, entries []Entry) error {
	if err := s.buffer.Flush(); err != nil {
		return err
	}
	header.EntryCount = len(entries)
	buffered := bufio.NewWriterSize(w, 1<<20)
	pack, err := lcp.NewWriter(buffered, header)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if err := errors.Join(ctx.Err(), pack.AddRaw(e.Entry, io.NewSectionReader(s.file, e.Offset, e.StoredSize))); err != nil {
			return err
		}
	}
	if err := pack.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// Close deletes the spool.
func (s *Spool) Close() error { return errors.Join(s.file.Close(), os.Remove(s.file.Name())) }
