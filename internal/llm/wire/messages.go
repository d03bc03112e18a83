package wire

import (
	"crypto/rand"
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/llm"
)

// Messages is Anthropic's API.
var Messages = &Format{
	Provider: llm.Anthropic, Path: "v1/messages", Conversation: "messages",
	readRequest: readMessagesRequest, readReply: readMessagesReply, render: renderMessages, stream: streamMessages,
}

func readMessagesRequest(body gjson.Result) (request llm.Request) {
	if system := textOf(body.Get("system")); system != "" {
		request.Messages = append(request.Messages, llm.Message{Role: llm.System, Text: system})
	}
	for _, m := range body.Get("messages").Array() {
		for _, result := range m.Get(`content.#(type=="tool_result")#`).Array() {
			request.Messages = append(request.Messages, llm.Message{Role: llm.ToolResult, Text: textOf(result.Get("content")), CallID: result.Get("tool_use_id").Str})
		}
		if said := readMessagesReply(m); said.Text != "" || said.Calls != nil {
			request.Messages = append(request.Messages, llm.Message{Role: roleOf(m), Text: said.Text, Calls: said.Calls})
		}
	}
	return request
}

func readMessagesReply(body gjson.Result) llm.Reply {
	stop := body.Get("stop_reason").Str
	reply := llm.Reply{Text: textOf(body.Get("content")), Truncated: stop == "max_tokens" || stop == "model_context_window_exceeded", Refused: stop == "refusal"}
	for _, use := range body.Get(`content.#(type=="tool_use")#`).Array() {
		reply.Calls = append(reply.Calls, llm.Call{ID: use.Get("id").Str, Tool: use.Get("name").Str, Arguments: use.Get("input").Raw})
	}
	return reply
}

func renderMessages(model string, reply llm.Reply) object {
	content := []object{}
	if reply.Text != "" {
		content = append(content, object{"type": "text", "text": reply.Text})
	}
	for _, call := range reply.Calls {
		input := json.RawMessage(call.Arguments)
		if !json.Valid(input) {
			input = json.RawMessage("{}")
		}
		content = append(content, object{"type": "tool_use", "id": callID(call), "name": call.Tool, "input": input})
	}
	return object{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": model, "content": content,
		"stop_reason": finish(reply, "max_tokens", "refusal", "tool_use", "end_turn"), "stop_sequence": nil,
		"usage": object{"input_tokens": reply.Usage.InputTokens, "output_tokens": reply.Usage.OutputTokens},
	}
}

func streamMessages(_, reply gjson.Result, send func(string, any)) {
	emit := func(event string, data object) {
		data["type"] = event
		send(event, data)
	}
	emit("message_start", object{"message": fields(reply, object{"content": []object{}, "stop_reason": nil})})
	for i, block := range reply.Get("content").Array() {
		var empty object
		var deltas []object
		switch block.Get("type").Str {
		case "text":
			empty, deltas = object{"text": ""}, []object{{"type": "text_delta", "text": block.Get("text").Str}}
		case "tool_use":
			empty, deltas = object{"input": object{}}, []object{{"type": "input_json_delta", "partial_json": block.Get("input").Raw}}
		case "thinking":
			empty = object{"thinking": "", "signature": ""}
			deltas = []object{{"type": "thinking_delta", "thinking": block.Get("thinking").Str}, {"type": "signature_delta", "signature": block.Get("signature").Str}}
		}
		emit("content_block_start", object{"index": i, "content_block": fields(block, empty)})
		for _, delta := range deltas {
			emit("content_block_delta", object{"index": i, "delta": delta})
		}
		emit("content_block_stop", object{"index": i})
	}
	emit("message_delta", object{
		"delta": object{"stop_reason": reply.Get("stop_reason").Value(), "stop_sequence": reply.Get("stop_sequence").Value()},
		"usage": fields(reply.Get("usage"), nil),
	})
	emit("message_stop", object{})
}
