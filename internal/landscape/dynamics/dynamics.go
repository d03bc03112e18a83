package dynamics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/keys"
)

// State is a sort of place in a run. The two ends have only a role, "success" or "failure".
type State struct {
	Role  Role   `json:"role"`
	Phase string `json:"phase,omitempty"`
	Core  bool   `json:"core"`
}

// Dynamics is how runs move between states.
type Dynamics struct {
	States []State `json:"states"`
	// Counts are the moves seen from each state to each. Where they are few, the figures are mostly smoothing.
	Counts [][]float64 `json:"counts"`
	Figures
	Cohorts map[string]Figures `json:"cohorts"`
}

// Figures sum up one chain.
type Figures struct {
	Moves int `json:"moves"`
	// Committor is the chance of success from a decision point, and FirstPassage the moves from one to a core or an end.
	Committor    landscape.Number `json:"committor"`
	FirstPassage landscape.Number `json:"first_passage"`
	// EscapeHazard is the chance of being outside the cores Params.Horizon moves after being in one, and Return that
	// of being back as long after leaving.
	EscapeHazard landscape.Number `json:"escape_hazard"`
	Return       landscape.Number `json:"return_probability"`
	// Divergence is how differently good and bad runs move, from 0 to 1.
	Divergence landscape.Number `json:"divergence"`
}

// Of returns the dynamics of a landscape, or nil if it has under three blocks or runs.
func Of(l *landscape.Landscape) *Dynamics {
	const fewest, fewestOfCohort = 3, 2
	if len(l.Blocks) < fewest || len(l.Walks) < fewest {
		return nil
	}
	d := &Dynamics{States: []State{success: {Role: "success"}, failure: {Role: "failure"}}, Cohorts: map[string]Figures{}}
	roles, byCohort := Roles(l), map[string][][]int{}
	var paths [][]int
	for _, w := range l.Walks {
		var path []int
		for i, b := range w.Path {
			state := State{roles[b], keys.Phases[keys.Third(i, len(w.Path))], l.Blocks[b].Side == landscape.Core}
			if !slices.Contains(d.States, state) {
				d.States = append(d.States, state)
			}
			path = append(path, slices.Index(d.States, state))
		}
		path = append(slices.Compact(path), endOf(w.Good()))
		paths, byCohort[w.Cohort] = append(paths, path), append(byCohort[w.Cohort], path)
	}
	counts := countMoves(len(d.States), paths)
	for i := range d.States {
		d.Counts = append(d.Counts, counts.RawRowView(i))
	}
	d.Figures = figures(d.States, paths, l.Params)
	for cohort, own := range byCohort {
		if len(own) >= fewestOfCohort {
			d.Cohorts[cohort] = figures(d.States, own, l.Params)
		}
	}
	return d
}

func figures(states []State, paths [][]int, p landscape.Params) Figures {
	counts := countMoves(len(states), paths)
	k := kernel(counts, p.Smoothing)
	cores := inner(k, func(s int) bool { return states[s].Core })
	outer := inner(k, func(s int) bool { return !states[s].Core })
	decisions := inner(k, func(s int) bool { return states[s].Role == DecisionPoint })

	f := Figures{Moves: int(mat.Sum(counts)), FirstPassage: landscape.Undefined(), Divergence: divergence(len(states), paths, p.Smoothing)}
	f.Committor = meanAt(committor(k), decisions)
	if len(cores) > 0 {
		f.FirstPassage = meanAt(expect(k, outer, func(int) float64 { return 1 }), decisions)
	}

	var later mat.Dense
	later.Pow(k, p.Horizon)
	var visits, escaped, exits, returned float64
	for _, from := range cores {
		for to, moves := range counts.RawRowView(from) {
			visits, escaped = visits+moves, escaped+moves*sumAt(later.RawRowView(from), outer)
			if !states[to].Core {
				exits, returned = exits+moves, returned+moves*sumAt(later.RawRowView(to), cores)
			}
		}
	}
	f.EscapeHazard, f.Return = landscape.Number(escaped/visits), landscape.Number(returned/exits)
	return f
}

func divergence(states int, paths [][]int, smoothing float64) landscape.Number {
	var byEnd [ends][][]int
	for _, path := range paths {
		end := path[len(path)-1]
		byEnd[end] = append(byEnd[end], path)
	}
	if byEnd[success] == nil || byEnd[failure] == nil {
		return landscape.Undefined()
	}
	var difference mat.Dense
	difference.Sub(kernel(countMoves(states, byEnd[success]), smoothing), kernel(countMoves(states, byEnd[failure]), smoothing))
	difference.Apply(func(_, _ int, value float64) float64 { return math.Abs(value) }, &difference)
	return landscape.Number(mat.Sum(&difference) / 2 / float64(states))
}

func sumAt(values []float64, at []int) (sum float64) {
	for _, i := range at {
		sum += values[i]
	}
	return sum
}

func meanAt(values []float64, at []int) landscape.Number {
	if values == nil {
		return landscape.Undefined()
	}
	return landscape.Number(sumAt(values, at) / float64(len(at)))
}
