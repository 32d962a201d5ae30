package lcp

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

const (
	// Magic starts and ends every pack.
	Magic = "LCPK"
	// FormatVersion is the one version of the container that is understood.
	FormatVersion = 2
	// MaxVersionLength is the room for a version in the header, in bytes.
	MaxVersionLength = 32
	// MaxEntries is the most entries in one pack.
	MaxEntries = 1 << 24

	headerSize       = 112
	footerSize       = 28
	flagHasDirectory = 1
)

var le = binary.LittleEndian

// ID is a UUID in its usual byte order. A UUID of github.com/google/uuid can be
// assigned to it and from it. That package is not imported here because it
// brings in net, which adds 126 KB to every installer.
type ID = [16]byte

// Header identifies a pack and places it in a chain of patches.
type Header struct {
	ID ID
	// ParentID is zero in a base pack.
	ParentID ID
	Version  string
	// ParentVersion is the version that a patch updates.
	ParentVersion string
	EntryCount    int
	// NoDirectory marks a pack without the index at its end.
	NoDirectory bool
}

// CheckVersion returns an error if a header cannot hold version exactly.
func CheckVersion(version string) error {
	switch {
	case len(version) > MaxVersionLength:
		return fmt.Errorf("version %q is %d bytes long, and a pack has room for %d", version, len(version), MaxVersionLength)
	case !utf8.ValidString(version) || strings.IndexByte(version, 0) >= 0:
		return fmt.Errorf("version %q is not UTF-8 text", version)
	}
	return nil
}

func (h *Header) check() error {
	if h.EntryCount < 0 || h.EntryCount > MaxEntries {
		return fmt.Errorf("a pack holds up to %d entries, not %d", MaxEntries, h.EntryCount)
	}
	if err := CheckVersion(h.Version); err != nil {
		return err
	}
	return CheckVersion(h.ParentVersion)
}

func (h *Header) encode() []byte {
	b := make([]byte, headerSize)
	copy(b, Magic)
	le.PutUint16(b[4:], FormatVersion)
	if !h.NoDirectory {
		le.PutUint16(b[6:], flagHasDirectory)
	}
	le.PutUint64(b[8:], uint64(h.EntryCount))
	*(*ID)(b[16:]) = swapGUID(h.ID[:])
	*(*ID)(b[32:]) = swapGUID(h.ParentID[:])
	copy(b[48:], h.Version)
	copy(b[80:], h.ParentVersion)
	return b
}

// ReadHeader reads the header at the start of a pack, and no further.
func ReadHeader(r io.Reader) (Header, error) {
	b := make([]byte, headerSize)
	n, err := io.ReadFull(r, b)
	switch {
	case err != nil && err != io.EOF && err != io.ErrUnexpectedEOF: //nolint:errorlint // ReadFull returns these bare.
		return Header{}, err
	case bytes.HasPrefix(b[:n], []byte(chunkMagic)):
		return Header{}, damaged("%w: %w", ErrNotPack, ErrLaterChunk)
	case !bytes.HasPrefix(b[:n], []byte(Magic)):
		return Header{}, damage{ErrNotPack}
	case err != nil:
		return Header{}, cutShort(err, "its header")
	}
	return decodeHeader(b)
}

func decodeHeader(b []byte) (Header, error) {
	version, flags, count := le.Uint16(b[4:]), le.Uint16(b[6:]), le.Uint64(b[8:])
	switch {
	case version != FormatVersion:
		return Header{}, damaged("%w LCP format version %d: only version %d is known", ErrUnsupported, version, FormatVersion)
	case flags&^flagHasDirectory != 0:
		return Header{}, damaged("%w pack flags %#04x", ErrUnsupported, flags)
	case count > MaxEntries:
		return Header{}, damaged("the pack claims %d entries, and the limit is %d", count, MaxEntries)
	}
	h := Header{
		ID:            swapGUID(b[16:]),
		ParentID:      swapGUID(b[32:]),
		Version:       strings.TrimRight(string(b[48:80]), "\x00"),
		ParentVersion: strings.TrimRight(string(b[80:112]), "\x00"),
		EntryCount:    int(count),
		NoDirectory:   flags&flagHasDirectory == 0,
	}
	if err := h.check(); err != nil {
		return Header{}, damage{err}
	}
	return h, nil
}

// swapGUID converts, either way, between a UUID's byte order and that of .NET,
// which stores the first three groups little-endian.
func swapGUID(b []byte) ID {
	id := ID{b[3], b[2], b[1], b[0], b[5], b[4], b[7], b[6]}
	copy(id[8:], b[8:16])
	return id
}

type footer struct {
	directoryOffset uint64
	dataCRC         uint32
	directoryCRC    uint32
}

func (f footer) encode(h *Header) []byte {
	b := le.AppendUint64(nil, f.directoryOffset)
	b = le.AppendUint64(b, uint64(h.EntryCount))
	b = le.AppendUint32(b, f.dataCRC)
	b = le.AppendUint32(b, f.directoryCRC)
	return append(b, Magic...)
}

func decodeFooter(b []byte, h *Header) (footer, error) {
	f := footer{le.Uint64(b), le.Uint32(b[16:]), le.Uint32(b[20:])}
	switch count := le.Uint64(b[8:]); {
	case string(b[24:]) != Magic:
		return f, damaged("the pack has no footer: it is cut short or damaged")
	case count != uint64(h.EntryCount):
		return f, damaged("the pack's header counts %d entries and its footer %d", h.EntryCount, count)
	case h.NoDirectory && (f.directoryOffset != 0 || f.directoryCRC != 0):
		return f, damaged("the pack's footer describes a directory that its header denies")
	}
	return f, nil
}

func readFooter(r io.ReaderAt, size int64, h *Header) (footer, error) {
	if size < headerSize+footerSize {
		return footer{}, cutShort(io.EOF, "its footer")
	}
	b := make([]byte, footerSize)
	if err := readAt(r, b, size-footerSize, "its footer"); err != nil {
		return footer{}, err
	}
	return decodeFooter(b, h)
}
