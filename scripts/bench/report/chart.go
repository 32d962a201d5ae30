package report

import (
	"fmt"
	"html"
	"strings"
)

// The chart's geometry, in pixels.
const (
	panelWidth  = 420
	margin      = 16
	labelWidth  = 130 // for the corpus and the contender, left of the bars
	longestBar  = 220
	lineHeight  = 18
	groupGap    = 10
	titleHeight = 44
)

// A panel compares contenders on one metric, in a group of bars for each corpus.
type panel struct {
	title, suite string
	metric       Metric
	unit         float64
	contenders   []contender
}

type contender struct{ subject, label string }

func panels() []panel {
	return []panel{
		{"Silent install under Wine, seconds", "install", RunTime, 1, []contender{
			{Ours("default", "Wine"), "Stubsmith"}, {NSISZlib, NSISZlib}, {NSISLzma, NSISLzma}, {InnoSetup, InnoSetup},
		}},
		{"Patch payload, MB", "patch", Bytes, 1e6, []contender{
			{Ours("default", "Linux"), "Stubsmith"}, {HDiffPatch, "HDiffPatch"}, {Xdelta, Xdelta},
		}},
	}
}

// Chart returns an SVG picture of install times and patch sizes. It has its own
// background, so that it reads the same on a dark page.
func (r Results) Chart() string {
	var body strings.Builder
	width, height := 0, 0
	for _, p := range panels() {
		fmt.Fprintf(&body, `<g transform="translate(%d)">`+"\n", width+margin)
		height = max(height, p.draw(&body, r.suite(p.suite)))
		body.WriteString("</g>\n")
		width += panelWidth
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="12" fill="#1f2328">
<title>Install times and patch sizes. Shorter bars are better.</title>
<rect width="%[1]d" height="%[2]d" rx="6" fill="#ffffff"/>
%[3]s</svg>
`, width, height, &body)
}

// draw returns the height that the panel took.
func (p panel) draw(b *strings.Builder, rows Results) int {
	fmt.Fprintf(b, `<text y="26" font-size="14" font-weight="bold">%s</text>`+"\n", p.title)
	y := titleHeight
	for _, corpus := range rows.corpora() {
		if !strings.HasPrefix(corpus, "heldout-") {
			y = p.drawGroup(b, rows, corpus, y) + groupGap
		}
	}
	return y
}

// drawGroup scales the bars to the group's longest, and returns the y below them.
func (p panel) drawGroup(b *strings.Builder, rows Results, corpus string, y int) int {
	var longest float64
	for _, c := range p.contenders {
		value, _ := rows.figure(corpus, c.subject, p.metric)
		longest = max(longest, value)
	}
	fmt.Fprintf(b, `<text y="%d" font-weight="bold">%s</text>`+"\n", y+11, html.EscapeString(corpus))
	for _, c := range p.contenders {
		if value, ok := rows.figure(corpus, c.subject, p.metric); ok {
			c.drawBar(b, y, int(value/longest*longestBar), value/p.unit)
			y += lineHeight
		}
	}
	return y
}

func (c contender) drawBar(b *strings.Builder, y, length int, value float64) {
	colour := "#afb8c1"
	if isOurs(c.subject) {
		colour = "#0969da"
	}
	fmt.Fprintf(b, `<text x="%d" y="%d" text-anchor="end">%s</text>`, labelWidth-6, y+11, c.label)
	fmt.Fprintf(b, `<rect x="%d" y="%d" width="%d" height="14" rx="2" fill="%s"/>`, labelWidth, y, length, colour)
	fmt.Fprintf(b, `<text x="%d" y="%d">%.2f</text>`+"\n", labelWidth+length+5, y+11, value)
}
