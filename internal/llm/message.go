package llm

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
)

// Role says who a message is from.
type Role string

// The roles.
const (
	System     Role = "system"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one entry of a conversation.
type Message struct {
	Role Role
	Text string
	// Calls are the tools that an assistant's message asks for.
	Calls []Call
	// CallID is the call that a tool's result answers.
	CallID string
}

// Call is a model's request for a tool. Arguments is meant to be JSON, but it is as the model wrote it.
type Call struct {
	ID, Tool, Arguments string
}

// Tool is a tool offered to the model.
type Tool struct {
	Name, Description string
	// Schema is the JSON Schema of the arguments. Without one, any object will do.
	Schema json.RawMessage
}

// Request asks for a model's next message. It is sent as it stands: masking is the caller's job.
type Request struct {
	// Model is used only when the Config names none.
	Model    string
	Messages []Message
	Tools    []Tool
	// Temperature is the provider's default when nil.
	Temperature *float64
	MaxTokens   int
	// ReplySchema is the JSON Schema that the reply's text is held to, on servers that can do that.
	ReplySchema json.RawMessage
}

// Reply is a model's message.
type Reply struct {
	Text  string
	Calls []Call
	// Truncated is set when the model ran into a limit on tokens, and Refused when it or a filter declined.
	Truncated, Refused bool
	Usage              Usage
}

// Usage is what a call cost, as the server counts it. It is zero when the server does not say.
type Usage struct {
	InputTokens, OutputTokens int
}

// Total is the number of tokens in both directions.
func (u Usage) Total() int { return u.InputTokens + u.OutputTokens }

// object returns raw as a JSON object, or nil.
func object(raw []byte) map[string]any {
	var fields map[string]any
	if json.Unmarshal(raw, &fields) != nil {
		return nil
	}
	return fields
}

// schema keeps the order of the properties, since models tend to write arguments in that order.
func (t Tool) schema() map[string]any {
	var raw map[string]json.RawMessage
	_ = json.Unmarshal(t.Schema, &raw) // What is no object says nothing about the arguments.
	schema := map[string]any{"type": "object", "properties": map[string]any{}}
	for keyword, value := range raw {
		schema[keyword] = value
	}
	return schema
}

// portableID is what both providers take as the id of a call.
var portableID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,40}$`)

// CallID makes an id of nine letters and digits, the only form that Mistral's models take.
func CallID(n uint32) string { return fmt.Sprintf("c%08x", n) }

// withPortableIDs renames the calls whose ids a provider would refuse, for their form or for being used twice.
func withPortableIDs(messages []Message) []Message {
	messages = slices.Clone(messages)
	used, unanswered := map[string]bool{}, map[string][]string{}
	for i := range messages {
		m := &messages[i]
		m.Calls = slices.Clone(m.Calls)
		for j, call := range m.Calls {
			id := call.ID
			for n := len(used); used[id] || !portableID.MatchString(id); n++ {
				id = CallID(uint32(n))
			}
			m.Calls[j].ID, used[id], unanswered[call.ID] = id, true, append(unanswered[call.ID], id)
		}
		if ids := unanswered[m.CallID]; m.Role == ToolResult && len(ids) > 0 {
			unanswered[m.CallID], m.CallID = ids[1:], ids[0]
		}
	}
	return messages
}
