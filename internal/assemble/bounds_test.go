package assemble

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/assemble/deliver"
	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/verdict"
)

func TestTenTimesTheBufferOfOpenRuns(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		const runs = 500
		r.MaxBytes = 1 << 20
		r.start()
		for i := range runs {
			r.send(ct.ToolStep(i, 2, 20<<10))
			usage := r.Usage()
			require.Less(t, usage.OpenBytes+usage.LeavingBytes+usage.FinishedBytes, r.MaxBytes*5/4)
		}
		verdicts := r.settle()
		assert.Len(t, verdicts, runs)
		partial := slices.DeleteFunc(verdicts, func(v verdict.Verdict) bool { return !v.Partial })
		assert.Greater(t, len(partial), runs*8/10)
		assert.Len(t, partial, r.counts.of(CutMemory))
	})
}

func TestFinishedRunsMakeRoomFirst(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.MaxBytes = 1 << 20
		r.start()
		for i := range 12 {
			r.send(append(ct.AgentRun(i), ct.ToolStep(i, 5, 100<<10))...)
			pass(timing.RootWait)
		}
		assert.Len(t, r.settle(), 12)
		assert.Positive(t, r.counts.of(LimitLateWindow))
		assert.Zero(t, r.counts.of(CutMemory))
	})
}

func TestLogsWithNoRunDoNotPushRunsOut(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.MaxBytes = 1 << 20
		r.start().send(ct.AgentRun(0)...)
		for n := 1; n <= 2000; n++ {
			r.ReadLogs(t.Context(), failureLog(n))
		}
		assert.Equal(t, 1, r.Usage().OpenRuns)
		assert.Positive(t, r.counts.of(LimitLogs))
		r.settle()
		assert.False(t, r.onlyVerdict().Partial)
	})
}

func TestHugeRunDoesNotPushOthersOut(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.MaxBytes = 1 << 20
		r.start().send(ct.AgentRun(1)...)
		for id := 2; id < 40; id++ {
			r.send(ct.ToolStep(2, id, 100<<10))
			synctest.Wait()
		}
		for _, v := range r.settle() {
			assert.Equal(t, v.TraceID == ct.TraceID(2).String(), v.Partial)
		}
		assert.Len(t, r.got.Verdicts(), 2)
	})
}

func TestOutputIsMergedAndBounded(t *testing.T) {
	inHold(t, func(t *testing.T, r *rig) {
		r.start()
		for id := 5; id < 40; id++ {
			r.send(ct.ToolStep(1, id, 200<<10))
		}
		r.send(ct.AgentRun(1)...)
		pass(timing.RootWait)
		batches := r.output()
		require.Len(t, batches, 3)
		assert.True(t, verdict.IsOn(ct.Spans(batches[0])[0].Span), "the verdict leaves first")

		// The senders are kept busy, so that the runs gather as they do under load.
		r.refuseWith(func(context.Context, ptrace.Traces) error { time.Sleep(time.Millisecond); return nil })
		for i := 2; i < 202; i++ {
			r.send(ct.AgentRun(i)...)
		}
		r.settle()
		assert.LessOrEqual(t, len(r.output()), 3+2*deliver.Senders)
		for _, batch := range r.output() {
			assert.LessOrEqual(t, len(ct.Marshal(batch)), deliver.MaxBatchBytes)
			assert.Equal(t, 1, batch.ResourceSpans().Len())
			assert.Equal(t, 1, batch.ResourceSpans().At(0).ScopeSpans().Len())
		}
	})
}

func TestLargeResourceIsNotMultipliedPastTheBuffer(t *testing.T) {
	inHold(t, func(t *testing.T, r *rig) {
		r.MaxBytes = 1 << 20
		shared := ct.AgentRun(0)[0]
		shared.Resource.Resource().Attributes().PutStr("manifest", strings.Repeat("x", 100<<10))
		var spans []ct.Span
		for i := range 50 {
			spans = append(spans, ct.Span{Resource: shared.Resource, Scope: shared.Scope, Span: ct.AgentRun(i)[0].Span})
		}
		r.start().send(spans...)
		disk, stored := r.disk.Clone(), 0
		for _, key := range disk.Records() {
			value, err := disk.Get(t.Context(), key)
			require.NoError(t, err)
			stored += len(value)
		}
		assert.LessOrEqual(t, stored, r.MaxBytes)
		assert.Positive(t, r.counts.of(LimitHold))
		assert.Len(t, r.settle(), 50)
	})
}

func TestCacheOfPassedSpansHasAFixedSize(t *testing.T) {
	var passed passedSpans
	const spans = 100
	for i := range spans {
		passed.add(key{trace: ct.TraceID(i)}, passedSpan{size: passedHalfBytes / 10})
	}
	assert.Empty(t, passed.take(key{trace: ct.TraceID(spans - 21)}))
	assert.Len(t, passed.take(key{trace: ct.TraceID(spans - 20)}), 1)
}
