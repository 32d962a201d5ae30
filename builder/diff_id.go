package builder

import (
	"crypto/sha256"
	"fmt"

	"github.com/google/uuid"

	"github.com/stubsmith/stubsmith/lcp"
)

// oldMark is how many bytes of the old pack's id end the id of a patch. With
// --base, ParentID names the chain's first release, and these alone tie the
// patch to the pack that it was made from.
const oldMark = 4

// diffID derives the id of a patch from its header and the ids of both packs.
func diffID(h lcp.Header, older, newer lcp.ID) lcp.ID {
	const customVersion = 8
	id := uuid.NewHash(sha256.New(), older, fmt.Appendf(nil, "%x %x %q %q", newer, h.ParentID, h.Version, h.ParentVersion), customVersion)
	copy(id[len(id)-oldMark:], older[:])
	return id
}

// diffedFrom reports whether Diff made the patch with that id from older.
func diffedFrom(patch, older lcp.ID) bool {
	return [oldMark]byte(patch[len(patch)-oldMark:]) == [oldMark]byte(older[:])
}
