package delta

import (
	"math"

	"github.com/stubsmith/stubsmith/lcp/delta/varint"
)

// literal is the source of a step that takes its bytes from the program.
const literal = -1

// step is a run of content that comes from one place.
type step struct {
	source       int
	offset, size int64
	// first says that the step begins a copy, and last that it ends one.
	first, last bool
}

// steps decodes instructions. A copy of the value reads ahead by itself.
type steps struct {
	bases, offsets, copySizes, literalSizes varint.Reader

	sources []Source
	recent  recent
	// named counts the sources that have been named as the next one.
	named int
	// at is the position in the content.
	at int64
	// rest is what is left of the current literal or copy.
	rest step
}

// next returns the next step, of at most limit bytes. It may be empty.
func (s *steps) next(limit int) (step, error) {
	if s.rest.size == 0 {
		if err := s.decode(); err != nil {
			return step{}, err
		}
	}
	taken := s.rest
	taken.size = min(taken.size, int64(limit))
	taken.last = taken.size == s.rest.size
	s.at += taken.size
	s.rest = step{source: taken.source, offset: taken.offset + taken.size, size: s.rest.size - taken.size}
	return taken, nil
}

// decode reads a literal after a copy, and a copy after a literal.
func (s *steps) decode() error {
	if s.rest.source == literal {
		return s.decodeCopy()
	}
	s.rest = step{source: literal, size: int64(s.literalSizes.Count(math.MaxInt32))}
	if s.literalSizes.Failed() {
		return corrupt("its instructions end early")
	}
	return nil
}

func (s *steps) decodeCopy() error {
	base := s.bases.Count(baseNamedSource + MaxSources)
	a := alignment{source: base - baseNamedSource, shift: -s.at}
	if base < recentCount {
		a = s.recent[base]
	} else if base == baseNextSource {
		a.source = s.named
		s.named++
	}
	a.shift += s.offsets.Int()
	s.recent.note(base, a)
	offset, size := s.at+a.shift, int64(s.copySizes.Count(math.MaxInt32))
	if s.bases.Failed() || s.offsets.Failed() || s.copySizes.Failed() {
		return corrupt("its instructions end early")
	}
	if a.source >= len(s.sources) {
		return corrupt("a copy names no source")
	}
	room := s.sources[a.source].Size - offset
	if offset < 0 || room <= 0 || size > room {
		return corrupt("a copy leaves its source")
	}
	if size == 0 {
		size = room
	}
	s.rest = step{source: a.source, offset: offset, size: size, first: true}
	return nil
}

// done reports whether every instruction has been carried out in full.
func (s *steps) done() bool {
	return s.rest.size == 0 && s.bases.Done() && s.offsets.Done() && s.copySizes.Done() && s.literalSizes.Done()
}
