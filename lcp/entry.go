package lcp

import (
	"bufio"
	"fmt"
	"strconv"
	"time"
)

// Operation says what extracting an entry does.
type Operation uint8

// The operations. A base pack has only Create.
const (
	Create Operation = iota
	Modify
	Delete
)

func (o Operation) String() string { return nameOf(uint8(o), "create", "modify", "delete") }

// Method says how an entry's content is compressed.
type Method uint8

// The methods. Deflate is raw, without a zlib or gzip wrapper. A Zstd entry
// may hold several frames.
const (
	None Method = iota
	Deflate
	Zstd
)

func (m Method) String() string { return nameOf(uint8(m), "none", "deflate", "zstd") }

func nameOf(value uint8, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return strconv.Itoa(int(value))
}

// Bits of Entry.Attributes, which holds Win32 file attributes.
const (
	AttrReadOnly uint32 = 0x01
	AttrHidden   uint32 = 0x02
	AttrArchive  uint32 = 0x20
)

// Entry describes one file of a pack.
type Entry struct {
	// Path is relative, with forward slashes. See CheckPath.
	Path       string
	Op         Operation
	Method     Method
	Attributes uint32
	// ModTime is kept to 100 ns.
	ModTime time.Time
	// Size and CRC32 describe the content; StoredSize, its bytes in the pack.
	Size       int64
	StoredSize int64
	CRC32      uint32
}

const (
	// Entry headers and directory rows are a path's length, the path, and a
	// tail of fixed size.
	pathLengthSize = 4
	entryTailSize  = 34
	rowTailSize    = 29

	ticksPerSecond = 10_000_000
	// epochSeconds lie between the year 1, where ticks start, and 1970.
	epochSeconds = 62_135_596_800
	// maxSize keeps sums of sizes and offsets far from overflow.
	maxSize = 1 << 50
	// maxRatio is the best that any method does: 4 bytes of zstd fill 128 KiB.
	maxRatio = 32 << 10
)

func entryHeaderSize(path string) int { return pathLengthSize + len(path) + entryTailSize }

func (e *Entry) check() error {
	if err := checkRow(e.Path, e.Op, e.Size, e.StoredSize); err != nil {
		return err
	}
	switch {
	case e.Method > Zstd:
		return fmt.Errorf("%s: %w compression method %d", e.Path, ErrUnsupported, e.Method)
	case e.Method == None && e.Op != Delete && e.Size != e.StoredSize:
		return fmt.Errorf("%s: it is not compressed, yet stores %d bytes for %d", e.Path, e.StoredSize, e.Size)
	}
	return nil
}

// checkRow checks the fields that an entry header and its directory row share.
func checkRow(path string, op Operation, size, stored int64) error {
	if err := CheckPath(path); err != nil {
		return err
	}
	switch {
	case op > Delete:
		return fmt.Errorf("%s: %w operation %d", path, ErrUnsupported, op)
	case uint64(size) > maxSize || uint64(stored) > maxSize || op != Delete && size/maxRatio > stored:
		return fmt.Errorf("%s: impossible size: %d bytes stored as %d", path, uint64(size), uint64(stored))
	case op == Delete && stored != 0:
		return fmt.Errorf("%s: a Delete entry carries data", path)
	}
	return nil
}

func appendPath(b []byte, path string) []byte {
	return append(le.AppendUint32(b, uint32(len(path))), path...)
}

func (e *Entry) appendHeader(b []byte) []byte {
	ticks := (e.ModTime.Unix()+epochSeconds)*ticksPerSecond + int64(e.ModTime.Nanosecond()/100)
	b = append(appendPath(b, e.Path), byte(e.Op), byte(e.Method))
	b = le.AppendUint32(b, e.Attributes)
	b = le.AppendUint64(b, uint64(ticks))
	return e.appendSizes(b)
}

func (e *Entry) appendRow(b []byte, offset int64) []byte {
	b = append(appendPath(b, e.Path), byte(e.Op))
	return e.appendSizes(le.AppendUint64(b, uint64(offset)))
}

func (e *Entry) appendSizes(b []byte) []byte {
	b = le.AppendUint64(b, uint64(e.Size))
	b = le.AppendUint64(b, uint64(e.StoredSize))
	return le.AppendUint32(b, e.CRC32)
}

func decodeEntry(path string, tail []byte) (Entry, error) {
	ticks := int64(le.Uint64(tail[6:]))
	e := Entry{
		Path:       path,
		Op:         Operation(tail[0]),
		Method:     Method(tail[1]),
		Attributes: le.Uint32(tail[2:]),
		ModTime:    time.Unix(ticks/ticksPerSecond-epochSeconds, ticks%ticksPerSecond*100).UTC(),
		Size:       int64(le.Uint64(tail[14:])),
		StoredSize: int64(le.Uint64(tail[22:])),
		CRC32:      le.Uint32(tail[30:]),
	}
	if err := e.check(); err != nil {
		return Entry{}, damage{err}
	}
	return e, nil
}

// minRecordBuffer is the smallest buffer that nextRecord works with.
const minRecordBuffer = pathLengthSize + MaxPathLength + entryTailSize

// nextRecord consumes an entry header or a directory row. The bytes that it
// returns are valid until the next use of r.
func nextRecord(r *bufio.Reader, tailSize int, where string) (path string, record []byte, err error) {
	b, err := r.Peek(pathLengthSize)
	if err != nil {
		return "", nil, cutShort(err, where)
	}
	length := le.Uint32(b)
	if length > MaxPathLength {
		return "", nil, damaged("%s claims a path of %d bytes, and the limit is %d", where, length, MaxPathLength)
	}
	end := pathLengthSize + int(length)
	if b, err = r.Peek(end + tailSize); err != nil {
		return "", nil, cutShort(err, where)
	}
	_, err = r.Discard(len(b))
	return string(b[pathLengthSize:end]), b, err
}

func nextEntry(r *bufio.Reader) (Entry, []byte, error) {
	path, record, err := nextRecord(r, entryTailSize, "an entry header")
	if err != nil {
		return Entry{}, nil, err
	}
	e, err := decodeEntry(path, record[len(record)-entryTailSize:])
	return e, record, err
}
