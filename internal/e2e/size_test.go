//go:build integration

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/verdict"
)

func TestOneTraceOf200MB(t *testing.T) {
	for name, keys := range map[string]string{"default buffer": patient, "small buffer": patient + ", max_buffer_mib: 16"} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, func(t *testing.T, mode string) {
				s := start(t, mode, keys)
				for id := 2; id < 2002; id += 20 {
					var spans []ct.Span
					for i := range 20 {
						spans = append(spans, ct.ToolStep(1, id+i, 100_000))
					}
					s.send(spans...)
				}
				verdicts, usage := s.finish()
				t.Log(usage)
				require.Len(t, verdicts, 1)
				assert.True(t, verdicts[0].Partial)
				assert.Less(t, s.sink.Stats().LargestRequest, 4<<20)
				assert.Less(t, s.sink.Stats().Bytes, 202_000_000)
				if keys == patient {
					assert.NotEmpty(t, verdicts[0].Skipped)
				} else {
					assert.Less(t, usage.PeakRSS, int64(250e6))
				}
			})
		})
	}
}

func TestAMillionOneSpanTraces(t *testing.T) {
	const traces, perBatch = 1_000_000, 1000
	inBothModes(t, func(t *testing.T, mode string) {
		s := start(t, mode, patient+", max_buffer_mib: 64")
		var spans, verdicts atomic.Int64
		seen := make([]atomic.Bool, traces)
		s.sink.Handle(func(batch ptrace.Traces, _ http.Header) {
			for _, span := range ct.Spans(batch) {
				if verdict.IsOn(span.Span) {
					verdicts.Add(1)
				}
				if id := span.TraceID(); !verdict.IsAdded(span.Span) && !seen[int(id[13])<<16|int(id[14])<<8|int(id[15])].Swap(true) {
					spans.Add(1)
				}
			}
		})
		batch := ct.Batch(slices.Repeat([]ct.Span{ct.ToolStep(0, 1, 20)}, perBatch)...)
		for first := 0; first < traces; first += perBatch {
			for i, span := range ct.Spans(batch) {
				span.SetTraceID(ct.TraceID(first + i))
			}
			s.MustSend(batch)
		}
		usage := s.Stop()
		t.Log(usage)
		assert.EqualValues(t, traces, spans.Load())
		assert.EqualValues(t, traces, verdicts.Load())
		assert.Less(t, s.sink.Stats().LargestRequest, 4<<20)
		assert.Less(t, usage.PeakRSS, int64(500e6))
	})
}

func TestContentPastTheLimits(t *testing.T) {
	oneStep := func(key, value string) []ct.Span {
		spans := ct.AgentRun(1)
		spans[2].Attributes().PutStr(key, value)
		return spans
	}
	for name, build := range map[string]func() []ct.Span{
		"size": func() []ct.Span { return oneStep("gen_ai.input.messages", strings.Repeat("word ", 4<<20)) },
		"nesting": func() []ct.Span {
			return oneStep("gen_ai.input.messages", strings.Repeat(`[{"content":`, 200_000)+"1"+strings.Repeat("}]", 200_000))
		},
		"steps": func() (spans []ct.Span) {
			for id := 5; id < 30_000; id++ {
				spans = append(spans, ct.ToolStep(1, id, 20))
			}
			return append(spans, ct.AgentRun(1)...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, func(t *testing.T, mode string) {
				s := prepare(t, rootCause("root_cause", mode, patient))
				// The kernel ends the process past 1 GiB of data or 30 s of CPU.
				s.Wrapper = []string{"sh", "-c", `ulimit -d 1048576 && ulimit -t 30 && exec "$@"`, "sh"}
				s.Start()
				for part := range slices.Chunk(build(), 1000) {
					s.send(part...)
				}
				verdicts, usage := s.finish()
				require.Len(t, verdicts, 1)
				t.Log(usage, verdicts[0].Skipped)
				assert.NotEmpty(t, verdicts[0].Skipped)
			})
		})
	}
}

func TestShutdownDuringAnOutageKeepsTheJournal(t *testing.T) {
	s := start(t, hold, patient)
	s.send(ct.FailedRun(1)...)
	s.sink.SetStatus(http.StatusServiceUnavailable)
	s.Stop()
	assert.Contains(t, s.Log(), "they stay in the journal")
	s.sink.SetStatus(http.StatusOK)
	s.Start()
	verdicts, _ := s.finish()
	assert.Len(t, verdicts, 1)
}
