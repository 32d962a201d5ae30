package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Markdown returns a table for each suite, and one that compares the figures
// with the project's targets.
func (r Results) Markdown() string {
	var b strings.Builder
	for _, suite := range r.distinct(func(row Row) string { return row.Suite }) {
		fmt.Fprintf(&b, "## %s\n\n", suite)
		r.suite(suite).writeTable(&b)
	}
	if verdicts := r.verdicts(); len(verdicts) > 0 {
		b.WriteString("## targets\n\n")
		writeHeading(&b, []string{"Measure", "Corpus", "Measured", "At most", "Met"})
		for _, v := range verdicts {
			writeCells(&b, v.cells())
		}
	}
	return b.String()
}

func (r Results) writeTable(b *strings.Builder) {
	columns := slices.DeleteFunc(metrics(), func(m Metric) bool { return !r.has(m) })
	heading := []string{"Corpus", "Subject"}
	for _, m := range columns {
		heading = append(heading, string(m))
	}
	writeHeading(b, heading)
	for _, row := range r {
		cells := []string{row.Corpus, row.Subject}
		for _, m := range columns {
			cells = append(cells, row.cell(m))
		}
		writeCells(b, cells)
	}
	b.WriteString("\n")
}

func (r Results) has(m Metric) bool {
	return slices.ContainsFunc(r, func(row Row) bool { return row.cell(m) != "" })
}

func (row Row) cell(m Metric) string {
	value, ok := row.Figures[m]
	switch {
	case !ok:
		return ""
	case m == Bytes || m == BuildPeak || m == RunPeak:
		return humanize.Comma(int64(value + 0.5))
	default:
		return fmt.Sprintf("%.2f", value)
	}
}

// writeHeading aligns the two columns of names left, and the figures right.
func writeHeading(b *strings.Builder, names []string) {
	writeCells(b, names)
	b.WriteString("|---|---|" + strings.Repeat("--:|", len(names)-2) + "\n")
}

func writeCells(b *strings.Builder, cells []string) {
	b.WriteString("| " + strings.Join(cells, " | ") + " |\n")
}
