package dialect

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
)

// request is how a span with no call id finds what it answers. Zero arguments stand for any.
type request struct {
	model     *run.Step
	tool      string
	arguments uint64
}

// toolKey is equal for the spellings of one tool's name, such as "Get weather" and get_weather, and for all hand-offs.
func toolKey(tool string) string {
	if isHandoff(tool) {
		return "handoff"
	}
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, tool)
}

func isHandoff(tool string) bool {
	return tool == "handoff" || slices.ContainsFunc([]string{"transfer_to_", "transfer_back_to_", "handoff_to_", "handoff to "},
		func(prefix string) bool { return strings.HasPrefix(tool, prefix) })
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

// await lists a request for a span to find.
func (w *weaver) await(step *run.Step) {
	key := request{model: step.Caller, tool: toolKey(step.Tool)}
	w.open[key] = append(w.open[key], step)
	if key.arguments = payload.Digest(step.Arguments); key.arguments != 0 {
		w.open[key] = append(w.open[key], step)
	}
}

// requestFor finds the open request that a span answers: by the tool's name and the arguments, or else the name alone.
func (w *weaver) requestFor(span *run.Step) *run.Step {
	const recentModels = 8
	tool := toolKey(span.Tool)
	if span.Kind == run.Handoff {
		tool = "handoff"
	}
	// A span's name often has the tool's at its end, after a verb, a server or a plug-in.
	tools := []string{tool}
	for i := len(span.Tool) - 1; i >= 0 && len(tools) < 4; i-- {
		if strings.IndexByte(" .:/-", span.Tool[i]) >= 0 {
			tools = append(tools, toolKey(span.Tool[i:]))
		}
	}
	for _, arguments := range [...]uint64{payload.Digest(span.Arguments), 0} {
		for _, model := range slices.Backward(w.models[max(0, len(w.models)-recentModels):]) {
			for _, tool := range tools {
				if step := w.firstOpen(request{model, tool, arguments}); step != nil {
					return step
				}
			}
		}
	}
	return nil
}

func (w *weaver) firstOpen(key request) *run.Step {
	for queue := w.open[key]; len(queue) > 0; queue = queue[1:] {
		if step := queue[0]; !w.spanned[step] && w.reader[step] == nil {
			return step
		}
		w.open[key] = queue[1:]
	}
	return nil
}

// attach puts a span in the place of the request that it answers. The model's own arguments are kept.
func (w *weaver) attach(request, span *run.Step) {
	asked := *request
	*request = *span
	request.Caller, request.Tool, request.CallID = asked.Caller, asked.Tool, cmp.Or(asked.CallID, span.CallID)
	if asked.Arguments != nil && (span.Arguments == nil || asked.Arguments.Value != "{}") {
		request.Arguments = asked.Arguments
	}
	if listed := asked.Definition; listed != nil && (span.Definition == nil || *listed != run.Tool{Name: listed.Name}) {
		request.Definition = listed
	}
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
