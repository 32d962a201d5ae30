// Package measure times commands and finds their peak memory, on Linux.
package measure

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stubsmith/stubsmith/scripts/internal/shell"
)

// Cost is what it took to run a command.
type Cost struct {
	Seconds float64 `json:"seconds"`
	// PeakBytes is the peak resident memory of its largest process.
	PeakBytes int64 `json:"peak_bytes"`
}

// Meter times commands.
type Meter struct {
	// Cold leaves out the step that brings free memory within reach. A virtual
	// machine may have given it back to its host, and getting it again can
	// treble the time of a run, at random.
	Cold bool
}

// Run runs cmd once. Its output goes to a file rather than a pipe, so that
// neither reading it nor a lingering child adds to the time.
func (m Meter) Run(cmd *exec.Cmd) (Cost, error) {
	dir, err := os.MkdirTemp("", "stubsmith-measure-")
	if err != nil {
		return Cost{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	output, err := os.Create(filepath.Join(dir, "output"))
	if err != nil {
		return Cost{}, err
	}
	defer output.Close()

	// GNU time stands between us and the command, because Linux would count
	// our own peak memory as that of a process that Go starts.
	memory := filepath.Join(dir, "memory")
	timed := exec.Command("time", slices.Concat([]string{"--format=%M", "--output=" + memory}, cmd.Args)...)
	timed.Dir, timed.Env, timed.Stdout, timed.Stderr = cmd.Dir, cmd.Env, output, output

	if err := m.settle(); err != nil {
		return Cost{}, err
	}
	cost, err := runTimed(timed, windowsProgram(cmd))
	if err != nil {
		printed, _ := os.ReadFile(output.Name())
		return Cost{}, fmt.Errorf("%s: %w\n%s", cmd, err, printed)
	}
	peak, err := readKiB(memory)
	cost.PeakBytes = max(cost.PeakBytes, peak)
	return cost, err
}

// settle waits for the writes of earlier commands, which would slow the next
// one, and touches more memory than that is likely to need.
func (m Meter) settle() error {
	if err := shell.Run("sync"); err != nil || m.Cold {
		return err
	}
	return shell.Run("dd", "if=/dev/zero", "of=/dev/null", "bs=1536M", "count=1", "iflag=fullblock", "status=none")
}

func runTimed(cmd *exec.Cmd, windowsProgram string) (Cost, error) {
	stopWatching := watch(windowsProgram)
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	return Cost{Seconds: elapsed.Seconds(), PeakBytes: stopWatching()}, err
}

func readKiB(file string) (int64, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return 0, err
	}
	kib, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	return kib << 10, err
}
