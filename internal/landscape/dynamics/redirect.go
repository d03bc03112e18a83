package dynamics

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/culprit/culprit/internal/landscape"
)

// Redirection is what the chain of blocks predicts if runs went elsewhere instead of into a trap.
type Redirection struct {
	Block int `json:"block"`
	// Gain is the change in the chance of success.
	Gain landscape.Number `json:"gain"`
	// Control is the unmarked block nearest in visitors, or landscape.None, and ControlGain comes of avoiding that instead.
	Control     int              `json:"control"`
	ControlGain landscape.Number `json:"control_gain"`
}

// Redirect tries the three strongest traps.
func Redirect(l *landscape.Landscape) (redirections []Redirection) {
	const tried = 3
	traps := l.On(landscape.Trap)
	unmarked := l.On(landscape.Neither)
	for _, trap := range traps[:min(len(traps), tried)] {
		r := Redirection{Block: trap.ID, Gain: gain(l, trap.ID), Control: landscape.None, ControlGain: landscape.Undefined()}
		if len(unmarked) > 0 {
			gap := func(b *landscape.Block) int {
				return max(len(b.Visitors)-len(trap.Visitors), len(trap.Visitors)-len(b.Visitors))
			}
			r.Control = slices.MinFunc(unmarked, func(a, b *landscape.Block) int {
				if gap(a) == gap(b) {
					return a.ID - b.ID
				}
				return gap(a) - gap(b)
			}).ID
			r.ControlGain = gain(l, r.Control)
		}
		redirections = append(redirections, r)
	}
	return redirections
}

// gain models runs as a chain whose states are a block and whether the given one has been entered yet. With blocks
// alone, the chain would forget a trap as soon as good and bad runs share a step again.
func gain(l *landscape.Landscape, block int) landscape.Number {
	const start = ends
	states := map[[2]int]int{{block, 1}: start + 1}
	var paths [][]int
	for _, w := range l.Walks {
		path, entered := []int{start}, 0
		for _, b := range w.Compact {
			if b == block {
				entered = 1
			}
			state := [2]int{b, entered}
			if states[state] == 0 {
				states[state] = start + 1 + len(states)
			}
			path = append(path, states[state])
		}
		paths = append(paths, append(path, endOf(w.Good())))
	}
	chances := committor(kernel(avoiding(countMoves(start+1+len(states), paths), start+1), 0))
	if chances == nil {
		return landscape.Undefined()
	}
	// The chain of the moves as they were ends in success exactly as often as the runs did.
	return landscape.Number(chances[start] - 1 + float64(l.Failed())/float64(len(l.Walks)))
}

// avoiding removes the moves into a state, from wherever runs have also gone another way.
func avoiding(counts *mat.Dense, state int) *mat.Dense {
	without := mat.DenseCopyOf(counts)
	states, _ := counts.Dims()
	for from := range states {
		if mat.Sum(counts.RowView(from)) > counts.At(from, state) {
			without.Set(from, state, 0)
		}
	}
	return without
}
