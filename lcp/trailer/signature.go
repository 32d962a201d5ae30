package trailer

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// Authenticode changes two fields of a PE file's header: its checksum, and the
// directory entry (offset, then size) of its certificate table.
const (
	checksumSize = 4
	entrySize    = 8
)

// signedFields returns the offsets of those two fields. ok is false for any
// file but a PE file.
func signedFields(r io.ReaderAt) (checksum, entry int64, ok bool) {
	var dos [64]byte
	if _, err := r.ReadAt(dos[:], 0); err != nil || string(dos[:2]) != "MZ" {
		return 0, 0, false
	}
	const optionalHeader, pe32Plus = 24, 0x20b
	start := int64(binary.LittleEndian.Uint32(dos[0x3c:]))
	var pe [optionalHeader + 152]byte
	if _, err := r.ReadAt(pe[:], start); err != nil || string(pe[:4]) != "PE\x00\x00" {
		return 0, 0, false
	}
	start += optionalHeader
	if binary.LittleEndian.Uint16(pe[optionalHeader:]) == pe32Plus {
		return start + 64, start + 144, true
	}
	return start + 64, start + 128, true
}

// unsignedSize returns where a file's certificate table starts, or its size if
// it has no whole one.
func unsignedSize(r io.ReaderAt, size int64) int64 {
	_, at, ok := signedFields(r)
	if !ok {
		return size
	}
	var entry [entrySize]byte
	_, err := r.ReadAt(entry[:], at)
	offset, length := int64(binary.LittleEndian.Uint32(entry[:])), int64(binary.LittleEndian.Uint32(entry[4:]))
	if err != nil || length == 0 || offset+length > size {
		return size
	}
	return offset
}

// Signed reports whether a file carries an Authenticode signature.
func Signed(r io.ReaderAt, size int64) bool { return unsignedSize(r, size) < size }

// Describe returns what an installer must carry to rebuild finished, which is
// the stamped stub itself or a signed copy of it.
func Describe(stub, finished []byte) (*manifest.Uninstaller, error) {
	u := &manifest.Uninstaller{Size: int64(len(stub)), Sum: manifest.SumOf(finished)}
	if checksum, entry, ok := signedFields(bytes.NewReader(finished)); ok && len(finished) > len(stub) {
		u.Signature = &manifest.Signature{
			Header: slices.Concat(finished[checksum:][:checksumSize], finished[entry:][:entrySize]),
			Tail:   finished[len(stub):],
		}
	}
	if _, err := Uninstaller(bytes.NewReader(stub), u); err != nil {
		return nil, errors.New("signing changed more of the program than its signature")
	}
	return u, nil
}

// maxStub is far above the size of any stub with its icon.
const maxStub = 64 << 20

// Uninstaller cuts the uninstaller from the start of an exe, and swaps the
// exe's signature, if any, for its own, if any.
func Uninstaller(exe io.ReaderAt, u *manifest.Uninstaller) ([]byte, error) {
	damaged := errors.New("its program code does not match its checksum")
	if u == nil || u.Size <= 0 || u.Size > maxStub {
		return nil, damaged
	}
	program := make([]byte, u.Size)
	if _, err := exe.ReadAt(program, 0); err != nil {
		return nil, err
	}
	if checksum, entry, ok := signedFields(bytes.NewReader(program)); ok {
		var header [checksumSize + entrySize]byte
		if u.Signature != nil {
			copy(header[:], u.Signature.Header)
			program = append(program, u.Signature.Tail...)
		}
		copy(program[checksum:], header[:checksumSize])
		copy(program[entry:], header[checksumSize:])
	}
	if !bytes.Equal(manifest.SumOf(program), u.Sum) {
		return nil, damaged
	}
	return program, nil
}
