package engine

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/stubsmith/stubsmith/lcp/manifest"
	"github.com/stubsmith/stubsmith/lcp/payload"
)

// writeFiles makes the incoming files. None is touched before ready returns nil.
func (t *transaction) writeFiles(ready func() error) error {
	if contents := t.contents(); len(contents) > 0 {
		err := t.source.fill(t.plan, itemsOf(contents), func(i int, again bool) (payload.Output, error) {
			if err := ready(); err != nil {
				return nil, err
			}
			return t.create(contents[i], again)
		}, t.meter)
		if err != nil {
			return err
		}
	}
	err := ready()
	for _, w := range t.writes {
		switch {
		case err != nil:
			return err
		case w.file.Kind == manifest.Link:
			err = t.disk.symlink(w.at, w.file)
		case t.ownUninstaller(w.file):
			err = t.writeUninstaller(w)
		}
	}
	return err
}

func (t *transaction) writeUninstaller(w write) error {
	// In place, the copy for recovery is there already, and can take a second name.
	if t.Direct && t.disk.link(recoveryPath(), w.at) == nil {
		return t.disk.setAttributes(w.at, w.file)
	}
	program, err := t.program()
	if err != nil {
		return err
	}
	return t.disk.write(w.at, w.file, !t.Direct, bytesOf(program))
}

func (t *transaction) create(w write, again bool) (payload.Output, error) {
	if !again {
		t.Log("write %s", w.file.Path)
	}
	out, err := t.disk.create(w.at, w.file, again, !t.Direct)
	if t.Direct && errors.Is(err, fs.ErrExist) {
		// Someone else has just made it, so a rollback must leave it.
		i := slices.IndexFunc(t.in, func(s step) bool { return s.Path == w.at })
		t.in[i].Verb, t.in[i].Slot = moveIn, journalPath
	}
	return out, err
}
