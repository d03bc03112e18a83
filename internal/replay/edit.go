package replay

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/fix"
	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/llm/wire"
)

// edit applies a fix to an agent's requests, masks them, and leaves all else as the agent wrote it.
type edit struct {
	fix.Fix
	*cleaner
	model string
	// The fix's message follows the first length entries of a conversation, the last of which is anchor.
	length int
	anchor string
}

type members = map[string]json.RawMessage

func (e *edit) apply(format *wire.Format, body []byte) []byte {
	request := members{}
	for name, value := range gjson.ParseBytes(body).Map() {
		if slices.Contains([]string{format.Conversation, "system", "instructions", "tools", "functions", "prompt", "prediction", "metadata", "user"}, name) {
			value.Raw = e.cleanRequest(value)
		}
		request[name] = json.RawMessage(value.Raw)
	}
	// The reply is needed whole, and at once.
	for _, name := range []string{"stream", "stream_options", "background"} {
		delete(request, name)
	}
	if e.model != "" {
		request["model"] = encode(e.model)
	}
	if e.Temperature != nil && format.Provider == llm.Anthropic {
		request["temperature"] = encode(min(*e.Temperature, 1))
	} else if e.Temperature != nil {
		request["temperature"] = encode(*e.Temperature)
	}
	for _, name := range []string{"max_tokens", "max_completion_tokens", "max_output_tokens"} {
		if limit := gjson.ParseBytes(request[name]); limit.Type == gjson.Number && int(limit.Int()) < e.MaxTokens {
			request[name] = encode(e.MaxTokens)
		}
	}

	var messages []json.RawMessage
	if json.Unmarshal(request[format.Conversation], &messages) != nil {
		messages = []json.RawMessage{encode(members{"role": encode(llm.User), "content": request[format.Conversation]})}
	}
	messages = e.withMessage(messages)
	switch {
	case e.Note == "":
	case format == wire.Messages:
		request["system"] = extend(request["system"], e.Note)
	case format == wire.Responses:
		request["instructions"] = extend(request["instructions"], e.Note)
	default:
		messages = e.withNote(messages)
	}
	request[format.Conversation] = encode(messages)
	return encode(request)
}

// withMessage keeps the message in its place as the conversation grows, since the agent knows nothing of it.
func (e *edit) withMessage(messages []json.RawMessage) []json.RawMessage {
	if e.Message == "" || len(messages) == 0 {
		return messages
	}
	// Agents move their marks for caching from one request to the next, so a message is known by its role and ids.
	identity := func(m json.RawMessage) string {
		return gjson.GetBytes(m, "[role,tool_call_id,call_id,content.#.tool_use_id]").Raw
	}
	if e.length == 0 {
		e.length, e.anchor = len(messages), identity(messages[len(messages)-1])
	}
	if len(messages) < e.length || identity(messages[e.length-1]) != e.anchor {
		return messages
	}
	return slices.Insert(messages, e.length, encode(members{"role": encode(llm.User), "content": encode(e.Message)}))
}

// withNote extends the first message if it holds instructions, since many chat templates allow them nowhere else.
func (e *edit) withNote(messages []json.RawMessage) []json.RawMessage {
	var first members
	if len(messages) > 0 && json.Unmarshal(messages[0], &first) == nil && slices.Contains([]string{"system", "developer"}, gjson.ParseBytes(first["role"]).Str) {
		first["content"] = extend(first["content"], e.Note)
		messages[0] = encode(first)
		return messages
	}
	return slices.Insert(messages, 0, encode(members{"role": encode(llm.System), "content": encode(e.Note)}))
}

// extend adds a paragraph to content that is a string, a list of parts, or missing.
func extend(content json.RawMessage, words string) json.RawMessage {
	var parts []json.RawMessage
	if json.Unmarshal(content, &parts) == nil && len(parts) > 0 {
		return encode(append(parts, encode(map[string]string{"type": "text", "text": words})))
	}
	return encode(paragraphs(gjson.ParseBytes(content).Str, words))
}

func encode(value any) json.RawMessage {
	raw, _ := json.Marshal(value) // Only strings, numbers and valid JSON come here.
	return raw
}
