package study

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/culprit/culprit/internal/landscape"
)

// Variance is a two-way analysis of variance of one event over all runs.
type Variance struct {
	Cohort Effect `json:"cohort"`
	// Group is the set of tasks or, where there is just one set, the task.
	Group Effect `json:"group"`
}

// Effect is what one factor explains beyond the other.
type Effect struct {
	Share Number `json:"share"`
	F     Number `json:"f"`
	P     Number `json:"p"`
}

// factor gives each run its level.
type factor struct {
	levels map[string]int
	of     []int
}

func (f *factor) add(level string) {
	if f.levels == nil {
		f.levels = map[string]int{}
	}
	if _, known := f.levels[level]; !known {
		f.levels[level] = len(f.levels)
	}
	f.of = append(f.of, f.levels[level])
}

func variance(groups []Set, event measure) Variance {
	var values []float64
	var constant, cohort, group factor
	for _, g := range groups {
		for _, l := range g.Landscapes {
			for _, w := range l.Walks {
				values = append(values, event(w))
				constant.add("")
				cohort.add(w.Cohort)
				group.add(g.Name)
			}
		}
	}
	total, left := unexplained(values, constant), unexplained(values, cohort, group)
	freedomLeft := float64(len(values) - len(cohort.levels) - len(group.levels) + 1)
	effect := func(own, other factor) Effect {
		e := Effect{landscape.Undefined(), landscape.Undefined(), landscape.Undefined()}
		freedom := float64(len(own.levels) - 1)
		if freedom < 1 || freedomLeft < 1 || total == 0 {
			return e
		}
		explained := max(0, unexplained(values, other)-left)
		if e.Share, e.F = Number(explained/total), Number(explained/freedom/(left/freedomLeft)); e.F.Defined() {
			e.P = Number(distuv.F{D1: freedom, D2: freedomLeft}.Survival(float64(e.F)))
		}
		return e
	}
	return Variance{Cohort: effect(cohort, group), Group: effect(group, cohort)}
}

// unexplained is the sum of squares left by the best additive fit. Taking out each factor's means in turn converges on
// it, however unevenly the runs are spread, and needs no matrix of runs by levels.
func unexplained(values []float64, factors ...factor) (squares float64) {
	const rounds, settled = 1000, 1e-10
	residuals := append([]float64(nil), values...)
	for round, change := 0, 1.0; round < rounds && change > settled; round++ {
		change = 0
		for _, f := range factors {
			sums, counts := make([]float64, len(f.levels)), make([]float64, len(f.levels))
			for i, level := range f.of {
				sums[level], counts[level] = sums[level]+residuals[i], counts[level]+1
			}
			for i, level := range f.of {
				mean := sums[level] / counts[level]
				residuals[i], change = residuals[i]-mean, max(change, math.Abs(mean))
			}
		}
	}
	for _, r := range residuals {
		squares += r * r
	}
	return squares
}
