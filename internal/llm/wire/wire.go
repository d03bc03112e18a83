// Package wire is the server's side of the models' APIs: it reads what a client sent, and answers in the same format,
// streamed or not.
package wire

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/llm"
)

// Format is one API for asking a model.
type Format struct {
	Provider llm.Provider
	// Path is relative to the provider's base URL.
	Path string
	// Conversation is the request's field that lists the messages.
	Conversation string

	readRequest func(body gjson.Result) llm.Request
	readReply   func(body gjson.Result) llm.Reply
	render      func(model string, reply llm.Reply) object
	stream      func(request, reply gjson.Result, send func(event string, data any))
}

type object = map[string]any

// Find returns the format that is served at a URL's path, or nil.
func Find(path string) *Format {
	for _, f := range []*Format{Chat, Responses, Messages} {
		if strings.HasSuffix(path, "/"+f.Path) {
			return f
		}
	}
	return nil
}

// ReadRequest returns the text, calls and tools of a request. Images and other parts are left out.
func (f *Format) ReadRequest(body []byte) llm.Request {
	parsed := gjson.ParseBytes(body)
	request := f.readRequest(parsed)
	request.Model = parsed.Get("model").Str
	request.MaxTokens = int(first(parsed, "max_completion_tokens", "max_output_tokens", "max_tokens").Int())
	if t := parsed.Get("temperature"); t.Type == gjson.Number {
		request.Temperature = &t.Num
	}
	for _, tool := range parsed.Get("tools").Array() {
		tool = first(tool, "function", "custom", "@this")
		request.Tools = append(request.Tools, llm.Tool{
			Name: first(tool, "name", "type").Str, Description: tool.Get("description").Str,
			Schema: json.RawMessage(first(tool, "parameters", "input_schema").Raw),
		})
	}
	return request
}

// IsReply reports whether a body holds the model's message. Some servers report a failure with status 200.
func IsReply(body []byte) bool {
	parsed := gjson.ParseBytes(body)
	status := parsed.Get("status").Str
	return gjson.ValidBytes(body) && first(parsed, "choices.0.message", "content", "output").Exists() &&
		(status == "" || status == "completed" || status == "incomplete") && !llm.BrokeOff(parsed.Get("choices.0.finish_reason").Str)
}

// ReadReply reads a whole reply. Calls holds whatever the client could act on, in any of the reply's choices.
func (f *Format) ReadReply(body []byte) llm.Reply {
	parsed := gjson.ParseBytes(body)
	reply := f.readReply(parsed)
	reply.Usage = llm.Usage{
		InputTokens:  int(first(parsed, "usage.prompt_tokens", "usage.input_tokens").Int()),
		OutputTokens: int(first(parsed, "usage.completion_tokens", "usage.output_tokens").Int()),
	}
	for _, cached := range parsed.Get("usage.[cache_creation_input_tokens,cache_read_input_tokens]").Array() {
		reply.Usage.InputTokens += int(cached.Int())
	}
	return reply
}

// Render returns the body of a whole reply.
func (f *Format) Render(model string, reply llm.Reply) []byte {
	body, _ := json.Marshal(f.render(model, reply)) // Strings, numbers and checked JSON cannot fail.
	return body
}

// Answer sends a whole reply, as events if the request asked for a stream.
func (f *Format) Answer(w http.ResponseWriter, request, reply []byte) {
	if !gjson.GetBytes(request, "stream").Bool() {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(reply)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	f.stream(gjson.ParseBytes(request), gjson.ParseBytes(reply), func(event string, data any) {
		if event != "" {
			fmt.Fprintf(w, "event: %s\n", event)
		}
		if _, literal := data.(string); !literal {
			data, _ = json.Marshal(data)
		}
		fmt.Fprintf(w, "data: %s\n\n", data)
	})
}

// Refuse sends an error in a form that both providers' SDKs read.
func Refuse(w http.ResponseWriter, status int, code, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": code, "code": code, "message": message}})
}

func first(value gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if found := value.Get(path); found.Type != gjson.Null {
			return found
		}
	}
	return gjson.Result{}
}

// textOf reads content that is a string or a list of parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, part := range content.Get("#.text").Array() {
		parts = append(parts, part.Str)
	}
	return strings.Join(parts, "\n")
}

func roleOf(message gjson.Result) llm.Role {
	if role := message.Get("role").Str; role != "developer" {
		return llm.Role(role)
	}
	return llm.System
}

// fields returns an object's members unparsed, with some replaced.
func fields(value gjson.Result, replaced object) object {
	members := object{}
	for name, member := range value.Map() {
		members[name] = json.RawMessage(member.Raw)
	}
	for name, member := range replaced {
		members[name] = member
	}
	return members
}
