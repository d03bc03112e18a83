package memory

import (
	"encoding/json"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/ledger"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
	"github.com/culprit/culprit/internal/web"
)

// counted is the number of runs of each outcome.
func (r *rig) counted() map[verdict.Outcome]int {
	type row struct {
		outcome verdict.Outcome
		runs    int
	}
	counts := map[verdict.Outcome]int{}
	require.NoError(r, r.fleet.Read(r.Context(), func(s store.Scope) error {
		for _, c := range store.Rows(s, func(c *row) []any { return []any{&c.outcome, &c.runs} },
			`SELECT outcome, SUM(runs) FROM run_counts WHERE tenant = $1 GROUP BY outcome`) {
			counts[c.outcome] = c.runs
		}
		return nil
	}))
	return counts
}

func (suite) AnotherDateOrIDIsTheSameProblem(r *rig) {
	first := r.see("trips", failing("book", "no seat on 2026-03-04 for booking 8841-AC"))
	r.see("trips", failing("book", "no seat on 2026-11-30 for booking 1093-ZX"))
	r.see("hotels", failing("book", "no seat on 2026-01-01 for booking 77-Q"))
	r.see("trips", healthy())

	problems := r.problems()
	require.Len(r, problems, 1)
	assert.Equal(r, first, problems[0].ID)
	assert.Equal(r, 3, problems[0].Runs)
	assert.Equal(r, []string{entity.NewAgent("hotels", "", "").ID, entity.NewAgent("trips", "", "").ID}, problems[0].Agents)
	assert.Len(r, r.problem(first).Incidents, 2)
}

func (suite) AResentOrRevisedRunCountsOnce(r *rig) {
	failed := r.finish("trips", timingOut())
	r.store(failed, failed)
	r.store(failed)
	assert.Equal(r, 1, r.problem(failed.Verdict.Problem).Runs)

	revised := r.finish("trips", healthy())
	revised.Verdict.TraceID, revised.Verdict.Revision = failed.Verdict.TraceID, 1
	r.store(revised, failed)
	assert.Empty(r, r.problems())
	assert.Equal(r, map[verdict.Outcome]int{verdict.OutcomeOK: 1}, r.counted())
}

func (suite) AWholeRunReplacesAPartialOneAfterARestart(r *rig) {
	partial, whole := r.finish("trips", healthy()), r.finish("trips", timingOut())
	partial.Verdict.Partial, whole.Verdict.TraceID = true, partial.Verdict.TraceID
	r.store(partial)
	r.store(whole, partial)
	assert.Equal(r, map[verdict.Outcome]int{verdict.OutcomeFailed: 1}, r.counted())
}

func (suite) AnIncidentKeepsAFewMaskedExamples(r *rig) {
	var problem string
	for range ledger.MaxExamples + 2 {
		problem = r.see("trips", failing("login", "rejected key sk-proj-Zx81kQ0vLm29TTa7Bc55WwE1"))
	}
	r.wait(2 * time.Hour)
	latest := r.finish("trips", failing("login", "rejected key sk-proj-Zx81kQ0vLm29TTa7Bc55WwE1"))
	r.store(latest)

	detail := r.problem(problem)
	require.Len(r, detail.Examples, ledger.MaxExamples)
	assert.Equal(r, latest.Verdict, detail.Examples[0].Verdict)
	var view web.RunView
	require.NoError(r, json.Unmarshal(detail.Examples[0].View, &view))
	assert.Len(r, view.Steps, len(latest.Run.Steps))
	encoded, err := json.Marshal(detail)
	require.NoError(r, err)
	assert.NotContains(r, string(encoded), "Zx81kQ0v")
}

func (suite) RunsExpireAndAttemptsDoNot(r *rig) {
	f := r.finish("trips", timingOut())
	r.store(f)
	r.try(f.Verdict.Problem, "", "raise the timeout", entity.Success)
	r.wait(DefaultRetention - day)
	require.NoError(r, r.Expire(r.Context()))
	_, err := r.fleet.Run(r.Context(), f.Verdict.TraceID)
	require.NoError(r, err)

	r.wait(1000 * day)
	require.NoError(r, r.Expire(r.Context()))
	_, err = r.fleet.Run(r.Context(), f.Verdict.TraceID)
	require.ErrorIs(r, err, entity.ErrNotFound)
	assert.Empty(r, r.problem(f.Verdict.Problem).Examples)
	assert.Equal(r, "raise the timeout", r.recommend(f.Verdict.Problem, "trips").Fix)
}

func (suite) AProblemThatReturnsReopensOrFollows(r *rig) {
	problem := r.see("trips", timingOut())
	r.try(problem, "", "raise the timeout", entity.Success)
	assert.NotZero(r, r.problem(problem).Incidents[0].ResolvedAt)

	r.wait(day)
	r.see("trips", timingOut())
	first := r.problem(problem).Incidents[0]
	assert.Zero(r, first.ResolvedAt)
	assert.Equal(r, 1, first.Reopened)

	r.wait(ledger.EpisodeGap + day)
	r.see("trips", timingOut())
	incidents := r.problem(problem).Incidents
	require.Len(r, incidents, 2)
	assert.Equal(r, first.ID, incidents[0].Follows)
}
