package dynamics

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/landscapetest"
)

func TestFiguresOfAChainWorkedOutOnPaper(t *testing.T) {
	const decision, core = 2, 3
	states := []State{{Role: "success"}, {Role: "failure"}, {Role: DecisionPoint}, {Role: Intermediate, Core: true}}
	p := landscape.DefaultParams()
	p.Horizon = 1
	// The smoothed rows are (1, 3, 1, 3)/8 from the decision and (3, 1, 1, 1)/6 from the core.
	f := figures(states, [][]int{{decision, core, success}, {decision, failure}}, p)
	assert.Equal(t, 3, f.Moves)
	assert.InDelta(t, 7.0/16, float64(f.Committor), 1e-9)
	assert.InDelta(t, 8.0/7, float64(f.FirstPassage), 1e-9)
	assert.InDelta(t, 1.0/6, float64(f.EscapeHazard), 1e-9)
	assert.InDelta(t, 0, float64(f.Return), 1e-9, "the one exit was to an end")
	assert.InDelta(t, (1.0/3+1.0/4)/4, float64(f.Divergence), 1e-9)

	states[core].Core = false
	f = figures(states, [][]int{{decision, success}}, p)
	assert.False(t, f.FirstPassage.Defined() || f.EscapeHazard.Defined() || f.Divergence.Defined())
}

func TestRolesAndRedirection(t *testing.T) {
	l := landscape.Build(landscapetest.Paths(slices.Concat(slices.Repeat([]string{"XXY+", "XXZ"}, 6), []string{"XXZ+", "XXY"})...), landscape.DefaultParams())
	assert.Equal(t, []Role{CommonSetup, SuccessOutcome, WeakBasin}, Roles(l))
	d := Of(l)
	require.NotNil(t, d)
	assert.Equal(t, 14*3, d.Moves)
	assert.Equal(t, d.Moves, d.Cohorts[""].Moves)

	redirections := Redirect(l)
	require.Len(t, redirections, 1)
	assert.InDelta(t, 6.0/7-0.5, float64(redirections[0].Gain), 1e-9, "all runs go by Y")
	assert.InDelta(t, 0, float64(redirections[0].ControlGain), 1e-9, "there is no way around X")
}
