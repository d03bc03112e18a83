// Package run is the model that every stage of a diagnosis reads: one run of an agent, as a list of steps.
// A Run is never changed once it has been built.
package run

import (
	"encoding/hex"
	"regexp"
	"time"
)

// TraceID identifies a trace.
type TraceID [16]byte

func (id TraceID) String() string { return hex.EncodeToString(id[:]) }

// SpanID identifies a span. The zero value means that there is none.
type SpanID [8]byte

// IsZero reports whether there is no span.
func (id SpanID) IsZero() bool { return id == SpanID{} }

// String is the id in hex, or empty when there is no span.
func (id SpanID) String() string {
	if id.IsZero() {
		return ""
	}
	return hex.EncodeToString(id[:])
}

// Run is what an agent did in one trace.
type Run struct {
	TraceID TraceID
	// SpanID is the run's own span if HasSpan is set, and otherwise the span that stands in for it.
	SpanID  SpanID
	HasSpan bool

	Service      string
	Agent        string
	Conversation string
	// ServiceVersion and Environment are the resource's service.version and deployment.environment.name.
	ServiceVersion, Environment string
	// Continues is set when the run goes on from a history that the provider keeps, and that the trace does not show.
	Continues bool
	// Previous is the id of the response that the run goes on from, and Response that of its own last one, where the
	// provider keeps them.
	Previous, Response string
	// ProviderTools is set when the provider or its SDK ran tools whose results the trace does not show.
	ProviderTools bool
	// LostResults is set when a model went on from a call whose result was not recorded, or was cut off its input.
	LostResults bool
	// Task is the key under which runs can be compared, and Suite the set of tasks that it belongs to.
	Task, Suite string
	Start, End  time.Time

	// Steps are in the order in which they began. Steps[i].Number is i+1.
	Steps []*Step
	// Earlier holds the previous turns of the conversation, oldest first.
	Earlier []*Run

	// Answer is the last thing that the agent told its user, and AnswerStep the step that wrote it.
	// Either can be nil.
	Answer     *Text
	AnswerStep *Step

	// Ended is set when the span that encloses the run has arrived.
	Ended bool
	// Partial is set when the run was cut off by us, not by its own end or by silence.
	Partial bool
	// Paused is set when the framework stopped the run to wait for a person.
	Paused bool
	// Error is what the run's own span ended with.
	Error *Error
	// Signals are the user's own statements of how the run went.
	Signals []Signal
	// Scores are the numbers that evaluations gave, by the evaluation's name. Of several, the lowest counts.
	Scores map[string]float64
	// Opinion is a judge's choice of the step at fault, or nil.
	Opinion *Opinion
	// Skipped says which content lay past a limit and was not read.
	Skipped []string
	// Hints say how to make the run's instrumentation record more.
	Hints []string
	// Private matches what the user wants masked, besides secrets, wherever the run is quoted.
	Private []*regexp.Regexp
}

// Signal is an outcome stated from outside: an evaluation result, or a failed_when condition that matched.
type Signal struct {
	Failed bool
	Name   string
	SpanID SpanID
}

// Error is a failure that the instrumentation recorded.
type Error struct {
	Type    string
	Message *Text
}

// Last returns the last step of the given kind, or nil.
func (r *Run) Last(kind Kind) *Step {
	for i := len(r.Steps) - 1; i >= 0; i-- {
		if r.Steps[i].Kind == kind {
			return r.Steps[i]
		}
	}
	return nil
}

// After returns the steps that follow s.
func (r *Run) After(s *Step) []*Step { return r.Steps[s.Number:] }

// FirstInstructions is the first system prompt that was recorded, or nil.
func (r *Run) FirstInstructions() *Text {
	for _, step := range r.Steps {
		if step.Instructions != nil {
			return step.Instructions
		}
		for _, m := range step.Context {
			if m.Role == RoleSystem && m.Text != nil {
				return m.Text
			}
		}
	}
	return nil
}
