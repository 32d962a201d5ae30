package delta

import (
	"math"

	"github.com/stubsmith/stubsmith/lcp/delta/deflate"
	"github.com/stubsmith/stubsmith/lcp/delta/refs"
	"github.com/stubsmith/stubsmith/lcp/delta/varint"
)

// A part's flags. Any other is for a later release.
const (
	// flagStyle holds the style in which the part is deflated, or zero.
	flagStyle = 31
	// flagImage says that the part is an executable.
	flagImage = 32
)

// part is a range of the content that is transformed on its way out.
type part struct {
	// skip counts the bytes before it that go out as they are.
	skip, size int
	style      deflate.Style
	isImage    bool
	// source has the old executable, or is literal if there is none.
	source int
	image  refs.Image
}

// read reads the next part, reusing p's memory.
func (p *part) read(r *varint.Reader) error {
	flags := r.Uint()
	p.style, p.isImage = deflate.Style(flags&flagStyle), flags&flagImage != 0
	if flags > flagStyle|flagImage || p.style != 0 && !p.style.Valid() {
		return ErrUnsupported
	}
	limit := refs.MaxSize
	if p.style != 0 {
		limit = MaxDeflated
	}
	p.skip, p.size = r.Count(math.MaxInt32), r.Count(limit)
	if p.isImage {
		p.source = r.Count(MaxSources) - 1
		if !p.image.Read(r, p.size) {
			return ErrUnsupported
		}
	}
	if r.Failed() || p.size == 0 {
		return corrupt("a part is cut short or over the limits")
	}
	return nil
}

// needs is what a program's parts ask of memory.
type needs struct {
	// deflated is the size of the largest part that is deflated.
	deflated int
	// images says that there is an executable; regions is the most in one.
	images  bool
	regions int
}

// survey checks all parts, so that an unknown one is refused before any work.
func survey(r varint.Reader) (needs, error) {
	var (
		n needs
		p part
	)
	for r.More() {
		if err := p.read(&r); err != nil {
			return needs{}, err
		}
		if p.style != 0 {
			n.deflated = max(n.deflated, p.size)
		}
		n.images, n.regions = n.images || p.isImage, max(n.regions, len(p.image.Regions))
	}
	return n, nil
}
