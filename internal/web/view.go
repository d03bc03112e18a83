package web

import (
	"cmp"
	"strings"
	"time"

	"github.com/culprit/culprit/internal/detect"
	"github.com/culprit/culprit/internal/display"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/text"
	"github.com/culprit/culprit/internal/verdict"
)

// ViewFormat is the version of RunView as JSON.
const ViewFormat = 1

// Limits on a view. With those of the verdict, they keep its text under 1 MB.
const (
	maxSteps = 600
	// Steps that bear on the verdict share one budget of text, and the others another.
	keyStepsBytes, otherStepsBytes = 128 << 10, 96 << 10
	maxStepBytes                   = 4000
	maxFields                      = 8
	maxAnswerBytes                 = 32 << 10
)

// RunView is all that a page shows of one run. Its text is masked and capped, and it shares nothing with the run.
type RunView struct {
	Format   int             `json:"format"`
	Verdict  verdict.Verdict `json:"verdict"`
	Start    time.Time       `json:"start"`
	Duration time.Duration   `json:"duration_ns"`
	// StepCount is the number of the run's steps. Of a very long run, Steps holds only some.
	StepCount int       `json:"step_count"`
	Steps     []Step    `json:"steps"`
	Answer    []Passage `json:"answer,omitempty"`
	// Error is what the run's own span ended with.
	Error string   `json:"error,omitempty"`
	Hints []string `json:"hints,omitempty"`
}

// Step is one row of the timeline.
type Step struct {
	Number int    `json:"number"`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Agent  string `json:"agent,omitempty"`
	SpanID string `json:"span_id,omitempty"`
	// Offset counts from the start of the run.
	Offset   time.Duration `json:"offset_ns"`
	Duration time.Duration `json:"duration_ns"`
	Role     Role          `json:"role,omitempty"`
	Failed   bool          `json:"failed,omitempty"`
	Fields   []Field       `json:"fields,omitempty"`
}

// Role is what a step has to do with the verdict.
type Role string

// The roles.
const (
	RoleCause   Role = "cause"
	RolePath    Role = "path"
	RoleSymptom Role = "symptom"
	RoleSuspect Role = "suspect"
	RoleSource  Role = "source"
)

// Field is one text of a step.
type Field struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// Passage is a piece of the answer: a claim, or with no label what lies between claims.
type Passage struct {
	Text   string        `json:"text"`
	Label  verdict.Label `json:"label,omitempty"`
	Source string        `json:"source,omitempty"`
	// SourceStep is 0 when the source is no step of this run.
	SourceStep int `json:"source_step,omitempty"`
}

// NewRunView describes a run and the verdict on it.
func NewRunView(r *run.Run, v verdict.Verdict) RunView {
	library := text.NewLibrary()
	defer library.Release()
	c := detect.NewCase(r, library)
	v.Service = c.Masker.Quote(v.Service, verdict.MaxNameBytes)
	view := RunView{
		Format: ViewFormat, Verdict: v, Start: r.Start.UTC(), Duration: max(0, r.End.Sub(r.Start)),
		StepCount: len(r.Steps), Answer: passages(c, v.Claims), Hints: detect.ContentHints(r),
	}
	if r.Error != nil {
		view.Error = c.Masker.Quote(cmp.Or(r.Error.Message.String(), r.Error.Type, noMessage), maxStepBytes)
	}

	roles := view.roles()
	shown := choose(r.Steps, roles)
	for _, step := range shown {
		bytes := otherStepsBytes / len(shown)
		if roles[step.Number] != "" {
			bytes = keyStepsBytes / len(roles)
		}
		s := Step{
			Number: step.Number, Kind: step.Kind.String(), Name: c.Masker.Quote(step.Name, verdict.MaxNameBytes),
			SpanID: step.SpanID.String(), Role: roles[step.Number], Failed: c.Failures.Of(step) != nil,
			Fields: fields(c, step, min(bytes, maxStepBytes)),
		}
		if step.Agent != r.Agent {
			s.Agent = c.Masker.Quote(step.Agent, verdict.MaxNameBytes)
		}
		if !step.Start.IsZero() {
			s.Offset, s.Duration = max(0, step.Start.Sub(r.Start)), max(0, step.End.Sub(step.Start))
		}
		view.Steps = append(view.Steps, s)
	}
	return view
}

const noMessage = "no message was recorded"

// roles gives each step the weightiest of its roles.
func (v *RunView) roles() map[int]Role {
	roles := map[int]Role{}
	for _, p := range v.Answer {
		if p.SourceStep > 0 {
			roles[p.SourceStep] = RoleSource
		}
	}
	suspects := v.Verdict.Suspects
	for _, s := range suspects {
		if s.TraceID == "" {
			roles[s.Step] = RoleSuspect
		}
	}
	if len(suspects) == 0 {
		return roles
	}
	first := suspects[0]
	for i, number := range first.Path {
		if roles[number] = RolePath; i == len(first.Path)-1 {
			roles[number] = RoleSymptom
		}
	}
	if first.TraceID == "" {
		roles[first.Step] = RoleCause
	}
	return roles
}

// choose keeps the steps with a role, and as many others from both ends as there is room for.
func choose(steps []*run.Step, roles map[int]Role) (shown []*run.Step) {
	if len(steps) <= maxSteps {
		return steps
	}
	end := (maxSteps - len(roles)) / 2
	for i, step := range steps {
		if i < end || i >= len(steps)-end || roles[step.Number] != "" {
			shown = append(shown, step)
		}
	}
	return shown
}

// fields quotes a step's texts in about so many bytes.
func fields(c *detect.Case, step *run.Step, bytes int) (fields []Field) {
	add := func(label, content string) {
		if strings.TrimSpace(content) != "" && len(fields) < maxFields {
			fields = append(fields, Field{label, content})
		}
	}
	add("input", step.Arguments.String())
	failure := c.Failures.Of(step)
	if failure == nil || failure.Message.String() != step.Output.String() {
		add("output", step.Output.String())
	}
	if failure != nil {
		add("error", cmp.Or(failure.Message.String(), noMessage))
	}
	if step.Unanswered {
		add("note", "asked for, with no span and no result")
	}
	for _, call := range step.Calls {
		add("calls", call.Tool+" "+call.Arguments.String())
	}
	if step.Documents != nil {
		add("found", display.Count(len(step.Documents), "document"))
	}
	for _, document := range step.Documents {
		add("document", document.Content.String())
	}
	for i := range fields {
		fields[i].Text = c.Masker.Quote(fields[i].Text, bytes/(len(fields)-i))
		bytes -= len(fields[i].Text)
	}
	return fields
}

// passages cuts the answer at the claims, whose ends count code points.
func passages(c *detect.Case, claims []verdict.Claim) (passages []Passage) {
	answer, room := c.Run.Answer.String(), maxAnswerBytes
	offset, position := 0, 0
	advance := func(to int) (start, end int) {
		start, offset = offset, len(answer)
		for i := range answer[start:] {
			if position >= to {
				offset = start + i
				break
			}
			position++
		}
		return start, offset
	}
	between := func(start, end int) {
		const least = 80
		if strings.TrimSpace(answer[start:end]) != "" {
			excerpt := c.Masker.Excerpt(answer, start, end, max(least, room))
			passages, room = append(passages, Passage{Text: excerpt}), room-len(excerpt)
		}
	}
	sources := map[int]int{}
	for _, claim := range c.Claims {
		if step := claim.Source.Step; step != nil && step.Number <= len(c.Run.Steps) && c.Run.Steps[step.Number-1] == step {
			sources[claim.Start] = step.Number
		}
	}
	for _, claim := range claims {
		between(advance(claim.Start))
		start, _ := advance(claim.End)
		passages = append(passages, Passage{Text: claim.Text, Label: claim.Label, Source: claim.Source, SourceStep: sources[start]})
	}
	between(offset, len(answer))
	return passages
}
