package offline

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/dialect"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// AddSpan appends the verdict to out as a span of its own.
func (r *Result) AddSpan(out ptrace.Traces) { r.Verdict.AddSpan(out, r.trace.Parent(r.Run.SpanID)) }

// Enrich writes the verdicts on the spans that they came from, as the processor does in hold mode. It returns the
// spans added for verdicts that had no span to go on.
func Enrich(batches []ptrace.Traces, results []Result) (added ptrace.Traces) {
	waiting := map[pcommon.TraceID]*Result{}
	for i := range results {
		if r := &results[i]; !r.Recorded && r.Err == nil && r.Verdict.Revision == 0 {
			waiting[pcommon.TraceID(r.Run.TraceID)] = r
		}
	}
	written := map[*Result]bool{}
	for _, batch := range batches {
		for s := range dialect.Spans(batch) {
			r := waiting[s.Span.TraceID()]
			if r == nil {
				continue
			}
			r.Verdict.MarkSuspect(s.Span)
			if r.Run.HasSpan && run.SpanID(s.Span.SpanID()) == r.Run.SpanID && !written[r] && !verdict.IsOn(s.Span) {
				r.Verdict.Annotate(s.Span)
				written[r] = true
			}
		}
	}
	added = ptrace.NewTraces()
	for i := range results {
		if r := &results[i]; !r.Recorded && r.Err == nil && !written[r] {
			r.AddSpan(added)
		}
	}
	return added
}
