package builder

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stubsmith/stubsmith/lcp"
	"github.com/stubsmith/stubsmith/lcp/manifest"
)

// chainLink is one file to extract: open at random, or as a stream.
type chainLink struct {
	anyFile
	stream *packStream

	name   string
	header lcp.Header
	app    *manifest.App
}

func (e *extractor) open(name string) (*chainLink, error) {
	if name == "-" {
		return e.openStream()
	}
	f, err := openAnyFile(name)
	if err != nil {
		return nil, err
	}
	e.cleanups = append(e.cleanups, f.Close)
	link := &chainLink{anyFile: f, name: name}
	if f.ours != nil {
		link.header, link.app = f.ours.Pack.Header, f.ours.App
	}
	return link, nil
}

func (e *extractor) stageChain(chain []*chainLink) error {
	chain, err := orderChain(chain)
	if err != nil {
		return err
	}
	asked, err := chain[len(chain)-1].app.Select(e.Components)
	if err != nil {
		return err
	}
	var selection []string
	previous := &manifest.App{}
	for i, link := range chain {
		if selection = link.app.Carry(previous, selection); i == 0 {
			if selection, err = e.meetFolder(link, selection); err != nil {
				return err
			}
		}
		if e.Components != nil {
			selection = asked
		}
		if link.stream != nil {
			err = e.stageStream(link.stream, selection)
		} else {
			err = e.stagePackage(link, selection)
		}
		if err != nil {
			return err
		}
		previous = link.app
	}
	return nil
}

// meetFolder points a patch that comes first at the version that the folder holds,
// and returns the components that follow from those there. Any other file keeps the defaults.
func (e *extractor) meetFolder(link *chainLink, defaults []string) ([]string, error) {
	if link.ours == nil || !link.ours.IsPatch() {
		return defaults, nil
	}
	m, err := link.ours.Manifest()
	if err != nil || len(m.Bases) < 2 && (len(m.App.Components) == 0 || e.fresh) {
		return defaults, err
	}
	version, selection, err := e.stage.Recognise(m, e.wanted)
	if link.header.ParentVersion = version; err == nil && version == "" {
		err = fmt.Errorf("%s holds none of the versions that %s updates, or its files have been changed", e.Dir, link.name)
	}
	return selection, err
}

// orderChain sorts a base and its patches, and refuses what does not belong.
func orderChain(links []*chainLink) ([]*chainLink, error) {
	if len(links) <= 1 {
		if len(links) == 0 {
			return nil, errors.New("nothing to extract")
		}
		return links, nil
	}
	headers := make([]lcp.Header, len(links))
	for i, link := range links {
		if err := link.chooseParent(links); err != nil {
			return nil, err
		}
		headers[i] = link.header
	}
	order, err := lcp.Order(headers)
	if err != nil {
		return nil, err
	}
	chain := make([]*chainLink, len(links))
	for i, at := range order {
		if chain[i] = links[at]; i > 0 && !chain[i].belongsAfter(chain[i-1]) {
			return nil, fmt.Errorf("%s was not made for %s, though their versions fit", chain[i].name, chain[i-1].name)
		}
	}
	return chain, nil
}

// chooseParent points a cumulative patch at the newest of its bases that is
// among links. Its header names only the newest of all.
func (l *chainLink) chooseParent(links []*chainLink) error {
	if l.ours == nil || !l.ours.IsPatch() {
		return nil
	}
	m, err := l.ours.Manifest()
	if err != nil {
		return err
	}
	for _, base := range m.Bases {
		if slices.ContainsFunc(links, func(other *chainLink) bool { return other.header.Version == base.Version }) {
			l.header.ParentVersion = base.Version
			break
		}
	}
	return nil
}

// belongsAfter tells a patch from one for another product with like versions.
// After another patch, ids prove nothing: its parent may be a full pack that
// is not at hand.
func (l *chainLink) belongsAfter(before *chainLink) bool {
	if l.app.ID != "" && before.app.ID != "" {
		return l.app.ID == before.app.ID
	}
	parent := l.header.ParentID
	return before.header.IsPatch() || l.app.ID != "" || parent == lcp.ID{} || parent == before.header.ID ||
		diffedFrom(l.header.ID, before.header.ID)
}
