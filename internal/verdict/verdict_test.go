package verdict

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

func example() (Verdict, Parent) {
	v := New()
	v.TraceID, v.SpanID, v.Time = "5b8e0000000000000000000000000001", "a1f0000000000001", time.Unix(1_800_000_000, 5).UTC()
	v.Service, v.Agent, v.Revision, v.PreviousOutcome = "assistant", "scheduler", 1, OutcomeOK
	v.Outcome, v.Partial, v.Fault, v.Category, v.Confidence = OutcomeFailed, true, FaultAgent, "bad_argument", High
	v.Problem, v.Summary, v.Skipped = "9f2c41d07be3a655", "model call 2 wrote a bad argument", []string{"too long"}
	v.Suspects = []Suspect{
		{SpanID: "c4d2000000000001", Step: 4, Name: "chat", Category: "bad_argument", Evidence: []string{"a; b", "c"}, Path: []int{4, 5}},
		{TraceID: "5b8e0000000000000000000000000002", SpanID: "c4d2000000000002", Step: 1, Name: "user", Evidence: []string{}, Path: []int{}},
	}
	v.Judge = &Judgement{Model: "small", Reason: "It wrote a weekday.", RulesStep: 5}
	v.Claims = []Claim{{Start: 0, End: 7, Text: "Booked.", Label: Contradicted, SourceSpanID: "e77b000000000001", Source: "no"}}
	v.Unchecked = []Unchecked{{Detector: "context_window", Needs: "token counts"}}
	v.Fixes = []Fix{{Name: "state the format", Confidence: "low", Record: "worked 1 time of 2"}}
	v.Avoid = []Fix{{Name: "retry", Record: "never worked in 3 tries"}}
	v.URL, v.Muted = "http://localhost:4380/problems/9f2c41d07be3a655", true

	v.Fixes = append(v.Fixes, Fix{Name: "argument_format", Suggestion: Suggestion{Summary: "add to step 4's prompt", Text: "Write dates.", Step: 4, Testable: true}})

	parent := Parent{Resource: pcommon.NewResource(), TraceState: "a=b", Flags: 0x301}
	parent.Resource.Attributes().PutStr("service.name", "assistant")
	return v, parent
}

func addedSpan(v Verdict, parent Parent) (ptrace.Traces, ptrace.Span) {
	traces := ptrace.NewTraces()
	v.AddSpan(traces, parent)
	return traces, traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans().At(0)
}

func TestAddedSpanCarriesTheWholeRecord(t *testing.T) {
	v, parent := example()
	traces, span := addedSpan(v, parent)
	assert.Equal(t, []Verdict{v}, slices.Collect(All(traces)))
	assert.Equal(t, ptrace.SpanKindInternal, span.Kind())
	assert.Equal(t, span.StartTimestamp(), span.EndTimestamp())
	assert.Equal(t, "a=b", span.TraceState().AsRaw())
	assert.EqualValues(t, 1, span.Flags())
	assert.EqualValues(t, 1, span.Attributes().AsRaw()["root_cause.claims.contradicted"])
	require.Equal(t, 2, span.Links().Len())
	assert.Equal(t, v.Suspects[1].TraceID, span.Links().At(1).TraceID().String())
}

func TestRunSpanCarriesTheWholeRecord(t *testing.T) {
	v, parent := example()
	span := ptrace.NewSpan()
	span.SetTraceID(parseTraceID(v.TraceID))
	span.SetSpanID(parseSpanID(v.SpanID))
	span.SetEndTimestamp(pcommon.NewTimestampFromTime(v.Time))
	span.Events().AppendEmpty().SetName(EventEvaluation) // The user's own is no claim.
	v.Annotate(span)
	assert.Equal(t, v, FromSpan(parent.Resource, span))
}

func TestAddedSpanIDFollowsVerdictAndRevision(t *testing.T) {
	v, parent := example()
	id := func(change func(*Verdict)) pcommon.SpanID {
		changed := v
		change(&changed)
		_, span := addedSpan(changed, parent)
		return span.SpanID()
	}
	same := id(func(*Verdict) {})
	assert.Equal(t, same, id(func(*Verdict) {}))
	assert.NotEqual(t, same, id(func(v *Verdict) { v.Revision++ }))
	assert.NotEqual(t, same, id(func(v *Verdict) { v.Outcome = OutcomeOK }))
}

func TestOnlySuspectsAreMarked(t *testing.T) {
	v, _ := example()
	for id, want := range map[string]int{"c4d2000000000001": 3, "c4d2000000000002": 0, "a1f0000000000001": 0} {
		span := ptrace.NewSpan()
		span.SetSpanID(parseSpanID(id))
		v.MarkSuspect(span)
		assert.Equal(t, want, span.Attributes().Len(), id)
	}
}
