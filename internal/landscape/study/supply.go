package study

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/culprit/culprit/internal/landscape"
)

// Supply is how much more often a cohort meets each event, and succeeds, than the mean cohort on the same tasks.
type Supply struct {
	Cohort string `json:"cohort"`
	Tasks  int    `json:"tasks"`
	Runs   int    `json:"runs"`
	// Trapped counts the runs that entered a trap, and Survived those of them that still succeeded.
	Trapped  int `json:"trapped"`
	Survived int `json:"survived"`
	PerEvent[Estimate]
	Success Estimate `json:"success"`
}

// Supplies returns the supply of each cohort, by name.
func Supplies(landscapes []*landscape.Landscape, resamples int) []Supply {
	supplies := []Supply{}
	for _, cohort := range cohortsOf(landscapes) {
		s := Supply{Cohort: cohort}
		var tasks []*landscape.Landscape
		for _, l := range landscapes {
			before := s.Runs
			for _, w := range l.Walks {
				if w.Cohort == cohort {
					s.Runs++
					s.Trapped += int(indicator(w.Events.Trap))
					s.Survived += int(indicator(w.Events.Trap && w.Good()))
				}
			}
			if s.Runs > before {
				tasks = append(tasks, l)
			}
		}
		estimate := func(m measure) Estimate {
			if len(tasks) == 1 {
				return bootstrap(tasks[0].Walks, resamples, func(sample []*landscape.Walk) float64 { return lead(sample, cohort, m) })
			}
			leads := make([]float64, len(tasks))
			for i, l := range tasks {
				leads[i] = lead(l.Walks, cohort, m)
			}
			return bootstrap(leads, resamples, func(sample []float64) float64 { return stat.Mean(sample, nil) })
		}
		s.Tasks, s.PerEvent, s.Success = len(tasks), perEvent(heldOut, estimate), estimate(outcome)
		supplies = append(supplies, s)
	}
	return supplies
}

func cohortsOf(landscapes []*landscape.Landscape) []string {
	cohorts := map[string]bool{}
	for _, l := range landscapes {
		for _, w := range l.Walks {
			cohorts[w.Cohort] = true
		}
	}
	return slices.Sorted(maps.Keys(cohorts))
}

// lead is the cohort's mean less the mean of all cohorts' means, so that a cohort with many runs does not set the bar.
func lead(walks []*landscape.Walk, cohort string, m measure) float64 {
	var names []string
	var sums, counts []float64
	for _, w := range walks {
		i := slices.Index(names, w.Cohort)
		if i < 0 {
			i, names, sums, counts = len(names), append(names, w.Cohort), append(sums, 0), append(counts, 0)
		}
		sums[i], counts[i] = sums[i]+m(w), counts[i]+1
	}
	own := slices.Index(names, cohort)
	if own < 0 {
		return math.NaN()
	}
	for i := range sums {
		sums[i] /= counts[i]
	}
	return sums[own] - stat.Mean(sums, nil)
}
