package study

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	c := cohorts(cohortsOf(landscapes))
	supplies := make([]Supply, len(c))
	for _, l := range landscapes {
		met := make([]bool, len(c))
		for _, w := range l.Walks {
			i := c.read(w).cohort
			s := &supplies[i]
			s.Tasks, met[i], s.Runs = s.Tasks+int(indicator(!met[i])), true, s.Runs+1
			s.Trapped, s.Survived = s.Trapped+int(indicator(w.Events.Trap)), s.Survived+int(indicator(w.Events.Trap && w.Good()))
		}
	}
	estimates := statistic[member]{read: c.read, tally: c.leads, width: len(c) * perCohort, figures: meanLeads}.estimate(landscapes, resamples)
	for i := range supplies {
		s, own := &supplies[i], estimates[i*len(marks{}):][:len(marks{})]
		// Every sample of a handful of runs is much the same, which would pass for certainty.
		if s.Runs < landscapes[0].Params.MinRuns {
			for j, e := range own {
				own[j] = bare(e.Value)
			}
		}
		s.Cohort, s.PerEvent, s.Success = c[i], PerEvent[Estimate]{own[0], own[1], own[2]}, own[3]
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

// cohorts are names, in order.
type cohorts []string

// member is a run, with the index of its cohort.
type member struct {
	cohort int
	marks  marks
}

func (c cohorts) read(w *landscape.Walk) member {
	i, _ := slices.BinarySearch(c, w.Cohort)
	return member{i, marksOf(w.Events, w.Outcome)}
}

// A cohort's sums are one for each mark, and then a count.
const count, perCohort = len(marks{}), len(marks{}) + 1

// leads gives each cohort of a task its means less the mean of all cohorts' means, so that a cohort with many runs does
// not set the bar, and a count of 1.
func (c cohorts) leads(task []member) []float64 {
	sums := make([]float64, len(c)*perCohort)
	for _, m := range task {
		own := sums[m.cohort*perCohort:]
		for i, mark := range m.marks {
			own[i] += mark
		}
		own[count]++
	}
	bar := make([]float64, perCohort)
	for own := range slices.Chunk(sums, perCohort) {
		if runs := own[count]; runs > 0 {
			for i := range own {
				own[i] /= runs
			}
			floats.Add(bar, own)
		}
	}
	for own := range slices.Chunk(sums, perCohort) {
		for i := range count {
			own[i] -= own[count] * bar[i] / bar[count]
		}
	}
	return sums
}

func meanLeads(sums []float64) (means []float64) {
	for own := range slices.Chunk(sums, perCohort) {
		for _, sum := range own[:count] {
			means = append(means, sum/own[count])
		}
	}
	return means
}
