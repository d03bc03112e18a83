package payload

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
)

var roles = map[string]run.Role{
	"user": run.RoleUser, "human": run.RoleUser, "HumanMessage": run.RoleUser,
	"system": run.RoleSystem, "developer": run.RoleSystem, "SystemMessage": run.RoleSystem,
	"assistant": run.RoleAssistant, "model": run.RoleAssistant, "ai": run.RoleAssistant, "tool-call": run.RoleAssistant,
	"AIMessage": run.RoleAssistant, "AIMessageChunk": run.RoleAssistant,
	"tool": run.RoleTool, "tool-response": run.RoleTool, "ToolMessage": run.RoleTool,
}

// Role reads a role in any provider's spelling, or returns otherwise.
func Role(name string, otherwise run.Role) run.Role {
	if role, ok := roles[name]; ok {
		return role
	}
	// Python writes an enum as "MessageRole.TOOL_RESPONSE".
	name = strings.ReplaceAll(strings.ToLower(name[strings.LastIndexByte(name, '.')+1:]), "_", "-")
	if role, ok := roles[name]; ok {
		return role
	} else if name == "function" {
		return run.RoleTool
	}
	return otherwise
}

type partKind uint8

const (
	unknownPart partKind = iota
	textPart
	callPart
	resultPart
	silentPart // reasoning and media, which no one else reads
)

var partKinds = map[string]partKind{
	"text": textPart, "input_text": textPart, "output_text": textPart, "refusal": textPart, "message": textPart,
	"tool_call": callPart, "tool-call": callPart, "tool_use": callPart, "toolUse": callPart, "toolUseBlock": callPart,
	"function": callPart, "function_call": callPart, "custom_tool_call": callPart,
	"tool_call_response": resultPart, "tool-result": resultPart, "tool_result": resultPart, "toolResult": resultPart,
	"toolResultBlock": resultPart, "function_call_output": resultPart, "custom_tool_call_output": resultPart,
	"reasoning": silentPart, "thinking": silentPart, "redacted_thinking": silentPart, "image": silentPart, "image_url": silentPart,
	"input_image": silentPart, "input_audio": silentPart, "blob": silentPart, "file": silentPart, "uri": silentPart,
}

// Fields is a message that arrived taken apart, as indexed keys and events give it.
type Fields struct {
	Role         run.Role
	Name, CallID string
	// Content is text or a JSON list of parts; CallList is a JSON list of tool calls.
	Content  []string
	CallList string
	Calls    []run.Call
}

// Compose puts such a message together.
func (s *Store) Compose(f Fields) *run.Message {
	d := draft{store: s, role: f.Role, name: f.Name, callID: f.CallID, calls: f.Calls}
	for _, content := range f.Content {
		if value := parse(content); value.IsArray() && areParts(value) {
			d.content(value, 0)
		} else {
			d.say(content)
		}
	}
	if len(d.calls) == 0 {
		d.callList(parse(f.CallList))
	}
	return d.finish()
}

// areParts tells a list of content blocks from a list that is itself the content.
func areParts(list gjson.Result) bool {
	first := list.Get("0")
	for key, value := range first.ForEach {
		switch key.Str {
		case "type":
			return partKinds[value.Str] != unknownPart || strings.HasSuffix(value.Str, "Block")
		case "toolUse", "toolResult", "functionCall", "functionResponse":
			return true
		case "text", "json":
			if len(first.Map()) == 1 {
				return true
			}
		}
	}
	return false
}

// draft gathers one message from the parts in which a provider wrote it.
type draft struct {
	store        *Store
	role         run.Role
	name, callID string
	failed       bool
	finishReason run.Finish
	texts        []string
	calls        []run.Call
	results      []run.Result
}

func (s *Store) message(value gjson.Result, role run.Role) *run.Message {
	d := draft{store: s, role: role}
	d.content(value, 0)
	return d.finish()
}

func (d *draft) say(text string) { d.texts = append(d.texts, text) }

func (d *draft) text() string { return strings.Join(d.texts, "\n") }

func (d *draft) finish() *run.Message {
	m := run.Message{Role: d.role, Name: d.store.Name(d.name), Calls: d.calls, Results: d.results}
	switch {
	case (d.role == run.RoleTool || (d.callID != "" && d.role == run.RoleUser)) && len(d.results) == 0 && len(d.texts) > 0:
		result := d.store.Result(d.text())
		result.CallID, result.Tool, result.IsError = d.store.Name(d.callID), m.Name, result.IsError || d.failed
		m.Role, m.Name, m.Results = run.RoleTool, "", []run.Result{result}
	case len(d.calls) > 0:
		m.Role = run.RoleAssistant
		fallthrough
	default:
		m.Text = d.store.Words(d.text())
	}
	return d.store.Message(m)
}

// content reads text, one part, or a list of parts.
func (d *draft) content(value gjson.Result, depth int) {
	switch {
	case depth > maxDepth:
		d.say(value.Raw)
	case value.IsObject():
		d.part(value, depth)
	case value.IsArray():
		for _, element := range value.ForEach {
			d.content(element, depth+1)
		}
	case d.role == run.RoleAssistant && isPythonObject(value.Str):
		if object := fromPython(value.Str); partKinds[object.Get("type").Str] != unknownPart {
			d.part(object, depth+1)
		} else {
			d.say(value.Str)
		}
	case value.Type != gjson.Null:
		d.say(source(value))
	}
}

// object holds the fields that messages and their parts have, whatever each provider calls them.
type object struct {
	kind                             partKind
	role, name, id, callID           string
	failed                           bool
	content, arguments, result, json gjson.Result
	calls, inner                     gjson.Result
}

func (d *draft) fields(value gjson.Result) (o object) {
	for key, field := range value.ForEach {
		switch key.Str {
		case "role":
			o.role = field.Str
		case "type":
			if _, isRole := roles[field.Str]; isRole {
				o.role = cmp.Or(o.role, field.Str)
			}
			o.kind = max(o.kind, partKinds[field.Str])
		case "id":
			if o.id = field.Str; field.IsArray() { // LangChain names the class here.
				o.role = field.Get("@reverse.0").Str
			}
		case "call_id", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId":
			o.callID = field.Str
		case "name", "toolName", "tool_name", "tool.name":
			o.name = field.Str
		case "content", "parts", "text", "refusal", "blocks":
			if field.Type != gjson.Null && o.content.Str == "" && o.content.Type != gjson.JSON {
				o.content = field
			}
		case "arguments", "args", "input", "tool.args":
			o.arguments = field
		case "response", "result", "output":
			o.result = field
		case "json":
			o.json = field
		case "tool_calls", "toolCalls":
			o.calls = field
		case "is_error", "isError", "status":
			o.failed = field.Type == gjson.True || field.Str == "error"
		case "thought":
			if field.Bool() {
				o.kind = silentPart
			}
		case "finish_reason", "stop_reason":
			d.finishReason = max(d.finishReason, Finish(field.Str))
		case "response_metadata", "raw":
			d.finishReason = max(d.finishReason, finishIn(field))
		case "kwargs", "data", "message":
			if field.IsObject() {
				o.inner = field
			}
		case "function", "functionCall", "function_call", "toolUse":
			if field.IsObject() {
				o.kind, o.inner = callPart, field
			}
		case "functionResponse", "function_response", "toolResult":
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
	switch {
	case o.kind == silentPart:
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
	case o.role == "" && o.kind == unknownPart:
		d.say(value.Raw)
	}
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
		result = d.store.Result(source(o.result))
	}
	result.CallID, result.Tool, result.IsError = o.callID, o.name, result.IsError || o.failed
	d.results = append(d.results, result)
}
