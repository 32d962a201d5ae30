package xpack

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// The bytes that mean something in a JojoDiff patch. All but the escape do so
// only after one.
const (
	jojoEscape    = 0xA7
	jojoOverwrite = 0xA6
	jojoInsert    = 0xA5
	jojoSkip      = 0xA4
	jojoCopy      = 0xA3
	jojoBack      = 0xA2

	// maxJojoOffset keeps the cursor and the output's size from overflowing.
	maxJojoOffset = 1 << 42
)

var errJojoShort = errors.New("its JojoDiff patch is cut short")

// jojoSink receives a new file piece by piece.
type jojoSink interface {
	literal(data []byte) error
	copyOld(offset, size int64) error
}

// jojo decodes one JojoDiff patch.
type jojo struct {
	in     *bufio.Reader
	out    jojoSink
	cursor int64
	// inserting says that data leaves the cursor alone. Data that no operation
	// introduces overwrites.
	inserting bool
}

func decodeJojo(patch io.Reader, out jojoSink) error {
	j := jojo{in: bufio.NewReaderSize(patch, 32<<10), out: out}
	for {
		run, err := j.in.ReadSlice(jojoEscape)
		if failed := j.data(bytes.TrimSuffix(run, []byte{jojoEscape})); failed != nil {
			return failed
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err == nil:
			err = j.operation()
		}
		if err != nil {
			return err
		}
	}
}

func (j *jojo) data(run []byte) error {
	if !j.inserting {
		j.cursor += int64(len(run))
	}
	return j.out.literal(run)
}

func (j *jojo) operation() error {
	op, err := j.next()
	switch {
	case err != nil:
		return err
	case op == jojoOverwrite || op == jojoInsert:
		j.inserting = op == jojoInsert
		return nil
	case op == jojoEscape:
		return j.data([]byte{jojoEscape})
	case op < jojoBack || op > jojoSkip:
		return j.data([]byte{jojoEscape, op})
	}
	return j.move(op)
}

func (j *jojo) move(op byte) error {
	n, err := j.length()
	if err != nil {
		return err
	}
	start := j.cursor
	if op == jojoBack {
		n = -n
	}
	if j.cursor, j.inserting = start+n, false; j.cursor < 0 || j.cursor > maxJojoOffset {
		return errors.New("its JojoDiff patch moves outside the old file")
	}
	if op == jojoCopy {
		return j.out.copyOld(start, n)
	}
	return nil
}

func (j *jojo) length() (int64, error) {
	first, err := j.next()
	if err != nil || first < 252 {
		return int64(first) + 1, err
	}
	var n uint64
	for range 1 << (first - 252) {
		b, err := j.next()
		if err != nil {
			return 0, err
		}
		n = n<<8 | uint64(b)
	}
	if first == 252 {
		n += 253
	}
	if n > maxJojoOffset {
		return 0, fmt.Errorf("its JojoDiff patch claims a length of %d bytes", n)
	}
	return int64(n), nil
}

func (j *jojo) next() (byte, error) {
	b, err := j.in.ReadByte()
	if errors.Is(err, io.EOF) {
		err = errJojoShort
	}
	return b, err
}

// jojoMeasure finds the size of the new file without the old one.
type jojoMeasure struct{ size int64 }

func (m *jojoMeasure) literal(data []byte) error { return m.copyOld(0, int64(len(data))) }

func (m *jojoMeasure) copyOld(_, size int64) error {
	if m.size += size; m.size > maxJojoOffset {
		return errors.New("its JojoDiff patch makes a file of over 4 TiB")
	}
	return nil
}

// jojoWriter writes the new file.
type jojoWriter struct {
	old *io.SectionReader
	out *bufio.Writer
}

func (w jojoWriter) literal(data []byte) error {
	_, err := w.out.Write(data)
	return err
}

func (w jojoWriter) copyOld(offset, size int64) error {
	if offset+size > w.old.Size() {
		return fmt.Errorf("its patch reads up to byte %d, but it has only %d", offset+size, w.old.Size())
	}
	_, err := io.CopyN(w.out, io.NewSectionReader(w.old, offset, size), size)
	return err
}
