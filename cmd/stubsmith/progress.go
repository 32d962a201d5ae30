package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/stubsmith/stubsmith/builder"
)

// lineInterval is how often a long stage reports to a log.
const lineInterval = 10 * time.Second

// newProgress shows the stages of a command: as a bar on a terminal, and as
// plain lines elsewhere. Call done before printing anything else.
func newProgress(out io.Writer) (progress builder.Progress, done func()) {
	if f, ok := out.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) || os.Getenv("CI") != "" {
		return func(stage string, total int64) func(int64) { return progressLines(out, stage, total) }, func() {}
	}
	var bar *progressbar.ProgressBar
	done = func() {
		if bar != nil {
			_ = bar.Finish() // a bar that cannot be drawn is no reason to fail
		}
	}
	progress = func(stage string, total int64) func(int64) {
		done()
		if total == 0 {
			total = -1
		}
		current := progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(out), progressbar.OptionSetDescription(stage),
			progressbar.OptionShowBytes(total > 0), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
		bar = current
		return func(n int64) { _ = current.Add64(n) }
	}
	return progress, done
}

func progressLines(out io.Writer, stage string, total int64) func(int64) {
	if total == 0 {
		fmt.Fprintln(out, stage)
		return func(int64) {}
	}
	fmt.Fprintf(out, "%s %s\n", stage, byteCount(total))
	var mu sync.Mutex
	var done int64
	last := time.Now()
	return func(n int64) {
		mu.Lock()
		defer mu.Unlock()
		if done += n; time.Since(last) >= lineInterval {
			last = time.Now()
			fmt.Fprintf(out, "%s %d%%\n", stage, done*100/total)
		}
	}
}

// byteCount writes a size in decimal units.
func byteCount(n int64) string {
	if n < 1000 {
		return fmt.Sprintf("%d B", n)
	}
	return humanize.BytesN(uint64(n), 3)
}
