// Bench measures Stubsmith beside its peers, on Linux and under Wine. Run it
// from the top of the repository; docs/development.md describes its options.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/stubsmith/stubsmith/scripts/bench/report"
)

func main() {
	log.SetFlags(log.Ltime)
	opts, err := parseOptions()
	if err == nil {
		err = run(opts)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// run goes on after a suite fails on a corpus, so that the rest of a long run
// is not lost.
func run(opts options) (err error) {
	b, err := newBench(opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.close()) }()

	var all report.Results
	var failures []error
	for _, s := range opts.suites {
		for _, c := range opts.corporaFor(s) {
			log.Printf("%s on %s", s.name, c.Name)
			rows, err := b.runTrial(s, c)
			if err == nil {
				all = append(all, rows...)
				err = publish(opts.out, rows)
			}
			if err != nil {
				log.Printf("failed: %v", err)
				failures = append(failures, fmt.Errorf("%s failed on %s", s.name, c.Name))
			}
		}
	}
	fmt.Print(all.Markdown())
	return errors.Join(failures...)
}

// publish adds rows to the results in dir, and redraws its tables and chart.
func publish(dir string, rows report.Results) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	file := filepath.Join(dir, "results.json")
	saved, err := report.Load(file)
	if err != nil {
		return err
	}
	results := saved.Merge(rows)
	return errors.Join(
		results.Save(file),
		os.WriteFile(filepath.Join(dir, "results.md"), []byte(results.Markdown()), 0o644),
		os.WriteFile(filepath.Join(dir, "chart.svg"), []byte(results.Chart()), 0o644),
	)
}
