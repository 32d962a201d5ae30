package system

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/stub/engine"
)

// want is a setting that an install asks for.
type want struct {
	engine.Setting
	value *engine.Value
	// own is set where nothing but this app would write, such as its entry in
	// Add/Remove Programs. It is the topmost key or folder of that place.
	// There every run restores our value, and an earlier one is a leftover.
	own string
	// optional marks a shortcut, which the user may delete or point elsewhere.
	optional bool
	// perVersion marks a value, such as a date, that a rerun must not renew.
	perVersion bool
}

// ledger finds an install's records by their folded setting.
type ledger map[engine.Setting]engine.Record

func ledgerOf(install *engine.Install) ledger {
	l := ledger{}
	if install != nil {
		for _, r := range install.Records {
			l[fold(r.Setting)] = r
		}
	}
	return l
}

// planner works out one Plan.
//
// An app may be installed in several folders, which all want the same settings.
// These belong to the folder that is registered. A first install or a repair
// takes them over, and an uninstall hands them back.
type planner struct {
	*System
	// reclaim sets even what has not changed between the releases.
	reclaim, sameVersion bool
	// mine are the old install's records, and theirs those of another folder
	// that is registered. If yield is set, that one keeps its settings.
	mine, theirs ledger
	yield        bool
	// heir holds the records of the install that gets its settings back.
	heir ledger

	current map[engine.Setting]*engine.Value
	kept    ledger
	changes []engine.Change
	records []engine.Record
	err     error
}

// Plan returns the changes that take the system from old to next, and the
// records that undo them. See engine.System.
func (s *System) Plan(dir string, old, next *engine.Install, repair bool) ([]engine.Change, []engine.Record, error) {
	if old == nil && next == nil {
		return nil, nil, nil
	}
	p := &planner{
		System: s, reclaim: repair, mine: ledgerOf(old), kept: ledger{},
		sameVersion: old != nil && next != nil && old.App.Version == next.App.Version,
		current:     map[engine.Setting]*engine.Value{},
	}
	p.findRival(dir, old, next)
	if next != nil {
		wants, err := s.wants(dir, old, next)
		if err != nil {
			return nil, nil, err
		}
		for _, w := range wants {
			p.add(w)
		}
		p.keepDisplaced(dir, old)
	} else if !p.yield {
		p.findHeir(old)
	}
	if old != nil {
		for _, r := range slices.Backward(old.Records) {
			p.drop(r)
		}
	}
	return p.changes, p.records, p.err
}

// findRival looks for another folder that is registered for the app.
func (p *planner) findRival(dir string, old, next *engine.Install) {
	subject := cmp.Or(next, old)
	registered := p.registered(subject.App.ID, subject.Scope)
	elsewhere := registered != "" && !sameFolder(registered, dir)
	if registered == "" || !elsewhere && old != nil {
		return
	}
	if rival := p.installOf(subject, registered); elsewhere && rival != nil {
		p.theirs = ledgerOf(rival)
		p.yield = old != nil && (next == nil || !p.reclaim)
		if !p.yield {
			p.keepDisplaced(dir, rival)
			p.record(engine.Record{Setting: engine.Setting{Kind: kindDisplaced, Path: registered}})
		}
	} else if next != nil {
		p.theirs, p.reclaim = p.leftovers(registered, next), true
	}
}

func (p *planner) installOf(like *engine.Install, dir string) *engine.Install {
	other := p.installIn(dir)
	if other == nil || !strings.EqualFold(other.App.ID, like.App.ID) || other.Scope != like.Scope {
		return nil
	}
	return other
}

// leftovers returns what an install in a folder that was since deleted by hand
// would have set, which is not worth restoring.
func (p *planner) leftovers(dir string, like *engine.Install) ledger {
	wants, _ := p.wants(dir, nil, like) // what could not have been set left nothing
	l := ledger{}
	for _, w := range wants {
		l[fold(w.Setting)] = engine.Record{Setting: w.Setting, Ours: w.value}
	}
	return l
}

// maxDisplaced is how many earlier installs are remembered. A machine that tests
// an installer can have thousands.
const maxDisplaced = 8

func (p *planner) keepDisplaced(dir string, from *engine.Install) {
	if from == nil {
		return
	}
	displaced := slices.DeleteFunc(slices.Clone(from.Records), func(r engine.Record) bool { return r.Kind != kindDisplaced })
	for _, r := range displaced[max(0, len(displaced)-maxDisplaced):] {
		if !sameFolder(r.Path, dir) {
			p.record(r)
		}
	}
}

// findHeir picks the latest displaced install that still exists.
func (p *planner) findHeir(old *engine.Install) {
	for _, r := range slices.Backward(old.Records) {
		if r.Kind != kindDisplaced {
			continue
		}
		if heir := p.installOf(old, r.Path); heir != nil {
			p.heir = ledgerOf(heir)
			return
		}
	}
}

// add plans a setting that the next install wants.
func (p *planner) add(w want) {
	key := fold(w.Setting)
	if _, twice := p.kept[key]; twice {
		return
	}
	old, had := p.mine[key]
	if had && w.perVersion && p.sameVersion {
		w.value = old.Ours
	}
	record := engine.Record{Setting: w.Setting, Ours: w.value, Prior: old.Prior}
	write := false
	switch theirs, shared := p.theirs[key]; {
	case shared && p.yield:
		record.Prior = theirs.Prior
	case had && !p.reclaim && p.settled(w, old):
		record = old
	default:
		record.Prior = p.prior(w)
		write = !same(w.Setting, p.get(w.Setting), w.value)
	}
	p.addParents(w.Setting, w.own, write)
	p.record(record)
	if write {
		p.change(w.Setting, w.value)
	}
}

// settled reports whether an upgrade leaves a setting as the user has it.
func (p *planner) settled(w want, old engine.Record) bool {
	return w.own == "" && same(w.Setting, old.Ours, w.value) || w.optional && !p.holds(old)
}

// prior returns the value that an uninstall should bring back.
func (p *planner) prior(w want) *engine.Value {
	if w.own != "" {
		return nil
	}
	for _, l := range []ledger{p.mine, p.theirs} {
		if r, found := l[fold(w.Setting)]; found && (p.get(w.Setting) == nil || p.holds(r)) {
			return r.Prior
		}
	}
	return p.get(w.Setting)
}

// addParents records the keys or folders above a setting that we make or made.
func (p *planner) addParents(child engine.Setting, own string, needed bool) {
	parent, exists := parentOf(child)
	if !exists {
		return
	}
	key := fold(parent)
	_, done := p.kept[key]
	_, mine := p.mine[key]
	_, theirs := p.theirs[key]
	missing := needed && p.get(parent) == nil
	p.addParents(parent, own, missing)
	if !done && (missing || mine || theirs || own != "" && within(own, parent.Path)) {
		p.record(engine.Record{Setting: parent, Ours: presence(true)})
	}
	if missing {
		p.change(parent, presence(true))
	}
}

// drop undoes an old record, unless the next install keeps it or it is no
// longer ours.
func (p *planner) drop(r engine.Record) {
	key := fold(r.Setting)
	_, kept := p.kept[key]
	_, shared := p.theirs[key]
	if kept || shared && p.yield || r.Kind == kindDisplaced {
		return
	}
	if !valid(r.Setting) {
		p.logf("ignoring the record of %s: no installer makes such a setting", describe(r.Setting))
		return
	}
	if !p.owns(r) {
		return
	}
	restored := r.Prior
	if inherited, found := p.heir[key]; found {
		restored = inherited.Ours
	}
	if !same(r.Setting, p.get(r.Setting), restored) {
		p.changes = append(p.changes, engine.Change{Setting: r.Setting, Before: p.get(r.Setting), After: restored})
	}
}

// owns reports whether a record is still ours to undo. Some values make sense
// only together, and then the one that names the folder speaks for them all.
func (p *planner) owns(r engine.Record) bool {
	if leader, found := p.mine[fold(leaderOf(r.Setting))]; found && p.get(leader.Setting) != nil {
		return p.holds(leader)
	}
	return p.holds(r)
}

// holds reports whether a setting still has what its record put there.
func (p *planner) holds(r engine.Record) bool {
	now := p.get(r.Setting)
	return now != nil && r.Ours != nil && recognised(r.Setting, now, r.Ours)
}

func same(setting engine.Setting, a, b *engine.Value) bool {
	if a == nil || b == nil {
		return a == b
	}
	return setting.Kind == kindPath || equal(setting, a, b)
}

// get returns a setting's value after the additions planned so far.
func (p *planner) get(setting engine.Setting) *engine.Value {
	value, known := p.current[fold(setting)]
	if !known {
		var err error
		if value, err = p.System.get(setting); err != nil && p.err == nil {
			p.err = fmt.Errorf("read %s: %w", describe(setting), err)
		}
		p.current[fold(setting)] = value
	}
	return value
}

func (p *planner) change(setting engine.Setting, value *engine.Value) {
	p.changes = append(p.changes, engine.Change{Setting: setting, Before: p.get(setting), After: value})
	p.current[fold(setting)] = value
}

func (p *planner) record(r engine.Record) {
	if _, done := p.kept[fold(r.Setting)]; !done {
		p.kept[fold(r.Setting)] = r
		p.records = append(p.records, r)
	}
}
