package payload

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
)

// earlyMemory is how much earlyPieces holds before it turns to the disk.
const earlyMemory = 64 << 20

// earlyPieces holds data that has arrived before its turn to be hashed.
type earlyPieces struct {
	mu       sync.Mutex
	inMemory int64
	spill    *os.File
	// end is where the next piece goes in spill, and live how much there waits.
	end, live int64
}

func (e *earlyPieces) keep(p []byte) (piece *io.SectionReader, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	size := int64(len(p))
	if e.inMemory+size <= earlyMemory {
		e.inMemory += size
		return io.NewSectionReader(bytes.NewReader(bytes.Clone(p)), 0, size), nil
	}
	if e.spill == nil {
		if e.spill, err = os.CreateTemp("", "stubsmith-"); err != nil {
			return nil, err
		}
	}
	piece = io.NewSectionReader(e.spill, e.end, size)
	_, err = e.spill.WriteAt(p, e.end)
	e.end, e.live = e.end+size, e.live+size
	return piece, err
}

// drain copies a piece to w, and frees its room.
func (e *earlyPieces) drain(w io.Writer, piece *io.SectionReader) (err error) {
	holder, _, size := piece.Outer()
	held, inMemory := holder.(*bytes.Reader)
	if inMemory {
		_, err = held.WriteTo(w)
	} else {
		_, err = io.Copy(w, piece)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if inMemory {
		e.inMemory -= size
	} else if e.live -= size; e.live == 0 {
		e.end = 0
	}
	return err
}

func (e *earlyPieces) close() error {
	if e.spill == nil {
		return nil
	}
	return errors.Join(e.spill.Close(), os.Remove(e.spill.Name()))
}
