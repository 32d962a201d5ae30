package delta

import "math"

// content produces the bytes that a program's instructions describe.
type content struct {
	streams *streams
	sources *sources
	steps   steps
	// digits are added to this copy after gap more bytes. If they are empty it
	// has no more.
	digits []byte
	gap    int64
	carry  int
}

// longRun is the count of digits from which a run's size is given separately.
const longRun = 4

func newContent(s *streams, old Old) (*content, error) {
	sources, err := openSources(&s[streamSources], old)
	if err != nil {
		return nil, err
	}
	return &content{streams: s, sources: sources, steps: steps{
		bases: s[streamBases], offsets: s[streamOffsets], copySizes: s[streamCopySizes], literalSizes: s[streamLiteralSizes],
		sources: sources.list,
	}}, nil
}

// fill fills p with the next bytes.
func (c *content) fill(p []byte) error {
	for len(p) > 0 {
		step, err := c.steps.next(len(p))
		if err != nil {
			return err
		}
		if err := c.run(step, p[:step.size]); err != nil {
			return err
		}
		p = p[step.size:]
	}
	return nil
}

func (c *content) run(step step, p []byte) error {
	if step.source == literal {
		if copy(p, c.streams[streamLiterals].Bytes(len(p))) < len(p) {
			return corrupt("its literals end early")
		}
		return nil
	}
	if err := c.sources.read(step.source, p, step.offset); err != nil {
		return err
	}
	if step.first {
		c.carry = 0
		c.nextRun()
	}
	c.addDigits(p)
	if step.last && len(c.digits) > 0 {
		return corrupt("a difference lies outside its copy")
	}
	return nil
}

// nextRun reads where the copy's next digits go. Bad input ends the copy's
// runs, and finish reports it.
func (c *content) nextRun() {
	runs := &c.streams[streamRuns]
	c.gap, c.digits = math.MaxInt64, nil
	code := runs.Uint()
	if code == 0 {
		return
	}
	size := int((code-1)%longRun) + 1
	if size == longRun {
		size += runs.Count(math.MaxInt32 - longRun)
	}
	if c.digits = c.streams[streamDigits].Bytes(size); c.digits != nil {
		c.gap = int64((code - 1) / longRun)
	}
}

// addDigits adds the differences to the next bytes of a copy.
func (c *content) addDigits(p []byte) {
	for len(p) > 0 {
		if c.gap > 0 && c.carry == 0 {
			same := min(c.gap, int64(len(p)))
			p, c.gap = p[same:], c.gap-same
			continue
		}
		sum := int(p[0]) + c.carry
		if c.gap > 0 {
			c.gap--
		} else if sum, c.digits = sum+int(int8(c.digits[0])), c.digits[1:]; len(c.digits) == 0 {
			c.nextRun()
		}
		p[0], c.carry = byte(sum), sum>>8
		p = p[1:]
	}
}

// finish checks that the program has been used up exactly.
func (c *content) finish() error {
	unused := !c.steps.done()
	for _, i := range [...]int{streamSources, streamParts, streamRuns, streamDigits, streamHits, streamMisses, streamTargets, streamLiterals} {
		unused = unused || !c.streams[i].Done()
	}
	if unused {
		return corrupt("a stream is too short or too long")
	}
	return nil
}
