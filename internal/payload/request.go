package payload

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
)

// Request is what was sent to a model.
type Request struct {
	Instructions *run.Text
	History      *run.History
	Tools        *run.Toolset
	MaxTokens    int
}

// Request reads a list of messages, a provider's request, or a plain prompt.
func (s *Store) Request(raw string) (r Request) {
	s.request(&r, parse(raw), 0)
	return r
}

func (s *Store) request(r *Request, value gjson.Result, depth int) {
	switch {
	case value.IsArray():
		r.History = s.list(value.Raw)
	case value.Type == gjson.String:
		r.History = s.History(s.Message(run.Message{Text: s.Words(value.Str)}))
	case !value.IsObject() || depth > maxDepth:
	default:
		s.requestFields(r, value, depth)
	}
}

func (s *Store) requestFields(r *Request, object gjson.Result, depth int) {
	for key, value := range object.ForEach {
		switch key.Str {
		case "role", "lc":
			r.History = s.History(s.message(object, run.RoleUser))
			return
		case "messages", "contents":
			s.request(r, value, depth+1)
		case "input", "inputs", "prompt", "prompts", "query", "question", "task", "args", "kwargs", "config", "request", "body":
			if known := r.History; known == nil || key.Str == "config" {
				s.request(r, value, depth+1)
			}
		case "system", "instructions", "systemInstruction", "system_instruction", "system_prompt":
			r.Instructions = s.instructions(value)
		case "tools", "functions", "toolConfig", "function_tools":
			if tools := s.Tools(value.Raw); tools != nil {
				r.Tools = tools
			}
		case "max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens":
			r.MaxTokens = int(value.Int())
		}
	}
}

// Instructions reads a system prompt: plain text, or a list of parts.
func (s *Store) Instructions(raw string) *run.Text {
	return s.once(raw, instructionsSeed, func() run.Result { return run.Result{Content: s.instructions(parse(raw))} }).Content
}

func (s *Store) instructions(value gjson.Result) *run.Text {
	d := draft{store: s}
	d.content(value, 0)
	return s.Words(d.text())
}

// parse reads raw as JSON if it begins as an object, array or string does, and as plain text otherwise.
func parse(raw string) gjson.Result {
	trimmed := strings.TrimSpace(raw)
	if len(trimmed) >= 2 {
		next := strings.TrimSpace(trimmed[1:])
		switch first, second := trimmed[0], next[0]; {
		case first == '{' && second == '\'', first == '[' && (strings.HasPrefix(next, "{'") || isPythonObject(next)), isPythonObject(trimmed):
			if value := fromPython(trimmed); value.Exists() {
				return value
			}
		case first == '{' && (second == '"' || second == '}'), first == '[' && strings.IndexByte(`{["]`, second) >= 0:
			return gjson.Parse(trimmed)
		case first == '"':
			if quoted := gjson.Parse(trimmed); len(quoted.Raw) == len(trimmed) {
				return quoted
			}
		}
	}
	return gjson.Result{Type: gjson.String, Str: raw}
}

// source is a string's content, or any other value's JSON.
func source(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}

// LooksLikeMessages reports whether raw begins as a chat message, or a request or reply with some in it, does.
func LooksLikeMessages(raw string) bool {
	const shortest, window = len(`{"role":"user"}`), 512
	if len(raw) < shortest || (raw[0] != '[' && raw[0] != '{') {
		return false
	}
	_, rest, found := strings.Cut(raw[:min(len(raw), window)], `"role"`)
	if !found {
		return false
	}
	_, known := roles[gjson.Parse(strings.TrimLeft(rest, ": ")).Str]
	return known && (strings.Contains(raw, `"content"`) || strings.Contains(raw, `"parts"`) || strings.Contains(raw, `"tool_calls"`))
}
