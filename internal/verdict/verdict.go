// Package verdict is the result of a diagnosis, as a record and as attributes and events on a span.
package verdict

import (
	"io"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/culprit/culprit/internal/display"
)

// Schema is the version of the record's format.
const Schema = 1

// Outcome says how a run went.
type Outcome string

// The outcomes.
const (
	OutcomeOK         Outcome = "ok"
	OutcomeRecovered  Outcome = "recovered"
	OutcomeSuspect    Outcome = "suspect"
	OutcomeFailed     Outcome = "failed"
	OutcomePaused     Outcome = "paused"
	OutcomeIncomplete Outcome = "incomplete"
	OutcomeUnknown    Outcome = "unknown"
)

// Outcomes lists every Outcome.
var Outcomes = []Outcome{OutcomeOK, OutcomeRecovered, OutcomeSuspect, OutcomeFailed, OutcomePaused, OutcomeIncomplete, OutcomeUnknown}

// Fault says whose failure it was.
type Fault string

// The parties.
const (
	FaultAgent    Fault = "agent"
	FaultUser     Fault = "user"
	FaultTool     Fault = "tool"
	FaultProvider Fault = "provider"
	FaultNone     Fault = "none"
)

// Confidence says how far the first suspect can be trusted.
type Confidence string

// The tiers.
const (
	High   Confidence = "high"
	Medium Confidence = "medium"
	Low    Confidence = "low"
)

// Confidences lists every Confidence, best first.
var Confidences = []Confidence{High, Medium, Low}

// Label says how a claim stands to the run's sources.
type Label string

// The labels.
const (
	Supported    Label = "supported"
	Partial      Label = "partial"
	Unsupported  Label = "unsupported"
	Contradicted Label = "contradicted"
	Stale        Label = "stale"
)

// Labels lists every Label.
var Labels = []Label{Supported, Partial, Unsupported, Contradicted, Stale}

// Limits on what a verdict holds. They keep searchable values under 256 bytes and all values under 2 KB,
// which is what trace backends index and keep.
const (
	MaxNameBytes     = 120
	MaxSummaryBytes  = 250
	MaxFixBytes      = 250
	MaxEvidenceBytes = 360
	MaxEvidenceLines = 5
	MaxClaimBytes    = 1000
	MaxSourceBytes   = 300
	MaxClaims        = 200
	MaxPathSteps     = 32
	MaxSuspects      = 3
)

// Verdict is the diagnosis of one run. All of its text is masked and capped, and its lists are never nil.
type Verdict struct {
	Schema  int    `json:"schema"`
	TraceID string `json:"trace_id"`
	// SpanID is the run's span, or the span that stands in for it.
	SpanID string `json:"span_id"`
	// Time is when the run ended, in UTC.
	Time    time.Time `json:"time"`
	Service string    `json:"service"`
	Agent   string    `json:"agent"`

	Revision        int     `json:"revision"`
	PreviousOutcome Outcome `json:"previous_outcome,omitempty"`

	Outcome Outcome `json:"outcome"`
	Partial bool    `json:"partial"`
	Fault   Fault   `json:"fault"`
	// Category, Confidence and Problem are empty when no step is suspected.
	Category   string     `json:"category"`
	Confidence Confidence `json:"confidence"`
	Problem    string     `json:"problem"`
	// Summary holds no content of the run, so it is safe in an alert.
	Summary string `json:"summary"`
	// Judge is set when a model chose the first suspect.
	Judge *Judgement `json:"judge,omitempty"`

	Suspects  []Suspect   `json:"suspects"`
	Claims    []Claim     `json:"claims"`
	Unchecked []Unchecked `json:"unchecked"`

	// Fixes begins with the one that the memory recommends, if any. The next three come only from the memory:
	// the fixes that have only ever failed, the problem's page, and whether nobody is to be notified.
	Fixes []Fix  `json:"fixes"`
	Avoid []Fix  `json:"avoid,omitempty"`
	URL   string `json:"url,omitempty"`
	Muted bool   `json:"muted,omitempty"`

	// Skipped says which content lay past a limit and was not read.
	Skipped []string `json:"skipped,omitempty"`
	// Warning is set on the record of an early warning, which is no revision of the run's verdict.
	Warning *Warning `json:"warning,omitempty"`
}

// Suspect is a step that may have caused the failure.
type Suspect struct {
	// TraceID is set only when the step lies in an earlier turn of the conversation.
	TraceID string `json:"trace_id,omitempty"`
	// SpanID is empty when the step was not recorded.
	SpanID   string   `json:"span_id"`
	Step     int      `json:"step"`
	Name     string   `json:"name"`
	Category string   `json:"category"`
	Evidence []string `json:"evidence"`
	// Path lists the steps of this run that lead from the suspect to the symptom.
	Path []int `json:"path"`
}

// Claim is one checked statement of the final answer.
type Claim struct {
	// Start and End count Unicode code points of the answer.
	Start        int    `json:"start"`
	End          int    `json:"end"`
	Text         string `json:"text"`
	Label        Label  `json:"label"`
	SourceSpanID string `json:"source_span_id"`
	Source       string `json:"source"`
}

// Unchecked names a detector that could not look, and what the trace would have to record for it.
type Unchecked struct {
	Detector string `json:"detector"`
	Needs    string `json:"needs"`
}

// Fix is a change that may cure the problem.
type Fix struct {
	// Suggestion is set for a fix that follows from the diagnosis.
	Suggestion
	Name       string `json:"name"`
	Confidence string `json:"confidence,omitempty"`
	// Record says how the fix has fared, as in "worked 4 times of 5".
	Record string `json:"record,omitempty"`
}

// New returns a verdict that blames nobody.
func New() Verdict {
	return Verdict{Schema: Schema, Fault: FaultNone, Suspects: []Suspect{}, Claims: []Claim{}, Unchecked: []Unchecked{}, Fixes: []Fix{}}
}

// WriteJSON writes the record as one line.
func (v *Verdict) WriteJSON(w io.Writer) error { return display.WriteJSON(w, v) }

// Digest is equal for two verdicts that say the same of a trace, whatever their revisions, times and advice.
func (v *Verdict) Digest() uint64 {
	timeless := *v
	timeless.Revision, timeless.PreviousOutcome, timeless.Time = 0, "", time.Time{}
	timeless.Fixes, timeless.Avoid, timeless.URL, timeless.Muted = []Fix{}, nil, "", false
	hash := xxh3.New()
	_ = timeless.WriteJSON(hash) // Neither the hash nor this type can fail.
	return hash.Sum64()
}

// After returns v as the successor of previous, which may be nil. If v says nothing new, it returns previous.
func (v Verdict) After(previous *Verdict) (next Verdict, changed bool) {
	if previous == nil {
		return v, true
	}
	if v.Digest() == previous.Digest() {
		return *previous, false
	}
	v.Revision, v.PreviousOutcome = previous.Revision+1, previous.Outcome
	return v, true
}
