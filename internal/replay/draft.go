package replay

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/schema"
	"github.com/culprit/culprit/internal/secret"
)

// draft is a try as a run that can be diagnosed: the recorded steps before the fork, and then what the model did.
type draft struct {
	rec   *Recording
	fix   fix.Fix
	run   run.Run
	store payload.Store
	// like is the recorded call whose instructions and tools the next one has.
	like *run.Step
	// position is the number of the first recorded step whose result has not been used.
	position int
	finished bool
}

func newDraft(rec *Recording, f fix.Fix) *draft {
	d := &draft{rec: rec, fix: f, run: *rec.Run, like: f.At, position: f.At.Number}
	r := &d.run
	r.Steps, r.Answer, r.AnswerStep, r.Error, r.Signals = nil, nil, nil, nil, nil
	r.Ended, r.Partial, r.Paused = true, false, false
	for _, recorded := range rec.Run.Steps[:f.At.Number-1] {
		step := *recorded
		step.Caller, step.Callees = nil, nil
		if caller := recorded.Caller; caller != nil && caller.Number < step.Number {
			step.Caller = r.Steps[caller.Number-1]
		}
		d.append(&step)
	}
	return d
}

func (d *draft) append(step *run.Step) {
	step.Number, step.Ordinal = len(d.run.Steps)+1, 1
	if last := d.run.Last(step.Kind); last != nil {
		step.Ordinal = last.Ordinal + 1
	}
	if step.Caller != nil {
		step.Caller.Callees = append(step.Caller.Callees, step)
	}
	d.run.Steps = append(d.run.Steps, step)
}

// add takes in a reply, and returns the calls that it asks for.
func (d *draft) add(reply llm.Reply) []*run.Step {
	model := &run.Step{
		Kind: run.ModelCall, SpanID: d.like.SpanID, Name: d.like.Name, Agent: d.like.Agent, Start: d.like.Start, End: d.like.End,
		Instructions: d.like.Instructions, Input: d.like.Input, Offered: d.rec.toolset(d.like), Context: d.like.Context,
		Output: d.store.Words(reply.Text), Finish: run.FinishNormal,
	}
	if reply.Truncated {
		model.Finish = run.FinishLength
	} else if reply.Refused {
		model.Finish = run.FinishFiltered
	}
	d.append(model)
	answer := model.Output
	d.finished = len(reply.Calls) == 0
	for _, call := range reply.Calls {
		step := &run.Step{
			Kind: run.ToolCall, Name: call.Tool, Tool: call.Tool, CallID: call.ID, Arguments: d.store.Text(call.Arguments),
			Caller: model, Definition: model.Offered.Find(call.Tool), Start: model.End, End: model.End,
			IsAnswer: slices.ContainsFunc(d.rec.Run.Steps, func(s *run.Step) bool { return s.IsAnswer && s.Tool == call.Tool }),
		}
		model.Calls = append(model.Calls, run.Call{ID: call.ID, Tool: call.Tool, Arguments: step.Arguments})
		if d.append(step); step.IsAnswer {
			d.finished, answer = true, step.Arguments
			if values := gjson.Get(call.Arguments, "@values").Array(); len(values) == 1 {
				answer = d.store.Words(values[0].String())
			}
		}
	}
	if d.finished && answer != nil {
		d.run.Answer, d.run.AnswerStep = answer, model
	}
	return model.Callees
}

// adopt gives a call the result of its recorded twin.
func (d *draft) adopt(call, recorded *run.Step) {
	call.Kind, call.SpanID, call.Output, call.Error = recorded.Kind, recorded.SpanID, recorded.Output, recorded.Error
	call.Documents, call.Relayed, call.Bare, call.Arguments = recorded.Documents, recorded.Relayed, recorded.Bare, recorded.Arguments
	d.position = max(d.position, recorded.Number+1)
	if next := fix.Reader(d.rec.Run, recorded); recorded.Kind == run.Handoff && next != nil {
		d.like = next
	}
}

// observe gives the latest calls the results that an agent has sent to the model.
func (d *draft) observe(messages []llm.Message) {
	for _, call := range d.run.Last(run.ModelCall).Callees {
		for _, m := range slices.Backward(messages) {
			if m.Role != llm.ToolResult || m.CallID != call.CallID {
				continue
			}
			if recorded := d.rec.match(call, d.position); recorded != nil && d.rec.seen(recorded).Value == m.Text {
				d.adopt(call, recorded)
			} else {
				call.Output = d.store.Text(m.Text)
			}
			break
		}
	}
}

// conclude judges the draft. stop says why it goes no further, and is empty if the run finished.
func (d *draft) conclude(try *Try, stop string) {
	d.rec.assess(try, &d.run, d.fix.At.Number, d.fix, stop)
	for _, call := range d.run.Steps[d.fix.At.Number-1:] {
		if try.Outcome != Recurred && call.Kind != run.ModelCall && !call.IsAnswer {
			d.check(try, call)
		}
	}
}

// check stands in for a tool that did not run, and so could not refuse a call.
func (d *draft) check(try *Try, call *run.Step) {
	cause, tool, arguments := d.rec.cause, d.rec.quote(call.Tool), call.Arguments.String()
	blamed := cause.Detector == "bad_argument" && d.rec.visible() && call.Tool == cause.Symptom.Tool
	offered := call.Caller.Offered
	violation, broken := schema.Check(call.Definition, call.Arguments)
	switch {
	case cause.Detector == "wrong_tool" && call.Definition == nil && (call.Tool == cause.Symptom.Tool || !offered.Incomplete):
		try.end(Recurred, "the model asked for %s, which it does not have", tool)
	case blamed && d.repeatsArgument(call):
		try.end(Recurred, "the model called %s with %s", tool, d.rec.quote(arguments))
	case blamed && broken && (violation.Path == cause.Argument || cause.Argument == ""):
		try.end(Recurred, "the model called %s with %s, against its schema: %s", tool, d.rec.quote(arguments), violation.Rule)
	case call.Output != nil, call.Error != nil:
	case strings.Contains(arguments, secret.Masked):
		try.end(Inconclusive, "masking removed a value that the call of %s needs", tool)
	case call.Definition == nil && !offered.Incomplete:
		try.end(NewProblem, "the model asked for %s, which it does not have", tool)
	case arguments != "" && !json.Valid([]byte(arguments)):
		try.end(NewProblem, "the model's arguments for %s are not JSON", tool)
	case broken:
		try.end(NewProblem, "the model called %s with %s, against its schema: %s", tool, d.rec.quote(arguments), violation.Rule)
	}
}

// repeatsArgument reports whether a call has the value that was rejected, or breaks the rule that the rejection stated.
func (d *draft) repeatsArgument(call *run.Step) bool {
	cause := d.rec.cause
	rejected := requested(cause.Symptom)
	if cause.Argument == "" {
		return payload.Digest(call.Arguments) == payload.Digest(rejected)
	}
	was, is := gjson.Get(rejected.String(), cause.Argument), gjson.Get(call.Arguments.String(), cause.Argument)
	if was.Exists() && was.Type == is.Type && was.String() == is.String() {
		return true
	}
	stated, _ := json.Marshal(map[string]any{"properties": map[string]any{cause.Argument: map[string]string{"description": cause.Rule}}})
	_, broken := schema.Check(&run.Tool{Schema: d.store.Text(string(stated))}, call.Arguments)
	return broken && json.Valid([]byte(call.Arguments.String()))
}
