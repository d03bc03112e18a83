package payload

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
)

// Reply is what a model, or a whole agent, sent back.
type Reply struct {
	// Message is nil when nothing was recorded.
	Message *run.Message
	// Guessed is set when the payload had no known shape, and all of it was taken as the text.
	Guessed bool
	// Blank is set when text was recorded, and there is nothing in it or beside it.
	Blank bool
	// Unread is set when a part was passed over, as an image is.
	Unread                    bool
	ID                        string
	Finish                    run.Finish
	InputTokens, OutputTokens int
}

// Reply reads output messages, a provider's response, or plain text.
func (s *Store) Reply(raw string) Reply {
	value := parse(raw)
	var r Reply
	d := draft{store: s, role: run.RoleAssistant}
	if value.Type == gjson.String {
		d.say(value.Str)
		r.Guessed = isPrinted(value.Str)
	} else if !d.reply(&r, value, 0) && raw != "{}" && raw != "[]" {
		d.say(raw)
		r.Guessed = true
	}
	d.role = run.RoleAssistant
	r.Message, r.Finish = d.finish(), max(r.Finish, d.finishReason)
	r.Unread = d.unread
	r.Blank = len(d.texts) > 0 && !d.unread && len(d.calls) == 0 && !slices.ContainsFunc(d.texts, func(s string) bool { return strings.TrimSpace(s) != "" })
	return r
}

// reply reports whether value had a known shape.
func (d *draft) reply(r *Reply, value gjson.Result, depth int) (known bool) {
	switch {
	case depth > maxDepth:
		d.store.tooDeep = true
		return false
	case value.Type == gjson.String && isPythonObject(value.Str):
		return d.reply(r, fromPython(value.Str), depth+1)
	case value.Type == gjson.String:
		d.say(value.Str)
		return true
	case value.IsArray():
		for _, element := range value.ForEach {
			known = d.reply(r, element, depth+1) || known
		}
		return known
	case !value.IsObject():
		return false
	}

	var inner, text gjson.Result
	isMessage, filled := false, 0
	for key, field := range value.ForEach {
		if field.Type != gjson.Null && field.Raw != "[]" && field.Raw != "{}" {
			filled++
		}
		switch key.Str {
		case "role", "lc", "parts", "tool_calls", "toolCallId", "tool.name", "toolUse", "functionCall", "function_call", "toolCalls", "tool_call_id":
			isMessage = true
		case "type":
			_, isRole := roles[field.Str]
			isMessage = isMessage || isRole || kindOfPart(field.Str) != unknownPart
		case "choices", "candidates", "generations", "replies":
			inner = field.Get("0") // The others are alternatives that the agent did not use.
		case "messages", "output_messages":
			if all := field.Array(); len(all) > 0 && !inner.Exists() {
				inner = all[len(all)-1]
			}
		case "message", "delta", "content", "output", "outputs", "assistant", "ai":
			if field.Type != gjson.JSON {
				text = field
			} else if !inner.Exists() {
				inner = field
			}
		case "text", "output_text", "response", "completion":
			if field.IsObject() && key.Str == "response" && !inner.Exists() {
				inner = field
			} else if field.Type == gjson.String {
				text = field
			}
		case "id", "responseId":
			r.ID = cmp.Or(r.ID, d.store.Name(field.Str))
		case "finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason":
			r.Finish = max(r.Finish, Finish(field.Str))
		case "object":
			if field.Str == "response" && value.Get("status").Str == "failed" {
				r.Finish = run.FinishFailed
			}
		case "incomplete_details":
			r.Finish = max(r.Finish, Finish(field.Get("reason").Str))
		case "generationInfo", "generation_info":
			r.Finish = max(r.Finish, Finish(field.Get("finish_reason").Str))
		case "provider_data", "raw", "raw_response":
			r.Finish = max(r.Finish, finishIn(field))
		case "usage", "usageMetadata", "usage_metadata":
			r.InputTokens, r.OutputTokens = Usage(field.Raw)
		case "meta":
			if usage := field.Get("usage"); usage.IsObject() {
				r.InputTokens, r.OutputTokens = Usage(usage.Raw)
			}
		}
	}
	switch {
	case isMessage:
		d.part(value, depth)
		return true
	case inner.Exists() && d.reply(r, inner, depth+1):
		return true
	case text.Type == gjson.String && (depth > 0 || r.Finish != run.FinishUnknown || filled == 1):
		d.say(text.Str)
		return true
	}
	return false
}

// finishIn finds the finish reason in the provider's own response, which frameworks keep beside their message.
func finishIn(response gjson.Result) run.Finish {
	if response.IsObject() {
		return Finish(response.Get(`[finish_reason,stop_reason,stopReason,done_reason,choices.0.finish_reason,incomplete_details.reason].0`).Str)
	}
	for _, key := range [...]string{"finish_reason='", "stop_reason='"} { // as Python prints the response
		if _, rest, found := strings.Cut(response.Str, key); found {
			reason, _ := cutWord(rest)
			return Finish(reason)
		}
	}
	return run.FinishUnknown
}

// Finish reads a finish reason in any provider's spelling.
func Finish(reason string) run.Finish {
	reason = strings.ToLower(reason)
	switch {
	case reason == "":
		return run.FinishUnknown
	case strings.Contains(reason, "length"), strings.Contains(reason, "max") && strings.Contains(reason, "tokens"),
		strings.Contains(reason, "context_window"):
		return run.FinishLength
	case containsAny(reason, "filter", "safety", "guardrail", "block", "prohibited", "refusal", "recitation", "spii"):
		return run.FinishFiltered
	case containsAny(reason, "error", "failed", "malformed", "unexpected_tool_call", "too_many_tool_calls"):
		return run.FinishFailed
	}
	return run.FinishNormal
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// Usage reads a provider's token counts.
func Usage(raw string) (input, output int) {
	for key, count := range gjson.Parse(raw).ForEach {
		switch key.Str {
		case "input", "input_tokens", "inputTokens", "prompt_tokens", "promptTokens", "promptTokenCount", "prompt_token_count":
			input = int(count.Int())
		case "output", "output_tokens", "outputTokens", "completion_tokens", "completionTokens", "candidatesTokenCount", "candidates_token_count":
			output = int(count.Int())
		}
	}
	return input, output
}
