package payload

import (
	"cmp"
	"hash"
	"sort"
	"sync"
)

// file is an item on its way out. It is open only while pieces are being
// written, so files that share many blocks do not use up descriptors.
type file struct {
	mu     sync.Mutex
	out    Output
	users  int32
	opened bool
	left   int64
}

func (w *writer) open(item int) (Output, error) {
	if err := w.ctx.Err(); err != nil {
		return nil, err
	}
	f := &w.files[item]
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.users == 0 {
		out, err := w.Sink(item, f.opened)
		if err != nil {
			return nil, err
		}
		f.out, f.opened = out, true
	}
	f.users++
	return f.out, nil
}

// close ends one use of an item, in which that many bytes were written.
func (w *writer) close(item int, written int64) error {
	f := &w.files[item]
	f.mu.Lock()
	defer f.mu.Unlock()
	f.left -= written
	if f.users--; f.users > 0 {
		return nil
	}
	out := f.out
	if f.out = nil; f.left > 0 {
		return out.Close()
	}
	return out.Finish()
}

func (w *writer) put(out Output, data []byte, offset int64) error {
	if len(data) == 0 {
		return nil
	}
	_, err := out.WriteAt(data, offset)
	if err == nil && w.Progress != nil {
		w.Progress(int64(len(data)))
	}
	return err
}

// writePieces writes pieces of data, opening each item once.
func (w *writer) writePieces(pieces []piece, data []byte) error {
	for len(pieces) > 0 {
		item := pieces[0].item
		out, err := w.open(item)
		if err != nil {
			return err
		}
		var written int64
		for ; err == nil && len(pieces) > 0 && pieces[0].item == item; pieces = pieces[1:] {
			p := pieces[0]
			if err = w.put(out, data[p.from:p.from+p.bytes], p.to); err == nil {
				written += p.bytes
			}
		}
		if err := cmp.Or(err, w.close(item, written)); err != nil {
			return err
		}
	}
	return nil
}

// scatterer is the io.Writer for a job whose output comes as a stream.
type scatterer struct {
	w      *writer
	hash   hash.Hash
	offset int64
	// waiting is sorted by where the pieces start.
	waiting []piece
	active  []openPiece
	// err is a failure to write, which is no fault of the pack.
	err error
}

type openPiece struct {
	piece
	out Output
}

func newScatterer(w *writer, pieces []piece) *scatterer {
	sort.Slice(pieces, func(i, j int) bool { return pieces[i].from < pieces[j].from })
	return &scatterer{w: w, waiting: pieces}
}

func (s *scatterer) Write(data []byte) (int, error) {
	if s.hash != nil {
		s.hash.Write(data)
	}
	if s.err = s.deliver(data); s.err != nil {
		return 0, s.err
	}
	s.offset += int64(len(data))
	return len(data), nil
}

func (s *scatterer) deliver(data []byte) error {
	for i := len(s.active) - 1; i >= 0; i-- {
		if err := s.feed(i, data); err != nil {
			return err
		}
	}
	for len(s.waiting) > 0 && s.waiting[0].from < s.offset+int64(len(data)) {
		out, err := s.w.open(s.waiting[0].item)
		if err != nil {
			return err
		}
		s.active, s.waiting = append(s.active, openPiece{s.waiting[0], out}), s.waiting[1:]
		if err := s.feed(len(s.active)-1, data); err != nil {
			return err
		}
	}
	return s.w.ctx.Err()
}

// feed gives an active piece its share of data, and closes it if that ends it.
func (s *scatterer) feed(i int, data []byte) error {
	p := s.active[i]
	start, end := max(p.from, s.offset), min(p.from+p.bytes, s.offset+int64(len(data)))
	if err := s.w.put(p.out, data[start-s.offset:end-s.offset], p.to+start-p.from); err != nil || end < p.from+p.bytes {
		return err
	}
	s.active = append(s.active[:i], s.active[i+1:]...)
	return s.w.close(p.item, p.bytes)
}

// abandon closes what an error has left open.
func (s *scatterer) abandon() {
	for _, p := range s.active {
		_ = s.w.close(p.item, 0) // the first error is the cause
	}
}
