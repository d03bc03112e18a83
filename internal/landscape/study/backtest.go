package study

import (
	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/trigger"
)

// Firing is how often the trigger fires at one threshold.
type Firing struct {
	Threshold float64 `json:"threshold"`
	Bad       int     `json:"failed_runs"`
	BadFired  int     `json:"failed_runs_fired"`
	Good      int     `json:"good_runs"`
	GoodFired int     `json:"good_runs_fired"`
}

// Misleads reports whether the trigger fires on good runs, and at least half as often as on failed ones. A note can
// spoil a run that would have passed, so doing a little better than chance is not enough.
func (f Firing) Misleads() bool { return f.GoodFired > 0 && 2*f.GoodFired*f.Bad >= f.BadFired*f.Good }

// Backtest runs the trigger over every run, those of tasks with too little data included. The runs of each task are dealt
// into ten folds, and a fold is checked against the traps of the other nine.
func Backtest(all []*landscape.Landscape, p trigger.Params, thresholds []float64) []Firing {
	const folds = 10
	firings := make([]Firing, len(thresholds))
	for fold := range folds {
		library := landscape.LibraryWithout(all, func(walk int) bool { return walk%folds == fold })
		for i, threshold := range thresholds {
			f := &firings[i]
			f.Threshold, p.Threshold = threshold, threshold
			for _, l := range all {
				for walk := fold; walk < len(l.Walks); walk += folds {
					runs, fired := &f.Bad, &f.BadFired
					if l.Walks[walk].Good() {
						runs, fired = &f.Good, &f.GoodFired
					}
					if *runs++; len(library.Firings(l.Walks[walk].Steps, p)) > 0 {
						*fired++
					}
				}
			}
		}
	}
	return firings
}
