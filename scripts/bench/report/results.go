// Package report keeps the benchmark's figures, and presents them as Markdown
// tables and a chart.
package report

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
)

// A Metric is the heading of a column. It ends with its unit.
type Metric string

// The metrics, in the order of their columns.
const (
	BuildTime Metric = "Build, s"
	BuildPeak Metric = "Build peak, MB"
	FileSize  Metric = "File, MB"
	Payload   Metric = "Payload, MB"
	Bytes     Metric = "Size, bytes"
	RunTime   Metric = "Run, s"
	RunPeak   Metric = "Run peak, MB"
)

func metrics() []Metric {
	return []Metric{BuildTime, BuildPeak, FileSize, Payload, Bytes, RunTime, RunPeak}
}

// The names of the peers' rows.
const (
	NSISZlib   = "NSIS zlib"
	NSISLzma   = "NSIS lzma"
	InnoSetup  = "Inno Setup"
	Makeself   = "makeself zstd"
	Xdelta     = "xdelta3"
	HDiffPatch = "HDiffPatch -m-6 (recorded earlier)"
	Tar        = "tar --zstd"
)

// Ours returns the name of Stubsmith's row for a level or an action, such as
// "max" or "repair", on "Wine" or "Linux".
func Ours(what, platform string) string {
	return "Stubsmith " + what + ", " + platform
}

// A Row holds the figures of one subject on one corpus.
type Row struct {
	Suite   string             `json:"suite"`
	Corpus  string             `json:"corpus"`
	Subject string             `json:"subject"`
	Figures map[Metric]float64 `json:"figures"`
}

// Results are rows, in the order in which they were first measured.
type Results []Row

// Load reads saved results. There are none if the file does not exist.
func Load(file string) (Results, error) {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var r Results
	err = json.Unmarshal(text, &r)
	return r, err
}

// Save writes the results as JSON.
func (r Results) Save(file string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(file, append(text, '\n'), 0o644)
}

// Merge returns r with each suite and corpus of newer replaced as a whole, so
// that the times compared on a corpus come from one run.
func (r Results) Merge(newer Results) Results {
	kept := r.where(func(old Row) bool {
		return !slices.ContainsFunc(newer, func(row Row) bool {
			return row.Suite == old.Suite && row.Corpus == old.Corpus
		})
	})
	return append(kept, newer...)
}

func (r Results) where(keep func(Row) bool) Results {
	return slices.DeleteFunc(slices.Clone(r), func(row Row) bool { return !keep(row) })
}

func (r Results) suite(name string) Results {
	return r.where(func(row Row) bool { return row.Suite == name })
}

func (r Results) figure(corpus, subject string, metric Metric) (float64, bool) {
	for _, row := range r {
		if row.Corpus == corpus && row.Subject == subject {
			value, ok := row.Figures[metric]
			return value, ok
		}
	}
	return 0, false
}

// distinct lists the values of a field in the order of their first rows.
func (r Results) distinct(field func(Row) string) []string {
	var values []string
	for _, row := range r {
		if !slices.Contains(values, field(row)) {
			values = append(values, field(row))
		}
	}
	return values
}

func (r Results) corpora() []string {
	return r.distinct(func(row Row) string { return row.Corpus })
}
