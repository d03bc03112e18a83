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

// Enrich writes the verdicts on the spans that they came from, as the processor does in hold mode. It hands out each
// batch in turn, and last the spans added for verdicts that had no span to go on.
func (s *Shelf) Enrich(results []Result, write func(ptrace.Traces) error) error {
	waiting := map[pcommon.TraceID]*Result{}
	for i := range results {
		if r := &results[i]; !r.Recorded && r.Err == nil && r.Verdict.Revision == 0 {
			waiting[pcommon.TraceID(r.Run.TraceID)] = r
		}
	}
	written := map[*Result]bool{}
	for _, open := range s.batches {
		batch, err := open()
		if err != nil {
			return err
		}
		for found := range dialect.Spans(batch) {
			r := waiting[found.Span.TraceID()]
			if r == nil {
				continue
			}
			r.Verdict.MarkSuspect(found.Span)
			if r.Run.HasSpan && run.SpanID(found.Span.SpanID()) == r.Run.SpanID && !written[r] && !verdict.IsOn(found.Span) {
				r.Verdict.Annotate(found.Span)
				written[r] = true
			}
		}
		if err := write(batch); err != nil {
			return err
		}
	}
	added := ptrace.NewTraces()
	for i := range results {
		if r := &results[i]; !r.Recorded && r.Err == nil && !written[r] {
			r.AddSpan(added)
		}
	}
	if added.SpanCount() == 0 {
		return nil
	}
	return write(added)
}
