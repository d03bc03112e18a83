package dialect

import (
	"slices"

	"github.com/culprit/culprit/internal/run"
)

// readInput takes in the messages that no earlier model call was shown.
func (w *weaver) readInput(model *run.Step) {
	var fresh []*run.Message
	var previous *run.Step // the call whose whole input this one continues
	for at := model.Input; at != nil; at = at.Previous {
		if reader, seen := w.read[at]; seen {
			previous = reader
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

	// What the first call is shown before the user's last words belongs to earlier turns.
	turn := 0
	for i, m := range fresh {
		if m.Role == run.RoleSystem && model.Instructions == nil {
			model.Instructions = m.Text
		}
		if m.Role == run.RoleUser && m.Text != nil && len(w.models) == 0 {
			turn = i
		}
	}
	reading := reading{weaver: w, model: model, asker: previous, continues: previous != nil}
	reading.addContext(&run.Message{Role: run.RoleSystem, Text: model.Instructions})
	if previous == nil {
		reading.asker = w.lastModel()
	}
	for i, m := range fresh {
		// A history that was trimmed or rewritten shows old messages again. One that only grew has none.
		if repeat := w.known[m]; i < turn && !repeat {
			model.Context = append(model.Context, m)
		} else if !repeat || reading.continues {
			reading.take(m)
		}
		w.known[m] = true
	}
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
	case m.Role != run.RoleUser, author != 0 && author != run.UserTurn, m.Name != "" && len(r.models) > 0 && !r.continues:
		r.addContext(m)
	case author == run.UserTurn && (!r.continues || len(r.run.Steps) == 1):
	case r.asker != nil && len(r.asker.Callees) > 0 && r.continues:
		// No person speaks between a tool's call and the model's reading of it: this is the framework's report.
		if open := r.awaiting(run.Result{}); open != nil && !r.spanned[open] {
			r.takeResult(run.Result{Content: m.Text})
		} else {
			r.addContext(m)
		}
	default:
		r.addUserTurn(m.Text, r.model)
	}
}

func (r *reading) takeResult(result run.Result) {
	step := r.awaiting(result)
	if step == nil {
		_, told := r.authors[result.Content]
		if known := r.requested[result.CallID]; known != nil && r.replied[known] || known == nil && told {
			return
		} else if step = known; step == nil {
			step = r.addRequest(r.callFor(result), &run.Step{Agent: r.model.Agent, End: r.model.Start})
		}
	}
	r.replied[step] = true
	setResult(step, result)
	r.credit(step)
	// What the model was told is a source too, where a framework reworded the result.
	if result.Content != step.Output && step.Error == nil && len(result.Content.String()) > len(step.Output.String())*5/4 {
		r.addContext(&run.Message{Role: run.RoleTool, Text: result.Content})
	}
}

// awaiting finds the asker's request that a result answers: by id or else, as ids are often left out, by order.
func (r *reading) awaiting(result run.Result) (match *run.Step) {
	if step := r.requested[result.CallID]; step != nil && !r.replied[step] {
		return step
	} else if r.asker == nil || (step != nil && step.Caller != r.asker) {
		return nil
	}
	const mostCandidates = 256
	for _, step := range r.asker.Callees[:min(len(r.asker.Callees), mostCandidates)] {
		switch {
		case r.replied[step], result.Tool != "" && result.Tool != step.Tool:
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
