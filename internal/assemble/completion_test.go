package assemble

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/verdict"
)

func TestRunCompletesAfterItsRootAndSilence(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		spans := ct.FailedRun(1)
		r.start().send(spans[3])
		pass(9 * time.Second)
		r.send(spans[:3]...)
		pass(9 * time.Second)
		assert.Empty(t, r.got.Verdicts(), "each new span starts the wait again")
		assert.Equal(t, 1, r.Usage().OpenRuns)
		assert.Equal(t, map[bool]int{true: 0, false: 4}[r.Hold], r.got.Spans())

		pass(time.Second)
		v := r.onlyVerdict()
		assert.Equal(t, verdict.OutcomeFailed, v.Outcome)
		assert.False(t, v.Partial)
		assert.Equal(t, ct.SpanID(1).String(), v.SpanID)
		assert.Equal(t, map[bool]int{true: 0, false: 1}[r.Hold], r.got.VerdictSpans())
		assert.Len(t, r.settle(), 1)
		assert.Equal(t, 4, r.got.Spans())
	})
}

func TestHoldMarksTheSuspects(t *testing.T) {
	inHold(t, func(t *testing.T, r *rig) {
		r.start().send(ct.FailedRun(1)...)
		var want, marked []string
		for _, suspect := range r.settle()[0].Suspects {
			want = append(want, suspect.SpanID)
		}
		for _, span := range ct.Spans(r.output()...) {
			if _, ok := span.Attributes().Get(verdict.AttrSuspectRank); ok {
				marked = append(marked, span.SpanID().String())
			}
		}
		assert.NotEmpty(t, marked)
		assert.ElementsMatch(t, want, marked)
	})
}

func TestRunWithNoRootCompletesWhenIdle(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.start().send(ct.AgentRun(1)[:2]...)
		pass(timing.IdleTimeout - time.Second)
		assert.Empty(t, r.got.Verdicts())
		pass(time.Second)
		assert.False(t, r.onlyVerdict().Partial)
		assert.Equal(t, 1, r.got.VerdictSpans(), "there is no run span to put it on")
		r.settle()
	})
}

func TestRemoteParentIsTheRootOnceNothingWaits(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		spans := ct.AgentRun(1)
		spans[3].SetParentSpanID(ct.SpanID(77))
		spans[3].SetFlags(0x300)
		r.start().send(spans...)
		pass(timing.RootWait)
		assert.Equal(t, verdict.OutcomeOK, r.onlyVerdict().Outcome)
	})
}

func TestTraceThatNeverEndsIsCutAtMaxAge(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.start()
		for id := 2; id < 13; id++ {
			r.send(ct.ToolStep(1, id, 40))
			pass(30 * time.Second)
		}
		v := r.onlyVerdict()
		assert.True(t, v.Partial)
		assert.NotEqual(t, verdict.OutcomeFailed, v.Outcome)
		assert.Equal(t, 1, r.counts.of(CutMaxAge))
		assert.Equal(t, 11, r.got.Spans())
		r.settle()
	})
}

func TestShutdownReleasesEverything(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.start().send(slices.Concat(ct.AgentRun(1), ct.AgentRun(2)[:2])...)
		require.NoError(t, r.Shutdown(context.Background()))
		assert.Equal(t, 6, r.got.Spans())
		require.Len(t, r.got.Verdicts(), 2)
		for _, v := range r.got.Verdicts() {
			assert.True(t, v.Partial)
			assert.NotEqual(t, verdict.OutcomeFailed, v.Outcome)
		}
		r.send(ct.AgentRun(3)...)
		assert.Equal(t, 10, r.got.Spans(), "spans that come afterwards pass by")
	})
}

func TestOtherTracesPassAtOnce(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		plain := ct.Batch(ct.PlainTrace(1, 10)...)
		plain.MarkReadOnly()
		require.NoError(t, r.start().ConsumeTraces(t.Context(), plain))
		assert.True(t, plain == r.output()[0], "the batch itself, not a copy")
		assert.Zero(t, r.Usage())

		r.send(ct.Interleave([][]ct.Span{ct.AgentRun(2), ct.PlainTrace(3, 5)}, 2)...)
		assert.Equal(t, map[bool]int{true: 15, false: 19}[r.Hold], r.got.Spans())
		assert.Len(t, r.settle(), 1)
	})
}

func TestRootAndOutcomeThatPassedBeforeTheAgentSpansCount(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.start().send(ct.PlainTrace(1, 1)...)
		r.send(ct.LateFailure(1))
		assert.Equal(t, 2, r.got.Spans())
		r.send(ct.AgentRun(1)[:3]...)
		pass(timing.RootWait)
		assert.Equal(t, verdict.OutcomeFailed, r.onlyVerdict().Outcome)
		assert.Equal(t, 1, r.got.VerdictSpans(), "a span that has left is never sent again")
		r.settle()
		assert.Equal(t, 5, r.got.Spans())
	})
}

func TestLateSpanRevisesOnlyIfTheVerdictChanges(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.start().send(ct.AgentRun(1)...)
		pass(timing.RootWait)
		r.send(ct.PlainTrace(1, 20)[10])
		assert.Equal(t, 5, r.got.Spans(), "a late span is not held")
		pass(timing.RootWait)
		assert.Equal(t, verdict.OutcomeOK, r.onlyVerdict().Outcome)

		r.send(ct.LateFailure(1))
		verdicts := r.settle()
		require.Len(t, verdicts, 2)
		assert.Equal(t, 1, verdicts[1].Revision)
		assert.Equal(t, verdict.OutcomeFailed, verdicts[1].Outcome)
		assert.Equal(t, verdict.OutcomeOK, verdicts[1].PreviousOutcome)
	})
}

func TestStragglerAtShutdownDoesNotMakeAVerdictPartial(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.start().send(ct.AgentRun(1)...)
		pass(timing.RootWait)
		r.send(ct.PlainTrace(1, 20)[10])
		require.NoError(t, r.Shutdown(context.Background()))
		assert.False(t, r.onlyVerdict().Partial)
	})
}

func TestAfterTheLateWindowSpansPassWithNoVerdict(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.start().send(ct.AgentRun(1)...)
		r.settle()
		r.send(ct.ToolStep(1, 9, 40), ct.LateFailure(1))
		assert.Equal(t, 6, r.got.Spans())
		assert.Len(t, r.settle(), 1)
		assert.Equal(t, 2, r.counts.of("too late"))
	})
}

func TestBatchSentTwiceGivesOneVerdict(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		r.start().send(ct.FailedRun(1)...)
		r.send(ct.FailedRun(1)...)
		pass(timing.RootWait)
		assert.Equal(t, map[bool]int{true: 4, false: 8}[r.Hold], r.got.Spans())
		r.send(ct.FailedRun(1)...)
		assert.Len(t, r.settle(), 1)
		assert.Equal(t, 1, r.counts.of("diagnosed"))
	})
}

func TestMalformedTracesLoseNothing(t *testing.T) {
	faults := map[string]func([]ct.Span){
		"parent cycle":    func(s []ct.Span) { s[3].SetParentSpanID(s[0].SpanID()) },
		"its own parent":  func(s []ct.Span) { s[3].SetParentSpanID(s[3].SpanID()) },
		"shared ids":      func(s []ct.Span) { s[0].SetSpanID(s[3].SpanID()); s[2].SetSpanID(s[1].SpanID()) },
		"clocks disagree": func(s []ct.Span) { s[0].SetStartTimestamp(1 << 63); s[1].SetEndTimestamp(0); s[3].SetStartTimestamp(0) },
		"empty span ids": func(s []ct.Span) {
			for _, span := range s {
				span.SetSpanID(pcommon.SpanID{})
			}
		},
		"nested too deep to hold": func(s []ct.Span) {
			for _, attrs := range []pcommon.Map{s[1].Attributes(), s[1].Resource.Resource().Attributes()} {
				for range 200 {
					attrs = attrs.PutEmptyMap("in")
				}
			}
		},
	}
	for name, damage := range faults {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, func(t *testing.T, r *rig) {
				spans := ct.FailedRun(1)
				damage(spans)
				r.start().send(spans...)
				assert.Len(t, r.settle(), 1)
				assert.Equal(t, 4, r.got.Spans())
				assert.Zero(t, r.counts.of("panicked"))
			})
		})
	}
}

func TestSpansWithNoTraceIDAreNoRun(t *testing.T) {
	inBothModes(t, func(t *testing.T, r *rig) {
		spans := ct.AgentRun(1)
		for _, span := range spans {
			span.SetTraceID(pcommon.TraceID{})
		}
		r.start().send(slices.Concat(spans[:2], ct.AgentRun(2), spans[2:])...)
		assert.Len(t, r.settle(), 1)
		assert.Equal(t, 8, r.got.Spans())
	})
}

func TestTwoProcessorsInARowGiveOneVerdict(t *testing.T) {
	for name, firstHolds := range map[string]bool{"after hold": true, "after append": false} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, func(t *testing.T, second *rig) {
				first := newRig(t, firstHolds)
				first.Next = mutableCopy{second.start()}
				first.start().send(slices.Concat(ct.FailedRun(1), ct.AgentRun(2)[:2])...)
				pass(timing.IdleTimeout)
				assert.Len(t, second.settle(), 2)
				assert.Zero(t, second.got.Lacks(&first.sent))
				assert.Zero(t, second.counts.of("decided"))
			})
		})
	}
}

func TestProcessorInAnotherCollectorIsNoticedByItsFirstVerdict(t *testing.T) {
	inBothModes(t, func(t *testing.T, second *rig) {
		first := newRig(t, false)
		network, err := consumer.NewTraces(func(_ context.Context, traces ptrace.Traces) error {
			if len(slices.Collect(verdict.All(traces))) > 0 {
				time.Sleep(time.Second)
			}
			return second.try(t.Context(), ct.Spans(traces)...)
		})
		require.NoError(t, err)
		first.Next = network
		second.start()
		first.start()
		for n := range 10 {
			first.send(ct.FailedRun(n)...)
			pass(2 * time.Second)
		}
		second.settle()
		assert.Equal(t, 10, first.counts.of("decided"))
		assert.Equal(t, 1, second.counts.of("decided"))
	})
}
