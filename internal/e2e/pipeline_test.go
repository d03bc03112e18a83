package e2e

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/tracefile"
	"github.com/culprit/culprit/internal/verdict"
)

func TestRunsGetVerdictsAndMetrics(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		s := start(t, mode, quick)
		s.send(slices.Concat(ct.AgentRun(1), ct.PlainTrace(2, 5), ct.FailedRun(3), ct.AgentRun(4)[:2])...)
		s.awaitVerdicts(2)
		assert.Equal(t, 1, s.metric("open_runs", `processor="root_cause"`))
		assert.Positive(t, s.metric("buffer_size", `state="open"`))
		assert.Positive(t, s.metric("buffer_size", `state="finished"`))
		assert.Equal(t, 1, s.metric("verdicts", `outcome="failed"`, `revised="false"`))
		assert.Equal(t, 2, s.metric("diagnosis_duration_count"))

		s.send(ct.LateFailure(1))
		s.awaitVerdicts(3)
		assert.Equal(t, 1, s.metric("verdicts", `revised="true"`))

		verdicts, _ := s.finish()
		runs := byTrace(verdicts)
		require.Len(t, verdicts, 4)
		assert.Equal(t, verdict.OutcomeOK, runs[ct.TraceID(1).String()][1].PreviousOutcome)
		assert.Equal(t, verdict.OutcomeFailed, runs[ct.TraceID(3).String()][0].Outcome)
		assert.True(t, runs[ct.TraceID(4).String()][0].Partial, "shutdown cut it off")
		assert.Equal(t, s.sent.Spans(), s.sink.Spans())
		assert.Equal(t, map[string]int{hold: 2, appendMode: 4}[mode], s.sink.VerdictSpans())
	})
}

func TestEmptyBlockWorks(t *testing.T) {
	s := prepare(t, "root_cause:")
	s.Start()
	s.send(ct.FailedRun(1)...)
	assert.Equal(t, 4, s.sink.Spans(), "with no storage, nothing is held")
	verdicts, _ := s.finish()
	assert.Len(t, verdicts, 1)
}

func TestBadConfigurationStopsStartUp(t *testing.T) {
	assert.ErrorContains(t, prepare(t, "root_cause: {mode: keep}").TryStart(), `mode must be "hold" or "append"`)
	assert.ErrorContains(t, prepare(t, "root_cause: {storage: disk}").TryStart(), `there is no extension "disk"`)

	twice := prepare(t, "root_cause:")
	twice.Config += "    traces/2: {receivers: [otlp], processors: [root_cause], exporters: [otlp_http]}\n"
	assert.ErrorContains(t, twice.TryStart(), "root_cause/2")
}

func TestHoldJournalsToTheCollectorsStorageUnasked(t *testing.T) {
	s := prepare(t, "root_cause: {mode: hold, "+patient+"}")
	s.Start()
	s.send(ct.FailedRun(1)...)
	s.Kill()
	s.Start()
	verdicts, _ := s.finish()
	assert.Len(t, verdicts, 1)
}

func TestContentInLogRecords(t *testing.T) {
	capture := filepath.Join(ct.Root(t), "testdata", "dialects", "openai-otel-logs", "bad-argument")
	read := func(suffix string) tracefile.Batch {
		content, err := os.ReadFile(capture + suffix)
		require.NoError(t, err)
		batch, err := tracefile.DecodeAll(suffix, bytes.NewReader(content))
		require.NoError(t, err)
		return batch
	}
	logs, spans := read(".logs.jsonl").Logs, ct.Spans(read(".otlp.jsonl").Traces)
	diagnose := func(t *testing.T, mode string, sendAll func(*setup)) verdict.Verdict {
		s := start(t, mode, patient)
		sendAll(s)
		verdicts, _ := s.finish()
		require.Len(t, verdicts, 1)
		for _, passed := range s.sink.Logs() {
			assert.Equal(t, marshalLogs(t, logs), marshalLogs(t, passed))
		}
		return verdicts[0]
	}
	without := diagnose(t, appendMode, func(s *setup) { s.send(spans...) })
	inBothModes(t, func(t *testing.T, mode string) {
		before := diagnose(t, mode, func(s *setup) { s.MustSendLogs(logs); s.send(spans...); assert.Len(t, s.sink.Logs(), 1) })
		after := diagnose(t, mode, func(s *setup) { s.send(spans...); s.MustSendLogs(logs); assert.Len(t, s.sink.Logs(), 1) })
		assert.Equal(t, before, after)
		assert.NotEqual(t, without, before)
	})
}

func marshalLogs(t *testing.T, logs plog.Logs) []byte {
	body, err := new(plog.ProtoMarshaler).MarshalLogs(logs)
	require.NoError(t, err)
	return body
}

// The second processor can keep the tenants apart only if the first passes their metadata on.
func TestTenantsThroughTwoProcessorsInARow(t *testing.T) {
	const keys = quick + ", metadata_keys: [x-tenant]"
	inBothModes(t, func(t *testing.T, mode string) {
		s := prepare(t, rootCause("root_cause", mode, keys)+rootCause("root_cause/2", hold, "root_wait: 1h, metadata_keys: [x-tenant]"))
		s.Start()
		for tenant, spans := range map[string][]ct.Span{"a": ct.AgentRun(1), "b": ct.FailedRun(1)} {
			require.NoError(t, s.Deliver(ct.TracesPath, ct.Marshal(ct.Batch(spans...)), http.Header{"X-Tenant": {tenant}}))
			s.sent.Add(ct.Batch(spans...))
		}
		s.await("the first processor's verdicts", func() bool {
			return s.metric("verdicts") == 2 && s.metric("buffer_size", `state="leaving"`) == 0
		})
		assert.Equal(t, 2, s.metric("open_runs", `processor="root_cause/2"`))

		verdicts, _ := s.finish()
		require.Len(t, verdicts, 2, "the second processor adds no verdict")
		assert.ElementsMatch(t, []verdict.Outcome{verdict.OutcomeOK, verdict.OutcomeFailed}, []verdict.Outcome{verdicts[0].Outcome, verdicts[1].Outcome})
		assert.Equal(t, 8, s.sink.Spans())
	})
}

func TestTailSamplingKeepsFailedRunsWhole(t *testing.T) {
	const sampler = "tail_sampling: {decision_wait: 100ms, policies: " +
		"[{name: failed, type: string_attribute, string_attribute: {key: root_cause.outcome, values: [failed]}}]}"
	s := &setup{t: t, sink: ct.NewSink(t)}
	s.Collector = ct.Start(t, ct.Pipeline{Processors: rootCause("root_cause", hold, quick) + sampler, TracesOnly: true}.Config(s.sink))
	s.MustSend(ct.Batch(ct.AgentRun(1)...))
	for _, span := range ct.FailedRun(2) {
		s.send(span)
	}
	s.awaitVerdicts(1)
	s.finish()
	assert.Equal(t, 4, s.sink.Spans())
}

func TestDisorderedInput(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		s := start(t, mode, patient)
		twice, reversed, cycle, skewed, shared, noIDs, noTrace := ct.FailedRun(1), ct.FailedRun(2), ct.FailedRun(3),
			ct.FailedRun(4), ct.FailedRun(5), ct.FailedRun(6), ct.FailedRun(7)
		cycle[3].SetParentSpanID(cycle[0].SpanID())
		skewed[0].SetStartTimestamp(skewed[3].EndTimestamp() + 1e12)
		skewed[1].SetEndTimestamp(0)
		shared[0].SetSpanID(shared[3].SpanID())
		for i := range noIDs {
			noIDs[i].SetSpanID(pcommon.SpanID{})
			noTrace[i].SetTraceID(pcommon.TraceID{})
		}
		for _, span := range slices.Backward(reversed) {
			s.send(span)
		}
		s.send(twice...)
		s.send(slices.Concat(twice, cycle, skewed, shared, noIDs, noTrace)...)
		assert.Zero(t, s.metric("panics"))

		verdicts, _ := s.finish()
		assert.Len(t, byTrace(verdicts), 6)
		assert.Len(t, verdicts, 6)
	})
}

// OTLP/JSON can bring deeper values than protobuf decoders read, so the spans go to a file as JSON.
func TestDeeplyNestedAttributePassesOn(t *testing.T) {
	s := prepare(t, rootCause("root_cause", hold, patient))
	s.Args = []string{"--set=exporters::file::path=spans.jsonl", "--set=service::pipelines::traces::exporters=[file]"}
	s.Start()
	value := strings.Repeat(`{"arrayValue":{"values":[`, 200) + `{"stringValue":"innermost"}` + strings.Repeat(`]}}`, 200)
	body := `{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"` + ct.TraceID(1).String() + `","spanId":"0000000000000002",` +
		`"attributes":[{"key":"gen_ai.operation.name","value":{"stringValue":"chat"}},{"key":"gen_ai.input.messages","value":` + value + `}]}]}]}]}`
	require.NoError(t, s.Deliver(ct.TracesPath, []byte(body), http.Header{"Content-Type": {"application/json"}}))
	assert.Equal(t, 1, s.metric("limits_hit", `limit="hold"`))
	s.Stop()
	written, err := os.ReadFile(filepath.Join(s.Dir, "spans.jsonl"))
	require.NoError(t, err)
	assert.Contains(t, string(written), value)
	assert.Contains(t, string(written), verdict.AttrOutcome)
}

func TestShippedConfigurationSurvivesAnOutageAndACrash(t *testing.T) {
	config, err := os.ReadFile(filepath.Join(ct.Root(t), "examples", "collector.yaml"))
	require.NoError(t, err)
	s := &setup{Collector: ct.New(t, string(config)), t: t, sink: ct.NewSink(t)}
	s.Env, s.Args = []string{"BACKEND_URL=" + s.sink.URL, "DATA_DIR=data"}, []string{"--set=processors::root_cause::root_wait=100ms"}
	s.sink.SetStatus(http.StatusServiceUnavailable)
	s.Start()
	s.send(slices.Concat(ct.FailedRun(1), ct.PlainTrace(2, 5), ct.AgentRun(3)[:3])...)
	s.await("both batches to be refused", func() bool { return s.sink.Stats().Refused >= 2 })
	s.Kill()

	s.sink.SetStatus(http.StatusOK)
	s.Start()
	s.send(ct.AgentRun(3)[3])
	s.await("every span", func() bool { return s.sink.Lacks(&s.sent) == 0 })
	s.await("both verdicts in the file", func() bool {
		records, _ := os.ReadFile(filepath.Join(s.Dir, "data", "verdicts.jsonl"))
		return bytes.Contains(records, []byte(`"outcome":"failed"`)) && bytes.Contains(records, []byte(`"outcome":"ok"`))
	})
	verdicts, _ := s.finish()
	assert.Len(t, byTrace(verdicts), 2)
}
