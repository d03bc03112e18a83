package memory

import (
	"context"
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/ledger"
	"github.com/culprit/culprit/internal/memory/settle"
	"github.com/culprit/culprit/internal/memory/store"
)

const (
	// watchedFor is how long after an attempt traffic may settle it, or change its mind.
	watchedFor = 30 * 24 * time.Hour
	// baseline is how far before an attempt its problem's earlier rate is taken from, at most.
	baseline = 14 * 24 * time.Hour
	// diagnosesFor is a day, and an hour's grace.
	diagnosesFor = 25 * time.Hour
)

// Settle decides from traffic the attempts that name a version, and that no person has judged.
func (m *Memory) Settle(ctx context.Context) error {
	var changed []store.Ref
	if err := m.db.Read(ctx, func(tx *store.Tx) error {
		for _, ref := range tx.Watched(m.now().Add(-watchedFor)) {
			if _, isNews := observe(tx.Tenant(ref.Tenant), ref.ID); isNews {
				changed = append(changed, ref)
			}
		}
		return nil
	}); err != nil || len(changed) == 0 {
		return err
	}
	return m.db.Write(ctx, func(tx *store.Tx) error {
		for _, ref := range changed {
			// It is observed again, since a person may have spoken meanwhile.
			l := ledger.New(tx.Tenant(ref.Tenant), m.now())
			before, _ := l.Attempt(ref.ID)
			if after, isNews := observe(l.Scope, ref.ID); isNews {
				l.Replace(&before, &after)
				l.Close()
			}
		}
		return nil
	})
}

func observe(scope store.Scope, id string) (a entity.Attempt, isNews bool) {
	a, found := scope.Attempt(id)
	if !found || a.Version == "" || a.Overruled || !a.Observed && a.Outcome != entity.Unknown {
		return a, false
	}
	incident, _ := scope.Incident(a.Incident)
	var releases []settle.Release
	for _, t := range scope.Traffic(a.Agent, a.Problem, entity.Later(incident.FirstSeen, entity.Earlier(a.At, incident.LastSeen).Add(-baseline))) {
		releases = append(releases, settle.Release{Version: t.Version, Rate: settle.Rate{Runs: t.Runs, Failing: t.Failing}})
	}
	outcome, grounds := settle.Decide(releases, a.Version, scope.AttemptedVersions(a.Problem, a.Agent))
	isNews = outcome != a.Outcome || grounds != a.Observation
	a.Outcome, a.Observation, a.Observed = outcome, grounds, outcome != entity.Unknown
	return a, isNews
}

// Expire deletes the runs and examples that are past retention, a few at a time so that other writers get their turns.
func (m *Memory) Expire(ctx context.Context) (err error) {
	const batch = 2000
	now := m.now()
	for more := true; more && err == nil; {
		err = m.db.Write(ctx, func(tx *store.Tx) error {
			more = tx.Expire(now.Add(-m.options.Retention), now.Add(-diagnosesFor), batch)
			return nil
		})
	}
	return err
}
