package delta

import "math"

// content produces the bytes that a program's instructions describe.
type content struct {
	streams *streams
	sources *sources
	steps   steps
	// gap counts the bytes of this copy before its next difference, and is
	// negative if it has none. diffs is what is left to add there.
	gap   int
	diffs []byte
}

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
		c.nextDiffs()
	}
	c.addDiffs(p)
	if step.last && c.gap >= 0 {
		return corrupt("a difference lies outside its copy")
	}
	return nil
}

func (c *content) nextDiffs() {
	c.gap = c.streams[streamGaps].Count(math.MaxInt32) - 1
	if c.gap >= 0 {
		c.diffs = c.streams[streamDiffs].Bytes(c.streams[streamDiffSizes].Count(math.MaxInt32-1) + 1)
	}
}

func (c *content) addDiffs(p []byte) {
	for c.gap >= 0 {
		if c.gap >= len(p) {
			c.gap -= len(p)
			return
		}
		p = p[c.gap:]
		n := min(len(p), len(c.diffs))
		for i, diff := range c.diffs[:n] {
			p[i] += diff
		}
		p, c.gap, c.diffs = p[n:], 0, c.diffs[n:]
		if len(c.diffs) == 0 {
			c.nextDiffs()
		}
	}
}

// finish checks that the program has been used up exactly.
func (c *content) finish() error {
	unused := !c.steps.done()
	for _, i := range [...]int{streamSources, streamParts, streamGaps, streamDiffSizes, streamDiffs, streamHits, streamMisses, streamTargets, streamLiterals} {
		unused = unused || !c.streams[i].Done()
	}
	if unused {
		return corrupt("a stream is too short or too long")
	}
	return nil
}
