//go:build bench

package bench

import (
	"testing"

	ct "github.com/culprit/culprit/internal/collectortest"
)

// BenchmarkRuns is Culprit's own share of the work, in process, for -cpuprofile and -memprofile.
func BenchmarkRuns(b *testing.B) {
	runs, _ := realRuns(b)
	batch := ct.Batch(ct.Interleave(runs, 1)...)
	b.ReportAllocs()
	for b.Loop() {
		all := newPool(b)
		all.AddTraces(batch)
		all.Diagnose()
	}
}
