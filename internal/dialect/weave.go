package dialect

import (
	"cmp"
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
	replied   map[*run.Step]bool

	// read maps each history seen to the model call whose whole input it was, if there is one.
	read map[*run.History]*run.Step
	// authors tells who first wrote a text, and known holds the messages seen.
	authors map[*run.Text]run.Kind
	known   map[*run.Message]bool
	counts  [run.Handoff + 1]int
}

func weave(r *run.Run, recorded []*run.Step, own *record) {
	w := &weaver{
		run: r, byCallID: tiedByCallID(recorded), requested: map[string]*run.Step{},
		spanned: map[*run.Step]bool{}, replied: map[*run.Step]bool{},
		read: map[*run.History]*run.Step{}, authors: map[*run.Text]run.Kind{}, known: map[*run.Message]bool{},
	}
	if own != nil && own.question != nil && (len(recorded) == 0 || recorded[0].Input == nil) {
		w.addUserTurn(own.question, &run.Step{SpanID: own.id, Start: r.Start})
	}
	for _, step := range recorded {
		switch {
		case step.Kind == run.ModelCall:
			w.readInput(step)
			w.addModelCall(step)
		case w.byCallID[step.CallID] != step:
			w.addToolSpan(step)
		}
	}
	for i, step := range r.Steps {
		if step.Kind == run.ToolCall && isHandoff(step.Tool) {
			step.Kind = run.Handoff
		}
		step.Unanswered = step.Kind == run.ToolCall && !w.spanned[step] && !w.replied[step]
		w.counts[step.Kind]++
		step.Number, step.Ordinal = i+1, w.counts[step.Kind]
	}
}

func isHandoff(tool string) bool {
	return strings.HasPrefix(tool, "transfer_to_") || strings.HasPrefix(tool, "handoff") || strings.HasPrefix(tool, "transfer_back_to_")
}

func tiedByCallID(recorded []*run.Step) map[string]*run.Step {
	requests, spans := map[string]int{}, map[string]int{}
	for _, step := range recorded {
		spans[step.CallID]++
		for _, call := range step.Calls {
			requests[call.ID]++
		}
	}
	tied := map[string]*run.Step{}
	for _, step := range recorded {
		if id := step.CallID; id != "" && requests[id] == 1 && spans[id] == 1 {
			tied[id] = step
		}
	}
	return tied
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

// attach puts a span in the place of the request that it answers. The model's own arguments are kept.
func (w *weaver) attach(request, span *run.Step) {
	asked := *request
	*request = *span
	request.Caller, request.Tool, request.CallID = asked.Caller, asked.Tool, cmp.Or(asked.CallID, span.CallID)
	request.Arguments, request.Definition = cmp.Or(asked.Arguments, span.Arguments), cmp.Or(asked.Definition, span.Definition)
	request.Output, request.Error = cmp.Or(span.Output, asked.Output), cmp.Or(span.Error, asked.Error)
	w.spanned[request] = true
	w.credit(request)
}

func (w *weaver) addToolSpan(span *run.Step) {
	if request := w.requestFor(span); request != nil {
		w.attach(request, span)
		return
	}
	// A model whose calls were not recorded, or that writes them as text or code, still made this one.
	if caller := w.lastModel(); caller != nil && span.Kind == run.ToolCall {
		span.Caller, caller.Callees = caller, append(caller.Callees, span)
		span.Definition = cmp.Or(caller.Offered.Find(span.Tool), span.Definition)
	}
	w.spanned[span] = true
	w.add(span)
}

func (w *weaver) lastModel() *run.Step {
	if len(w.models) == 0 {
		return nil
	}
	return w.models[len(w.models)-1]
}

// requestFor finds the open request that a span answers, by the tool's name and, among several, by the arguments.
func (w *weaver) requestFor(span *run.Step) *run.Step {
	const recentModels, mostCandidates = 8, 64
	var candidates []*run.Step
	for _, model := range slices.Backward(w.models[max(0, len(w.models)-recentModels):]) {
		for _, request := range model.Callees[:len(model.Calls)] {
			sameTool := request.Tool == span.Tool || (span.Kind == run.Handoff && isHandoff(request.Tool))
			if sameTool && len(candidates) < mostCandidates && !w.spanned[request] && !w.replied[request] {
				candidates = append(candidates, request)
			}
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	if len(candidates) > 1 {
		arguments := payload.Digest(span.Arguments)
		for _, request := range candidates {
			if (span.CallID != "" && request.CallID == span.CallID) || payload.Digest(request.Arguments) == arguments {
				return request
			}
		}
	}
	return candidates[0]
}
