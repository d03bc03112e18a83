package atlas

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/landscape/landscapetest"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
)

// BenchmarkChart rebuilds every landscape of a memory that is at its bounds.
func BenchmarkChart(b *testing.B) {
	options := DefaultOptions()
	db, err := store.Open(filepath.Join(b.TempDir(), "memory.db"))
	require.NoError(b, err)
	defer db.Close()
	require.NoError(b, db.Write(b.Context(), func(tx *store.Tx) error {
		for _, r := range landscapetest.Tasks(60, keptRunsPerTask, 1) {
			outcome := map[bool]verdict.Outcome{true: verdict.OutcomeOK, false: verdict.OutcomeFailed}[r.Good()]
			stored := &entity.Run{TraceID: r.ID, Outcome: outcome}
			record, err := json.Marshal(r)
			require.NoError(b, err)
			tx.Tenant("").PutRun(stored)
			tx.Tenant("").PutRunKeys(stored, &store.RunKeys{
				Service: exchange.Key("shop"), Task: fmt.Sprint(r.Task), Encoding: options.Encoding(), Steps: len(r.Steps), Record: string(record),
			})
		}
		return nil
	}))
	var a *Atlas
	for b.Loop() {
		a = New(db, options)
		require.NoError(b, a.Chart(b.Context()))
	}
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	require.NotNil(b, a.Traps("", "shop"))
	b.ReportMetric(float64(stats.HeapAlloc)/1e6, "MB-kept")
}
