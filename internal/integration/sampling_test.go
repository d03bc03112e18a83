//go:build integration

package integration

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/verdict"
)

func TestSamplingKeepsEveryFailedRun(t *testing.T) {
	const failedRuns, healthyRuns, lateFailures = 200, 1000, 20
	sink := collectortest.NewSink(t)
	collector := newExample(t, "sampling/collector.yaml", "BACKEND_URL="+sink.URL)
	collector.Start()

	var mustKeep collectortest.Ledger
	var early, late []collectortest.Span
	var runs [][]collectortest.Span
	for n := range failedRuns + healthyRuns {
		switch {
		case n < failedRuns:
			// A query that ends before the first model call passes root_cause at once, and meets the sampler first.
			query := collectortest.PlainTrace(n, 2)[0]
			query.SetSpanID(collectortest.SpanID(50))
			early, runs = append(early, query), append(runs, collectortest.FailedRun(n))
		case n < failedRuns+lateFailures:
			late, runs = append(late, collectortest.LateFailure(n)), append(runs, collectortest.AgentRun(n))
		default:
			runs = append(runs, collectortest.AgentRun(n))
		}
	}
	// The sampler's hash does not spread ids that merely count up.
	for _, span := range slices.Concat(early, late, slices.Concat(runs...)) {
		id := span.TraceID()
		span.SetTraceID(xxh3.Hash128(id[:]).Bytes())
	}
	mustKeep.Add(collectortest.Batch(slices.Concat(early, late, slices.Concat(runs[:failedRuns+lateFailures]...))...))
	failed := func(want int) func() bool {
		return func() bool {
			return len(slices.DeleteFunc(sink.Verdicts(), func(v verdict.Verdict) bool { return v.Outcome != verdict.OutcomeFailed })) == want
		}
	}

	collector.MustSend(collectortest.Batch(early...))
	// Healthy runs first, so that they have had their verdicts when the failed ones are through.
	collector.MustSend(collectortest.Batch(slices.Concat(runs[failedRuns:]...)...), collectortest.Batch(slices.Concat(runs[:failedRuns]...)...))
	require.Eventually(t, failed(failedRuns), collectortest.Timeout, poll)
	collector.MustSend(collectortest.Batch(late...))
	require.Eventually(t, failed(failedRuns+lateFailures), collectortest.Timeout, poll)
	require.Eventually(t, func() bool { return sink.Lacks(&mustKeep) == 0 }, collectortest.Timeout, poll)
	collector.Stop()

	kept := map[string]bool{}
	for _, v := range sink.Verdicts() {
		kept[v.TraceID] = true
	}
	const others = healthyRuns - lateFailures
	assert.InDelta(t, others/10, len(kept)-failedRuns-lateFailures, others/25)
}

func TestSamplingKeepsFailedRunsWhenItIsFull(t *testing.T) {
	const runs = 100
	sink := collectortest.NewSink(t)
	collector := newExample(t, "sampling/collector.yaml", "BACKEND_URL="+sink.URL)
	collector.Args = append(collector.Args, "--set=processors::tail_sampling::num_traces=10")
	collector.Start()
	var mustKeep collectortest.Ledger
	for n := range runs {
		query := collectortest.PlainTrace(n, 2)[0]
		query.SetSpanID(collectortest.SpanID(50))
		collector.MustSend(collectortest.Batch(query))
		mustKeep.Add(collectortest.Batch(collectortest.FailedRun(n)...))
		collector.MustSend(collectortest.Batch(collectortest.FailedRun(n)...))
	}
	assert.Eventually(t, func() bool { return sink.Lacks(&mustKeep) == 0 }, collectortest.Timeout, poll)
}
