// Package entity holds the things that the memory keeps, as plain values.
package entity

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/verdict"
)

// Fingerprint is 16 hex digits that stand for the parts.
func Fingerprint(parts ...string) string {
	return fmt.Sprintf("%016x", xxh3.HashString(strings.Join(parts, "\x00")))
}

// Agent is a service, an agent's name and an environment.
type Agent struct {
	ID          string `json:"id"`
	Service     string `json:"service"`
	Name        string `json:"name"`
	Environment string `json:"environment"`
}

// NewAgent derives the id, which is the same in every database.
func NewAgent(service, name, environment string) Agent {
	return Agent{ID: Fingerprint(service, name, environment), Service: service, Name: name, Environment: environment}
}

// Label reads like "assistant/scheduler@production".
func (a Agent) Label() string {
	label := a.Service + a.Name
	if a.Service != "" && a.Name != "" {
		label = a.Service + "/" + a.Name
	} else if label == "" {
		label = "unnamed"
	}
	if a.Environment != "" {
		label += "@" + a.Environment
	}
	return label
}

// Problem is one kind of failure, on whichever agent.
type Problem struct {
	ID       string `json:"id"`
	Category string `json:"category"`
	Summary  string `json:"summary"`
	// Wording is what searches compare: the tool, the argument and the error without its values, or a person's words.
	Wording    string    `json:"wording"`
	Runs       int       `json:"runs"`
	FirstSeen  time.Time `json:"first_seen"`
	LastSeen   time.Time `json:"last_seen"`
	MutedUntil time.Time `json:"muted_until,omitzero"`
	// Agents holds the ids of the agents that have had it, the latest first.
	Agents []string `json:"agents"`
}

// Detail is the error's words, which tell apart the problems that have one summary. It is empty if they add nothing.
func (p Problem) Detail() string {
	const mostBytes = 100
	words, inSummary := strings.Fields(p.Wording), strings.Fields(p.Summary)
	for len(words) > 0 && slices.Contains(inSummary, words[0]) {
		words = words[1:]
	}
	if p.Category != "tool_error" && p.Category != "run_status" || len(words) == 0 || len(p.Wording) > verdict.MaxSummaryBytes {
		return ""
	}
	return display.Cap(strings.Join(words, " "), mostBytes)
}

// Source says where an incident came from.
type Source string

// The sources.
const (
	FromTraffic Source = "traffic"
	Reported    Source = "reported"
	Imported    Source = "imported"
	Synthetic   Source = "synthetic"
)

// Incident is one episode of a problem on one agent.
type Incident struct {
	ID        string    `json:"id"`
	Problem   string    `json:"problem"`
	Agent     string    `json:"agent"`
	Source    Source    `json:"source"`
	Runs      int       `json:"runs"`
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
	// ResolvedAt is zero while the incident is open.
	ResolvedAt time.Time `json:"resolved_at,omitzero"`
	// FixedIn is the service.version of the attempt that resolved it, if that named one.
	FixedIn string `json:"fixed_in,omitempty"`
	// Reopened counts the times that it came back soon after a fix.
	Reopened int `json:"reopened"`
	// Follows is the previous episode of the problem on this agent.
	Follows string `json:"follows,omitempty"`
	// OutcomeAt is the time of the latest attempt whose outcome is known. It is zero if there is none.
	OutcomeAt time.Time `json:"outcome_at,omitzero"`
}

// Run is what is kept of every run until it expires.
type Run struct {
	TraceID  string          `json:"trace_id"`
	Revision int             `json:"revision"`
	Partial  bool            `json:"partial"`
	Agent    string          `json:"agent"`
	Version  string          `json:"version,omitempty"`
	Time     time.Time       `json:"time"`
	Outcome  verdict.Outcome `json:"outcome"`
	// Problem and Incident are set for a run that failed or is suspect.
	Problem  string `json:"problem,omitempty"`
	Incident string `json:"incident,omitempty"`
	// Corrected is set when a person stated the outcome. No later revision changes it then.
	Corrected bool `json:"corrected"`
	// Diagnosis is kept for a day. For a run that did not fail, it says what would be suspected if it had.
	Diagnosis    *Diagnosis `json:"diagnosis,omitempty"`
	Conversation string     `json:"-"`
	Received     time.Time  `json:"-"`
}

// Diagnosis is the part of a verdict that blames.
type Diagnosis struct {
	// Processor gave the verdict, and SpanID is the run's span. A revision needs both.
	Processor  string             `json:"processor,omitempty"`
	SpanID     string             `json:"span_id,omitempty"`
	Problem    string             `json:"problem"`
	Category   string             `json:"category"`
	Fault      verdict.Fault      `json:"fault"`
	Confidence verdict.Confidence `json:"confidence"`
	Summary    string             `json:"summary"`
	Wording    string             `json:"wording"`
	Suspects   []verdict.Suspect  `json:"suspects"`
}

// Example is one of the few runs that an incident keeps whole.
type Example struct {
	TraceID  string          `json:"trace_id"`
	Problem  string          `json:"problem"`
	Incident string          `json:"incident"`
	Agent    string          `json:"agent"`
	Time     time.Time       `json:"time"`
	Verdict  verdict.Verdict `json:"verdict"`
	// View is a web.RunView, where there was time to make one.
	View         json.RawMessage `json:"view,omitempty"`
	Conversation string          `json:"-"`
	Received     time.Time       `json:"-"`
}

// Kept is an example without its content.
type Kept struct {
	TraceID string
	Time    time.Time
}

// Correction is a person's word on a run. As JSON it is a label for culprit eval.
type Correction struct {
	TraceID string `json:"trace_id"`
	Failed  bool   `json:"failed"`
	// Causes is nil when the person named no span, and empty when the step at fault has none.
	Causes       []string  `json:"root_cause_span_ids,omitzero"`
	Category     string    `json:"category,omitempty"`
	Notes        string    `json:"notes,omitempty"`
	At           time.Time `json:"at"`
	Conversation string    `json:"-"`
}

// EventKind says what an event records.
type EventKind string

// The kinds of event.
const (
	// Reopened is a resolved incident that came back.
	Reopened EventKind = "reopened"
	// AdviceChanged is a recommendation whose fix or confidence changed. Before and After are confidences.
	AdviceChanged EventKind = "advice_changed"
)

// Event is a change that no other row would show later.
type Event struct {
	At       time.Time `json:"at"`
	Kind     EventKind `json:"kind"`
	Problem  string    `json:"problem"`
	Agent    string    `json:"agent"`
	Incident string    `json:"incident,omitempty"`
	Fix      string    `json:"fix,omitempty"`
	Before   string    `json:"before,omitempty"`
	After    string    `json:"after,omitempty"`
}

// Advice is a recommendation, cut down to what a verdict carries.
type Advice struct {
	Fix   *verdict.Fix  `json:"fix,omitempty"`
	Avoid []verdict.Fix `json:"avoid,omitempty"`
}

// AnyAgent is the key of the advice for an agent that has not had the problem yet.
const AnyAgent = ""

// AdviceFor returns an agent's own advice, or else the fleet's.
func AdviceFor(byAgent map[string]Advice, agent string) Advice {
	if own, found := byAgent[agent]; found {
		return own
	}
	return byAgent[AnyAgent]
}

// IsTrouble leaves out recovered runs, since a fix such as a retry turns failed runs into those.
func IsTrouble(outcome verdict.Outcome) bool {
	return outcome == verdict.OutcomeFailed || outcome == verdict.OutcomeSuspect
}
