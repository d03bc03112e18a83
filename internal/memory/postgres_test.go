//go:build integration

package memory

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/pgtest"
)

func TestOnPostgreSQL(t *testing.T) {
	server := pgtest.Start(t)
	runSuite(t, func(t *testing.T) string { return server.NewDatabase(t) })
}

func TestCollectorsStartTogetherOnPostgreSQL(t *testing.T) {
	options := Options{Database: pgtest.Start(t).NewDatabase(t)}
	var starting sync.WaitGroup
	for range 3 {
		starting.Go(func() {
			if m, err := Open(t.Context(), options); assert.NoError(t, err) {
				assert.NoError(t, m.Health(t.Context()))
				assert.NoError(t, m.Close(t.Context()))
			}
		})
	}
	starting.Wait()
}

func TestWritersTakeTurnsWhateverTheServersIsolation(t *testing.T) {
	r := newRig(t, pgtest.Start(t).NewDatabase(t)+"&default_transaction_isolation=serializable")
	problem := r.see("trips", timingOut())
	var writers sync.WaitGroup
	for range 3 {
		fleet := r.another().Fleet("")
		writers.Go(func() {
			for range 10 {
				_, _, err := fleet.Record(t.Context(), problem, NewAttempt{Report: entity.Report{Fix: "retry", Outcome: entity.Success}})
				assert.NoError(t, err)
			}
		})
	}
	writers.Wait()
	assert.Len(t, r.attempts(problem), 30)
}

func TestAnOutageOfPostgreSQLLosesNothing(t *testing.T) {
	server := pgtest.Start(t)
	r := newRig(t, server.NewDatabase(t))
	problem := r.see("trips", timingOut())
	r.try(problem, "", "raise the timeout", entity.Success)

	server.Stop()
	startedMeanwhile := r.another()
	r.Remember(r.finish("trips", timingOut()))
	require.ErrorIs(t, r.Flush(t.Context()), entity.ErrUnavailable)
	require.ErrorIs(t, r.Health(t.Context()), entity.ErrUnavailable)
	_, _, err := r.fleet.Record(t.Context(), problem, NewAttempt{Report: entity.Report{Fix: "retry"}})
	require.ErrorIs(t, err, entity.ErrUnavailable)
	assert.Len(t, r.told(r.Memory, "trips", timingOut()), 1)

	server.Start()
	r.store()
	assert.Equal(t, 2, r.problem(problem).Runs)
	assert.Len(t, r.attempts(problem), 1)
	require.NoError(t, startedMeanwhile.Refresh(t.Context()))
	assert.Len(t, r.told(startedMeanwhile, "trips", timingOut()), 1)
}
