package system

import "github.com/stubsmith/stubsmith/stub/engine"

// Forget removes the settings of an install whose folder was deleted by hand, if the
// app is still registered there. Its records went with the folder, so this removes
// what an install like the given one would have set, where that is still so.
func (s *System) Forget(dir string, like engine.Install) error {
	if !sameFolder(s.registered(like.App.ID, like.Scope), dir) {
		return nil
	}
	wants, err := s.wants(dir, nil, &like)
	if err != nil {
		return err
	}
	p := &planner{System: s, kept: ledger{}}
	for _, w := range wants {
		p.addParents(w.Setting, w.own, false)
		p.record(engine.Record{Setting: w.Setting, Ours: w.value})
	}
	like.Records = p.records
	changes, _, err := s.Plan(dir, &like, nil, false)
	for i := 0; i < len(changes) && err == nil; i++ {
		err = s.Set(changes[i].Setting, changes[i].After)
	}
	return err
}
