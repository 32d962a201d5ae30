package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/stubsmith/stubsmith/scripts/bench/corpus"
	"github.com/stubsmith/stubsmith/scripts/bench/measure"
)

// A suite is one kind of measurement.
type suite struct {
	name    string
	run     func(*trial) error
	corpora string // those that it runs on unless others are chosen
	// needsOld is set if it cannot run on a corpus of one release.
	needsOld bool
}

func suites() []suite {
	return []suite{
		{"stub", stubSuite, "few", false},
		{"install", installSuite, "app,game,jdk", false},
		{"patch", patchSuite, "app,node,wad,jdk,heldout-cmake,heldout-maven", true},
		{"extract", extractSuite, "app,game,jdk", false},
		// These delete many files, which slows whatever runs next.
		{"maintain", maintainSuite, "app,jdk", true},
		{"scale", scaleSuite, "few,huge,many", true},
	}
}

type options struct {
	suites  []suite
	corpora []string // empty for each suite's own
	peers   []string
	levels  []string
	rounds  int
	rebuild bool
	meter   measure.Meter
	out     string
}

func parseOptions() (options, error) {
	var o options
	suiteList := flag.String("suite", "", "suites, joined by commas, or all (default: all but scale)")
	corpusList := flag.String("corpus", "", "corpora, joined by commas, or all (default: each suite's own)")
	peerList := flag.String("peer", "", "peers, joined by commas, or all, or none (default: all but nsis-lzma)")
	levelList := flag.String("level", "", "our levels, joined by commas, or all (default: default)")
	flag.IntVar(&o.rounds, "rounds", 3, "runs to take the median of")
	flag.BoolVar(&o.rebuild, "rebuild", false, "build and time the peers' files again")
	flag.BoolVar(&o.meter.Cold, "cold", false, "do not touch free memory before each run")
	flag.StringVar(&o.out, "out", "bin/bench", "folder for results.json, results.md and chart.svg")
	flag.Parse()
	if o.rounds < 1 || flag.NArg() > 0 {
		return o, errors.New("bench takes only flags, and at least one round")
	}

	var suiteNames, corpusNames []string
	for _, s := range suites() {
		suiteNames = append(suiteNames, s.name)
	}
	for _, c := range allCorpora() {
		corpusNames = append(corpusNames, c.Name)
	}
	var errs [4]error
	suiteNames, errs[0] = choose("suite", cmp.Or(*suiteList, "stub,install,patch,extract,maintain"), suiteNames...)
	o.corpora, errs[1] = choose("corpus", *corpusList, corpusNames...)
	o.peers, errs[2] = choose("peer", cmp.Or(*peerList, "nsis-zlib,inno,makeself,xdelta3,tar"),
		"nsis-zlib", "nsis-lzma", "inno", "makeself", "xdelta3", "tar", "none")
	o.levels, errs[3] = choose("level", cmp.Or(*levelList, "default"), "fast", "default", "max")
	o.suites = slices.DeleteFunc(suites(), func(s suite) bool { return !slices.Contains(suiteNames, s.name) })
	return o, errors.Join(errs[:]...)
}

func choose(kind, list string, known ...string) ([]string, error) {
	if list == "all" {
		return known, nil
	}
	names := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown %s %q: choose from %s", kind, name, strings.Join(known, ", "))
		}
	}
	return names, nil
}

func allCorpora() []corpus.Corpus {
	return append(corpus.Releases(), corpus.Generated()...)
}

func (o options) corporaFor(s suite) []corpus.Corpus {
	names := o.corpora
	if len(names) == 0 || s.name == "stub" { // The stub is the same for every corpus.
		names = strings.Split(s.corpora, ",")
	}
	var chosen []corpus.Corpus
	for _, name := range names {
		for _, c := range allCorpora() {
			if c.Name == name && (c.HasOld() || !s.needsOld) {
				chosen = append(chosen, c)
			}
		}
	}
	return chosen
}

func (o options) hasPeer(name string) bool { return slices.Contains(o.peers, name) }
