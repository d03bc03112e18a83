package payload

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
)

// object holds the fields that messages and their parts have, whatever each provider calls them.
type object struct {
	kind                             partKind
	role, name, id, callID           string
	failed, media                    bool
	content, arguments, result, json gjson.Result
	calls, inner, extra              gjson.Result
}

func (d *draft) fields(value gjson.Result) (o object) {
	for key, field := range value.ForEach {
		switch key.Str {
		case "role":
			o.role = field.Str
		case "type", "block_type":
			if _, isRole := roles[field.Str]; isRole {
				o.role = cmp.Or(o.role, field.Str)
			}
			o.kind = max(o.kind, kindOfPart(field.Str))
		case "action", "operation": // A tool that the API defines has these, and no name but its type.
			if name, isCall := strings.CutSuffix(value.Get("type").Str, "_call"); isCall && field.IsObject() {
				o.name, o.arguments = name, field
			}
		case "id":
			if o.id = field.Str; field.IsArray() { // LangChain names the class here.
				o.role = field.Get("@reverse.0").Str
			}
		case "call_id", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "ref":
			o.callID = field.Str
		case "name", "toolName", "tool_name", "tool.name":
			o.name = field.Str
		case "content", "parts", "text", "refusal", "blocks":
			if field.Type != gjson.Null && o.content.Str == "" && o.content.Type != gjson.JSON {
				o.content = field
			}
		case "arguments", "args", "input", "tool.args", "tool_kwargs":
			o.arguments = field
		case "response", "result", "output":
			o.result = field
		case "json":
			o.json = field
		case "tool_calls", "toolCalls", "invalid_tool_calls":
			if field.Get("0").Exists() && (key.Str != "invalid_tool_calls" || !o.calls.Exists()) {
				o.calls = field
			}
		case "additional_kwargs":
			o.extra = field
		case "origin":
			o.callID, o.name = cmp.Or(o.callID, field.Get("id").Str), cmp.Or(o.name, field.Get("tool_name").Str)
			if field.Get("tool_name").Exists() {
				o.kind = resultPart
			}
		case "user", "human", "system", "assistant", "ai", "tool":
			if field.Type == gjson.String && len(value.Raw) <= len(key.Raw)+len(field.Raw)+len("{: }") {
				o.role, o.content = key.Str, field
			}
		case "inlineData", "inline_data", "fileData", "file_data", "image", "media", "document", "reasoningContent", "reasoning", "cachePoint":
			o.media = o.media || field.IsObject()
		case "is_error", "isError", "status", "error":
			o.failed = o.failed || field.Type == gjson.True || field.Str == "error"
		case "thought":
			if field.Bool() {
				o.kind = silentPart
			}
		case "finish_reason", "stop_reason":
			d.finishReason = max(d.finishReason, Finish(field.Str))
		case "response_metadata", "raw", "meta":
			d.finishReason = max(d.finishReason, finishIn(field))
		case "kwargs", "data", "message":
			if field.IsObject() {
				o.inner = field
			}
		case "function", "functionCall", "function_call", "toolUse", "toolRequest", "tool_call":
			if field.IsObject() {
				o.kind, o.inner = callPart, field
			}
		case "functionResponse", "function_response", "toolResult", "toolResponse", "tool_call_result":
			if field.IsObject() {
				o.kind, o.inner = resultPart, field
			}
		}
	}
	return o
}

// part reads a message or one part of it.
func (d *draft) part(value gjson.Result, depth int) {
	o := d.fields(value)
	if o.role != "" {
		d.role = Role(o.role, d.role)
	}
	if o.extra.IsObject() && len(o.extra.Raw) > len("{}") {
		extra := d.fields(o.extra)
		if o.callID = cmp.Or(o.callID, extra.callID); !o.calls.Exists() {
			o.calls = extra.calls
		}
	}
	if d.role == run.RoleTool && o.callID == "" && o.kind == unknownPart {
		o.callID = o.id
	}
	d.unread = d.unread || o.kind == silentPart || o.media
	switch {
	case o.kind == silentPart:
	case d.role == run.RoleTool && o.content.IsObject() && o.content.Get(inlineSchema).IsObject():
		d.store.inlineTools = true
	case o.kind == callPart, o.role == "" && o.name != "" && o.arguments.Exists():
		d.call(o)
	case o.kind == resultPart:
		d.result(o)
	case o.inner.Exists() && !o.content.Exists():
		d.content(o.inner, depth+1)
	case o.json.Exists():
		d.say(o.json.Raw)
	case o.content.Exists() || o.calls.Exists():
		d.name, d.callID, d.failed = cmp.Or(d.name, o.name), cmp.Or(d.callID, o.callID), d.failed || o.failed
		if o.content.Type == gjson.JSON && d.role == run.RoleTool && !areParts(o.content) {
			d.say(o.content.Raw)
		} else {
			d.content(o.content, depth+1)
		}
		if len(d.calls) == 0 { // LangChain lists Anthropic's calls both ways.
			d.callList(o.calls)
		}
	case o.role == "" && o.kind == unknownPart && !o.media && !o.calls.Exists() && !isHollow(value):
		d.say(value.Raw)
	}
}

// isHollow reports whether an object says nothing, as an event's body does when content is switched off.
// What is left of a message that was cut before its content says nothing either.
func isHollow(value gjson.Result) bool {
	if !strings.HasSuffix(value.Raw, "}") {
		return true
	}
	for key, field := range value.ForEach {
		if field.Type != gjson.Null && field.Raw != "[]" && key.Str != "id" {
			return false
		}
	}
	return true
}

func (d *draft) callList(list gjson.Result) {
	if list.IsArray() {
		for _, call := range list.ForEach {
			d.call(d.fields(call))
		}
	}
}

// unwrapped moves the fields of a call's or result's inner object up beside its own.
func (d *draft) unwrapped(o object) object {
	id := cmp.Or(o.callID, o.id)
	if o.inner.Exists() {
		o = d.fields(o.inner)
	}
	o.callID = d.store.Name(cmp.Or(id, o.callID, o.id))
	o.name = d.store.Name(o.name)
	return o
}

func (d *draft) call(o object) {
	if o = d.unwrapped(o); o.name != "" {
		d.calls = append(d.calls, run.Call{ID: o.callID, Tool: o.name, Arguments: d.store.CallArguments(source(o.arguments))})
	}
}

func (d *draft) result(o object) {
	if o = d.unwrapped(o); !o.result.Exists() {
		o.result = o.content
	}
	var result run.Result
	if o.result.Exists() {
		result = d.store.nestedResult(source(o.result))
	}
	result.CallID, result.Tool, result.IsError = o.callID, o.name, result.IsError || o.failed
	d.results = append(d.results, result)
}
