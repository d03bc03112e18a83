package memory

import (
	"reflect"
	"strings"
	"sync"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/recommend"
	"github.com/culprit/culprit/internal/secret"
)

func (r *rig) attempts(problem string) []entity.Attempt {
	list, err := r.fleet.Attempts(r.Context(), problem, Page{})
	require.NoError(r, err)
	return list.Attempts
}

func (suite) AnAttemptReadsBackAsItWasRecorded(r *rig) {
	problem := r.see("trips", timingOut())
	attempt := r.record(problem, NewAttempt{Report: entity.Report{
		Fix: "raise the timeout", Kind: "config", Outcome: entity.Partial, Cause: "a slow index", Minutes: 12.5, Version: "1.2",
		Notes: "Zoë's test\nused sk-proj-Zx81kQ0vLm29TTa7Bc55WwE1",
	}})
	assert.Equal(r, "Zoë's test\nused "+secret.Masked, attempt.Notes)
	stored, err := r.another().Fleet("").Attempt(r.Context(), attempt.ID)
	require.NoError(r, err)
	assert.Equal(r, attempt, stored)
}

func (suite) OnlyAKeyMakesARepeatCountOnce(r *rig) {
	problem := r.see("trips", timingOut())
	r.try(problem, "", "retry", entity.Failed, entity.Failed)
	keyed := NewAttempt{Report: entity.Report{Fix: "retry", Outcome: entity.Failed}, Key: "k"}
	var racing sync.WaitGroup
	for _, m := range []*Memory{r.Memory, r.Memory, r.another(), r.another()} {
		racing.Go(func() {
			_, _, err := m.Fleet("").Record(r.Context(), problem, keyed)
			assert.NoError(r, err)
		})
	}
	racing.Wait()
	assert.Len(r, r.attempts(problem), 3)

	keyed.Outcome = entity.Success
	_, _, err := r.fleet.Record(r.Context(), problem, keyed)
	require.ErrorIs(r, err, entity.ErrConflict)
}

func (suite) ABadAttemptSavesNothing(r *rig) {
	problem := r.see("trips", timingOut())
	r.see("hotels", timingOut())
	for message, n := range map[string]NewAttempt{
		"fix is required":       {Agent: "trips", Report: entity.Report{Fix: " "}},
		"put the rest in notes": {Agent: "trips", Report: entity.Report{Fix: strings.Repeat("long ", 60)}},
		"outcome must be":       {Agent: "trips", Report: entity.Report{Fix: "retry", Outcome: "great"}},
		"minutes must be":       {Agent: "trips", Report: entity.Report{Fix: "retry", Minutes: -1}},
		"agent is required":     {Report: entity.Report{Fix: "retry"}},
		"there is no agent":     {Agent: "trip\x00", Report: entity.Report{Fix: "retry"}},
	} {
		_, _, err := r.fleet.Record(r.Context(), problem, n)
		require.ErrorContains(r, err, message)
	}
	assert.Empty(r, r.attempts(problem))
}

func (suite) ACorrectedAttemptChangesTheAdvice(r *rig) {
	problem := r.see("trips", timingOut())
	attempt := r.try(problem, "", "retry", entity.Success)
	_, err := r.fleet.Amend(r.Context(), attempt.ID, Amendment{Fix: new("back off")})
	require.NoError(r, err)
	assert.Equal(r, "back off", r.told(r.Memory, "trips", timingOut())[0].Name)

	_, err = r.fleet.Amend(r.Context(), attempt.ID, Amendment{Outcome: new(entity.Failed)})
	require.NoError(r, err)
	assert.Empty(r, r.told(r.Memory, "trips", timingOut()))
	assert.Equal(r, recommend.InsufficientData, r.recommend(problem, "").Confidence)
	assert.Zero(r, r.problem(problem).Incidents[0].ResolvedAt)
}

func (suite) TrafficSettlesAnAttempt(r *rig) {
	r.traffic("1", 100, 30)
	problem := r.problems()[0].ID
	useless := r.record(problem, NewAttempt{Report: entity.Report{Fix: "retry", Version: "2"}})
	r.traffic("2", 100, 31)
	cure := r.record(problem, NewAttempt{Report: entity.Report{Fix: "use the cache", Version: "3"}})
	r.traffic("3", 10, 0)
	assert.Equal(r, entity.Failed, r.settled(useless.ID).Outcome)
	assert.Equal(r, entity.Unknown, r.settled(cure.ID).Outcome)

	r.traffic("3", 90, 0)
	cure = r.settled(cure.ID)
	assert.Equal(r, entity.Success, cure.Outcome)
	assert.True(r, cure.Observed)
	assert.Equal(r, "31 of 100 runs had the problem before version 3, and 0 of 100 since", cure.Observation)
	assert.Equal(r, entity.Failed, r.settled(useless.ID).Outcome, "it takes no credit for the next version")
	r.store()
	assert.Equal(r, "use the cache", r.told(r.Memory, "trips", timingOut())[0].Name)

	r.traffic("2", 5, 5)
	assert.Zero(r, r.problem(problem).Incidents[0].Reopened, "an old version still fails")
	r.traffic("4", 5, 1)
	assert.Equal(r, 1, r.problem(problem).Incidents[0].Reopened)

	_, err := r.fleet.Amend(r.Context(), cure.ID, Amendment{Outcome: new(entity.Unknown)})
	require.NoError(r, err)
	cure = r.settled(cure.ID)
	assert.Equal(r, entity.Unknown, cure.Outcome)
	assert.False(r, cure.Observed)
}

func (suite) TrafficLeavesAPersonsOutcomeAlone(r *rig) {
	r.traffic("1", 100, 30)
	attempt := r.record(r.problems()[0].ID, NewAttempt{Report: entity.Report{Fix: "retry", Version: "2", Outcome: entity.Failed}})
	r.traffic("2", 100, 0)
	assert.Equal(r, attempt, r.settled(attempt.ID))
}

func (suite) TenantsSeeNothingOfEachOther(r *rig) {
	ctx, ours, theirs := r.Context(), r.finish("trips", timingOut()), r.Fleet("team=b")
	r.store(ours)
	problem := ours.Verdict.Problem
	attempt := r.record(problem, NewAttempt{Report: entity.Report{Fix: "raise the timeout", Outcome: entity.Success}, Key: "k"})
	_, err := r.fleet.Mute(ctx, problem, r.now().Add(day))
	require.NoError(r, err)
	_, err = r.fleet.ReportOutcome(ctx, ours.Verdict.TraceID, true, "")
	require.NoError(r, err)

	notFound := func(_ any, err error) { r.Helper(); require.ErrorIs(r, err, entity.ErrNotFound) }
	empty := func(value any, err error) { r.Helper(); require.NoError(r, err); assert.Empty(r, value) }
	notFound(theirs.Problem(ctx, problem, ""))
	notFound(theirs.Recommend(ctx, problem, ""))
	notFound(theirs.Attempts(ctx, problem, Page{}))
	notFound(theirs.Amend(ctx, attempt.ID, Amendment{}))
	notFound(theirs.Agent(ctx, attempt.Agent))
	notFound(theirs.Run(ctx, ours.Verdict.TraceID))
	empty(theirs.Export(ctx))
	empty(theirs.Labels(ctx))
	empty(theirs.Agents(ctx))
	empty(theirs.EraseTrace(ctx, ours.Verdict.TraceID))

	same := r.finish("trips", timingOut())
	same.Tenant = "team=b"
	r.store(same)
	assert.Empty(r, r.Advise(&same).Fixes)
	assert.False(r, r.Advise(&same).Muted)
	described, err := theirs.Describe(ctx, "the flight search hangs", "")
	require.NoError(r, err)
	analysis, err := theirs.Analyze(ctx, described, "trips")
	empty(analysis.Evidence, err)
	_, created, err := theirs.Record(ctx, problem, NewAttempt{Report: entity.Report{Fix: "retry"}, Key: "k"})
	require.NoError(r, err)
	assert.True(r, created)
	assert.Equal(r, 1, r.problem(problem).Runs)
	assert.Len(r, r.attempts(problem), 1)
}

// The digest is stored, so it must not follow the names in the code.
func (suite) TheDigestOfARequestStaysTheSame(r *rig) {
	f := r.finish("trips", timingOut())
	f.Verdict.Problem = oldProblem
	r.store(f)
	report := entity.Report{Fix: "retry", Kind: "code", Outcome: entity.Success, Cause: "load", Notes: "twice", Minutes: 1.5, Version: "2"}
	assert.Equal(r, entity.Fingerprint(oldProblem, "trips", "retry", "code", "success", "load", "twice", "1.5", "2"),
		r.record(oldProblem, NewAttempt{Agent: "trips", Report: report, Key: "k"}).Digest)
	assert.Equal(r, 7, reflect.TypeFor[entity.Report]().NumField(), "a new field belongs in the digest")
}
