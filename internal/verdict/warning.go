package verdict

import (
	"encoding/hex"
	"fmt"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// WarningSpanName is the name of the span that carries an early warning. That span has no root_cause.outcome, so
// nothing that counts verdicts counts it.
const WarningSpanName = "root_cause warning"

// CategoryTrap is the category of every early warning.
const CategoryTrap = "trap"

// MaxNoteBytes is the longest that a warning's note can be.
const MaxNoteBytes = 2000

const (
	attrWarningStep       = "root_cause.warning.step"
	attrWarningSimilarity = "root_cause.warning.similarity"
	attrWarningEvidence   = "root_cause.warning.evidence"
	attrWarningNote       = "root_cause.warning.note"
)

// Warning says that a step of an open run looks like a trap.
type Warning struct {
	Step int `json:"step"`
	// Similarity to the trap is from 0 to 1.
	Similarity float64 `json:"similarity"`
	// Evidence says how earlier runs fared in the trap.
	Evidence string `json:"evidence"`
	// Note is for the agent to read, as a message from its user. It quotes the step, masked.
	Note string `json:"note"`
}

// Record is the warning in the form that exporters send: an incomplete run, with no suspect yet.
func (w Warning) Record() Verdict {
	v := New()
	v.Outcome, v.Category, v.Confidence, v.Warning = OutcomeIncomplete, CategoryTrap, Low, &w
	v.Summary = fmt.Sprintf("early warning: step %d is like those that earlier runs failed after", w.Step)
	return v
}

// IsWarning reports whether span carries an early warning.
func IsWarning(span ptrace.Span) bool {
	if span.Name() != WarningSpanName {
		return false
	}
	_, ok := span.Attributes().Get(attrWarningStep)
	return ok
}

func (v *Verdict) annotateWarning(span ptrace.Span) {
	span.SetName(WarningSpanName)
	attrs := span.Attributes()
	putSet(attrs, AttrAgent, v.Agent)
	attrs.PutInt(attrWarningStep, int64(v.Warning.Step))
	attrs.PutDouble(attrWarningSimilarity, v.Warning.Similarity)
	attrs.PutStr(attrWarningEvidence, v.Warning.Evidence)
	attrs.PutStr(attrWarningNote, v.Warning.Note)
}

// WarningFromSpan rebuilds the record of the warning that AddSpan wrote.
func WarningFromSpan(resource pcommon.Resource, span ptrace.Span) Verdict {
	attrs, traceID := span.Attributes(), span.TraceID()
	w := Warning{Step: getInt(attrs, attrWarningStep), Evidence: getString(attrs, attrWarningEvidence), Note: getString(attrs, attrWarningNote)}
	// Any sender can write this attribute, and JSON has no NaN.
	if similarity, ok := attrs.Get(attrWarningSimilarity); ok && similarity.Double() > 0 {
		w.Similarity = min(1, similarity.Double())
	}
	v := w.Record()
	v.TraceID, v.SpanID, v.Time = hex.EncodeToString(traceID[:]), span.ParentSpanID().String(), span.EndTimestamp().AsTime()
	v.Service, v.Agent = ServiceName(getString(resource.Attributes(), "service.name")), getString(attrs, AttrAgent)
	return v
}
