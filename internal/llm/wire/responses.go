package wire

import (
	"cmp"
	"crypto/rand"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/llm"
)

// Responses is OpenAI's Responses API.
var Responses = &Format{
	Provider: llm.OpenAI, Path: "responses", Conversation: "input",
	readRequest: readResponsesRequest, readReply: readResponsesReply, render: renderResponses, stream: streamResponses,
}

func readResponsesRequest(body gjson.Result) (request llm.Request) {
	add := func(m llm.Message) { request.Messages = append(request.Messages, m) }
	if instructions := body.Get("instructions").Str; instructions != "" {
		add(llm.Message{Role: llm.System, Text: instructions})
	}
	for _, item := range body.Get("input").Array() {
		call, isCall := responsesCall(item)
		switch {
		case item.Type == gjson.String:
			add(llm.Message{Role: llm.User, Text: item.Str})
		case isCall:
			if n := len(request.Messages); n == 0 || request.Messages[n-1].Role != llm.Assistant {
				add(llm.Message{Role: llm.Assistant})
			}
			last := &request.Messages[len(request.Messages)-1]
			last.Calls = append(last.Calls, call)
		case strings.HasSuffix(item.Get("type").Str, "_output"):
			add(llm.Message{Role: llm.ToolResult, Text: textOf(item.Get("output")), CallID: item.Get("call_id").Str})
		case item.Get("role").Exists():
			add(llm.Message{Role: roleOf(item), Text: textOf(item.Get("content"))})
		}
	}
	return request
}

// responsesCall names a built-in tool, such as shell or computer, after the item's type.
func responsesCall(item gjson.Result) (llm.Call, bool) {
	kind := item.Get("type").Str
	tool, isCall := strings.CutSuffix(kind, "_call")
	if name := item.Get("name"); name.Exists() {
		tool = name.Str
	}
	call := llm.Call{ID: item.Get("call_id").Str, Tool: tool, Arguments: first(item, "arguments", "input", "action").String()}
	return call, isCall || kind == "mcp_approval_request"
}

func readResponsesReply(body gjson.Result) llm.Reply {
	reason := body.Get("incomplete_details.reason").Str
	reply := llm.Reply{Truncated: reason == "max_output_tokens", Refused: reason == "content_filter"}
	for _, item := range body.Get("output").Array() {
		if call, isCall := responsesCall(item); isCall {
			reply.Calls = append(reply.Calls, call)
		} else if item.Get("type").Str == "message" {
			refusal := item.Get(`content.#(type=="refusal").refusal`).Str
			reply.Text, reply.Refused = reply.Text+textOf(item.Get("content"))+refusal, reply.Refused || refusal != ""
		}
	}
	return reply
}

func renderResponses(model string, reply llm.Reply) object {
	output := []object{}
	if reply.Text != "" {
		output = append(output, object{
			"type": "message", "id": "msg_" + rand.Text(), "role": "assistant", "status": "completed",
			"content": []object{{"type": "output_text", "text": reply.Text, "annotations": []object{}}},
		})
	}
	for _, call := range reply.Calls {
		// An id of the item's own would make OpenAI look for it when the client sends it back.
		output = append(output, object{"type": "function_call", "call_id": callID(call), "name": call.Tool, "arguments": call.Arguments, "status": "completed"})
	}
	response := object{
		"id": "resp_" + rand.Text(), "object": "response", "created_at": time.Now().Unix(), "model": model, "status": "completed",
		"output": output, "tools": []object{}, "tool_choice": "auto", "parallel_tool_calls": true,
		"usage": object{
			"input_tokens": reply.Usage.InputTokens, "output_tokens": reply.Usage.OutputTokens, "total_tokens": reply.Usage.Total(),
			"input_tokens_details": object{"cached_tokens": 0}, "output_tokens_details": object{"reasoning_tokens": 0},
		},
	}
	if reason := finish(reply, "max_output_tokens", "content_filter", "", ""); reason != "" {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": reason}
	}
	return response
}

func streamResponses(_, reply gjson.Result, send func(string, any)) {
	sequence := 0
	emit := func(event string, data object) {
		data["type"], data["sequence_number"] = "response."+event, sequence
		sequence++
		send("response."+event, data)
	}
	emit("created", object{"response": fields(reply, object{"status": "in_progress", "output": []object{}, "usage": nil})})
	for i, item := range reply.Get("output").Array() {
		at := func(data object) object {
			data["output_index"], data["item_id"] = i, item.Get("id").Str
			return data
		}
		switch item.Get("type").Str {
		case "message":
			emit("output_item.added", at(object{"item": fields(item, object{"content": []object{}})}))
			for j, part := range item.Get("content").Array() {
				text := part.Get("text").Str
				emit("content_part.added", at(object{"content_index": j, "part": fields(part, object{"text": ""})}))
				emit("output_text.delta", at(object{"content_index": j, "delta": text, "logprobs": []object{}}))
				emit("output_text.done", at(object{"content_index": j, "text": text, "logprobs": []object{}}))
				emit("content_part.done", at(object{"content_index": j, "part": fields(part, nil)}))
			}
		case "function_call":
			emit("output_item.added", at(object{"item": fields(item, object{"arguments": ""})}))
			emit("function_call_arguments.delta", at(object{"delta": item.Get("arguments").Str}))
			emit("function_call_arguments.done", at(object{"arguments": item.Get("arguments").Str, "name": item.Get("name").Str}))
		default:
			emit("output_item.added", at(object{"item": fields(item, nil)}))
		}
		emit("output_item.done", at(object{"item": fields(item, nil)}))
	}
	emit(cmp.Or(reply.Get("status").Str, "completed"), object{"response": fields(reply, nil)})
}
