package replay

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/run"
)

var (
	roles       = [...]llm.Role{run.RoleUser: llm.User, run.RoleSystem: llm.System, run.RoleAssistant: llm.Assistant, run.RoleTool: llm.User}
	errNoResult = errors.New("the trace lacks the result of a tool call in its messages")
)

// conversation rebuilds a model call's messages, without its instructions and unmasked. Every call gets an id and a
// result, as the providers insist, though some frameworks record no ids.
func conversation(step *run.Step) (messages []llm.Message, err error) {
	var history []*run.Message
	for at := step.Input; at != nil; at = at.Previous {
		history = append(history, at.Message)
	}
	var open []llm.Call
	for n, m := range slices.Backward(history) {
		for _, result := range m.Results {
			i := slices.IndexFunc(open, func(c llm.Call) bool { return c.ID == result.CallID })
			if i < 0 {
				i = slices.IndexFunc(open, func(c llm.Call) bool { return result.Tool == "" || c.Tool == result.Tool })
			}
			if i < 0 {
				messages = append(messages, llm.Message{Role: llm.User, Text: result.Content.String()})
				continue
			}
			if result.Content == nil {
				err = errNoResult
			}
			messages = append(messages, llm.Message{Role: llm.ToolResult, CallID: open[i].ID, Text: result.Content.String()})
			open = slices.Delete(open, i, i+1)
		}
		if m.Text == nil && len(m.Calls) == 0 || m.Role == run.RoleSystem && m.Text == step.Instructions {
			continue
		}
		message := llm.Message{Role: roles[m.Role], Text: m.Text.String()}
		switch last := len(messages) - 1; {
		case len(open) == 0:
		case message.Role == llm.Assistant && messages[last].Role == llm.Assistant:
			// Parallel calls that were recorded as one message each.
			message.Text, message.Calls, messages = messages[last].Text+message.Text, messages[last].Calls, messages[:last]
		case message.Role == llm.User:
			// The framework reports the result in the user's name.
			message.Role, message.CallID, open = llm.ToolResult, open[0].ID, open[1:]
		default:
			err = errNoResult
		}
		for i, call := range m.Calls {
			made := llm.Call{ID: cmp.Or(call.ID, llm.CallID(uint32(n<<8+i))), Tool: call.Tool, Arguments: call.Arguments.String()}
			message.Calls, open = append(message.Calls, made), append(open, made)
		}
		messages = append(messages, message)
	}
	if len(open) > 0 {
		err = errNoResult
	} else if !slices.ContainsFunc(messages, func(m llm.Message) bool { return m.Role == llm.User && m.Text != "" }) {
		err = errors.New("the trace lacks the user's words")
	}
	return messages, err
}

// toolset is the tools that a call was offered or, if those were not recorded, the ones that the run used.
func (rec *Recording) toolset(at *run.Step) *run.Toolset {
	if at.Offered != nil {
		return at.Offered
	}
	used := &run.Toolset{Incomplete: true}
	for _, step := range rec.Run.Steps {
		madeUp := rec.cause.Detector == "wrong_tool" && step.Tool == rec.cause.Symptom.Tool
		if step.Caller == nil || step.Tool == "" || madeUp || used.Find(step.Tool) != nil {
			continue
		}
		tool := run.Tool{Name: step.Tool}
		if step.Definition != nil {
			tool.Description, tool.Schema = step.Definition.Description, step.Definition.Schema
		}
		if tool.Schema == nil {
			properties := map[string]struct{}{}
			for name := range gjson.Parse(requested(step).String()).Map() {
				properties[name] = struct{}{}
			}
			schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties})
			tool.Schema = &run.Text{Value: string(schema)}
		}
		used.Tools = append(used.Tools, &tool)
	}
	return used
}

// request is what a recorded call would send with these messages, masked.
func (rec *Recording) request(at *run.Step, note string, messages []llm.Message, c *cleaner) llm.Request {
	request := llm.Request{Model: at.Model, Temperature: at.Temperature, MaxTokens: at.MaxTokens}
	if instructions := paragraphs(c.clean(at.Instructions.String()), note); instructions != "" {
		request.Messages = append(request.Messages, llm.Message{Role: llm.System, Text: instructions})
	}
	for _, m := range messages {
		m.Text, m.CallID, m.Calls = c.clean(m.Text), c.cleanID(m.CallID), slices.Clone(m.Calls)
		for i, call := range m.Calls {
			m.Calls[i] = llm.Call{ID: c.cleanID(call.ID), Tool: c.clean(call.Tool), Arguments: c.cleanDocument(call.Arguments)}
		}
		request.Messages = append(request.Messages, m)
	}
	for _, tool := range rec.toolset(at).Tools {
		request.Tools = append(request.Tools, llm.Tool{
			Name: c.clean(tool.Name), Description: c.clean(tool.Description.String()), Schema: json.RawMessage(c.cleanDocument(tool.Schema.String())),
		})
	}
	return request
}

func paragraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}
