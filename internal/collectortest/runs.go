package collectortest

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// Span is a span with its resource and scope.
type Span struct {
	Resource ptrace.ResourceSpans
	Scope    ptrace.ScopeSpans
	ptrace.Span
}

// Spans lists the spans of batches, in order. They still belong to their batches.
func Spans(batches ...ptrace.Traces) (spans []Span) {
	for _, traces := range batches {
		for _, resource := range traces.ResourceSpans().All() {
			for _, scope := range resource.ScopeSpans().All() {
				for _, span := range scope.Spans().All() {
					spans = append(spans, Span{resource, scope, span})
				}
			}
		}
	}
	return spans
}

// Batch copies spans into a new batch. Neighbours that shared a resource and a scope still do.
func Batch(spans ...Span) ptrace.Traces {
	traces := ptrace.NewTraces()
	var scope ptrace.ScopeSpans
	for i, span := range spans {
		if i == 0 || span.Scope != spans[i-1].Scope {
			scope = appendScope(traces, span.Resource, span.Scope)
		}
		span.CopyTo(scope.Spans().AppendEmpty())
	}
	return traces
}

// Interleave orders the spans of runs as if so many of the runs were under way at any time.
func Interleave(runs [][]Span, atOnce int) (spans []Span) {
	var active [][]Span
	for len(runs) > 0 || len(active) > 0 {
		n := min(atOnce-len(active), len(runs))
		active, runs = append(active, runs[:n]...), runs[n:]
		unfinished := active[:0]
		for _, run := range active {
			if spans = append(spans, run[0]); len(run) > 1 {
				unfinished = append(unfinished, run[1:])
			}
		}
		active = unfinished
	}
	return spans
}

func appendScope(to ptrace.Traces, resource ptrace.ResourceSpans, scope ptrace.ScopeSpans) ptrace.ScopeSpans {
	resourceCopy := to.ResourceSpans().AppendEmpty()
	resource.Resource().CopyTo(resourceCopy.Resource())
	resourceCopy.SetSchemaUrl(resource.SchemaUrl())
	scopeCopy := resourceCopy.ScopeSpans().AppendEmpty()
	scope.Scope().CopyTo(scopeCopy.Scope())
	scopeCopy.SetSchemaUrl(scope.SchemaUrl())
	return scopeCopy
}

// TraceID is the id of the made-up trace with this number.
func TraceID(number int) (id pcommon.TraceID) {
	id[0] = 0xc1
	binary.BigEndian.PutUint64(id[8:], uint64(number))
	return id
}

// SpanID is the id of the span with this number in a made-up trace. The root is 1.
func SpanID(number int) (id pcommon.SpanID) {
	binary.BigEndian.PutUint64(id[:], uint64(number))
	return id
}

// made builds one made-up trace. Later numbers start later.
type made struct {
	number   int
	resource ptrace.ResourceSpans
	scope    ptrace.ScopeSpans
	spans    []Span
}

func newMade(number int, service string) *made {
	m := &made{number: number, resource: ptrace.NewResourceSpans(), scope: ptrace.NewScopeSpans()}
	m.resource.Resource().Attributes().PutStr("service.name", service)
	m.resource.SetSchemaUrl("https://opentelemetry.io/schemas/1.37.0")
	m.scope.Scope().SetName("collectortest")
	return m
}

// add appends a span. Attributes are keys and values in turn.
func (m *made) add(id int, name string, attributes ...string) ptrace.Span {
	span := ptrace.NewSpan()
	span.SetTraceID(TraceID(m.number))
	span.SetSpanID(SpanID(id))
	span.SetName(name)
	began := time.Date(2026, 11, 2, 9, 0, 0, 0, time.UTC).Add(time.Duration(m.number) * time.Minute)
	start, end := began, began.Add(time.Duration(len(m.spans)+2)*time.Second)
	if id != 1 {
		span.SetParentSpanID(SpanID(1))
		start = began.Add(time.Duration(id-1) * time.Second)
		end = start.Add(time.Second / 2)
	}
	span.SetStartTimestamp(pcommon.NewTimestampFromTime(start))
	span.SetEndTimestamp(pcommon.NewTimestampFromTime(end))
	for i := 0; i < len(attributes); i += 2 {
		span.Attributes().PutStr(attributes[i], attributes[i+1])
	}
	m.spans = append(m.spans, Span{m.resource, m.scope, span})
	return span
}

// AgentRun makes up a healthy run, in the order of sending: a model call, a tool call, a model call, and the root.
func AgentRun(number int) []Span {
	const (
		question = `{"role":"user","parts":[{"type":"text","content":"Where is order A-1042?"}]}`
		call     = `{"role":"assistant","parts":[{"type":"tool_call","id":"c1","name":"find_order","arguments":{"id":"A-1042"}}]}`
		status   = `{"id":"A-1042","status":"shipped"}`
		result   = `{"role":"tool","parts":[{"type":"tool_call_response","id":"c1","response":` + status + `}]}`
		answer   = `{"role":"assistant","parts":[{"type":"text","content":"Order A-1042 has shipped."}],"finish_reason":"stop"}`

		operation, input, output = "gen_ai.operation.name", "gen_ai.input.messages", "gen_ai.output.messages"
	)
	m := newMade(number, "shop")
	m.add(2, "chat small", operation, "chat", "gen_ai.request.model", "small", input, "["+question+"]", output, "["+call+"]")
	m.add(3, "execute_tool find_order", operation, "execute_tool", "gen_ai.tool.name", "find_order", "gen_ai.tool.call.id", "c1",
		"gen_ai.tool.call.arguments", `{"id":"A-1042"}`, "gen_ai.tool.call.result", status)
	m.add(4, "chat small", operation, "chat", "gen_ai.request.model", "small",
		input, fmt.Sprintf("[%s,%s,%s]", question, call, result), output, "["+answer+"]")
	m.add(1, "invoke_agent clerk", operation, "invoke_agent", "gen_ai.agent.name", "clerk")
	return m.spans
}

// FailedRun is AgentRun with an evaluation on its root that says it failed.
func FailedRun(number int) []Span {
	spans := AgentRun(number)
	addFailure(spans[len(spans)-1].Span)
	return spans
}

// LateFailure is a span that is no agent's, with an evaluation that says that AgentRun(number) failed.
func LateFailure(number int) Span {
	m := newMade(number, "grader")
	addFailure(m.add(99, "grade"))
	return m.spans[0]
}

func addFailure(span ptrace.Span) {
	event := span.Events().AppendEmpty()
	event.SetName("gen_ai.evaluation.result")
	event.Attributes().PutStr("gen_ai.evaluation.name", "task")
	event.Attributes().PutStr("gen_ai.evaluation.score.label", "fail")
}

// ToolStep is one more step of AgentRun(number), whose result is about size bytes that do not compress.
func ToolStep(number, id, size int) Span {
	var seed [32]byte
	binary.BigEndian.PutUint64(seed[:], uint64(number))
	binary.BigEndian.PutUint64(seed[8:], uint64(id))
	noise := make([]byte, size*3/4)
	_, _ = rand.NewChaCha8(seed).Read(noise) // It never fails.
	m := newMade(number, "shop")
	m.add(id, "execute_tool download", "gen_ai.operation.name", "execute_tool", "gen_ai.tool.name", "download",
		"gen_ai.tool.call.arguments", fmt.Sprintf(`{"page":%d}`, id), "gen_ai.tool.call.result", base64.StdEncoding.EncodeToString(noise))
	return m.spans[0]
}

// PlainTrace makes up a trace with no agent step, of size spans with the root last.
func PlainTrace(number, size int) []Span {
	m := newMade(number, "storefront")
	for id := 2; id <= size; id++ {
		m.add(id, "SELECT orders", "db.system.name", "postgresql", "db.query.text", "SELECT * FROM orders WHERE id = $1", "server.address", "db")
	}
	m.add(1, "GET /orders/{id}", "http.request.method", "GET", "http.route", "/orders/{id}", "url.path", fmt.Sprint("/orders/", number))
	return m.spans
}
