package measure

import (
	"fmt"
	"log"
	"os/exec"
	"slices"
)

// longRun is the time in seconds from which one run is steady enough.
const longRun = 8

// A Job is a command to time repeatedly. Rounds count from zero.
type Job struct {
	Name string
	// Prepare, if set, runs untimed before each round.
	Prepare func(round int) error
	Command func(round int) *exec.Cmd
	// Check, if set, looks at the outcome of the first round.
	Check func() error
}

// Race runs the jobs in turn for a number of rounds, so that a slow spell of the
// machine hits them all. It returns each one's median time and highest peak.
func (m Meter) Race(rounds int, jobs ...Job) ([]Cost, error) {
	runs := make([][]Cost, len(jobs))
	for round := range rounds {
		for i, job := range jobs {
			if round > 0 && runs[i][0].Seconds >= longRun {
				continue
			}
			cost, err := m.runRound(job, round)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", job.Name, err)
			}
			log.Printf("  %s: %.2f s", job.Name, cost.Seconds)
			runs[i] = append(runs[i], cost)
		}
	}
	costs := make([]Cost, len(jobs))
	for i := range jobs {
		costs[i] = summarise(runs[i])
	}
	return costs, nil
}

func (m Meter) runRound(j Job, round int) (Cost, error) {
	if j.Prepare != nil {
		if err := j.Prepare(round); err != nil {
			return Cost{}, err
		}
	}
	cost, err := m.Run(j.Command(round))
	if err == nil && round == 0 && j.Check != nil {
		err = j.Check()
	}
	return cost, err
}

func summarise(runs []Cost) Cost {
	var peak int64
	var times []float64
	for _, run := range runs {
		peak = max(peak, run.PeakBytes)
		times = append(times, run.Seconds)
	}
	slices.Sort(times)
	median := (times[(len(times)-1)/2] + times[len(times)/2]) / 2
	return Cost{Seconds: median, PeakBytes: peak}
}
