package memory

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/insights"
	"github.com/culprit/culprit/internal/memory/recommend"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
)

func (r *rig) look(tenant string, work func(store.Scope)) {
	require.NoError(r, r.Fleet(tenant).Read(r.Context(), func(s store.Scope) error { work(s); return nil }))
}

func (r *rig) study(tenant string) (study *insights.Study) {
	r.look(tenant, func(s store.Scope) { study = insights.NewStudy(s, r.now()) })
	return study
}

func (suite) TheOverviewPutsWhatFailsNowFirst(r *rig) {
	r.traffic("1", 10, 6)
	old := r.problems()[0].ID
	r.try(old, "trips", "Raise the timeout", entity.Success)
	r.wait(3 * day)
	current := r.see("clerk", failing("charge_card", "permission denied"))
	w, trips := insights.Last(5, r.now()), entity.NewAgent("trips", "", "").ID

	r.look("", func(s store.Scope) {
		all, each := insights.Runs(s, w, "")
		assert.Equal(r, insights.Mix{verdict.OutcomeOK: 4, verdict.OutcomeFailed: 7}, all.Total)
		assert.Equal(r, 10, all.ByDay[1].Runs())
		require.Len(r, each, 2)
		assert.Equal(r, trips, each[0].Agent)
		own, _ := insights.Runs(s, w, trips)
		assert.Equal(r, 6, own.Total.Troubled())
		assert.Equal(r, []int{0, 0, 0, 0, 0}, insights.Trends(s, w, trips, current)[current])

		now := insights.FailingNow(s, w, 10)
		require.Len(r, now, 2)
		assert.Equal(r, []any{current, 1, true}, []any{now[0].ID, now[0].Lately, now[0].Open})
		assert.Equal(r, []any{old, 0, false}, []any{now[1].ID, now[1].Lately, now[1].Open})
		assert.Equal(r, []int{0, 6, 0, 0, 0}, now[1].Trend)
		assert.Equal(r, "Raise the timeout", now[1].Fix.Name)
		assert.False(r, insights.HasSynthetic(s))
	})
	r.look("other", func(s store.Scope) {
		all, _ := insights.Runs(s, w, "")
		assert.Empty(r, all.Total)
		assert.Empty(r, insights.FailingNow(s, w, 10))
	})
}

func (suite) ATimelineShowsReturnsAndFollowUps(r *rig) {
	problem := r.see("planner", timingOut())
	r.try(problem, "planner", "Retry", entity.Success)
	r.see("planner", timingOut())
	r.wait(10 * day)
	r.see("planner", timingOut())
	r.look("", func(s store.Scope) {
		episodes := insights.Timeline(s, entity.NewAgent("planner", "", "").ID, 10, 0)
		require.Len(r, episodes, 2)
		assert.Equal(r, episodes[1].ID, episodes[0].Follows)
		require.Len(r, episodes[1].Moments, 2)
		assert.Equal(r, "Retry", episodes[1].Moments[0].Attempt.Fix)
		assert.Nil(r, episodes[1].Moments[1].Attempt)
	})
	assert.Equal(r, 2, r.study("").Recurring[0].Returns)
}

func (suite) AStudyJudgesEachAttemptByThoseBeforeIt(r *rig) {
	var rows []entity.HistoryRow
	add := func(agent, fix string, minutes float64, outcomes ...entity.Outcome) {
		for _, outcome := range outcomes {
			rows = append(rows, entity.HistoryRow{
				Incident: "one", Service: agent, Description: "the search times out", Report: entity.Report{Fix: fix, Outcome: outcome, Minutes: minutes},
				Date: time.Date(2026, 1, 25+len(rows), 0, 0, 0, 0, time.UTC),
			})
		}
	}
	add("a", "Restart", 5, entity.Failed, entity.Failed)
	add("a", "Raise the timeout", 40, entity.Success)
	add("b", "Restart", 0, entity.Failed, entity.Failed, entity.Failed, entity.Unknown)
	add("b", "raise the timeout.", 10, entity.Success, entity.Success)
	add("b", "Raise the timeout", 20, entity.Success, entity.Failed)
	_, err := r.fleet.Import(r.Context(), rows)
	require.NoError(r, err)
	require.NoError(r, r.Refresh(r.Context()))
	unsolved := r.see("c", failing("charge_card", "permission denied"))
	_, _, err = r.fleet.Record(r.Context(), unsolved, NewAttempt{Agent: "c", Replay: true, Report: entity.Report{Fix: "Restart", Outcome: entity.Success}})
	require.NoError(r, err)

	study := r.study("")
	assert.Equal(r, insights.Coverage{Problems: 2, Tried: 1, Solved: 1, Incidents: 3, WithOutcome: 2, Attempts: 10}, study.Coverage)
	assert.Equal(r, recommend.Counts{Successes: 1}, study.Replayed)
	assert.Equal(r, insights.Arm{Counts: recommend.Counts{Successes: 1, Failures: 2}, Timed: 3, MedianMinutes: 5}, study.Unadvised)
	assert.Equal(r, insights.Arm{Counts: recommend.Counts{Failures: 3}}, study.Differed)
	assert.Equal(r, insights.Arm{Counts: recommend.Counts{Successes: 3, Failures: 1}, Timed: 4, MedianMinutes: 15}, study.Matched)
	assert.Equal(r, study.Matched.Counts, study.Reuse)

	require.Len(r, study.MostReliable, 1)
	require.Len(r, study.LeastReliable, 1)
	assert.Equal(r, []string{"Raise the timeout", "Restart"}, []string{study.MostReliable[0].Name, study.LeastReliable[0].Name})
	assert.InDelta(r, 0.3755, study.MostReliable[0].LowerBound(), 1e-4, "4 of 5")
	require.Len(r, study.Agents, 2)
	for _, agent := range study.Agents {
		assert.Equal(r, 1, agent.Proven)
		assert.Equal(r, agent.ID == entity.NewAgent("a", "", "").ID, agent.First == 1)
	}
	var months [][3]int
	for _, m := range study.Months {
		months = append(months, [3]int{m.Incidents, m.Attempts, m.Proven})
	}
	assert.Equal(r, [][3]int{{2, 6, 1}, {0, 4, 1}, {1, 0, 1}}, months)
	require.NotEmpty(r, study.Changes)
	assert.Equal(r, "the search times out", study.Summaries[study.Changes[0].Problem])
	assert.Equal(r, &insights.Study{At: r.now(), Sequence: study.Sequence, Changes: []entity.Event{}, Summaries: map[string]string{}}, r.study("other"))
}

func (suite) AStudyCanTellThatItIsOutOfDate(r *rig) {
	changes := func(work func()) bool {
		before := r.study("").Sequence
		work()
		require.NoError(r, r.Flush(r.Context()))
		return r.study("").Sequence != before
	}
	f, other := r.finish("trips", timingOut()), r.finish("trips", failing("charge_card", "permission denied"))
	again := func() { r.Remember(r.finish("trips", timingOut())) }
	assert.True(r, changes(func() { r.Remember(f); r.Remember(other) }), "new incidents")
	assert.False(r, changes(again), "a further run")
	attempt := r.try(f.Verdict.Problem, "", "retry", entity.Success)
	assert.True(r, changes(again), "a return")
	assert.True(r, changes(func() {
		_, err := r.another().Fleet("").Amend(r.Context(), attempt.ID, Amendment{Minutes: new(5.0)})
		require.NoError(r, err)
	}), "an amendment through another Collector")
	other.Verdict.Revision, other.Verdict.Outcome = 1, verdict.OutcomeOK
	assert.True(r, changes(func() { r.Remember(other) }), "a problem that was revised away")
}

func (suite) AnErasedProblemTakesItsReplaysAlong(r *rig) {
	f := r.finish("trips", timingOut())
	r.store(f)
	r.record(f.Verdict.Problem, NewAttempt{Agent: "trips", Replay: true, Report: entity.Report{Fix: "retry", Outcome: entity.Success}})
	_, err := r.fleet.EraseTrace(r.Context(), f.Verdict.TraceID)
	require.NoError(r, err)
	assert.Empty(r, r.problems())
	assert.Zero(r, r.study("").Replayed)
}
