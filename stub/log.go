package stub

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/stubsmith/stubsmith/stub/engine"
)

// keptLog bounds a log that is held in memory. Its start and its end survive.
const keptLog = 1 << 20

// runLog records a run: in the file that --log names, or else in memory, to be
// written out if the run fails.
type runLog struct {
	mu    sync.Mutex
	start time.Time
	file  *os.File
	text  []byte
}

// openLog returns a usable log even with an error.
func openLog(path string) (*runLog, error) {
	l := &runLog{start: time.Now()}
	var err error
	if path != "" {
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
			l.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		}
		if err != nil {
			err = fmt.Errorf("cannot write the log: %w", err)
		}
	}
	l.printf("started at %s", l.start.UTC().Format(time.RFC3339))
	return l, err
}

func (l *runLog) printf(format string, a ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.text) > keptLog {
		head := keptLog / 8
		l.text = append(append(l.text[:head], "...\n"...), l.text[len(l.text)-keptLog/2:]...)
	}
	elapsed := time.Since(l.start).Milliseconds()
	l.text = fmt.Appendf(l.text, "%4d.%03d ", elapsed/1000, elapsed%1000)
	l.text = append(fmt.Appendf(l.text, format, a...), '\n')
	l.flush()
}

func (l *runLog) flush() {
	if l.file != nil {
		_, _ = l.file.Write(l.text) // a log that fills its disk must not fail the install
		l.text = l.text[:0]
	}
}

// path returns the log's file, and makes one if there is none yet. It returns
// "" if no folder will take it.
func (l *runLog) path() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	cache, _ := os.UserCacheDir() // without one, the temporary folder is tried twice
	for _, dir := range []string{"", cache} {
		if l.file == nil {
			l.file = createLog(dir)
		}
	}
	if l.flush(); l.file == nil {
		return ""
	}
	return l.file.Name()
}

// createLog opens its file for appending, as an elevated child may share it.
func createLog(dir string) *os.File {
	f, err := os.CreateTemp(dir, "stubsmith-*.log")
	if err != nil || f.Close() != nil {
		return nil
	}
	f, _ = os.OpenFile(f.Name(), os.O_WRONLY|os.O_APPEND, 0)
	return f
}

// conclude records how a run ended, and returns the log's path if there is a
// file. A run that failed always gets one.
func (l *runLog) conclude(err *engine.Error) string {
	if err == nil {
		l.printf("done")
	} else {
		l.printf("failed with exit code %d: %v", codeOf(err.Cause), err)
	}
	if l.file == nil && (err == nil || err.Cause == engine.BadArguments || err.Cause == engine.Differs) {
		return ""
	}
	return l.path()
}

func (l *runLog) close() {
	if l.file != nil {
		_ = l.file.Close() // every line has been written
	}
}
