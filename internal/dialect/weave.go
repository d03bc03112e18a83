package dialect

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
)

// weaver joins the steps that spans recorded with those that only messages show: user turns, and tool calls
// that a framework rejected or never traced.
type weaver struct {
	run *run.Run
	// models are the model calls so far.
	models []*run.Step
	// byCallID holds the tool spans that an id ties to one request, whatever the clocks say.
	byCallID map[string]*run.Step
	// requested and spanned hold the tool steps by the id of their request, and those that have a span.
	requested map[string]*run.Step
	spanned   map[*run.Step]bool
	// open holds the requests that a span may yet answer, and reader the model call that was shown a step's result.
	open   map[request][]*run.Step
	reader map[*run.Step]*run.Step
	// answered counts a model call's first callees whose results have all been shown.
	answered map[*run.Step]int
	// oneAgent is set when one agent's span encloses the run, and alone when a model call is the whole trace.
	oneAgent, alone bool
	// wrapper is what tool spans were last seen to put around the results that the model was told.
	wrapper payload.Wrapper

	// read maps each history seen to the model call whose whole input it was, if there is one.
	read map[*run.History]*run.Step
	// authors tells who first wrote a text, and known holds the messages seen.
	authors map[*run.Text]run.Kind
	known   map[*run.Message]bool
	counts  [run.Handoff + 1]int
}

func weave(r *run.Run, recorded []*run.Step, t *Trace, own *record) {
	w := &weaver{
		run: r, byCallID: tiedByCallID(recorded), requested: map[string]*run.Step{},
		spanned: map[*run.Step]bool{}, open: map[request][]*run.Step{}, reader: map[*run.Step]*run.Step{}, answered: map[*run.Step]int{},
		oneAgent: own != nil && own.role == roleAgent, alone: own != nil && own.role == roleModel && len(recorded) == 1,
		read: make(map[*run.History]*run.Step, len(recorded)), authors: make(map[*run.Text]run.Kind, len(recorded)),
		known: make(map[*run.Message]bool, len(recorded)),
	}
	if own != nil && own.question != nil && (len(recorded) == 0 || recorded[0].Input == nil) {
		w.addUserTurn(own.question, &run.Step{SpanID: own.id, Start: r.Start})
	}
	recordsResults := slices.ContainsFunc(recorded, func(s *run.Step) bool { return s.Kind == run.ToolCall && s.Output != nil })
	for _, step := range recorded {
		switch {
		case step.Kind == run.ModelCall:
			w.readInput(step)
			w.addModelCall(step)
		case w.byCallID[step.CallID] != step:
			w.addToolSpan(step)
		}
	}
	w.placeOtherSpans(t)
	for _, step := range r.Steps {
		if w.wrapper != "" && step.Kind == run.ToolCall && w.reader[step] == nil {
			step.Output = t.store.Unwrap(w.wrapper, step.Output)
		}
	}
	w.markRelays()
	for i, step := range r.Steps {
		if step.Kind == run.ToolCall && isHandoff(step.Tool) {
			step.Kind = run.Handoff
		}
		if isMask(step.Arguments, step.Output.String(), step.Tool) {
			step.Arguments, step.Output = nil, nil
		}
		// Where spans record results, one with none, that no model went on from, was held back for approval.
		held := recordsResults && step.Output == nil && !step.Bare && step.Caller != nil && step.Caller == w.lastModel()
		step.Unanswered = step.Kind == run.ToolCall && (held || !w.spanned[step]) && w.reader[step] == nil && step.Error == nil
		// Where calls have spans, one with none never ran, and had no result to lose.
		r.LostResults = r.LostResults || (step.Kind == run.ToolCall && step.Output == nil && step.Error == nil && (len(w.spanned) == 0 || w.spanned[step]) &&
			step.Caller != nil && step.Caller != w.lastModel() && w.lastModel().Input != nil)
		w.counts[step.Kind]++
		step.Number, step.Ordinal = i+1, w.counts[step.Kind]
	}
}

func (w *weaver) add(step *run.Step) {
	w.run.Steps = append(w.run.Steps, step)
	w.credit(step)
}

func (w *weaver) credit(step *run.Step) {
	for text := range step.Texts {
		if w.authors[text] == 0 {
			w.authors[text] = step.Kind
		}
	}
	if step.CallID != "" {
		w.requested[step.CallID] = step
	}
}

func (w *weaver) addUserTurn(words *run.Text, reader *run.Step) {
	w.add(&run.Step{Kind: run.UserTurn, SpanID: reader.SpanID, Name: "user", Start: reader.Start, End: reader.Start, Output: words})
	// The user spoke before the tools that a resumed run begins with, unless these words were put together from them.
	const mostBefore = 16
	steps := w.run.Steps
	if before := steps[:len(steps)-1]; len(w.models) == 0 && len(before) <= mostBefore && !slices.ContainsFunc(before, func(s *run.Step) bool {
		return s.Kind != run.ToolCall || (s.Output != nil && strings.Contains(words.Value, s.Output.Value))
	}) {
		turn := steps[len(before)]
		copy(steps[1:], before)
		steps[0] = turn
	}
}

// addModelCall adds the call, and a step for each tool that it asks for. Spans and results fill those in later.
func (w *weaver) addModelCall(model *run.Step) {
	w.add(model)
	w.models = append(w.models, model)
	for _, call := range model.Calls {
		step := w.addRequest(call, model)
		step.Caller, step.Definition = model, model.Offered.Find(call.Tool)
		model.Callees = append(model.Callees, step)
		if span := w.byCallID[call.ID]; span != nil {
			w.attach(step, span)
		} else {
			w.await(step)
		}
	}
}

func (w *weaver) addRequest(call run.Call, near *run.Step) *run.Step {
	step := &run.Step{
		Kind: run.ToolCall, Name: call.Tool, Agent: near.Agent, Start: near.End, End: near.End,
		Tool: call.Tool, CallID: call.ID, Arguments: call.Arguments,
	}
	w.add(step)
	return step
}

func (w *weaver) hasSpan(step *run.Step) bool { return w.spanned[step] }

func (w *weaver) lastModel() *run.Step {
	if len(w.models) == 0 {
		return nil
	}
	return w.models[len(w.models)-1]
}
