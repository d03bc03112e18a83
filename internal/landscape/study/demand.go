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
	return perEvent(heldOut, func(m measure) Estimate { return demand(landscapes, m, resamples) })
}

// DemandInSample is the paper's figure, which is away from zero even if outcomes are random.
func DemandInSample(landscapes []*landscape.Landscape, resamples int) PerEvent[Estimate] {
	return perEvent(inSample, func(m measure) Estimate { return demand(landscapes, m, resamples) })
}

type outcomeSums struct{ good, goodWith, bad, badWith float64 }

func (s *outcomeSums) add(other outcomeSums) {
	*s = outcomeSums{s.good + other.good, s.goodWith + other.goodWith, s.bad + other.bad, s.badWith + other.badWith}
}

// demand resamples tasks or, if there is just one, its runs.
func demand(landscapes []*landscape.Landscape, event measure, resamples int) Estimate {
	var units []outcomeSums
	for _, l := range landscapes {
		for i, w := range l.Walks {
			if i == 0 || len(landscapes) == 1 {
				units = append(units, outcomeSums{})
			}
			y := w.Outcome
			units[len(units)-1].add(outcomeSums{y, y * event(w), 1 - y, (1 - y) * event(w)})
		}
	}
	return bootstrap(units, resamples, func(sample []outcomeSums) float64 {
		var all outcomeSums
		for _, unit := range sample {
			all.add(unit)
		}
		return all.goodWith/all.good - all.badWith/all.bad
	})
}
