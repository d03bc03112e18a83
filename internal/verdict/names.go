package verdict

// SpanName is the name of the span that carries a verdict when the run's own span cannot.
const SpanName = "root_cause verdict"

// ScopeName is the instrumentation scope of that span.
const ScopeName = "github.com/culprit/culprit"

// ClaimCheck is the gen_ai.evaluation.name of a claim's event.
const ClaimCheck = "claim_check"

// Attributes of the span that carries a verdict.
const (
	AttrOutcome         = "root_cause.outcome"
	AttrPartial         = "root_cause.partial"
	AttrFault           = "root_cause.fault"
	AttrCategory        = "root_cause.category"
	AttrConfidence      = "root_cause.confidence"
	AttrProblem         = "root_cause.problem"
	AttrSummary         = "root_cause.summary"
	AttrAgent           = "root_cause.agent"
	AttrSpanID          = "root_cause.span_id"
	AttrStep            = "root_cause.step"
	AttrEvidence        = "root_cause.evidence"
	AttrSkipped         = "root_cause.skipped"
	AttrRevision        = "root_cause.revision"
	AttrPreviousOutcome = "root_cause.previous_outcome"
	AttrFixName         = "root_cause.fix.name"
	AttrFixConfidence   = "root_cause.fix.confidence"
	AttrFixRecord       = "root_cause.fix.record"
	AttrURL             = "root_cause.url"
	AttrMuted           = "root_cause.muted"
	attrClaimsPrefix    = "root_cause.claims."
)

// Attributes of a suspect's own span, and of its event on the verdict's span.
const (
	AttrSuspectRank     = "root_cause.suspect.rank"
	AttrSuspectCategory = "root_cause.suspect.category"
	AttrSuspectEvidence = "root_cause.suspect.evidence"
	attrSuspectTraceID  = "root_cause.suspect.trace_id"
	attrSuspectSpanID   = "root_cause.suspect.span_id"
	attrSuspectStep     = "root_cause.suspect.step"
	attrSuspectName     = "root_cause.suspect.name"
	attrSuspectPath     = "root_cause.suspect.path"
)

// The evaluation event of the GenAI conventions, which carries claims and the user's own outcomes alike.
const (
	EventEvaluation     = "gen_ai.evaluation.result"
	AttrEvaluationName  = "gen_ai.evaluation.name"
	AttrEvaluationLabel = "gen_ai.evaluation.score.label"
)

const (
	eventSuspect   = "root_cause.suspect"
	eventUnchecked = "root_cause.unchecked"
	eventFix       = "root_cause.fix"
	eventAvoid     = "root_cause.avoid"

	attrClaimText         = "root_cause.claim.text"
	attrClaimStart        = "root_cause.claim.start"
	attrClaimEnd          = "root_cause.claim.end"
	attrClaimSource       = "root_cause.claim.source"
	attrClaimSourceSpanID = "root_cause.claim.source_span_id"
	attrUncheckedDetector = "root_cause.unchecked.detector"
	attrUncheckedNeeds    = "root_cause.unchecked.needs"
)
