package payload

import (
	"cmp"
	"crypto/sha256"
	"io"
	"sync"

	"github.com/stubsmith/stubsmith/lcp/delta"
)

// stream handles a large plain entry.
func (w *writer) stream(j *job) error {
	lease, err := w.memory.lease(streamMemory, streamBuffer, streamBuffer)
	if err != nil {
		return err
	}
	defer lease.release()
	return w.scatter(j, func(out io.Writer) error {
		content, err := j.entry.Open()
		if err != nil {
			return err
		}
		defer content.Close()
		return copyAhead(out, content, lease.buffers)
	})
}

// copyAhead is io.Copy that fills one buffer while the other is written.
func copyAhead(out io.Writer, in io.Reader, buffers [][]byte) error {
	written := make(chan error, 1)
	written <- nil
	for turn := 0; ; turn++ {
		buffer := buffers[turn%2][:streamBuffer]
		var n int
		var readErr error
		for n < len(buffer) && readErr == nil {
			var more int
			more, readErr = in.Read(buffer[n:])
			n += more
		}
		if err := <-written; err != nil || readErr != nil && readErr != io.EOF { //nolint:errorlint // Readers return io.EOF bare.
			return cmp.Or(err, readErr)
		}
		go func() {
			_, err := out.Write(buffer[:n])
			written <- err
		}()
		if readErr != nil {
			return <-written
		}
	}
}

func (w *writer) applyDelta(j *job) error {
	// What a program needs is known only once it is read. Holding memory while
	// waiting for more could deadlock, so only one worker at a time does that.
	w.memory.growing.Lock()
	unlock := sync.OnceFunc(w.memory.growing.Unlock)
	defer unlock()
	lease, program, err := w.load(j)
	if err != nil {
		return err
	}
	defer lease.release()
	if err := lease.grow(delta.Memory(program)); err != nil {
		return err
	}
	unlock()
	old, err := openOld(j.block, w.Old)
	if err != nil {
		return err
	}
	defer old.close()
	return w.scatter(j, func(out io.Writer) error { return delta.Apply(out, j.block.Size, program, old) })
}

// scatter writes what produce writes to the job's pieces, as it comes.
func (w *writer) scatter(j *job, produce func(io.Writer) error) error {
	s := newScatterer(w, j.pieces)
	defer s.abandon()
	if j.block.Sum != nil {
		s.hash = sha256.New()
	}
	err := produce(s)
	if s.err != nil {
		return s.err
	}
	if err == nil && (s.offset != j.block.Size || s.hash != nil && !j.block.Sum.Matches(s.hash.Sum(nil))) {
		err = w.mismatch(j)
	}
	return blame(j.part.name, err)
}
