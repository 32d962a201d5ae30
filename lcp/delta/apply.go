package delta

import (
	"bufio"
	"io"

	"github.com/stubsmith/stubsmith/lcp/delta/deflate"
	"github.com/stubsmith/stubsmith/lcp/delta/refs"
)

// Apply runs program and writes exactly size bytes to out, in order. After an
// error, what was written is of no use.
func Apply(out io.Writer, size int64, program []byte, old Old) error {
	s, err := split(program)
	if err != nil {
		return err
	}
	needs, err := survey(s[streamParts])
	if err != nil {
		return err
	}
	content, err := newContent(s, old)
	if err != nil {
		return err
	}
	m := &machine{
		content:  content,
		out:      output{Writer: bufio.NewWriterSize(out, int(min(max(size, 1), writeSize))), left: size},
		buffer:   make([]byte, max(needs.deflated, int(min(max(size, 1), refs.FrameSize)))),
		restorer: refs.Restorer{Hits: &s[streamHits], Misses: &s[streamMisses], Targets: &s[streamTargets]},
	}
	return m.run()
}

// Memory returns an upper bound on what Apply holds at once to run program,
// besides program itself.
func Memory(program []byte) int64 {
	const fixed = writeSize + deflate.Memory + 1<<18
	s, err := split(program)
	if err != nil {
		return fixed
	}
	needs, _ := survey(s[streamParts])
	list, inflated, _ := readSources(&s[streamSources])
	total := int64(fixed + 128*len(list) + inflated + max(needs.deflated, refs.FrameSize))
	if needs.images {
		total += refs.Memory(s[streamBases].Len(), needs.regions)
	}
	return total
}

// writeSize is the least that goes out at once.
const writeSize = 256 << 10

// output refuses to pass on more than the block holds.
type output struct {
	*bufio.Writer
	left int64
}

func (o *output) Write(p []byte) (int, error) {
	if o.left -= int64(len(p)); o.left < 0 {
		return 0, corrupt("it makes too many bytes")
	}
	return o.Writer.Write(p)
}

// machine runs one program.
type machine struct {
	*content
	out      output
	buffer   []byte
	part     part
	copies   []refs.Copy
	restorer refs.Restorer
	deflater deflate.Encoder
}

func (m *machine) run() error {
	for parts := &m.streams[streamParts]; parts.More(); {
		if err := m.part.read(parts); err != nil {
			return err
		}
		if err := m.pass(int64(m.part.skip)); err != nil {
			return err
		}
		if err := m.transform(&m.part); err != nil {
			return err
		}
	}
	if err := m.pass(m.out.left); err != nil {
		return err
	}
	if err := m.finish(); err != nil {
		return err
	}
	return m.out.Flush()
}

// pass writes size bytes of content as they are.
func (m *machine) pass(size int64) error {
	for size > 0 {
		frame := m.buffer[:min(size, int64(len(m.buffer)), refs.FrameSize)]
		if err := m.fill(frame); err != nil {
			return err
		}
		if _, err := m.out.Write(frame); err != nil {
			return err
		}
		size -= int64(len(frame))
	}
	return nil
}

// transform writes a part. One that is deflated is gathered first.
func (m *machine) transform(p *part) error {
	if p.style == 0 && int64(p.size) > m.out.left {
		return corrupt("it makes too many bytes")
	}
	if err := m.prepare(p); err != nil {
		return err
	}
	for start := 0; start < p.size; start += refs.FrameSize {
		frame := m.buffer
		if p.style != 0 {
			frame = frame[start:]
		}
		frame = frame[:min(p.size-start, refs.FrameSize)]
		if err := m.fill(frame); err != nil {
			return err
		}
		if p.isImage {
			m.restorer.Restore(frame, start)
		}
		if p.style != 0 {
			continue
		}
		if _, err := m.out.Write(frame); err != nil {
			return err
		}
	}
	if p.style == 0 {
		return nil
	}
	return m.deflater.Encode(&m.out, m.buffer[:p.size], p.style)
}

// prepare reads ahead through an executable's copies, which tell what moved.
func (m *machine) prepare(p *part) error {
	if !p.isImage {
		return nil
	}
	m.copies = m.copies[:0]
	ahead := m.steps
	for at := 0; at < p.size; {
		step, err := ahead.next(p.size - at)
		if err != nil {
			return err
		}
		if step.source == p.source && step.source != literal {
			if len(m.copies) == refs.MaxCopies || step.offset+step.size > refs.MaxSize {
				return corrupt("an executable is over the limits")
			}
			m.copies = append(m.copies, refs.Copy{New: int32(at), Old: int32(step.offset), Size: int32(step.size)})
		}
		at += int(step.size)
	}
	m.restorer.Reset(&p.image, m.copies, p.size)
	return nil
}
