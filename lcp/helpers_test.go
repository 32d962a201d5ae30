package lcp_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/stubsmith/stubsmith/lcp"
)

const samples = "../testdata/lcp"

// failer is what testing.T, testing.F and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func wantError(t failer, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}

func wantDamage(t failer, err error, text string) {
	t.Helper()
	wantError(t, err, text)
	if !errors.Is(err, lcp.ErrDamaged) {
		t.Fatalf("%v does not match ErrDamaged", err)
	}
}

func sample(t failer, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(samples, name))
	check(t, err)
	return data
}

// item is an entry with its content.
type item struct {
	lcp.Entry
	content string
}

func write(t failer, h lcp.Header, items ...item) []byte {
	t.Helper()
	var out bytes.Buffer
	h.EntryCount = len(items)
	w, err := lcp.NewWriter(&out, h)
	check(t, err)
	for _, it := range items {
		check(t, w.Add(it.Entry, strings.NewReader(it.content)))
	}
	check(t, w.Close())
	return out.Bytes()
}

func open(pack []byte) (*lcp.Reader, error) {
	return lcp.NewReader(bytes.NewReader(pack), int64(len(pack)))
}

// readers are the three ways to read a whole pack with every check made.
var readers = map[string]func(pack []byte) ([]item, error){
	"Open": func(pack []byte) ([]item, error) {
		return readAtRandom(pack, func(f *lcp.File) ([]byte, error) {
			r, err := f.Open()
			if err != nil {
				return nil, err
			}
			defer r.Close()
			return io.ReadAll(r)
		})
	},
	"ReadAll": func(pack []byte) ([]item, error) {
		return readAtRandom(pack, func(f *lcp.File) ([]byte, error) { return f.ReadAll(nil) })
	},
	"Stream": func(pack []byte) ([]item, error) { return readStream(bytes.NewBuffer(pack)) },
}

func readAtRandom(pack []byte, read func(*lcp.File) ([]byte, error)) (items []item, err error) {
	r, err := open(pack)
	if err != nil {
		return nil, err
	}
	for _, f := range r.Files {
		content, err := read(f)
		if err != nil {
			return nil, err
		}
		e, err := f.Entry()
		if err != nil {
			return nil, err
		}
		items = append(items, item{e, string(content)})
	}
	return items, r.VerifyData()
}

func readStream(in io.Reader) (items []item, err error) {
	s, err := lcp.NewStreamReader(in)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	for {
		e, err := s.Next()
		if errors.Is(err, io.EOF) {
			return items, nil
		} else if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(s)
		if err != nil {
			return nil, err
		}
		items = append(items, item{e, string(content)})
	}
}

// forge builds a pack of one entry with right checksums and no other care.
func forge(e lcp.Entry, stored []byte) []byte {
	le := binary.LittleEndian
	path := append(le.AppendUint32(nil, uint32(len(e.Path))), e.Path...)
	sizes := le.AppendUint32(le.AppendUint64(le.AppendUint64(nil, uint64(e.Size)), uint64(len(stored))), e.CRC32)
	data := bytes.Join([][]byte{path, {byte(e.Op), byte(e.Method)}, make([]byte, 12), sizes, stored}, nil)
	directory := bytes.Join([][]byte{path, {byte(e.Op)}, le.AppendUint64(nil, 112), sizes}, nil)

	pack := make([]byte, 112)
	copy(pack, "LCPK\x02\x00\x01\x00\x01")
	pack = append(append(pack, data...), directory...)
	pack = le.AppendUint64(le.AppendUint64(pack, uint64(112+len(data))), 1)
	pack = le.AppendUint32(le.AppendUint32(pack, crc32.ChecksumIEEE(data)), crc32.ChecksumIEEE(directory))
	return append(pack, "LCPK"...)
}
