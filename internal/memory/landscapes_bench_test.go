package memory

import (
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
	options := Options{Database: filepath.Join(b.TempDir(), "memory.db"), Landscapes: DefaultLandscapeOptions()}
	m, err := Open(b.Context(), options)
	require.NoError(b, err)
	defer m.Close(b.Context())
	require.NoError(b, m.db.Write(b.Context(), func(tx *store.Tx) error {
		for _, r := range landscapetest.Tasks(60, keptRunsPerTask, 1) {
			outcome := map[bool]verdict.Outcome{true: verdict.OutcomeOK, false: verdict.OutcomeFailed}[r.Good()]
			tx.Tenant("").PutRun(&entity.Run{TraceID: r.ID, Outcome: outcome})
			tx.Tenant("").PutRunKeys(&store.RunKeys{Service: exchange.ServiceKey("shop"), Task: fmt.Sprint(r.Task), Encoding: options.Landscapes.encoding(), Record: r})
		}
		return nil
	}))
	for b.Loop() {
		m.atlas = newAtlas()
		require.NoError(b, m.Chart(b.Context()))
	}
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	require.NotNil(b, m.Traps("", "shop"))
	b.ReportMetric(float64(stats.HeapAlloc)/1e6, "MB-kept")
}
