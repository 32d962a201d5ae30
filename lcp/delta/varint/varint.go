// Package varint reads and writes the streams of numbers in a delta program.
package varint

import "encoding/binary"

// Reader reads one stream. After a failed read it returns only zeros, so a
// caller may check Failed once for several reads. A copy reads on by itself.
type Reader struct {
	rest   []byte
	failed bool
}

// NewReader returns a Reader of data.
func NewReader(data []byte) Reader { return Reader{rest: data} }

// Uint reads an unsigned number.
func (r *Reader) Uint() uint64 {
	value, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[n:]
	return value
}

// Int reads a signed number.
func (r *Reader) Int() int64 { return Signed(r.Uint()) }

// Count reads an unsigned number, and fails if that is above limit.
func (r *Reader) Count(limit int) int {
	value := r.Uint()
	if limit < 0 || value > uint64(limit) {
		r.fail()
		return 0
	}
	return int(value)
}

// Bytes reads n bytes, without copying them. It returns nil if it fails.
func (r *Reader) Bytes(n int) []byte {
	if n > len(r.rest) {
		r.fail()
		return nil
	}
	data := r.rest[:n]
	r.rest = r.rest[n:]
	return data
}

// Len returns how many bytes are left.
func (r *Reader) Len() int { return len(r.rest) }

// More reports whether any bytes are left.
func (r *Reader) More() bool { return len(r.rest) > 0 }

// Failed reports whether a read has failed.
func (r *Reader) Failed() bool { return r.failed }

// Done reports whether the whole stream has been read without failure.
func (r *Reader) Done() bool { return !r.failed && !r.More() }

func (r *Reader) fail() { r.rest, r.failed = nil, true }

// Writer is a stream being written.
type Writer []byte

// Uint writes an unsigned number.
func (w *Writer) Uint(value uint64) { *w = binary.AppendUvarint(*w, value) }

// Int writes a signed number.
func (w *Writer) Int(value int64) { w.Uint(Unsigned(value)) }

// Count writes a number that is not negative.
func (w *Writer) Count(value int) { w.Uint(uint64(value)) }

// Unsigned numbers 0, -1, 1, -2... as 0, 1, 2, 3...
func Unsigned(value int64) uint64 { return uint64(value<<1 ^ value>>63) }

// Signed undoes Unsigned.
func Signed(value uint64) int64 { return int64(value>>1) ^ -int64(value&1) }
