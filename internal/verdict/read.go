package verdict

import (
	"encoding/hex"
	"iter"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/secret"
)

// IsOn reports whether span carries a verdict.
func IsOn(span ptrace.Span) bool {
	_, ok := span.Attributes().Get(AttrOutcome)
	return ok
}

// IsAdded reports whether span is one that AddSpan made.
func IsAdded(span ptrace.Span) bool { return span.Name() == SpanName && IsOn(span) }

// All yields the verdicts that the spans of traces carry.
func All(traces ptrace.Traces) iter.Seq[Verdict] {
	return func(yield func(Verdict) bool) {
		for _, resourceSpans := range traces.ResourceSpans().All() {
			for _, scopeSpans := range resourceSpans.ScopeSpans().All() {
				for _, span := range scopeSpans.Spans().All() {
					if IsOn(span) && !yield(FromSpan(resourceSpans.Resource(), span)) {
						return
					}
				}
			}
		}
	}
}

// FromSpan rebuilds the verdict that Annotate or AddSpan wrote.
func FromSpan(resource pcommon.Resource, span ptrace.Span) Verdict {
	attrs, traceID := span.Attributes(), span.TraceID()
	v := New()
	v.TraceID, v.SpanID = hex.EncodeToString(traceID[:]), span.SpanID().String()
	if IsAdded(span) {
		v.SpanID = span.ParentSpanID().String()
	}
	v.Time = span.EndTimestamp().AsTime()
	v.Service = ServiceName(getString(resource.Attributes(), "service.name"))
	v.Agent = getString(attrs, AttrAgent)
	v.Revision = getInt(attrs, AttrRevision)
	v.PreviousOutcome = Outcome(getString(attrs, AttrPreviousOutcome))
	v.Outcome = Outcome(getString(attrs, AttrOutcome))
	v.Partial = getString(attrs, AttrPartial) == "true"
	v.Judge = readJudgement(attrs)
	v.Fault = Fault(getString(attrs, AttrFault))
	v.Category = getString(attrs, AttrCategory)
	v.Confidence = Confidence(getString(attrs, AttrConfidence))
	v.Problem = getString(attrs, AttrProblem)
	v.Summary = getString(attrs, AttrSummary)
	v.URL, v.Muted = getString(attrs, AttrURL), getString(attrs, AttrMuted) == "true"
	if skipped := getList(attrs, AttrSkipped, pcommon.Value.AsString); len(skipped) > 0 {
		v.Skipped = skipped
	}
	for _, event := range span.Events().All() {
		v.readEvent(event.Name(), event.Attributes())
	}
	return v
}

// ServiceName is a resource's service.name as a verdict gives it.
func ServiceName(name string) string { return new(secret.Masker).Quote(name, MaxNameBytes) }

func (v *Verdict) readEvent(name string, attrs pcommon.Map) {
	switch name {
	case eventSuspect:
		v.Suspects = append(v.Suspects, Suspect{
			TraceID:  getString(attrs, attrSuspectTraceID),
			SpanID:   getString(attrs, attrSuspectSpanID),
			Step:     getInt(attrs, attrSuspectStep),
			Name:     getString(attrs, attrSuspectName),
			Category: getString(attrs, AttrSuspectCategory),
			Evidence: getList(attrs, AttrSuspectEvidence, pcommon.Value.AsString),
			Path:     getList(attrs, attrSuspectPath, func(step pcommon.Value) int { return int(step.Int()) }),
		})
	case EventEvaluation:
		if _, ours := attrs.Get(attrClaimText); ours {
			v.Claims = append(v.Claims, Claim{
				Start:        getInt(attrs, attrClaimStart),
				End:          getInt(attrs, attrClaimEnd),
				Text:         getString(attrs, attrClaimText),
				Label:        Label(getString(attrs, AttrEvaluationLabel)),
				SourceSpanID: getString(attrs, attrClaimSourceSpanID),
				Source:       getString(attrs, attrClaimSource),
			})
		}
	case eventUnchecked:
		v.Unchecked = append(v.Unchecked, Unchecked{Detector: getString(attrs, attrUncheckedDetector), Needs: getString(attrs, attrUncheckedNeeds)})
	case eventFix:
		v.Fixes = append(v.Fixes, readFix(attrs))
	case eventAvoid:
		v.Avoid = append(v.Avoid, readFix(attrs))
	}
}

func readFix(attrs pcommon.Map) Fix {
	return Fix{
		Suggestion: readSuggestion(attrs), Name: getString(attrs, AttrFixName),
		Confidence: getString(attrs, AttrFixConfidence), Record: getString(attrs, AttrFixRecord),
	}
}

func getString(attrs pcommon.Map, key string) string {
	if value, ok := attrs.Get(key); ok {
		return value.AsString()
	}
	return ""
}

func getInt(attrs pcommon.Map, key string) int {
	if value, ok := attrs.Get(key); ok {
		return int(value.Int())
	}
	return 0
}

func getList[T any](attrs pcommon.Map, key string, item func(pcommon.Value) T) []T {
	list := []T{}
	if value, ok := attrs.Get(key); ok && value.Type() == pcommon.ValueTypeSlice {
		for _, element := range value.Slice().All() {
			list = append(list, item(element))
		}
	}
	return list
}
