package dialect

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
)

// markRelays finds the tool results that only pass on a model's words: an agent used as a tool, or a tool that
// answers. Taken for observations, they would vouch for whatever that model made up.
func (w *weaver) markRelays() {
	const mostOpen = 32
	var open []*run.Step // calls that had not returned when the current step began
	for _, step := range w.run.Steps {
		if step.Kind == run.ToolCall && step.Output != nil {
			step.Relayed = answersByTool(step.Tool)
			open = append(open[max(0, len(open)-mostOpen+1):], step)
		}
		if step.Kind != run.ModelCall {
			continue
		}
		open = slices.DeleteFunc(open, func(call *run.Step) bool { return call.Relayed || !w.returned(call).After(step.Start) })
		if len(open) == 0 {
			continue
		}
		words := lastWords(step)
		for _, call := range open {
			call.Relayed = relays(call.Output.Value, words)
		}
	}
}

// returned is the time by which a call had returned.
func (w *weaver) returned(call *run.Step) time.Time {
	if reader := w.reader[call]; reader != nil && !w.spanned[call] {
		return reader.Start
	}
	return call.End
}

// relays allows for the line or two that a framework puts around a sub-agent's answer.
func relays(result, words string) bool {
	const shortest, frame = 24, 256
	return words != "" && (result == words || (len(words) >= shortest && len(result) <= len(words)+frame && strings.Contains(result, words)))
}

// lastWords is what a model call answered, or empty if it went on to use tools.
func lastWords(model *run.Step) string {
	for _, callee := range model.Callees {
		if answersByTool(callee.Tool) {
			return answerIn(callee)
		}
	}
	if len(model.Callees) > 0 {
		return ""
	}
	return model.Output.String()
}

// isDelegated reports whether words are an argument of the model's last request: the task that it set a sub-agent.
func isDelegated(words *run.Text, model *run.Step) bool {
	const mostCalls = 32
	for _, call := range model.Calls[:min(len(model.Calls), mostCalls)] {
		for _, argument := range gjson.Parse(call.Arguments.String()).ForEach {
			if argument.Str == words.Value {
				return true
			}
		}
	}
	return false
}
