package payload

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/run"
)

var roles = map[string]run.Role{
	"user": run.RoleUser, "human": run.RoleUser, "HumanMessage": run.RoleUser,
	"system": run.RoleSystem, "developer": run.RoleSystem, "SystemMessage": run.RoleSystem,
	"assistant": run.RoleAssistant, "model": run.RoleAssistant, "ai": run.RoleAssistant, "tool-call": run.RoleAssistant,
	"AIMessage": run.RoleAssistant, "AIMessageChunk": run.RoleAssistant, "chatbot": run.RoleAssistant,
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
	"shell_call": callPart, "local_shell_call": callPart, "apply_patch_call": callPart,
	"shell_call_output": resultPart, "local_shell_call_output": resultPart, "apply_patch_call_output": resultPart,
	"tool_call_response": resultPart, "tool-result": resultPart, "tool_result": resultPart, "toolResult": resultPart,
	"toolResultBlock": resultPart, "function_call_output": resultPart, "custom_tool_call_output": resultPart,
	"reasoning": silentPart, "thinking": silentPart, "redacted_thinking": silentPart, "image": silentPart, "image_url": silentPart,
	"input_image": silentPart, "input_audio": silentPart, "blob": silentPart, "file": silentPart, "uri": silentPart,
	"mcp_list_tools": silentPart, "item_reference": silentPart, "compaction": textPart,
}

// kindOfPart knows the tools that providers run by their endings, since each year brings new ones.
func kindOfPart(name string) partKind {
	if kind, known := partKinds[name]; known {
		return kind
	}
	for _, ending := range [...]string{"_call", "_call_output", "_call_response", "_tool_use", "_tool_result"} {
		if strings.HasSuffix(name, ending) {
			return silentPart
		}
	}
	return unknownPart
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
			return kindOfPart(value.Str) != unknownPart || strings.HasSuffix(value.Str, "Block")
		case "toolUse", "toolResult", "functionCall", "functionResponse", "toolResponse", "tool_call_result", "block_type":
			return true
		case "origin":
			return value.Get("tool_name").Exists()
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
	// unread is set when a part was passed over, as an image is.
	unread       bool
	finishReason run.Finish
	texts        []string
	calls        []run.Call
	results      []run.Result
}

func (s *Store) message(value gjson.Result, role run.Role) *run.Message {
	if value.Type == gjson.String { // a message in a string of its own, or the role of a (role, text) pair
		if _, isRole := roles[value.Str]; isRole {
			return nil
		} else if inner := parse(value.Str); inner.IsObject() {
			value = inner
		}
	}
	d := draft{store: s, role: role}
	d.content(value, 0)
	return d.finish()
}

// OneMessage reads a message that has the given role unless it states another.
func (s *Store) OneMessage(raw string, role run.Role) *run.Message {
	return s.message(parse(raw), role)
}

func (d *draft) say(text string) { d.texts = append(d.texts, text) }

func (d *draft) text() string { return strings.Join(d.texts, "\n") }

func (d *draft) finish() *run.Message {
	m := run.Message{Role: d.role, Name: d.store.Name(d.name), Calls: d.calls, Results: d.results}
	switch {
	case (d.role == run.RoleTool || (d.callID != "" && d.role == run.RoleUser)) && len(d.results) == 0 && len(d.texts) > 0:
		result := d.store.nestedResult(d.text())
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
		d.store.tooDeep = true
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
