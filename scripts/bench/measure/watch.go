package measure

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	// pollInterval keeps the watcher's load near 1% of a core.
	pollInterval = 25 * time.Millisecond
	// maxProcessName is the length at which Linux cuts a process's name.
	maxProcessName = 15
)

// windowsProgram returns the name, less its extension, of the exe that cmd runs
// under Wine. It is empty for any other command.
func windowsProgram(cmd *exec.Cmd) string {
	if len(cmd.Args) < 2 || filepath.Base(cmd.Args[0]) != "wine" {
		return ""
	}
	name := strings.TrimSuffix(filepath.Base(cmd.Args[1]), ".exe")
	return name[:min(len(name), maxProcessName)]
}

// watch follows the peak memory of new processes whose names start with
// program. Wine detaches 64-bit exes and all child processes (Inno Setup works
// in one), so the usage that wait reports for wine leaves them out.
func watch(program string) (stop func() int64) {
	if program == "" {
		return func() int64 { return 0 }
	}
	older := make(map[string]bool)
	for _, process := range processes() {
		older[process] = true
	}
	done, result := make(chan struct{}), make(chan int64)
	go func() { result <- poll(program, older, done) }()
	return func() int64 {
		close(done)
		return <-result
	}
}

func poll(program string, older map[string]bool, done <-chan struct{}) (peak int64) {
	for {
		select {
		case <-done:
			return peak
		case <-time.After(pollInterval):
		}
		for _, process := range processes() {
			if !older[process] {
				peak = max(peak, highWater(process, program))
			}
		}
	}
}

func processes() []string {
	dirs, _ := filepath.Glob("/proc/[0-9]*") // Only a bad pattern is an error.
	return dirs
}

// highWater is zero for a process that has ended, or is not the program.
func highWater(process, program string) int64 {
	status, err := os.ReadFile(process + "/status")
	if err != nil || !strings.HasPrefix(string(status), "Name:\t"+program) {
		return 0
	}
	_, field, _ := strings.Cut(string(status), "VmHWM:")
	var kib int64
	if _, err := fmt.Sscan(field, &kib); err != nil {
		return 0
	}
	return kib << 10
}
