package report

import (
	"encoding/xml"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func install(corpus, subject string, seconds float64) Row {
	return Row{"install", corpus, subject, map[Metric]float64{RunTime: seconds}}
}

func sample() Results {
	ours := Ours("default", "Wine")
	return Results{
		install("app", ours, 0.5), install("app", NSISZlib, 2),
		install("jdk", ours, 1), install("jdk", NSISZlib, 2),
		install("game", ours, 1),
	}
}

func TestTargetsAreJudgedOnlyWhereBothSidesRan(t *testing.T) {
	_, got, _ := strings.Cut(sample().Markdown(), "## targets\n\n")
	want := `| Measure | Corpus | Measured | At most | Met |
|---|---|--:|--:|--:|
| Install under Wine / NSIS zlib | app | 0.250 | 0.35 | yes |
| Install under Wine / NSIS zlib | jdk | 0.500 | 0.3 | **no** |
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestANewRunReplacesItsCorporaWhole(t *testing.T) {
	file := filepath.Join(t.TempDir(), "results.json")
	if err := sample().Save(file); err != nil {
		t.Fatal(err)
	}
	saved, err := Load(file)
	if err != nil {
		t.Fatal(err)
	}
	newer := install("app", InnoSetup, 3)
	if got, want := saved.Merge(Results{newer}), append(sample()[2:], newer); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBarsAreInProportion(t *testing.T) {
	var svg struct {
		Bars []struct {
			Width int `xml:"width,attr"`
		} `xml:"g>rect"`
	}
	if err := xml.Unmarshal([]byte(sample().Chart()), &svg); err != nil {
		t.Fatal(err)
	}
	if len(svg.Bars) != 5 || svg.Bars[0].Width*4 != svg.Bars[1].Width {
		t.Errorf("got bars %v, want five, the first a quarter of the second", svg.Bars)
	}
}
