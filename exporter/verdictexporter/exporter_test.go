package verdictexporter

import (
	"context"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/verdict"
)

func TestFilter(t *testing.T) {
	sure := failed(1)
	likely := failed(2, func(v *verdict.Verdict) { v.Confidence, v.Service = verdict.Medium, "billing" })
	guess := failed(3, func(v *verdict.Verdict) { v.Confidence, v.Category = verdict.Low, "unexplained" })
	fine := failed(4, healthy)
	for filter, want := range map[string][]verdict.Verdict{
		"{}":                          {sure, likely, guess, fine},
		"{outcomes: [ok, paused]}":    {fine},
		"{min_confidence: medium}":    {sure, likely},
		"{categories: [unexplained]}": {guess},
		"{services: [assistant], outcomes: [failed]}": {sure, guess},
	} {
		path := filepath.Join(t.TempDir(), "verdicts.jsonl")
		start(t, toFile(path)+noQueue+"\nfilter: "+filter).export(sure, likely, guess, fine)
		assert.Equal(t, linesOf(t, want...), read(t, path), filter)
	}
}

func TestRepeatIsDroppedAndRevisionIsNot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "verdicts.jsonl")
	revised := failed(1, func(v *verdict.Verdict) { v.Revision = 1 })
	e := start(t, toFile(path)+noQueue)
	e.export(failed(1), failed(1))
	e.export(failed(1), revised)
	assert.Equal(t, linesOf(t, failed(1), revised), read(t, path))
}

// heldRun is a run as hold mode releases it: large spans, one of which carries the verdict.
func heldRun(v verdict.Verdict) ptrace.Traces {
	traces := spansOf(v)
	spans := traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans()
	spans.At(0).SetName("invoke_agent")
	spans.At(0).SetSpanID(spans.At(0).ParentSpanID())
	for range 29 {
		spans.AppendEmpty()
	}
	for _, span := range spans.All() {
		span.Attributes().PutStr("gen_ai.input.messages", strings.Repeat("conversation ", 400))
	}
	return traces
}

func TestQueueKeepsOnlyTheVerdictAndOutlastsARestart(t *testing.T) {
	down, up, host := serve(t, reply(http.StatusServiceUnavailable, "", "Retry-After", "600")), serve(t), &disk{}
	e := startOn(t, host, toWebhook(down.URL))
	require.NoError(t, e.ConsumeTraces(t.Context(), heldRun(failed(1))))
	e.awaitLog("Will retry")
	e.stop()
	assert.NotContains(t, host.contents(), "conversation")
	assert.Less(t, len(host.contents()), 2000)

	startOn(t, host, toWebhook(up.URL))
	got := up.await(t, 1)[0]
	assert.Equal(t, linesOf(t, failed(1)), got.body)
	assert.Equal(t, down.seen()[0].header.Get("Idempotency-Key"), got.header.Get("Idempotency-Key"))
}

func TestQueueIsFoundAgainWhenAnotherStorageIsAdded(t *testing.T) {
	down, up, first := serve(t, reply(http.StatusServiceUnavailable, "", "Retry-After", "600")), serve(t), &disk{}
	e := startOn(t, first, toWebhook(down.URL))
	e.export(failed(1))
	e.awaitLog("Will retry")
	e.stop()

	startOn(t, hostWith{component.MustNewID("disk"): first, component.MustNewID("added"): &disk{}}, toWebhook(up.URL))
	assert.Equal(t, linesOf(t, failed(1)), up.await(t, 1)[0].body)
}

// The processor decides all open runs at shutdown, and a Collector that is scaled away does not start again.
func TestStoredQueueIsSentAtShutdown(t *testing.T) {
	s := serve(t, func(http.ResponseWriter, *http.Request) { time.Sleep(50 * time.Millisecond) })
	e := startOn(t, &disk{}, toWebhook(s.URL))
	for _, v := range failedRuns(5) {
		e.export(v)
	}
	e.stop()
	assert.Equal(t, linesOf(t, failedRuns(5)...), bodiesOf(s.seen()))
}

func TestFullQueueDoesNotRefuseThePipelinesSpans(t *testing.T) {
	down := reply(http.StatusServiceUnavailable, "", "Retry-After", "600")
	e := start(t, toWebhook(serve(t, down).URL)+"\nsending_queue: {queue_size: 1}")
	e.export(failed(1))
	e.export(failed(2))
	assert.Contains(t, e.logged(), "sending queue is full")

	e = start(t, toWebhook(serve(t, down).URL)+"\nsending_queue: {queue_size: 1, block_on_overflow: true}")
	e.export(failed(1))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Error(t, e.ConsumeTraces(ended, spansOf(failed(2))), "it pushes back when told to")
}

func BenchmarkRun(b *testing.B) {
	traces := heldRun(failed(1))
	b.Run("to file", func(b *testing.B) {
		e, _ := create(b, toFile(filepath.Join(b.TempDir(), "verdicts.jsonl"))+noQueue)
		require.NoError(b, e.Start(b.Context(), componenttest.NewNopHost()))
		attrs := traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans().At(0).Attributes()
		for revision := int64(0); b.Loop(); revision++ {
			attrs.PutInt(verdict.AttrRevision, revision)
			require.NoError(b, e.ConsumeTraces(b.Context(), traces))
		}
		require.NoError(b, e.Shutdown(context.Background()))
	})
	b.Run("baseline: marshal its spans", func(b *testing.B) {
		for b.Loop() {
			_, err := new(ptrace.ProtoMarshaler).MarshalTraces(traces)
			require.NoError(b, err)
		}
	})
}
