// Package study compares landscapes: which cohorts meet which events, which events go with success, and how far
// those answers can be trusted.
package study

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/culprit/culprit/internal/landscape"
)

// Number is a figure that may be undefined.
type Number = landscape.Number

// PerEvent holds one value for each event.
type PerEvent[T any] struct {
	Access T `json:"access"`
	Trap   T `json:"trap"`
	Repair T `json:"repair"`
}

// List is the values in the order of EventNames.
func (p PerEvent[T]) List() []T { return []T{p.Access, p.Trap, p.Repair} }

// EventNames are the names of the events.
var EventNames = []string{"access", "trap", "repair"}

// measure reads one figure off a run.
type measure func(*landscape.Walk) float64

func indicator(happened bool) float64 {
	if happened {
		return 1
	}
	return 0
}

func perEvent[T any](of func(measure) T) PerEvent[T] {
	return PerEvent[T]{
		Access: of(func(w *landscape.Walk) float64 { return indicator(w.Events.Access) }),
		Trap:   of(func(w *landscape.Walk) float64 { return indicator(w.Events.Trap) }),
		Repair: of(func(w *landscape.Walk) float64 { return indicator(w.Events.Repair) }),
	}
}

// Estimate is a figure with its 95% interval.
type Estimate struct {
	Value Number `json:"value"`
	Low   Number `json:"low"`
	High  Number `json:"high"`
}

// Clear reports whether the interval leaves out zero.
func (e Estimate) Clear() bool { return e.Low > 0 || e.High < 0 }

// fewTasks is how many it takes for their spread to show the uncertainty. Two that agree by chance would show none.
const fewTasks = 10

// statistic is figures that are worked out from sums over tasks. R is what it needs of a run.
type statistic[R any] struct {
	read  func(*landscape.Walk) R
	tally func(task []R) (sums []float64)
	width int
	// figures may leave some undefined.
	figures func(sums []float64) []float64
}

// estimate takes the intervals from samples of the tasks and, where those are few, of the runs within each. Its seed is
// fixed, so equal input gives equal output.
func (s statistic[R]) estimate(landscapes []*landscape.Landscape, resamples int) []Estimate {
	tasks, tallies, sums := make([][]R, len(landscapes)), make([][]float64, len(landscapes)), make([]float64, s.width)
	for i, l := range landscapes {
		for _, w := range l.Walks {
			tasks[i] = append(tasks[i], s.read(w))
		}
		tallies[i] = s.tally(tasks[i])
		floats.Add(sums, tallies[i])
	}
	whole := s.figures(sums)
	random, samples := rand.New(rand.NewPCG(1, 0)), make([][]float64, len(whole))
	var runs []R
	for range resamples {
		clear(sums)
		for range tasks {
			drawn := random.IntN(len(tasks))
			tally := tallies[drawn]
			if len(tasks) < fewTasks {
				runs = runs[:0]
				for range tasks[drawn] {
					runs = append(runs, tasks[drawn][random.IntN(len(tasks[drawn]))])
				}
				tally = s.tally(runs)
			}
			floats.Add(sums, tally)
		}
		for i, figure := range s.figures(sums) {
			if Number(figure).Defined() {
				samples[i] = append(samples[i], figure)
			}
		}
	}
	estimates := make([]Estimate, len(whole))
	for i, sample := range samples {
		if estimates[i] = bare(Number(whole[i])); len(sample) > 0 {
			estimates[i].Low, estimates[i].High = Number(landscape.Quantile(sample, 0.025)), Number(landscape.Quantile(sample, 0.975))
		}
	}
	return estimates
}

// bare is a figure with no interval.
func bare(value Number) Estimate {
	return Estimate{value, landscape.Undefined(), landscape.Undefined()}
}

// marks are a run's three events, and then its outcome.
type marks [4]float64

func marksOf(e landscape.Events, outcome float64) marks {
	return marks{indicator(e.Access), indicator(e.Trap), indicator(e.Repair), outcome}
}
