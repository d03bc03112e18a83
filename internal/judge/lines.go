package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

type runLine struct {
	Outcome        verdict.Outcome `json:"outcome"`
	Error          string          `json:"error,omitempty"`
	Instructions   string          `json:"agent_instructions,omitempty"`
	PreviousUser   string          `json:"previous_turn_user,omitempty"`
	PreviousAnswer string          `json:"previous_turn_answer,omitempty"`
	// Answer is set only where no step holds it.
	Answer string `json:"final_answer,omitempty"`
}

type stepLine struct {
	Step      int    `json:"step"`
	Kind      string `json:"kind"`
	Agent     string `json:"agent,omitempty"`
	Tool      string `json:"tool,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    string `json:"output,omitempty"`
	// LeadsTo lists the steps that a model call asked for, and Calls its requests where there are no such steps.
	LeadsTo   []int  `json:"asked_for_steps,omitempty"`
	Calls     string `json:"asked_for,omitempty"`
	Documents string `json:"documents,omitempty"`
	Error     string `json:"error,omitempty"`
	IsAnswer  bool   `json:"is_final_answer,omitempty"`
	Suspected string `json:"suspected,omitempty"`
}

func (t *Transcript) describeRun(v *verdict.Verdict, allowance int) runLine {
	r := t.run
	line := runLine{Outcome: v.Outcome}
	fields := []field{{&line.Error, errorTexts(r.Error, nil)}, {&line.Instructions, []string{r.FirstInstructions().String()}}}
	if r.AnswerStep == nil || r.AnswerStep.Output != r.Answer {
		fields = append(fields, field{&line.Answer, []string{r.Answer.String()}})
	}
	if len(r.Earlier) > 0 {
		previous := r.Earlier[len(r.Earlier)-1]
		fields = append(fields, field{&line.PreviousAnswer, []string{previous.Answer.String()}})
		if turn := previous.Last(run.UserTurn); turn != nil {
			fields = append(fields, field{&line.PreviousUser, []string{turn.Output.String()}})
		}
	}
	t.share(allowance, fields)
	return line
}

// mostItems is how many calls or documents of one step are shown.
const mostItems = 8

func (t *Transcript) describeStep(s *run.Step, suspicion []string, allowance int) stepLine {
	line := stepLine{Step: s.Number, Kind: s.Kind.String(), IsAnswer: s == t.run.AnswerStep}
	var agent, calls, documents []string
	if s.Agent != t.run.Agent {
		agent = []string{s.Agent}
	}
	for _, callee := range s.Callees[:min(len(s.Callees), mostItems)] {
		line.LeadsTo = append(line.LeadsTo, callee.Number)
	}
	if len(s.Callees) == 0 {
		for _, call := range s.Calls[:min(len(s.Calls), mostItems)] {
			calls = append(calls, call.Tool, call.Arguments.String())
		}
	}
	if s.Output == nil {
		for _, document := range s.Documents[:min(len(s.Documents), mostItems)] {
			documents = append(documents, document.Content.String())
		}
	}
	t.share(allowance, []field{
		{&line.Agent, agent},
		{&line.Tool, []string{s.Tool}},
		{&line.Arguments, []string{s.Arguments.String()}},
		{&line.Output, []string{s.Output.String()}},
		{&line.Calls, calls},
		{&line.Documents, documents},
		{&line.Error, errorTexts(s.Error, s.Output)},
		{&line.Suspected, []string{strings.Join(suspicion, "; ")}},
	})
	return line
}

func errorTexts(e *run.Error, shown *run.Text) []string {
	switch {
	case e == nil:
		return nil
	case e.Message == nil || e.Message == shown:
		return []string{cmp.Or(e.Type, "yes")}
	}
	return []string{e.Type, e.Message.Value}
}

// field is a place in a line, and the unmasked texts that belong there.
type field struct {
	to    *string
	texts []string
}

// share is the only way by which trace text enters a line. Short texts stay whole, and long ones split what is left.
func (t *Transcript) share(allowance int, fields []field) {
	var texts []*string
	for _, f := range fields {
		for i := range f.texts {
			texts = append(texts, &f.texts[i])
		}
	}
	slices.SortStableFunc(texts, func(a, b *string) int { return len(*a) - len(*b) })
	for i, s := range texts {
		if *s != "" {
			*s = t.abridge(*s, allowance/(len(texts)-i))
			allowance -= len(*s)
		}
	}
	for _, f := range fields {
		*f.to = strings.Join(slices.DeleteFunc(f.texts, func(s string) bool { return s == "" }), " | ")
	}
}

// abridge keeps the end as well as the start, since that is where errors and conclusions stand.
func (t *Transcript) abridge(s string, limit int) string {
	const shortestSplit = 96
	if len(s) <= limit || limit < shortestSplit {
		return t.masker.Quote(s, max(limit, len("…")))
	}
	tail := limit / 3
	return t.masker.Quote(s, limit-tail) + t.masker.Excerpt(s, len(s)-tail, len(s), tail)
}
