package delta

const (
	// recentCount is how many earlier alignments a copy can be placed against.
	recentCount = 8
	// A copy's base is one of the recent alignments, or the start of a source.
	baseNextSource  = recentCount
	baseNamedSource = recentCount + 1
	// nearby is the farthest that an alignment moves and stays the same one.
	nearby = 256
)

// alignment pairs each position of the content with one in a source.
type alignment struct {
	source int
	// shift is the offset in the source less the position in the content.
	shift int64
}

// recent holds the latest alignments, newest first. Edits tend to return to
// one of them, which then takes few bytes to name.
type recent [recentCount]alignment

// note records that a copy placed against base has used a.
func (r *recent) note(base int, a alignment) {
	if base >= recentCount || max(a.shift-r[base].shift, r[base].shift-a.shift) > nearby {
		base = recentCount - 1
	}
	copy(r[1:base+1], r[:base])
	r[0] = a
}
