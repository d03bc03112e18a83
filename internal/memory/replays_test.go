package memory

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory/entity"
)

func (suite) ReplaysStayApartFromProduction(r *rig) {
	finished := r.finish("planner", timingOut())
	r.store(finished)
	problem := finished.Verdict.Problem
	for _, outcome := range []entity.Outcome{entity.Failed, entity.Success} {
		_, _, err := r.fleet.Record(r.Context(), problem, NewAttempt{Agent: "planner", Replay: true, Report: entity.Report{Fix: "Retry", Outcome: outcome}})
		require.NoError(r, err)
	}
	detail, err := r.fleet.Problem(r.Context(), problem, "")
	require.NoError(r, err)
	require.Len(r, detail.Replays, 1)
	assert.True(r, detail.Replays[0].Replay)
	assert.Equal(r, entity.Success, detail.Replays[0].Outcome)

	analysis, err := r.fleet.Recommend(r.Context(), problem, "planner")
	require.NoError(r, err)
	assert.Empty(r, analysis.Fix)
	assert.Empty(r, analysis.Evidence)
}
