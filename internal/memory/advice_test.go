package memory

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/ledger"
	"github.com/culprit/culprit/internal/memory/recall"
	"github.com/culprit/culprit/internal/memory/recommend"
	"github.com/culprit/culprit/internal/verdict"
)

func (suite) TheNextVerdictIsToldTheFix(r *rig) {
	problem := r.see("trips", timingOut())
	assert.Empty(r, r.told(r.Memory, "trips", timingOut()))
	assert.Equal(r, recommend.InsufficientData, r.recommend(problem, "trips").Confidence)

	r.try(problem, "trips", "Retry", entity.Failed, entity.Failed)
	r.try(problem, "trips", "Raise the timeout", entity.Success, entity.Success, entity.Failed)
	last := r.try(problem, "trips", "raise the  timeout.", entity.Success, entity.Success)
	assert.Equal(r, "Raise the timeout", last.Advised)

	want := []verdict.Fix{{Name: "Raise the timeout", Confidence: "high", Record: "worked 4 times of 5"}}
	next := r.finish("trips", timingOut())
	advice := r.Advise(&next)
	assert.Equal(r, want, advice.Fixes)
	assert.Equal(r, []verdict.Fix{{Name: "Retry", Record: "never worked in 2 tries"}}, advice.Avoid)
	assert.Equal(r, "http://localhost:4380/problems/"+problem+"?agent="+last.Agent, advice.URL)
	assert.Equal(r, want, r.told(r.Memory, "an agent never seen", timingOut()))
	assert.Empty(r, r.told(r.Memory, "trips", failing("pay", "card declined")))

	restarted := r.another()
	restarted.Start(r.Context())
	assert.Equal(r, want, r.told(restarted, "trips", timingOut()))
}

func (suite) AdviceReachesRelatedProblemsAndOtherCollectors(r *rig) {
	other, reworded := r.another(), failing("search_flights", "upstream deadline exceeded")
	related, problem := r.see("hotels", reworded), r.see("trips", timingOut())
	require.NotEqual(r, problem, related)
	r.try(problem, "", "raise the timeout", entity.Success)

	require.NoError(r, other.Refresh(r.Context()))
	assert.Len(r, r.told(other, "trips", timingOut()), 1)
	assert.Len(r, r.told(other, "hotels", reworded), 1)
}

func (suite) WordsFindWhatIsRelatedAndNothingElse(r *rig) {
	r.try(r.see("trips", timingOut()), "", "raise the timeout", entity.Success)
	r.try(r.see("trips", failing("create_invoice", "429 Too Many Requests")), "", "back off", entity.Success)
	for description, want := range map[string]string{
		"Searching for flights hangs":                       "raise the timeout",
		"the flight search hit its deadline on 3 March":     "raise the timeout",
		"we get throttled when creating invoices":           "back off",
		"the weather service timed out":                     "",
		"search_flights says permission denied":             "",
		"the greeting is in French":                         "",
		`"flights" OR NEAR(x) AND * ' ; -- & | ! :* \ 航班搜索`: "",
	} {
		assert.Equal(r, want, r.analyze(description).Fix, description)
	}
	novel := r.analyze("the greeting is in French")
	assert.Empty(r, novel.Evidence)
	assert.Empty(r, novel.Similar)
	assert.Equal(r, recommend.InsufficientData, novel.Confidence)
}

func (suite) AnAgentsOwnHistoryIsNeverCrowdedOut(r *rig) {
	own := r.try(r.see("trips", failing("search_flights", "upstream gateway deadline exceeded")), "", "use the cache", entity.Success)
	r.wait(300 * day)
	var rows []entity.HistoryRow
	for i := range 60 {
		rows = append(rows, entity.HistoryRow{
			Service: fmt.Sprint("agent", i), ProblemID: fmt.Sprintf("%016x", i+1), Description: "search_flights upstream timed out",
			Report: entity.Report{Fix: "retry", Outcome: entity.Failed},
		})
	}
	_, err := r.fleet.Import(r.Context(), rows)
	require.NoError(r, err)
	problem := r.see("trips", timingOut())
	current := r.try(problem, "trips", "restart", entity.Partial)

	analysis := r.recommend(problem, "trips")
	require.Len(r, analysis.Similar, recall.MaxSimilar)
	assert.Equal(r, own.Incident, analysis.Similar[0].ID)
	assert.Equal(r, "use the cache", analysis.Fix)
	assert.Equal(r, current.Incident, analysis.Incident)
	assert.Equal(r, current.ID, analysis.Evidence[0].ID, "its own attempts count")
	for _, similar := range analysis.Similar {
		assert.NotEqual(r, current.Incident, similar.ID, "it is not similar to itself")
	}
}

func (suite) AMuteLastsUntilItsDate(r *rig) {
	f := r.finish("trips", timingOut())
	r.Remember(f) // Still queued when the person acts.
	_, err := r.fleet.Mute(r.Context(), f.Verdict.Problem, r.now().Add(day))
	require.NoError(r, err)
	r.try(f.Verdict.Problem, "", "retry", entity.Failed)
	r.see("trips", timingOut())
	assert.True(r, r.Advise(&f).Muted)
	r.wait(day)
	assert.False(r, r.Advise(&f).Muted)

	_, err = r.fleet.Mute(r.Context(), f.Verdict.Problem, r.now().Add(-time.Hour))
	require.ErrorIs(r, err, entity.ErrInvalid)
	for _, until := range []time.Time{r.now().Add(day), {}} {
		_, err = r.fleet.Mute(r.Context(), f.Verdict.Problem, until)
		require.NoError(r, err)
		assert.Equal(r, !until.IsZero(), r.Advise(&f).Muted)
	}
}

func (suite) ASlowRefreshDoesNotPassForFresh(r *rig) {
	problem := r.see("trips", timingOut())
	require.NoError(r, r.fleet.write(r.Context(), func(l *ledger.Ledger) error {
		l.MarkStale(problem, false)
		slow, _ := l.Stale(problem)
		require.True(r, l.MarkFresh(slow), "another Collector comes first")
		l.MarkStale(problem, true)
		assert.False(r, l.MarkFresh(slow))
		return nil
	}))
}
