package payload

import (
	"cmp"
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
	Temperature  *float64
	// Kept names the earlier response, or the conversation, that stands in place of the history.
	Kept string
}

// IsKeptResponse reports whether an id is that of a response from which a later request can go on.
func IsKeptResponse(id string) bool { return strings.HasPrefix(id, "resp_") }

// IsKeptConversation reports whether an id is that of a conversation whose messages the provider keeps.
func IsKeptConversation(id string) bool { return strings.HasPrefix(id, "conv_") }

// inlineSchema is the path to the schema in the tool definitions that Langfuse lists among the messages.
const inlineSchema = "function.parameters"

// Transcript reads a list of GenAI events: a model's input and, last, its choice.
func (s *Store) Transcript(raw string) (*run.History, Reply) {
	if !LooksLikeMessages(raw) {
		return nil, Reply{}
	}
	history := s.list(raw)
	if history == nil || history.Message.Role != run.RoleAssistant || !strings.Contains(raw, `"gen_ai.choice"`) {
		return history, Reply{}
	}
	return history.Previous, Reply{Message: history.Message}
}

// Request reads a list of messages, a provider's request, or a plain prompt.
func (s *Store) Request(raw string) (r Request) {
	s.request(&r, parse(raw), 0)
	return r
}

func (s *Store) request(r *Request, value gjson.Result, depth int) {
	switch {
	case value.IsArray():
		if r.History = s.list(value.Raw); s.inlineTools && r.Tools == nil {
			r.Tools = s.Tools(value.Get("#(content." + inlineSchema + ")#.content").Raw)
		}
	case value.Type == gjson.String:
		r.History = s.History(s.Message(run.Message{Text: s.Words(value.Str)}))
	case !value.IsObject():
	case depth > maxDepth:
		s.tooDeep = true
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
		case "messages", "contents", "chat_history":
			s.request(r, value, depth+1)
		case "body":
			s.request(r, parse(source(value)), depth+1)
		case "config", "generationConfig", "generation_config", "inferenceConfig":
			if value.IsObject() {
				s.request(r, value, depth+1)
			}
		case "input", "inputs", "prompt", "prompts", "query", "question", "task", "args", "kwargs", "request":
			if r.History == nil {
				s.request(r, value, depth+1)
			}
		case "system", "instructions", "systemInstruction", "system_instruction", "system_prompt":
			r.Instructions = cmp.Or(s.instructions(value), r.Instructions)
		case "tools", "functions", "toolConfig", "function_tools":
			if tools := s.Tools(value.Raw); tools != nil {
				r.Tools = tools
			}
		case "previous_response_id", "previousResponseId":
			r.Kept = cmp.Or(s.Name(value.Str), r.Kept)
		case "conversation":
			if id := cmp.Or(value.Get("id").Str, value.Str); IsKeptConversation(id) {
				r.Kept = s.Name(id)
			}
		case "max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens", "maxTokens":
			r.MaxTokens = int(value.Int())
		case "temperature":
			if value.Type == gjson.Number {
				r.Temperature = new(value.Num)
			}
		}
	}
}

// Instructions reads a system prompt: plain text, or a list of parts.
func (s *Store) Instructions(raw string) *run.Text {
	return s.once(raw, instructionsSeed, func() run.Result {
		read := func(own *Store) *run.Text { return own.instructions(parse(raw)) }
		return run.Result{Content: s.adopt(s.common().instructions.get(s.common(), read, raw))}
	}).Content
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
	const shortest, window = len(`{"role":"user"}`), 32 << 10
	if len(raw) < shortest || (raw[0] != '[' && raw[0] != '{') {
		return false
	}
	// The first role can lie far in, behind a long text or the tools.
	for _, key := range [...]string{`"role"`, `'role'`} {
		if _, rest, found := strings.Cut(raw[:min(len(raw), window)], key); found {
			role, _ := cutWord(strings.TrimLeft(rest, `: "'`))
			return Role(role, noRole) != noRole &&
				(strings.Contains(raw, "content") || strings.Contains(raw, `"parts"`) || strings.Contains(raw, `"tool_calls"`) || strings.Contains(raw, `"blocks"`))
		}
	}
	return strings.Contains(raw[:min(len(raw), window)], `"langchain`) && strings.Contains(raw, `Message"`)
}

const noRole = ^run.Role(0)
