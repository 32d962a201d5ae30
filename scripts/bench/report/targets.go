package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// everyCorpus is the key of the limit for corpora that have none of their own.
const everyCorpus = "*"

type limits map[string]float64

// A target limits a figure or, if base is set, its ratio to base's figure.
type target struct {
	name, suite   string
	metric        Metric
	subject, base string
	limits        limits
}

func targets() []target {
	wine, linux := Ours("default", "Wine"), Ours("default", "Linux")
	return []target{
		{"Install under Wine / NSIS zlib", "install", RunTime, wine, NSISZlib, limits{"app": 0.35, "game": 0.27, "jdk": 0.30, everyCorpus: 0.5}},
		{"Install on Linux / makeself", "install", RunTime, linux, Makeself, limits{everyCorpus: 0.33}},
		{"Build at default / Inno Setup", "install", BuildTime, wine, InnoSetup, limits{everyCorpus: 0.15}},
		{"Build at max / Inno Setup", "install", BuildTime, Ours("max", "Wine"), InnoSetup, limits{everyCorpus: 1}},
		{"Payload at default, MB", "install", Payload, wine, "", limits{"app": 16.3, "game": 165, "jdk": 165}},
		{"Payload at max, MB", "install", Payload, Ours("max", "Wine"), "", limits{"app": 14, "game": 163.5, "jdk": 158}},
		{"No-change upgrade / install, Wine", "maintain", RunTime, Ours("no-change upgrade", "Wine"), Ours("install", "Wine"), limits{everyCorpus: 0.6}},
		{"No-change upgrade / install, Linux", "maintain", RunTime, Ours("no-change upgrade", "Linux"), Ours("install", "Linux"), limits{everyCorpus: 0.6}},
		{"Patch at default / HDiffPatch", "patch", Bytes, linux, HDiffPatch, limits{"jdk": 0.3, everyCorpus: 1.15}},
		{"Patch at max / HDiffPatch", "patch", Bytes, Ours("max", "Linux"), HDiffPatch, limits{"node": 0.8, "jdk": 0.2, everyCorpus: 1}},
		{"Patch creation / xdelta3", "patch", BuildTime, linux, Xdelta, limits{everyCorpus: 0.5}},
		{"Patch applied / xdelta3, no archive rebuilt", "patch", RunTime, linux, Xdelta, limits{"app": 1, "node": 1, "wad": 1, "heldout-cmake": 1}},
		{"Extract / tar", "extract", RunTime, Ours("pack", "Linux"), Tar, limits{everyCorpus: 1}},
		{"Windows stub, bytes", "stub", Bytes, "windows/amd64", "", limits{"stamped": 3.6e6}},
	}
}

// A verdict is one target on one corpus.
type verdict struct {
	name, corpus    string
	measured, limit float64
}

func (v verdict) cells() []string {
	met := "yes"
	if v.measured > v.limit {
		met = "**no**"
	}
	measured := fmt.Sprintf("%.3f", v.measured)
	if v.measured >= 1000 {
		measured = humanize.Comma(int64(v.measured))
	}
	return []string{v.name, v.corpus, measured, humanize.Commaf(v.limit), met}
}

func (r Results) verdicts() []verdict {
	var verdicts []verdict
	for _, t := range targets() {
		rows := r.suite(t.suite)
		for _, corpus := range rows.corpora() {
			if v, ok := t.judge(rows, corpus); ok {
				verdicts = append(verdicts, v)
			}
		}
	}
	verdicts = append(verdicts, r.worstPeak("Installer memory, MB", RunPeak, 256, "install", "maintain", "patch")...)
	verdicts = append(verdicts, r.worstPeak("Build memory, MB", BuildPeak, 1000, "install", "extract")...)
	return append(verdicts, r.worstPeak("Patch creation memory, MB", BuildPeak, 2000, "patch")...)
}

func (t target) judge(rows Results, corpus string) (verdict, bool) {
	limit, limited := t.limits[corpus]
	if !limited {
		limit, limited = t.limits[everyCorpus]
	}
	measured, found := rows.figure(corpus, t.subject, t.metric)
	if t.base != "" {
		base, ok := rows.figure(corpus, t.base, t.metric)
		measured, found = measured/base, found && ok
	}
	return verdict{t.name, corpus, measured, limit}, limited && found
}

// worstPeak judges the highest of our figures in the suites, if there is one.
func (r Results) worstPeak(name string, metric Metric, limit float64, suites ...string) []verdict {
	var worst []verdict
	for _, suite := range suites {
		for _, row := range r.suite(suite) {
			peak, ok := row.Figures[metric]
			if ok && isOurs(row.Subject) && (worst == nil || peak > worst[0].measured) {
				worst = []verdict{{name, row.Corpus + " (highest)", peak, limit}}
			}
		}
	}
	return worst
}

func isOurs(subject string) bool { return strings.HasPrefix(subject, "Stubsmith") }
