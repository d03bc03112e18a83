package wire

import (
	"cmp"
	"crypto/rand"
	"time"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/llm"
)

// Chat is OpenAI's Chat Completions API.
var Chat = &Format{
	Provider: llm.OpenAI, Path: "chat/completions", Conversation: "messages",
	readRequest: readChatRequest, readReply: readChatReply, render: renderChat, stream: streamChat,
}

func readChatRequest(body gjson.Result) (request llm.Request) {
	for _, m := range body.Get("messages").Array() {
		request.Messages = append(request.Messages, llm.Message{
			Role: roleOf(m), Text: textOf(m.Get("content")), Calls: chatCalls(m), CallID: m.Get("tool_call_id").Str,
		})
	}
	return request
}

func chatCalls(message gjson.Result) (calls []llm.Call) {
	for _, call := range append(message.Get("tool_calls").Array(), message.Get("function_call").Array()...) {
		function := first(call, "function", "custom", "@this")
		calls = append(calls, llm.Call{ID: call.Get("id").Str, Tool: function.Get("name").Str, Arguments: first(function, "arguments", "input").String()})
	}
	return calls
}

func readChatReply(body gjson.Result) llm.Reply {
	finish, refusal := body.Get("choices.0.finish_reason").Str, body.Get("choices.0.message.refusal").Str
	reply := llm.Reply{
		Text: cmp.Or(textOf(body.Get("choices.0.message.content")), refusal), Truncated: finish == "length", Refused: finish == "content_filter" || refusal != "",
	}
	for _, message := range body.Get("choices.#.message").Array() {
		reply.Calls = append(reply.Calls, chatCalls(message)...)
	}
	return reply
}

func renderChat(model string, reply llm.Reply) object {
	message := object{"role": "assistant", "content": reply.Text}
	var calls []object
	for _, call := range reply.Calls {
		calls = append(calls, object{"id": callID(call), "type": "function", "function": object{"name": call.Tool, "arguments": call.Arguments}})
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	return object{
		"id": "chatcmpl-" + rand.Text(), "object": "chat.completion", "created": time.Now().Unix(), "model": model,
		"choices": []object{{"index": 0, "message": message, "finish_reason": finish(reply, "length", "content_filter", "tool_calls", "stop")}},
		"usage":   object{"prompt_tokens": reply.Usage.InputTokens, "completion_tokens": reply.Usage.OutputTokens, "total_tokens": reply.Usage.Total()},
	}
}

func callID(call llm.Call) string { return cmp.Or(call.ID, "call_"+rand.Text()) }

func finish(reply llm.Reply, truncated, refused, calling, done string) string {
	switch {
	case reply.Truncated:
		return truncated
	case reply.Refused:
		return refused
	case len(reply.Calls) > 0:
		return calling
	}
	return done
}

// streamChat sends the usage only if asked to, since it comes in a chunk with no choice.
func streamChat(request, reply gjson.Result, send func(string, any)) {
	const kind = "chat.completion.chunk"
	for i, choice := range reply.Get("choices").Array() {
		delta := fields(choice.Get("message"), nil)
		var calls []object
		for j, call := range choice.Get("message.tool_calls").Array() {
			calls = append(calls, fields(call, object{"index": j}))
			delta["tool_calls"] = calls
		}
		send("", fields(reply, object{"object": kind, "usage": nil, "choices": []object{{"index": i, "delta": delta, "finish_reason": nil}}}))
		send("", fields(reply, object{"object": kind, "usage": nil, "choices": []object{{"index": i, "delta": object{}, "finish_reason": choice.Get("finish_reason").Str}}}))
	}
	if request.Get("stream_options.include_usage").Bool() {
		send("", fields(reply, object{"object": kind, "choices": []object{}}))
	}
	send("", "[DONE]")
}
