package dialect

import (
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
)

// The GenAI events. Each can be a span event or a log record.
const (
	eventChoice    = "gen_ai.choice"
	eventDetails   = "gen_ai.client.inference.operation.details"
	eventException = "gen_ai.client.operation.exception"
	eventTool      = "gen_ai.tool.message"
)

// keyWholeBody holds an event's body as JSON, where the SDK has no structured bodies.
const keyWholeBody = "gen_ai.event.content"

var messageEvents = map[string]run.Role{
	"gen_ai.system.message": run.RoleSystem, "gen_ai.user.message": run.RoleUser,
	"gen_ai.assistant.message": run.RoleAssistant, eventTool: run.RoleTool,
}

// holdsAttributes reports whether an event's attributes are to be read as if they were the span's.
func holdsAttributes(event string) bool {
	return event == eventDetails || strings.HasPrefix(event, "gen_ai.content.")
}

func eventMessage(store *payload.Store, role run.Role, body pcommon.Map) *run.Message {
	if whole, ok := body.Get(keyWholeBody); ok {
		return store.OneMessage(whole.AsString(), role)
	}
	m := payload.Fields{Role: role, CallList: get(body, "tool_calls")}
	if role == run.RoleTool {
		m.CallID = get(body, "id")
	}
	if content, ok := body.Get("content"); ok {
		m.Content = []string{content.AsString()}
	}
	return store.Compose(m)
}

func eventReply(store *payload.Store, body pcommon.Map) payload.Reply {
	var reply payload.Reply
	if whole, ok := body.Get(keyWholeBody); ok {
		if reply = store.Reply(whole.AsString()); reply.Guessed {
			reply.Message = nil
		}
	} else if message, ok := body.Get("message"); ok && message.Type() == pcommon.ValueTypeMap {
		reply.Message = eventMessage(store, run.RoleAssistant, message.Map())
	} else if ok {
		reply = store.Reply(message.AsString())
	} else { // The message's own fields can stand at the top.
		reply.Message = eventMessage(store, run.RoleAssistant, body)
	}
	reply.Finish = max(reply.Finish, payload.Finish(get(body, "finish_reason")))
	return reply
}

// conversationEvents reads a model call whose messages are span events.
func conversationEvents(store *payload.Store, span ptrace.Span) (input *run.History, reply payload.Reply) {
	var messages []*run.Message
	for _, event := range span.Events().All() {
		if role, ok := messageEvents[event.Name()]; ok {
			messages = append(messages, eventMessage(store, role, event.Attributes()))
		} else if event.Name() == eventChoice && reply.Message == nil {
			reply = eventReply(store, event.Attributes())
		}
	}
	return store.History(messages...), reply
}

// addEvents offers what a span's events hold as fields.
func (f *fields) addEvents(span ptrace.Span, role role) {
	for _, event := range span.Events().All() {
		switch name, attrs := event.Name(), event.Attributes(); {
		case holdsAttributes(name):
			f.add(attrs)
		case len(f.reader.own.Attributes) > 0 && !isAIKey(name):
			for key, value := range attrs.All() {
				if m, ok := f.reader.keys[key]; ok && m.dialect == 0 {
					f.offer(m, value)
				}
			}
		case role == roleModel:
		case name == eventTool && role == roleTool, name == "gen_ai.user.message" && role != roleTool:
			// On a tool's span, the "tool message" holds the arguments.
			if content, ok := attrs.Get("content"); ok {
				f.offer(meaning{field: fieldInput, rank: rankEvent}, content)
			}
		case name == eventChoice:
			if message, ok := attrs.Get("message"); ok {
				f.offer(meaning{field: fieldOutput, rank: rankEvent}, message)
			}
		}
	}
}
