package assemble

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/client"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/dialect"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/tracefile"
	"github.com/culprit/culprit/internal/verdict"
)

func asTenant(name string) context.Context {
	return client.NewContext(context.Background(), client.Info{Metadata: client.NewMetadata(map[string][]string{"tenant": {name}})})
}

func TestTenantsWithOneTraceIDStayApart(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		const awkward = "b&tenant=a \xff"
		r.MetadataKeys = []string{"Tenant"}
		require.NoError(t, r.start().try(asTenant("a"), ct.AgentRun(1)...))
		require.NoError(t, r.try(asTenant(awkward), ct.FailedRun(1)...))
		if r.Hold {
			crashed := r
			r = newRig(t, true)
			r.MetadataKeys, r.disk = crashed.MetadataKeys, crashed.disk.Clone()
			r.start()
		}
		r.settle()
		outcomes := map[string]verdict.Outcome{}
		for i, batch := range r.output() {
			require.Len(t, r.tenants[i], 1)
			for v := range verdict.All(batch) {
				outcomes[r.tenants[i][0]] = v.Outcome
			}
		}
		assert.Equal(t, map[string]verdict.Outcome{"a": verdict.OutcomeOK, awkward: verdict.OutcomeFailed}, outcomes)
	})
}

func failureLog(number int) plog.Logs {
	logs := plog.NewLogs()
	record := logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords().AppendEmpty()
	record.SetTraceID(ct.TraceID(number))
	record.SetSpanID(ct.SpanID(1))
	record.SetEventName(verdict.EventEvaluation)
	ct.LateFailure(number).Events().At(0).Attributes().CopyTo(record.Attributes())
	logs.MarkReadOnly()
	return logs
}

func TestLogsJoinWhicheverComesFirst(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.start().ReadLogs(t.Context(), failureLog(1))
		r.ReadLogs(t.Context(), failureLog(4))
		r.send(ct.PlainTrace(4, 2)...)
		assert.Equal(t, 2, r.got.Spans(), "log records alone hold no span back")
		pass(timing.IdleTimeout)
		r.send(slices.Concat(ct.AgentRun(1), ct.AgentRun(2), ct.AgentRun(3))...)
		r.ReadLogs(t.Context(), failureLog(2))
		pass(timing.RootWait)
		r.ReadLogs(t.Context(), failureLog(3))

		outcomes := map[string][]verdict.Outcome{}
		for _, v := range r.settle() {
			outcomes[v.TraceID] = append(outcomes[v.TraceID], v.Outcome)
		}
		assert.Equal(t, map[string][]verdict.Outcome{
			ct.TraceID(1).String(): {verdict.OutcomeFailed},
			ct.TraceID(2).String(): {verdict.OutcomeFailed},
			ct.TraceID(3).String(): {verdict.OutcomeOK, verdict.OutcomeFailed},
		}, outcomes)
	})
}

func TestTurnsOfAConversationAreJoined(t *testing.T) {
	turn := func(number int, conversation, service string) []ct.Span {
		spans := ct.AgentRun(number)
		spans[3].Attributes().PutStr("gen_ai.conversation.id", conversation)
		spans[3].Resource.Resource().Attributes().PutStr("service.name", service)
		return spans
	}
	inBothModes(t, func(t *testing.T, r *rig) {
		var mu sync.Mutex
		earlier := map[byte][]byte{}
		diagnose := r.Diagnose
		r.Diagnose = func(found *run.Run) verdict.Verdict {
			mu.Lock()
			defer mu.Unlock()
			for _, before := range found.Earlier {
				assert.Equal(t, len(found.Steps), len(before.Steps), "an earlier turn is whole")
				earlier[found.TraceID[15]] = append(earlier[found.TraceID[15]], before.TraceID[15])
			}
			return diagnose(found)
		}
		r.MetadataKeys = []string{"tenant"}
		r.start().send(turn(1, "c", "shop")...)
		pass(timing.RootWait)
		// The third turn completes before the second.
		r.send(turn(3, "c", "shop")...)
		pass(timing.RootWait / 2)
		for _, span := range slices.Backward(turn(2, "c", "shop")) {
			r.send(span)
		}
		r.send(slices.Concat(turn(4, "other", "shop"), turn(5, "c", "bank"))...)
		require.NoError(t, r.try(asTenant("other"), turn(6, "c", "shop")...))
		r.settle()
		r.send(turn(7, "c", "shop")...)
		r.settle()
		assert.Equal(t, map[byte][]byte{2: {1}, 3: {1, 2}}, earlier)
	})
}

func TestTurnsThatNameTheResponseBeforeThemAreJoined(t *testing.T) {
	turn := func(number int, previous, own string) []ct.Span {
		spans := ct.AgentRun(number)
		spans[3].Attributes().PutStr("gen_ai.request.previous_response.id", previous)
		spans[2].Attributes().PutStr("gen_ai.response.id", own)
		return spans
	}
	inBothModes(t, func(t *testing.T, r *rig) {
		var mu sync.Mutex
		earlier := map[byte][]byte{}
		diagnose := r.Diagnose
		r.Diagnose = func(found *run.Run) verdict.Verdict {
			mu.Lock()
			defer mu.Unlock()
			for _, before := range found.Earlier {
				earlier[found.TraceID[15]] = append(earlier[found.TraceID[15]], before.TraceID[15])
			}
			return diagnose(found)
		}
		r.start().send(slices.Concat(turn(3, "resp_b", "resp_c"), turn(1, "", "resp_a"), turn(2, "resp_a", "resp_b"), turn(4, "resp_a", "resp_d"))...)
		r.send(turn(5, "resp_lost", "resp_e")...)
		r.settle()
		assert.Equal(t, map[byte][]byte{2: {1}, 3: {1, 2}, 4: {1}}, earlier)
	})
}

// Every capture is shuffled, cut into batches of any size, some of them sent twice, by several senders at once.
func TestAnyOrderAndBatchingGivesTheSameVerdicts(t *testing.T) {
	var (
		spans []ct.Span
		logs  []plog.Logs
	)
	files, err := filepath.Glob(filepath.Join(ct.Root(t), "testdata", "dialects", "*", "*.jsonl"))
	require.NoError(t, err)
	files = slices.DeleteFunc(files, func(file string) bool {
		return !strings.HasSuffix(file, ".otlp.jsonl") && !strings.HasSuffix(file, ".logs.jsonl")
	})
	for batch, err := range tracefile.Read(files, tracefile.Options{}) {
		require.NoError(t, err)
		spans, logs = append(spans, ct.Spans(batch.Traces)...), append(logs, batch.Logs)
	}
	for seed := range uint64(2) {
		inBothModes(t, func(t *testing.T, r *rig) {
			want := diagnoseWhole(r, spans, logs)
			require.Greater(t, len(want), 100)

			random := rand.New(rand.NewPCG(seed, 0))
			var sends []func()
			for rest := shuffled(random, spans); len(rest) > 0; {
				batch := rest[:min(1+random.IntN(40), len(rest))]
				rest = rest[len(batch):]
				for range 1 + random.IntN(5)/4 {
					sends = append(sends, func() { assert.NoError(t, r.try(t.Context(), batch...)) })
				}
			}
			for _, batch := range logs {
				sends = append(sends, func() { r.ReadLogs(t.Context(), batch) })
			}
			r.start()
			var senders sync.WaitGroup
			for share := range slices.Chunk(shuffled(random, sends), len(sends)/3) {
				senders.Go(func() {
					for _, send := range share {
						send()
					}
				})
			}
			senders.Wait()

			got := r.settle()
			assert.Len(t, got, len(want))
			for _, v := range got {
				assert.Equal(t, want[v.TraceID], v)
			}
		})
	}
}

func shuffled[T any](random *rand.Rand, items []T) []T {
	items = slices.Clone(items)
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// diagnoseWhole feeds each trace all of its spans and log records, in the order of recording.
func diagnoseWhole(r *rig, spans []ct.Span, logs []plog.Logs) map[string]verdict.Verdict {
	traces := map[pcommon.TraceID]*dialect.Trace{}
	for _, span := range spans {
		if traces[span.TraceID()] == nil {
			traces[span.TraceID()] = r.Reader.NewTrace(span.TraceID())
		}
		traces[span.TraceID()].AddSpan(dialect.Span{Resource: span.Resource, Scope: span.Scope, Span: span.Span})
	}
	for _, batch := range logs {
		for record := range dialect.LogRecords(batch) {
			if trace := traces[record.TraceID()]; trace != nil {
				trace.AddLog(record)
			}
		}
	}
	var runs []*run.Run
	for _, trace := range traces {
		if found := trace.Run(); found != nil {
			runs = append(runs, found)
		}
	}
	verdicts := map[string]verdict.Verdict{}
	for _, found := range runs {
		others := slices.DeleteFunc(slices.Clone(runs), func(other *run.Run) bool {
			return other == found || found.Conversation == "" || conversationOf("", other) != conversationOf("", found)
		})
		verdicts[found.TraceID.String()] = r.Diagnose(found.Following(others))
	}
	return verdicts
}
