package memory

import (
	"encoding/json"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/landscape/landscapetest"
	"github.com/culprit/culprit/internal/memory/atlas"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
)

// learn stores runs of one task, good and bad in turn, and returns their trace ids.
func (r *rig) learn(each int) (traceIDs []string) {
	r.options.Landscapes = atlas.DefaultOptions()
	r.reopen()
	for _, s := range landscapetest.Lessons(each) {
		f := r.finish("shop", s)
		r.Remember(f)
		traceIDs = append(traceIDs, f.Verdict.TraceID)
	}
	r.store()
	require.NoError(r, r.Chart(r.Context()))
	return traceIDs
}

func (suite) TrapsAreLearnedForOneServiceOfOneTenant(r *rig) {
	r.learn(6)
	restarted := r.another()
	require.NoError(r, restarted.Chart(r.Context()))
	for _, m := range []*Memory{r.Memory, restarted} {
		require.NotNil(r, m.Traps("", "shop"))
		assert.True(r, m.Traps("", "shop").Library.HasTrapOf(landscapetest.Bad))
		assert.Nil(r, m.Traps("", "bank"))
		assert.Nil(r, m.Traps("team=b", "shop"))
		assert.Zero(r, m.Fleet("team=b").Landscapes().Runs)
	}
	encoded, err := json.Marshal(r.fleet.Landscapes())
	require.NoError(r, err)
	assert.Contains(r, string(encoded), "6 of 6 runs that called `cancel_order` on one value of `order_id`")
	assert.NotRegexp(r, "W-7731|hunter2", string(encoded))

	r.options.Landscapes.Cohort = "prompt"
	changed := r.another()
	require.NoError(r, changed.Chart(r.Context()))
	assert.Zero(r, changed.Fleet("").Landscapes().Runs, "keys of another encoding are not mixed in")
}

func (suite) LandscapesFollowCorrectionsErasureAndExpiry(r *rig) {
	traceIDs := r.learn(6)
	tally := func() string {
		require.NoError(r, r.Chart(r.Context()))
		for _, task := range r.fleet.Landscapes().Tasks {
			return task.Tally()
		}
		return ""
	}
	_, err := r.fleet.ReportOutcome(r.Context(), traceIDs[0], true, "")
	require.NoError(r, err)
	assert.Contains(r, tally(), "12 runs, 7 failed")
	_, err = r.fleet.EraseTrace(r.Context(), traceIDs[1])
	require.NoError(r, err)
	require.NoError(r, r.fleet.Read(r.Context(), func(s store.Scope) error { assert.Len(r, s.Records(traceIDs), 11); return nil }))
	assert.Contains(r, tally(), "11 runs, 6 failed")

	r.wait(DefaultRetention + day)
	require.NoError(r, r.Expire(r.Context()))
	require.NoError(r, r.fleet.Read(r.Context(), func(s store.Scope) error { assert.Empty(r, s.Records(traceIDs)); return nil }))
	assert.Empty(r, tally())
	assert.Nil(r, r.Traps("", "shop"))
}

func (suite) TrapsThatMisleadGiveNoWarnings(r *rig) {
	r.learn(6)
	// The same call is harmless in another task, where every run makes it.
	for i := range 40 {
		f := r.finish("shop", landscapetest.Hasty().Say("Done.").Judged("pass"))
		if i >= 30 {
			f = r.finish("shop", landscapetest.Opening().Say("No.").Judged("fail"))
		}
		f.Run.Task = []string{"cancel", "ask"}[i/30]
		r.Remember(f)
	}
	r.store()
	require.NoError(r, r.Chart(r.Context()))
	assert.Nil(r, r.Traps("", "shop"))
}

func (suite) OnlyTheNewestKeysAreKept(r *rig) {
	r.learn(3)
	newest := r.learn(2)
	kept := func(runsPerTask, steps int) (traceIDs []string) {
		require.NoError(r, r.db.Write(r.Context(), func(tx *store.Tx) error {
			tx.TrimRunKeys(runsPerTask, steps)
			for _, row := range tx.KeyedRuns(r.options.Landscapes.Encoding()) {
				traceIDs = append(traceIDs, row.TraceID)
			}
			return nil
		}))
		return traceIDs
	}
	assert.Equal(r, newest, kept(4, 1000))
	assert.Equal(r, newest[2:], kept(4, 15+14))
}

func (suite) AWarningIsThereAtOnceAndThenForAllCollectors(r *rig) {
	record := verdict.Warning{Step: 7, Similarity: 0.9, Evidence: "evidence", Note: "note"}.Record()
	record.TraceID = "0123456789abcdef0123456789abcdef"
	warnings := func(f Fleet) []verdict.Warning {
		list, err := f.Warnings(r.Context(), record.TraceID)
		require.NoError(r, err)
		return list
	}
	want := []verdict.Warning{*record.Warning}
	for range 2 {
		r.Warn(exchange.Warned{Record: record})
		assert.Equal(r, want, warnings(r.fleet))
		assert.Empty(r, warnings(r.Fleet("team=b")))
		r.store()
		assert.Equal(r, want, warnings(r.another().Fleet("")))
	}
	_, err := r.fleet.EraseTrace(r.Context(), record.TraceID)
	require.NoError(r, err)
	assert.Empty(r, warnings(r.fleet))
}
