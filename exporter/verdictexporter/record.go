package verdictexporter

import (
	"fmt"
	"iter"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/verdict"
)

// record is a verdict and the resource of its run.
type record struct {
	verdict.Verdict
	resource pcommon.Resource
}

// repeatKey is the same whenever this revision of this verdict is sent, by any Collector.
func (r *record) repeatKey() string {
	return fmt.Sprintf("%s-%d-%016x", r.TraceID, r.Revision, r.Digest())
}

// runKey is the same for the revisions of a run that tell of the same problem.
func (r *record) runKey() string {
	return r.TraceID + "-" + string(r.Outcome) + "-" + r.Problem
}

func recordsOf(traces ptrace.Traces) iter.Seq[record] {
	return func(yield func(record) bool) {
		for _, resourceSpans := range traces.ResourceSpans().All() {
			resource := resourceSpans.Resource()
			for _, scopeSpans := range resourceSpans.ScopeSpans().All() {
				for _, span := range scopeSpans.Spans().All() {
					if verdict.IsOn(span) && !yield(record{verdict.FromSpan(resource, span), resource}) {
						return
					}
					if verdict.IsWarning(span) && !yield(record{verdict.WarningFromSpan(resource, span), resource}) {
						return
					}
				}
			}
		}
	}
}

// tracesOf is how records travel through the queue: one small span each, with none of the run's messages.
func tracesOf(records []record) ptrace.Traces {
	traces := ptrace.NewTraces()
	for i := range records {
		records[i].AddSpan(traces, verdict.Parent{Resource: records[i].resource})
	}
	return traces
}
