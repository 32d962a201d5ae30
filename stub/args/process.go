package args

import (
	"os"
	"path/filepath"
	"time"
)

// FromProcess reads this process's command line. Paths come back absolute,
// because an elevated child starts in another folder.
func FromProcess() (Options, error) {
	o, err := parseProcess()
	if o.tempLog && o.Log == "" {
		o.Log = filepath.Join(os.TempDir(), time.Now().Format("Setup Log 2006-01-02 150405.txt"))
	}
	o.tempLog = false
	for _, path := range []*string{&o.Dir, &o.Log, &o.Extract} {
		if *path == "" {
			continue
		}
		if full, absErr := filepath.Abs(*path); absErr == nil {
			*path = full
		} else if err == nil {
			err = absErr
		}
	}
	return o, err
}
