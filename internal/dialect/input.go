package dialect

import (
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
)

// readInput takes in the messages that no earlier model call was shown.
func (w *weaver) readInput(model *run.Step) {
	var fresh []*run.Message
	var previous *run.Step // the call whose whole input this one continues
	var before *run.Message
	for at := model.Input; at != nil; at = at.Previous {
		if reader, seen := w.read[at]; seen {
			previous, before = reader, at.Message
			break
		}
		w.read[at] = nil
		fresh = append(fresh, at.Message)
	}
	slices.Reverse(fresh)
	if model.Input != nil {
		w.read[model.Input] = model
	}
	if model.Instructions == nil && previous != nil {
		model.Instructions = previous.Instructions
	}

	for _, m := range fresh {
		if m.Role == run.RoleSystem && model.Instructions == nil {
			model.Instructions = m.Text
		}
	}
	r := reading{weaver: w, model: model, asker: previous, continues: previous != nil, before: before}
	r.addContext(&run.Message{Role: run.RoleSystem, Text: model.Instructions})
	if previous == nil {
		r.asker = w.lastModel()
	}
	if len(w.models) == 0 {
		fresh = r.takeReplayed(fresh)
	}
	for _, m := range fresh {
		// A history that was trimmed or rewritten shows old messages again. One that only grew has none.
		if !w.known[m] || r.continues {
			r.take(m)
		}
		w.known[m], r.before = true, m
	}
}

// takeReplayed takes in what the first call is shown of the time before this trace, and returns the rest: the user's
// last words or, where a run resumes, the results that it was waiting for.
func (r *reading) takeReplayed(history []*run.Message) []*run.Message {
	question, request := 0, 0
	for i, m := range history {
		if m.Role == run.RoleUser && m.Text != nil {
			question = i
		} else if len(m.Calls) > 0 {
			request = i
		}
	}
	end := max(question, request)
	if r.alone && request > question {
		// A call in a trace of its own is often a second instrumentation's copy, and what it is shown happened elsewhere.
		end = len(history)
	}
	for i, m := range history[:end] {
		if i != question {
			r.model.Context = append(r.model.Context, m)
		} else {
			r.take(m)
		}
		r.known[m] = true
	}
	for _, m := range history[end:] {
		delete(r.known, m)
	}
	return history[end:]
}

// addContext keeps a message whose text no step wrote.
func (r *reading) addContext(m *run.Message) {
	if _, known := r.authors[m.Text]; !known && m.Text != nil {
		r.authors[m.Text] = 0
		r.model.Context = append(r.model.Context, m)
	}
}

// reading is the state of going through one model call's new messages.
type reading struct {
	*weaver
	model *run.Step
	// asker is the call whose requests these messages most likely answer.
	asker     *run.Step
	continues bool
	// before is the message before the one being read.
	before *run.Message
	// calls are those of the last assistant message.
	calls []run.Call
}

func (r *reading) take(m *run.Message) {
	for _, result := range m.Results {
		r.takeResult(result)
	}
	if m.Role == run.RoleAssistant {
		r.calls = m.Calls
	}
	author := r.authors[m.Text]
	switch {
	case m.Text == nil:
	case m.Role == run.RoleUser && r.continues && r.asker.CallsLost && !hasReply(r.asker) && !slices.ContainsFunc(r.asker.Callees, r.hasSpan):
		r.takeResult(run.Result{Content: m.Text}) // Some APIs send results in the user's name.
	case m.Role != run.RoleUser, author != 0 && author != run.UserTurn, m.Name != "" && len(r.models) > 0 && !r.continues:
		r.addContext(m)
	case author == run.UserTurn && (!r.continues || len(r.run.Steps) == 1):
	case r.continues && len(r.asker.Callees) > 0 && !answersByTool(r.asker.Callees[0].Tool):
		// No person speaks between a tool's call and the model's reading of it: this is the framework's report.
		if open := r.awaiting(run.Result{}); open != nil && !r.spanned[open] {
			r.takeResult(run.Result{Content: m.Text})
		} else {
			r.addContext(m)
		}
	case r.continues || r.isPerson(m.Text):
		r.addUserTurn(m.Text, r.model)
	case r.asker == nil || !isDelegated(m.Text, r.asker):
		r.addContext(m)
	}
}

// isPerson tells the user's words, in a history that continues no other, from what a framework writes in the
// user's name: a template filled in, a sub-agent's task, a request for a summary.
func (r *reading) isPerson(words *run.Text) bool {
	if r.asker == nil {
		steps := r.run.Steps
		return len(steps) == 0 || steps[0].Kind != run.UserTurn || !strings.Contains(words.Value, steps[0].Output.Value)
	}
	if r.asker.Error != nil || (len(r.asker.Callees) > 0 && lastWords(r.asker) == "") {
		return false
	}
	return !r.oneAgent || (r.before != nil && r.before.Role == run.RoleAssistant)
}

func (r *reading) takeResult(result run.Result) {
	step := r.awaiting(result)
	if step == nil {
		_, told := r.authors[result.Content]
		if known := r.requested[result.CallID]; (known != nil && r.reader[known] != nil) || (known == nil && told) {
			return
		} else if step = known; step == nil {
			call := r.callFor(result)
			if call.Tool == "" {
				call.Tool = r.toolInCode(result.Content.String())
			}
			step = r.addRequest(call, &run.Step{Agent: r.model.Agent, End: r.model.Start})
			if r.continues { // The model asked in words or in code.
				step.Caller, r.asker.Callees = r.asker, append(r.asker.Callees, step)
			}
		}
	}
	r.reader[step] = r.model
	if result.Content != step.Output {
		if wrapper := payload.FindWrapper(step.Output, result.Content); wrapper != "" {
			r.wrapper, step.Output = wrapper, result.Content
		}
	}
	setResult(step, result)
	r.credit(step)
	// What the model was told is a source too, where a framework reworded the result.
	if result.Content != step.Output && step.Error == nil && len(result.Content.String()) > len(step.Output.String())*5/4 &&
		!relays(result.Content.Value, step.Output.String()) {
		r.addContext(&run.Message{Role: run.RoleTool, Text: result.Content})
	}
}

// awaiting finds the asker's request that a result answers: by id or else, as ids are often left out, by order.
func (r *reading) awaiting(result run.Result) (match *run.Step) {
	if step := r.requested[result.CallID]; step != nil && r.reader[step] == nil {
		return step
	} else if r.asker == nil || (step != nil && step.Caller != r.asker) {
		return nil
	}
	open := r.asker.Callees[r.answered[r.asker]:]
	for len(open) > 0 && r.reader[open[0]] != nil {
		open = open[1:]
		r.answered[r.asker]++
	}
	const mostCandidates = 64
	for _, step := range open[:min(len(open), mostCandidates)] {
		switch {
		case r.reader[step] != nil, result.Tool != "" && result.Tool != step.Tool:
		case result.Content != nil && step.Output == result.Content:
			return step
		case match == nil:
			match = step
		}
	}
	// Without an id, a result that was seen before is new only in a history that merely grew.
	if _, told := r.authors[result.Content]; told && !r.continues {
		return nil
	}
	return match
}

// toolInCode names a call that a model wrote as code: the function that its result quotes, as errors do.
func (r *reading) toolInCode(result string) string {
	const window = 1024
	if r.asker != nil {
		for quoted := range strings.SplitSeq(result[:min(len(result), window)], "'") {
			if len(quoted) > 2 && !strings.ContainsAny(quoted, " \n(") && strings.Contains(r.asker.Output.String(), quoted+"(") {
				return quoted
			}
		}
	}
	return "unnamed tool"
}

// callFor recovers the request behind a result whose model call has no span in this trace.
func (r *reading) callFor(result run.Result) run.Call {
	const mostCandidates = 256
	for i, call := range r.calls[:min(len(r.calls), mostCandidates)] {
		if call.ID == result.CallID || result.CallID == "" || call.ID == "" {
			if i == 0 {
				r.calls = r.calls[1:]
			}
			return call
		}
	}
	return run.Call{ID: result.CallID, Tool: result.Tool}
}
