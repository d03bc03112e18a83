package dialect_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/dialect"
)

func TestUnknownFrameworks(t *testing.T) {
	for _, d := range []teller{
		{name: "dotted keys", model: func(p span, in, out string) {
			p.child("think", attrs{"acme.model": "m", "acme.request.messages": in, "acme.response": out, "acme.usage.input": "12"})
		}, tool: func(p span) {
			p.child("act", attrs{"acme.tool.name": "tide", "acme.tool.args": port, "acme.tool.result": "06:12"})
		}},
		{name: "camel case and a kind", model: func(p span, in, out string) {
			p.child("step", attrs{"spanType": "LLM", "inputMessages": structured(in), "outputMessages": out})
		}, tool: func(p span) { p.child("tide", attrs{"spanType": "TOOL", "input": port, "output": "06:12"}) }},
		{name: "roles in the keys", model: func(p span, in, out string) {
			p.child("x", attrs{"acme.step.llm.input": `{"messages":` + in + `}`, "acme.step.llm.output": `{"replies":[` + out + `]}`})
		}, tool: func(p span) {
			p.child("y", attrs{"acme.tool.name": "tide", "acme.step.tool.input": port, "acme.step.tool.output": "06:12"})
		}},
		{name: "content in events", model: func(p span, in, out string) {
			p.child("llm.call", nil).event("request", attrs{"data": in}).event("response", attrs{"data": out})
		}, tool: func(p span) {
			p.child("tool: tide", nil).event("input", attrs{"value": port}).event("output", attrs{"value": "06:12"})
		}},
		{name: "a span around each model call", model: func(p span, in, out string) {
			around := p.child("turn", attrs{"input": in, "output": `{"role":"assistant","content":"turn over"}`})
			around.until(around.child("ask", attrs{"model": "m", "input": in, "output": out}))
		}},
		{name: "a plain span named after the tool", model: chat, tool: func(p span) { p.child("harbour.tide", nil) }},
	} {
		t.Run(d.name, func(t *testing.T) { d.check(t, d.tell().runs(reader)) })
	}
}

func TestUnknownFrameworksErrorsPlainTextAndRetrieval(t *testing.T) {
	app := root("handle", nil)
	app.child("lookup", attrs{"acme.kind": "retriever", "acme.query": "tides", "acme.documents": `[{"text":"Twice a day"}]`})
	app.child("ask", attrs{"llm.model": "m", "llm.prompt": "High tide?", "llm.response": "Let me see."})
	app.child("act", attrs{"tool.name": "tide", "tool.args": port, "tool.error": "shut"})
	app.child("act", attrs{"tool.name": "moon", "tool.args": port, "tool.is_error": true})
	app.child("act", attrs{"tool.name": "wind", "tool.args": port, "tool.is_error": false, "tool.error": "None"})
	assert.Equal(t, []string{
		"retrieval lookup tides", "user turn High tide?", "model call Let me see.",
		"tool call tide " + port + " !shut", "tool call moon " + port + " !", "tool call wind " + port,
	}, tell(app.recording.run(t)))
}

var ordinary = map[string]attrs{
	"GET /orders":  {"http.request.method": "GET", "url.path": "/orders", "user_agent.name": "curl", "http.response.status_code": 200},
	"POST /chat":   {"http.request.method": "POST", "http.request.body": first, "gen_ai.conversation.id": "c", "gen_ai.request.model": "m"},
	"POST /tools":  {"http.route": "/tools", "tool.name": "drill", "request.params": `{"id":4}`},
	"INSERT chats": {"db.system.name": "postgresql", "db.query.parameter.0": question, "app.input": first, "app.result": "ok", "app.model": "Chat"},
	"send chats":   {"messaging.system": "kafka", "messages": first, "result": "ok"},
	"compile":      {"build.tool": "gradle", "build.args": `{"offline":true}`, "build.result": "success"},
	"lint":         {"tool.name": "eslint", "tool.args": "--fix", "tool.output": "0 problems"},
	"deploy":       {"cicd.pipeline.task.name": "tool", "task.type": "tool", "task.input": `{"env":"prod"}`, "task.result": "success"},
	"agent check":  {"agent.name": "node-exporter", "agent.type": "agent", "check.input": `{"disk":"/"}`, "check.result": "ok"},
	"pool acquire": {"pool.name": "main", "pool.params": `{"size":4}`, "result": "ok"},
	"predict":      {"ml.model": "churn", "ml.input": `{"age":40}`, "ml.output": "0.3"},
	"grant":        {"request": `{"role":"user","id":7}`, "response": `{"ok":true}`},
	"save":         {"code.function.name": "save", "args": `{"tool":"saw"}`, "result": "ok"},
	"notify":       {"queue.messages": []any{"a", "b"}, "device.model": "Pixel", "result": "sent"},
	"ping":         {"mcp.method.name": "ping"},
}

func TestOrdinarySpansAreNoAgents(t *testing.T) {
	for name, attributes := range ordinary {
		app := root("main", nil)
		app.child(name, attributes)
		app.child(name, attributes).fails("broke")
		assert.Equal(t, dialect.Other, reader.Classify(app.recording.spans[1]), name)
		assert.Equal(t, dialect.Notable, reader.Classify(app.recording.spans[2]), name)
		assert.Empty(t, app.recording.runs(reader), name)
	}
}

func TestMapping(t *testing.T) {
	content := map[string][]string{"input": {"x.a"}, "output": {"x.b"}, "model": {"x.engine"}, "tool_name": {"x.verb"}, "kind": {"x.is"}}
	model := func(name string, extra attrs) func(span, string, string) {
		return func(p span, in, out string) {
			s := p.child(name, extra).event("done", attrs{"x.b": out})
			s.Attributes().PutStr("x.a", in)
		}
	}
	for _, c := range []struct {
		teller
		mapping dialect.Mapping
	}{
		{
			teller{name: "kinds", model: model("s", attrs{"x.is": "Ponder"}), tool: func(p span) {
				p.child("noise", attrs{"x.is": "sql"})
				p.child("tide", attrs{"x.is": 7, "x.a": port})
			}},
			dialect.Mapping{Attributes: content, Kinds: map[string][]string{"model": {"ponder"}, "tool": {"7"}}},
		},
		{
			teller{name: "span names", model: model("brain 1", nil), tool: func(p span) {
				p.child("brain idle", attrs{operation: "chat"})
				p.child("hand", attrs{"x.verb": "tide"})
			}},
			dialect.Mapping{Attributes: content, SpanNames: map[string][]string{"model": {"brain *"}, "ignore": {"brain idle"}, "tool": {"hand"}}},
		},
		{
			teller{name: "attributes alone", model: model("s", attrs{"x.engine": "m"}), tool: func(p span) { p.child("s", attrs{"x.verb": "tide"}) }},
			dialect.Mapping{Attributes: content},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.NoError(t, c.mapping.Check())
			c.check(t, c.tell().runs(dialect.NewReader(dialect.Options{Mapping: c.mapping})))
		})
	}
}

func TestAMappedKindKeyLeavesOrdinarySpansAlone(t *testing.T) {
	mapped := dialect.NewReader(dialect.Options{Mapping: dialect.Mapping{Attributes: map[string][]string{"kind": {"span.type"}}}})
	assert.Equal(t, dialect.Other, mapped.Classify(root("main", nil).child("query", attrs{"span.type": "sql"}).recording.spans[1]))
}

func TestMappingCheck(t *testing.T) {
	type lists = map[string][]string
	for want, mapping := range map[string]dialect.Mapping{
		"attributes::prompt is unknown; use one of agent,":                {Attributes: lists{"prompt": {"a"}}},
		"kinds::llm is unknown":                                           {Kinds: lists{"llm": {"a"}}},
		"span_names::tool lists an empty name":                            {SpanNames: lists{"tool": {" "}}},
		`attributes::output lists "a", which attributes::input lists too`: {Attributes: lists{"input": {"a"}, "output": {"a"}}},
	} {
		assert.ErrorContains(t, mapping.Check(), want)
	}
}
