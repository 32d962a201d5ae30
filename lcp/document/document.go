// Package document reads and writes the JSON objects that Stubsmith stores:
// manifests, receipts and journals. Each starts with its format version, and
// may hold lists too long to keep in memory twice.
package document

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// ErrNewer is the error for a format version above the reader's.
var ErrNewer = errors.New("it was written by a newer Stubsmith")

// MaxRows is the most rows that a list may have.
const MaxRows = 8 << 20

// Field binds a key of the object to a variable.
type Field struct {
	key   string
	read  func(*json.Decoder) error
	write func(*bufio.Writer, *json.Encoder) error
}

// Value is a field that is read and written whole, through a pointer.
func Value(key string, pointer any) Field {
	return Field{
		key:   key,
		read:  func(d *json.Decoder) error { return d.Decode(pointer) },
		write: func(_ *bufio.Writer, e *json.Encoder) error { return e.Encode(pointer) },
	}
}

// List is a field that is handled row by row. Writing asks row for pointers to
// count rows. Reading calls add for each, with a function that decodes it.
func List(key string, count int, row func(int) any, add func(decode func(any) error) error) Field {
	read := func(d *json.Decoder) error {
		if err := expect(d, '['); err != nil {
			return err
		}
		for rows := 0; d.More(); rows++ {
			if rows == MaxRows {
				return fmt.Errorf("more than %d rows", MaxRows)
			}
			if err := add(d.Decode); err != nil {
				return err
			}
		}
		return expect(d, ']')
	}
	write := func(w *bufio.Writer, e *json.Encoder) error {
		_ = w.WriteByte('[')
		for i := range count {
			if i > 0 {
				_ = w.WriteByte(',')
			}
			if err := e.Encode(row(i)); err != nil {
				return err
			}
		}
		return w.WriteByte(']')
	}
	return Field{key, read, write}
}

// Write writes an object with the format version and the fields, in order.
func Write(out io.Writer, format int, fields ...Field) error {
	w := bufio.NewWriterSize(out, 256<<10) // it keeps its first error for Flush
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	fmt.Fprintf(w, `{"format":%d`, format)
	for _, field := range fields {
		fmt.Fprintf(w, `,%q:`, field.key)
		if err := field.write(w, e); err != nil {
			return err
		}
	}
	_, _ = w.WriteString("}\n")
	return w.Flush()
}

// Read fills in the fields, which must all be there, from an object of at most
// that format version. It stops after the last of them, so asking only for the
// first fields of a long document is quick.
func Read(r io.Reader, format int, fields ...Field) error {
	d := json.NewDecoder(bufio.NewReaderSize(r, 64<<10))
	if err := readFormat(d, format); err != nil {
		return err
	}
	for pending := slices.Clone(fields); len(pending) > 0; {
		if !d.More() {
			return fmt.Errorf("%q is missing", pending[0].key)
		}
		key, err := d.Token()
		if err != nil {
			return err
		}
		field := Value("", new(json.RawMessage))
		if i := slices.IndexFunc(pending, func(f Field) bool { return key == f.key }); i >= 0 {
			field = pending[i]
			pending = slices.Delete(pending, i, i+1)
		}
		if err := field.read(d); err != nil {
			return fmt.Errorf("%v: %w", key, err)
		}
	}
	return nil
}

func readFormat(d *json.Decoder, newest int) error {
	if err := expect(d, '{'); err != nil {
		return err
	}
	var format int
	if key, _ := d.Token(); key != "format" || d.Decode(&format) != nil || format < 1 {
		return errors.New("it does not start with its format version")
	}
	if format > newest {
		return fmt.Errorf("%w (format %d; this one reads up to %d)", ErrNewer, format, newest)
	}
	return nil
}

func expect(d *json.Decoder, want json.Delim) error {
	token, err := d.Token()
	if err == nil && token != want {
		err = fmt.Errorf("found %v where %v belongs", token, want)
	}
	return err
}
