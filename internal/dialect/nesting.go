package dialect

import (
	"slices"

	"github.com/culprit/culprit/internal/run"
)

// A span that is marked as a model call is not always one call. It can be a module around the real call, or an SDK's
// whole loop of calls and tools, which begins with the first request and ends with the last reply.

// nesting tells which spans of a trace lie inside which.
type nesting struct {
	byID map[run.SpanID]*record
	// inside lists, in order, the steps whose nearest enclosing step is the given one. An agent's steps are its own.
	inside map[*record][]*record
	// loops holds the model calls that cover a whole loop, whose tools' spans lie beside them.
	loops map[*record]bool
}

func nest(records []*record) nesting {
	n := nesting{byID: make(map[run.SpanID]*record, len(records)), inside: map[*record][]*record{}, loops: map[*record]bool{}}
	for _, rec := range records {
		if rec.role > roleDetail && !rec.id.IsZero() {
			n.byID[rec.id] = rec
		}
	}
	for _, rec := range records {
		const deepest = 8
		outer := n.byID[rec.parent]
		for depth := 0; outer != nil && outer.role == roleContainer && depth < deepest; depth++ {
			outer = n.byID[outer.parent]
		}
		if outer != nil && outer.step != nil && outer != rec && (rec.step != nil || (outer.unsure && rec.role > roleDetail)) {
			n.inside[outer] = append(n.inside[outer], rec)
		}
	}
	n.findLoops(records)
	return n
}

// findLoops takes a tool to be inside its parent's only model call, if a model asked for it while that call ran.
func (n nesting) findLoops(records []*record) {
	only := map[run.SpanID]*record{}
	for _, rec := range records {
		if rec.role == roleModel {
			if _, several := only[rec.parent]; several || rec.unsure || len(rec.step.Calls) > 0 {
				only[rec.parent] = nil
			} else {
				only[rec.parent] = rec
			}
		}
	}
	for _, rec := range records {
		if rec.role != roleTool || rec.step.CallID == "" {
			continue
		}
		if model := only[rec.parent]; model != nil && rec.start > model.start && rec.start < model.end && model.covers(rec) {
			n.inside[model], n.loops[model] = append(n.inside[model], rec), true
		}
	}
}

// echoes reports whether a span is only an event of the tool around it: it names no tool, and has that one's error.
func (n nesting) echoes(rec *record) bool {
	if rec.role != roleTool || rec.namesTool || rec.failure == nil {
		return false
	}
	outer := n.byID[rec.parent]
	return outer != nil && outer.role == roleTool && outer.namesTool && outer.failure != nil && *outer.failure == *rec.failure
}

// standsAround reports whether a span is no step, but only the frame of those inside it. It can still be the only
// record of a last call that failed.
func (n nesting) standsAround(rec *record) (around bool, failed *run.Step) {
	inside := n.inside[rec]
	if len(inside) == 0 || (rec.role != roleModel && !rec.unsure) {
		return false, nil
	}
	var last *record
	replies := 0
	for _, inner := range inside {
		if inner.role == roleModel {
			if last = inner; hasReply(inner.step) || inner.step.Blank {
				replies++
			}
		}
	}
	outer := rec.step
	switch {
	case last == nil:
		return rec.unsure, nil
	case outer.Error != nil && last.step.Error == nil && last.step.Input != nil && length(outer.Input) > length(last.step.Input):
		failed = new(*outer) // Its reply is an earlier call's.
		failed.Start, failed.Output, failed.Calls, failed.Finish = max(last.start+1, last.end).AsTime(), nil, nil, run.FinishUnknown
		return true, failed
	}
	// A module that builds a prompt and parses the reply names no model.
	isModule := outer.Model == "" && !outer.Bare && last.step.Model != "" && last.step.Input != nil && (hasReply(last.step) || last.step.Error != nil)
	// Calls inside one that asked for a tool are the tool's, unless that reply is only a copy of the last.
	isLoop := replies > 1 && (len(outer.Calls) == 0 || sameReply(outer, last.step))
	return rec.unsure || isModule || isLoop, nil
}

func length(history *run.History) (n int) {
	for ; history != nil; history = history.Previous {
		n++
	}
	return n
}

// toolsRunBy lists the tools that ran inside a call whose reply asked for none.
func (n nesting) toolsRunBy(call copyOf) (tools []*run.Step) {
	if call.Kind != run.ModelCall || len(call.Calls) > 0 {
		return nil
	}
	for _, span := range call.spans {
		for _, inner := range n.inside[span] {
			if inner.role == roleTool {
				tools = append(tools, inner.step)
			}
		}
	}
	ended := call.Output != nil || call.Blank || call.Finish > run.FinishNormal || (call.Finish == run.FinishNormal && n.loops[call.spans[0]])
	// An error that a tool threw passes through the span around it.
	if len(tools) == 0 || (!ended && (call.Error == nil || tools[len(tools)-1].Error != nil)) {
		return nil
	}
	slices.SortStableFunc(tools, byStart)
	return tools
}

func byStart(a, b *run.Step) int { return a.Start.Compare(b.Start) }

// unroll makes a loop's span stand for its last call, and returns the calls that asked for its tools. Left as one,
// it would answer before the tools had run, and ask for each without having seen the others' results.
func unroll(loop *run.Step, tools []*run.Step) (calls []*run.Step) {
	for len(tools) > 0 {
		together, end := 1, tools[0].End
		for ; together < len(tools) && !tools[together].Start.After(end); together++ {
			if tools[together].End.After(end) {
				end = tools[together].End
			}
		}
		call := earlierCall(loop, loop.Input)
		call.End = tools[0].Start
		results := &run.Message{Role: run.RoleTool}
		for _, tool := range tools[:together] {
			result := run.Result{CallID: tool.CallID, Tool: tool.Tool, Content: tool.Output, IsError: tool.Error != nil}
			if tool.Output == nil && tool.Error != nil {
				result.Content = tool.Error.Message
			}
			call.Calls = append(call.Calls, run.Call{ID: tool.CallID, Tool: tool.Tool, Arguments: tool.Arguments})
			results.Results = append(results.Results, result)
		}
		if loop.Input != nil {
			asked := &run.History{Message: &run.Message{Role: run.RoleAssistant, Calls: call.Calls}, Previous: loop.Input}
			loop.Input = &run.History{Message: results, Previous: asked}
		}
		calls, tools, loop.Start = append(calls, call), tools[together:], end.Add(1)
	}
	loop.InputTokens, loop.OutputTokens = 0, 0 // They may be the sums of all calls.
	return calls
}

// unrollHistory is unroll for a loop whose tools have no spans, and show only in the last call's input.
func unrollHistory(loop *run.Step, history *run.History) (calls []*run.Step) {
	for at := history; at != nil && (at.Message.Role != run.RoleUser || at.Message.Text == nil); at = at.Previous {
		if len(at.Message.Calls) > 0 {
			call := earlierCall(loop, at.Previous)
			call.Output, call.Calls = at.Message.Text, at.Message.Calls
			calls = append(calls, call)
		}
	}
	if calls != nil {
		loop.Input = history
	}
	slices.Reverse(calls)
	return calls
}

// earlierCall has a loop's settings, and nothing of its ending.
func earlierCall(loop *run.Step, input *run.History) *run.Step {
	call := new(*loop)
	call.Input, call.End, call.Output, call.Context, call.Error, call.Blank = input, loop.Start, nil, nil, nil, false
	call.Finish, call.InputTokens, call.OutputTokens = run.FinishNormal, 0, 0
	return call
}
