package main

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/stubsmith/stubsmith/scripts/bench/corpus"
	"github.com/stubsmith/stubsmith/scripts/bench/report"
	"github.com/stubsmith/stubsmith/scripts/internal/shell"
	"github.com/stubsmith/stubsmith/scripts/wine"
)

// bench is what all the trials of a run share.
type bench struct {
	options

	cache string // corpora and the peers' builds, kept between runs
	// work is deleted only at the end: ext4 is slow to create files soon after
	// many were deleted, so every run of an installer gets a new folder.
	work    string
	desktop *wine.Desktop
	keeper  *exec.Cmd
}

func newBench(opts options) (*bench, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	b := &bench{options: opts, cache: filepath.Join(cache, "stubsmith")}
	if err := os.MkdirAll(b.cache, 0o755); err != nil {
		return nil, err
	}
	// Not in /tmp, which may be in memory.
	if b.work, err = os.MkdirTemp(b.cache, "bench-"); err != nil {
		return nil, err
	}
	if err := shell.Run("go", "build", "-o", b.builder(), "./cmd/stubsmith"); err != nil {
		return nil, errors.Join(err, b.close())
	}
	return b, nil
}

func (b *bench) builder() string { return filepath.Join(b.work, "stubsmith") }

func (b *bench) runTrial(s suite, c corpus.Corpus) (report.Results, error) {
	trees, err := c.Fetch(filepath.Join(b.cache, "corpora"))
	if err != nil {
		return nil, err
	}
	t := &trial{bench: b, suite: s.name, trees: trees, dir: filepath.Join(b.work, s.name+"-"+c.Name)}
	if err := os.MkdirAll(t.dir, 0o755); err != nil {
		return nil, err
	}
	err = s.run(t)
	return t.rows, err
}

// startWine gives Wine a display, which Inno Setup needs even when silent.
func (b *bench) startWine() (err error) {
	if b.desktop != nil {
		return nil
	}
	if b.desktop, err = wine.OpenDesktop("bench", 1024, 768); err != nil {
		return err
	}
	// An open window keeps Wine's desktop process alive, as Explorer is on
	// Windows. Otherwise each installer that needs it would pay for its start.
	b.keeper = b.desktop.Command("notepad")
	return b.keeper.Start()
}

func (b *bench) close() (err error) {
	if b.desktop != nil {
		err = b.desktop.Close()
		_ = b.keeper.Wait() // It was just killed.
	}
	log.Printf("removing %s", b.work)
	return errors.Join(err, os.RemoveAll(b.work))
}
