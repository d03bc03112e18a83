// Package story lets a test tell a run in a few lines, and get it as the spans that an agent would send.
package story

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/dialect"
	"github.com/culprit/culprit/internal/run"
)

// Story is a run in the making, in the current GenAI conventions.
type Story struct {
	traces         ptrace.Traces
	root, last     ptrace.Span
	spans          ptrace.SpanSlice
	now            time.Time
	system         string
	history, tools []string
	// The last model call, the parts of its reply, and that reply's place in the history.
	caller   ptrace.Span
	parts    []string
	replyAt  int
	rootless bool
}

// New begins a run with the user's words.
func New(question string) *Story {
	s := &Story{traces: ptrace.NewTraces(), now: time.Date(2026, time.March, 9, 9, 0, 0, 0, time.UTC)}
	resource := s.traces.ResourceSpans().AppendEmpty()
	resource.Resource().Attributes().PutStr("service.name", "shop")
	s.spans = resource.ScopeSpans().AppendEmpty().Spans()
	s.root = s.spans.AppendEmpty()
	s.root.SetName("invoke_agent clerk")
	s.root.SetTraceID(pcommon.TraceID{15: 1})
	s.root.SetSpanID(pcommon.SpanID{7: 1})
	s.root.SetStartTimestamp(pcommon.NewTimestampFromTime(s.now))
	s.last = s.root
	return s.With("gen_ai.operation.name", "invoke_agent").With("gen_ai.agent.name", "clerk").User(question)
}

// Turn makes the run the nth turn of a conversation, in a trace of its own. Call it first.
func (s *Story) Turn(n int) *Story {
	s.now = s.now.Add(time.Duration(n) * time.Minute)
	s.root.SetTraceID(pcommon.TraceID{14: byte(n >> 8), 15: byte(n)})
	s.root.SetStartTimestamp(pcommon.NewTimestampFromTime(s.now))
	return s.With("gen_ai.conversation.id", "chat-1")
}

// System sets the instructions of the model calls that follow.
func (s *Story) System(instructions string) *Story {
	s.system = instructions
	return s
}

// Offer adds a tool, with the JSON Schema of its arguments, to those that the model is offered.
func (s *Story) Offer(tool, schema string) *Story {
	s.tools = append(s.tools, fmt.Sprintf(`{"type":"function","name":%s,"parameters":%s}`, quote(tool), schema))
	return s
}

// User adds the user's words to what the next model call reads.
func (s *Story) User(words string) *Story {
	s.history = append(s.history, message("user", textPart(words)))
	return s
}

// Say adds a model call that replies with text.
func (s *Story) Say(words string) *Story { return s.model(textPart(words), "stop") }

// Ask adds a model call that asks for a tool, and nothing else.
func (s *Story) Ask(tool, arguments string) *Story {
	return s.model(callPart(s.callID(), tool, arguments), "tool_call")
}

// Call adds a model call that asks for a tool, and the tool's span.
func (s *Story) Call(tool, arguments, result string) *Story {
	id := s.callID()
	return s.Ask(tool, arguments).execute(id, tool, arguments, result)
}

// Also is Call for a tool that the last model call asked for too.
func (s *Story) Also(tool, arguments, result string) *Story {
	id := s.callID()
	s.parts = append(s.parts, callPart(id, tool, arguments))
	s.history[s.replyAt] = message("assistant", strings.Join(s.parts, ","))
	s.caller.Attributes().PutStr("gen_ai.output.messages", "["+s.history[s.replyAt]+"]")
	return s.execute(id, tool, arguments, result)
}

func (s *Story) execute(id, tool, arguments, result string) *Story {
	s.history = append(s.history, message("tool", fmt.Sprintf(`{"type":"tool_call_response","id":%q,"response":%s}`, id, quote(result))))
	return s.Span("execute_tool", tool).With("gen_ai.tool.name", tool).With("gen_ai.tool.call.id", id).
		With("gen_ai.tool.call.arguments", arguments).With("gen_ai.tool.call.result", result)
}

// Throw is Call for a tool that throws.
func (s *Story) Throw(tool, arguments, failure string) *Story {
	s.Call(tool, arguments, failure).last.Attributes().Remove("gen_ai.tool.call.result")
	return s.Fails(failure)
}

// Retrieve adds a retrieval, with its documents as a JSON list.
func (s *Story) Retrieve(query, documents string) *Story {
	return s.Span("retrieval", "index").With("gen_ai.retrieval.query.text", query).With("gen_ai.retrieval.documents", documents)
}

// Span adds a span of the given operation, with no content.
func (s *Story) Span(operation, subject string) *Story {
	s.last = s.spans.AppendEmpty()
	s.last.SetName(operation + " " + subject)
	s.last.SetTraceID(s.root.TraceID())
	s.last.SetSpanID(pcommon.SpanID(binary.BigEndian.AppendUint64(nil, uint64(s.spans.Len()))))
	s.last.SetParentSpanID(s.root.SpanID())
	s.last.SetStartTimestamp(pcommon.NewTimestampFromTime(s.now))
	s.last.SetEndTimestamp(pcommon.NewTimestampFromTime(s.Wait(10 * time.Millisecond).now))
	return s.With("gen_ai.operation.name", operation)
}

// With sets an attribute of the last span.
func (s *Story) With(key string, value any) *Story {
	_ = s.last.Attributes().PutEmpty(key).FromRaw(value) // Only a type that OTLP lacks can fail.
	return s
}

// Fails marks the last span as an error.
func (s *Story) Fails(failure string) *Story {
	s.last.Status().SetCode(ptrace.StatusCodeError)
	s.last.Status().SetMessage(failure)
	return s
}

// Crashes marks the run's own span as an error.
func (s *Story) Crashes(failure string) *Story {
	s.last = s.root
	return s.Fails(failure)
}

// Judged adds the user's own outcome, such as "pass" or "fail".
func (s *Story) Judged(label string) *Story {
	event := s.root.Events().AppendEmpty()
	event.SetName("gen_ai.evaluation.result")
	event.Attributes().PutStr("gen_ai.evaluation.name", "task_success")
	event.Attributes().PutStr("gen_ai.evaluation.score.label", label)
	return s
}

// Wait lets time pass.
func (s *Story) Wait(d time.Duration) *Story {
	s.now = s.now.Add(d)
	return s
}

// Rootless leaves the run's own span out, as when it never ends.
func (s *Story) Rootless() *Story {
	s.rootless = true
	return s
}

// Traces returns the spans, the run's own first.
func (s *Story) Traces() ptrace.Traces {
	s.root.SetEndTimestamp(pcommon.NewTimestampFromTime(s.now))
	traces := ptrace.NewTraces()
	s.traces.CopyTo(traces)
	traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans().RemoveIf(func(span ptrace.Span) bool {
		return s.rootless && span.SpanID() == s.root.SpanID()
	})
	return traces
}

var reader = dialect.NewReader(dialect.Options{})

// Run returns the run as it is read from those spans.
func (s *Story) Run() *run.Run {
	trace := reader.NewTrace(s.root.TraceID())
	for span := range dialect.Spans(s.Traces()) {
		trace.AddSpan(span)
	}
	return trace.Run()
}

func (s *Story) model(part, finish string) *Story {
	s.Span("chat", "scripted").With("gen_ai.request.model", "scripted").With("gen_ai.response.finish_reasons", []any{finish}).
		With("gen_ai.usage.input_tokens", 100).With("gen_ai.input.messages", list(s.history)).
		With("gen_ai.output.messages", "["+message("assistant", part)+"]")
	if s.system != "" {
		s.With("gen_ai.system_instructions", "["+textPart(s.system)+"]")
	}
	if s.tools != nil {
		s.With("gen_ai.tool.definitions", list(s.tools))
	}
	s.caller, s.parts, s.replyAt = s.last, []string{part}, len(s.history)
	s.history = append(s.history, message("assistant", part))
	return s
}

func (s *Story) callID() string { return fmt.Sprint("call_", s.spans.Len()) }

func message(role, part string) string { return fmt.Sprintf(`{"role":%q,"parts":[%s]}`, role, part) }

func callPart(id, tool, arguments string) string {
	return fmt.Sprintf(`{"type":"tool_call","id":%q,"name":%s,"arguments":%s}`, id, quote(tool), quote(arguments))
}

func textPart(words string) string { return `{"type":"text","content":` + quote(words) + `}` }

func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }

func quote(s string) string {
	quoted, _ := json.Marshal(s) // A string always can be.
	return string(quoted)
}
