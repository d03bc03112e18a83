package dialect

import (
	"cmp"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
)

func (t *Trace) readStep(rec *record, f *fields, span ptrace.Span) {
	step := &run.Step{
		Kind: stepKinds[rec.role], SpanID: rec.id, Name: rec.name, Agent: rec.agent, Error: rec.failure, Bare: f.bare,
		Start: rec.start.AsTime(), End: rec.end.AsTime(),
	}
	rec.step = step
	if rec.role != roleModel {
		rec.namesTool = f.has(fieldToolName)
		t.readTool(step, f)
		// An exception that wraps the real one can be a mere heading, with the cause in the output.
		if rec.onlyReportsFailure(step.Output) && len(step.Output.Value) > 4*len(step.Error.Message.Value) {
			step.Error = &run.Error{Type: step.Error.Type, Message: t.store.Words(withoutStack(step.Output.Value))}
		}
		return
	}
	var kept string
	rec.responseID, kept = t.readModel(step, f)
	t.history.addCall(rec, f, kept, &t.store)
	if t.onlyPrepares(step, f) {
		rec.role, rec.step = roleDetail, nil
		return
	}
	if reply, ok := f.text(fieldOutput); ok {
		rec.loop = t.store.LoopHistory(reply)
	}
	if step.OutputTokens == 0 && rec.onlyReportsFailure(step.Output) {
		step.Output = nil
	}
	if span.Events().Len() > 0 {
		fill(step, exchanged(conversationEvents(&t.store, span)))
	}
}

// onlyPrepares reports whether a span that is marked as a model call gives back the request, in place of a reply.
func (t *Trace) onlyPrepares(step *run.Step, f *fields) bool {
	if step.Input == nil || step.Input.Message.Role == run.RoleAssistant || step.OutputTokens > 0 || step.Finish != run.FinishUnknown {
		return false
	}
	raw, _ := f.text(fieldOutput)
	// A request has the user's role in it, which spares most replies a second parsing.
	if (!strings.HasPrefix(raw, "{") && !strings.HasPrefix(raw, "[{")) || (!strings.Contains(raw, `"user"`) && !strings.Contains(raw, "'user'")) {
		return false
	}
	returned := t.store.Request(raw).History
	return returned != nil && returned.Message == step.Input.Message
}

func (t *Trace) readModel(step *run.Step, f *fields) (responseID, kept string) {
	store := &t.store
	step.Model = store.Name(f.name(fieldModel))
	step.Finish = f.finish()
	step.InputTokens, step.OutputTokens = payload.Usage(f.name(fieldUsage))
	step.InputTokens = cmp.Or(f.count(fieldInputTokens), step.InputTokens)
	step.OutputTokens = cmp.Or(f.count(fieldOutputTokens), step.OutputTokens)
	if f.has(fieldTemperature) {
		step.Temperature = new(number(f.values[fieldTemperature]))
	}
	step.MaxTokens = f.count(fieldMaxTokens)
	if raw, ok := f.text(fieldInstructions); ok {
		step.Instructions = store.Instructions(raw)
	}
	if raw, ok := f.text(fieldTools); ok {
		step.Offered = store.Tools(raw)
	}

	// Indexed keys are the same for every provider, so they come first, unless they have gaps or the SDK's limit may have cut them.
	listed, whole := indexedHistory(store, f.lists[listInput])
	fromLists := exchanged(listed, indexedReply(store, f.lists[listOutput]))
	if !f.dropped {
		fromLists.Offered = indexedTools(store, f.lists[listTools])
	}
	if !f.dropped && whole {
		fill(step, fromLists)
	}
	if raw, ok := f.text(fieldTranscript); ok && step.Input == nil {
		fill(step, exchanged(store.Transcript(raw)))
	}
	for _, field := range [...]field{fieldInput, fieldParameters} {
		if raw, ok := f.text(field); ok && (step.Input == nil || (field == fieldParameters && step.Offered == nil)) {
			request := store.Request(raw)
			if field == fieldParameters && !payload.LooksLikeMessages(raw) {
				request.History = nil
			}
			fill(step, &run.Step{Input: request.History, Instructions: request.Instructions, Offered: request.Tools, MaxTokens: request.MaxTokens})
			step.Temperature = cmp.Or(step.Temperature, request.Temperature)
			kept = cmp.Or(kept, request.Kept)
		}
	}
	if raw, ok := f.text(fieldOutput); ok && (!hasReply(step) || step.Finish == run.FinishUnknown) {
		reply := store.Reply(raw)
		if responseID = reply.ID; !reply.Guessed || !hasReply(fromLists) {
			fill(step, exchanged(nil, reply))
		}
	}
	fill(step, fromLists)
	if raw, ok := f.text(fieldCalls); ok {
		if m := store.Compose(payload.Fields{Role: run.RoleAssistant, CallList: raw}); m != nil && len(m.Calls) > 0 {
			step.Calls = m.Calls
		}
	}
	step.CallsLost = !hasReply(step) && step.Input != nil && step.Finish == run.FinishNormal && strings.Contains(strings.ToLower(f.name(fieldFinish)), "tool")
	step.Continues = kept != "" || f.previousResponse() != ""
	return cmp.Or(store.Name(f.name(fieldResponseID)), responseID), kept
}

// exchanged is one recording of a model call, to fill a step from.
func exchanged(input *run.History, reply payload.Reply) *run.Step {
	step := &run.Step{Input: input, Blank: reply.Blank, Unread: reply.Unread, Finish: reply.Finish}
	step.InputTokens, step.OutputTokens = reply.InputTokens, reply.OutputTokens
	setReply(step, reply.Message)
	return step
}

func setReply(step *run.Step, m *run.Message) {
	if m == nil {
		return
	}
	step.Output, step.Calls = m.Text, m.Calls
	// Calls that come back with their results were run by the provider, within this step.
	if len(m.Results) > 0 && len(m.Results) >= len(m.Calls) {
		step.Calls, step.Context = nil, []*run.Message{{Role: run.RoleTool, Results: m.Results}}
	}
}

func hasReply(step *run.Step) bool { return step.Output != nil || len(step.Calls) > 0 }

func (t *Trace) readTool(step *run.Step, f *fields) {
	store := &t.store
	step.Tool = store.Name(cmp.Or(f.name(fieldToolName), f.name(fieldEntity), toolInSpanName(step.Name)))
	step.CallID = store.Name(f.name(fieldCallID))
	if f.has(fieldToolDescription) || f.has(fieldToolSchema) {
		description, _ := f.text(fieldToolDescription)
		schema, _ := f.text(fieldToolSchema)
		if arguments, _ := f.text(fieldArguments, fieldInput); schema == arguments {
			schema = "" // Some take "parameters" to mean the values.
		}
		step.Definition = &run.Tool{Name: step.Tool, Description: store.Words(description), Schema: store.Schema(schema)}
	}
	if raw, ok := f.text(fieldArguments, fieldInput); ok {
		step.Arguments = store.Arguments(raw)
	}
	if step.Kind == run.Retrieval {
		step.Documents = indexedDocuments(store, f.lists[listDocuments])
		if raw, ok := f.text(fieldDocuments, fieldResult, fieldOutput); ok && (step.Documents == nil || f.dropped) {
			if documents := store.Documents(raw); documents != nil {
				step.Documents = documents
			}
		}
		if t.size += documentBytes * len(step.Documents); step.Documents != nil {
			return
		}
	}
	raw, ok := f.text(fieldResult, fieldOutput)
	if !ok {
		return
	}
	if isMask(step.Arguments, raw, step.Tool) {
		step.Arguments = nil
		return
	}
	setResult(step, store.Result(raw))
}

// isMask reports whether what went into a tool came out unchanged, as a user's mask that stands for both does.
func isMask(arguments *run.Text, result, tool string) bool {
	return arguments != nil && result == arguments.Value && !strings.Contains(result, `":`) && !answersByTool(tool)
}

// setResult takes a tool's result, from its span or from the message that carried it to the model.
func setResult(step *run.Step, result run.Result) {
	step.Output = cmp.Or(step.Output, result.Content)
	if result.IsError && step.Error == nil {
		step.Error = &run.Error{Message: result.Content}
	}
}

func toolInSpanName(name string) string {
	for _, prefix := range [...]string{"execute_tool ", "tools/call ", "running tool: ", "tool: ", "tool.", "tool_call "} {
		name = strings.TrimPrefix(name, prefix)
	}
	return strings.TrimSuffix(name, ".tool")
}

// fill gives step whatever it lacks from another recording of the same thing.
func fill(step, other *run.Step) {
	if !hasReply(step) {
		step.Output, step.Calls, step.Context = other.Output, other.Calls, slices.Clip(other.Context)
		step.Blank, step.Unread = step.Blank || other.Blank, step.Unread || other.Unread
	}
	if step.Documents == nil {
		step.Documents = other.Documents
	}
	step.Agent, step.Model = cmp.Or(step.Agent, other.Agent), cmp.Or(step.Model, other.Model)
	step.Error, step.Finish = cmp.Or(step.Error, other.Error), max(step.Finish, other.Finish)
	step.Instructions, step.Input = cmp.Or(step.Instructions, other.Instructions), cmp.Or(step.Input, other.Input)
	step.Offered, step.Definition = cmp.Or(step.Offered, other.Offered), cmp.Or(step.Definition, other.Definition)
	step.InputTokens, step.OutputTokens = cmp.Or(step.InputTokens, other.InputTokens), cmp.Or(step.OutputTokens, other.OutputTokens)
	step.Temperature = cmp.Or(step.Temperature, other.Temperature)
	step.MaxTokens, step.Continues = cmp.Or(step.MaxTokens, other.MaxTokens), step.Continues || other.Continues
	step.CallID, step.Arguments = cmp.Or(step.CallID, other.CallID), cmp.Or(step.Arguments, other.Arguments)
}
