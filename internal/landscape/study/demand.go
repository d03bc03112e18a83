package study

import (
	"slices"

	"github.com/culprit/culprit/internal/landscape"
)

// Built leaves out the landscapes that had too little data. The rest of this package takes only built ones.
func Built(all []*landscape.Landscape) []*landscape.Landscape {
	return slices.DeleteFunc(slices.Clone(all), func(l *landscape.Landscape) bool { return l.Missing != "" })
}

// Set is the landscapes of one set of tasks.
type Set struct {
	Name       string
	Landscapes []*landscape.Landscape
}

// Sets groups landscapes that are in the order of landscape.BuildAll.
func Sets(landscapes []*landscape.Landscape) (sets []Set) {
	for i, l := range landscapes {
		if i == 0 || l.Set != landscapes[i-1].Set {
			sets = append(sets, Set{Name: l.Set})
		}
		last := &sets[len(sets)-1]
		last.Landscapes = append(last.Landscapes, l)
	}
	return sets
}

// Demand is how much more often each event is in good runs than in bad ones. No run is scored by a field that its own
// outcome helped to make.
func Demand(landscapes []*landscape.Landscape, resamples int) PerEvent[Estimate] {
	return demand(landscapes, resamples, func(w *landscape.Walk) marks { return marksOf(w.Events, w.Outcome) })
}

// DemandInSample is the paper's figure, which is away from zero even if outcomes are random.
func DemandInSample(landscapes []*landscape.Landscape, resamples int) PerEvent[Estimate] {
	return demand(landscapes, resamples, func(w *landscape.Walk) marks { return marksOf(w.InSample, w.Outcome) })
}

func demand(landscapes []*landscape.Landscape, resamples int, read func(*landscape.Walk) marks) PerEvent[Estimate] {
	// The sums are the weight of good runs with each event and in all, and then the same of bad runs.
	const all, half = 3, 4
	e := statistic[marks]{
		read: read, width: 2 * half,
		tally: func(task []marks) []float64 {
			sums := make([]float64, 2*half)
			for _, m := range task {
				good := m[all]
				m[all] = 1
				for i, mark := range m {
					sums[i], sums[half+i] = sums[i]+good*mark, sums[half+i]+(1-good)*mark
				}
			}
			return sums
		},
		figures: func(sums []float64) (shares []float64) {
			for event := range all {
				shares = append(shares, sums[event]/sums[all]-sums[half+event]/sums[half+all])
			}
			return shares
		},
	}.estimate(landscapes, resamples)
	return PerEvent[Estimate]{e[0], e[1], e[2]}
}
