package dialect_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/run"
)

// One exchange, in OpenAI's shape and in that of the GenAI conventions.
const (
	port     = `{"port":"Oban"}`
	calls    = `[{"id":"c1","type":"function","function":{"name":"tide","arguments":"{\"port\":\"Oban\"}"}}]`
	question = `{"role":"user","content":"High tide?"}`
	asks     = `{"role":"assistant","tool_calls":` + calls + `}`
	result   = `{"role":"tool","tool_call_id":"c1","content":"06:12"}`
	answer   = `{"role":"assistant","content":"At 06:12."}`
	first    = `[` + question + `]`
	second   = `[` + question + `,` + asks + `,` + result + `]`

	callPart    = `{"type":"tool_call","id":"c1","name":"tide","arguments":` + port + `}`
	partsFirst  = `[{"role":"user","parts":[{"type":"text","content":"High tide?"}]}]`
	partsAsks   = `[{"role":"assistant","parts":[` + callPart + `]}]`
	partsResult = `[{"role":"tool","parts":[{"type":"tool_call_response","id":"c1","response":[{"text":"06:12"}]}]}]`
	partsAnswer = `[{"role":"assistant","parts":[{"type":"text","content":"At 06:12."}]}]`

	operation = "gen_ai.operation.name"
	input     = "gen_ai.input.messages"
	output    = "gen_ai.output.messages"
	details   = "gen_ai.client.inference.operation.details"
)

var exchange = []string{"user turn High tide?", "model call", "tool call tide " + port + " 06:12", "model call At 06:12."}

// teller writes the exchange in one dialect. With no tool, the tool call is known from messages alone.
type teller struct {
	name  string
	model func(parent span, in, out string)
	tool  func(parent span)
	parts bool
}

func (d teller) tell() *recording {
	app := root("handle", nil)
	if d.parts {
		d.model(app, partsFirst, partsAsks)
	} else {
		d.model(app, first, asks)
	}
	if d.tool != nil {
		d.tool(app)
	}
	if d.parts {
		d.model(app, "["+strings.Trim(partsFirst, "[]")+","+strings.Trim(partsAsks, "[]")+","+strings.Trim(partsResult, "[]")+"]", partsAnswer)
	} else {
		d.model(app, second, answer)
	}
	return app.recording
}

func (d teller) check(t *testing.T, runs []*run.Run) {
	t.Helper()
	want := slices.Clone(exchange)
	if d.tool == nil {
		want[2] += " (no span)"
	}
	require.Len(t, runs, 1)
	assert.Equal(t, want, tell(runs[0]))
	assert.Equal(t, "At 06:12.", runs[0].Answer.String())
}

func chat(parent span, in, out string) {
	parent.child("chat", attrs{operation: "chat", input: in, output: out})
}

func eachMessage(list string, send func(event string, message any, raw string)) {
	raws := map[string]string{"user": question, "assistant": asks, "tool": result}
	for _, message := range structured(list).([]any) {
		role := message.(attrs)["role"].(string)
		send("gen_ai."+role+".message", message, raws[role])
	}
}

// These are the dialects of which there is no capture.
func TestDialects(t *testing.T) {
	for _, d := range []teller{
		{name: "structured values", parts: true, model: func(p span, in, out string) {
			p.child("chat", attrs{operation: "chat", input: structured(in), output: structured(out)})
		}, tool: func(p span) {
			p.child("execute_tool tide", attrs{operation: "execute_tool", "gen_ai.tool.call.arguments": structured(port), "gen_ai.tool.call.result": "06:12"})
		}},
		{name: "details in one log record", parts: true, model: func(p span, in, out string) {
			p.child("chat", attrs{operation: "chat"}).log(details, attrs{input: structured(in), output: structured(out)}, nil)
		}},
		{name: "details in two log records' bodies", parts: true, model: func(p span, in, out string) {
			p.child("chat", attrs{operation: "chat"}).log(details, nil, attrs{output: out}).log("", attrs{"event.name": details}, attrs{input: in})
		}},
		{name: "Strands with the latest conventions", parts: true, model: func(p span, in, out string) {
			p.child("chat", attrs{operation: "chat"}).event(details, attrs{input: in}).event(details, attrs{output: out})
		}, tool: func(p span) {
			p.child("execute_tool tide", attrs{operation: "execute_tool", "gen_ai.tool.name": "tide"}).
				event(details, attrs{input: `[{"role":"tool","parts":[` + callPart + `]}]`}).event(details, attrs{output: partsResult})
		}},
		{name: "gen_ai.content events", model: func(p span, in, out string) {
			p.child("completion", attrs{"gen_ai.system": "openai", "gen_ai.request.model": "m"}).
				event("gen_ai.content.prompt", attrs{"gen_ai.prompt": in}).event("gen_ai.content.completion", attrs{"gen_ai.completion": "[" + out + "]"})
		}},
		{name: "log bodies as JSON text", model: func(p span, in, out string) {
			s := p.child("chat.completions m", attrs{operation: "chat.completions"})
			eachMessage(in, func(event string, _ any, raw string) { s.log(event, nil, raw) })
			s.log("gen_ai.choice", nil, `{"message":`+out+`}`)
		}},
		{name: "event bodies as JSON text", model: func(p span, in, out string) {
			s := p.child("chat", attrs{operation: "chat"})
			eachMessage(in, func(event string, _ any, raw string) { s.event(event, attrs{"gen_ai.event.content": raw}) })
			s.event("gen_ai.choice", attrs{"gen_ai.event.content": `{"index":0,"message":` + out + `}`})
		}},
		{name: "several choices in log records", model: func(p span, in, out string) {
			p.child("chat", attrs{operation: "chat", input: in}).
				log("gen_ai.choice", nil, attrs{"index": 1, "message": attrs{"content": "unused"}}).
				log("gen_ai.choice", nil, attrs{"index": 0, "message": structured(out)})
		}},
		{name: "older Pydantic AI", model: func(p span, in, out string) {
			events := strings.TrimSuffix(strings.Replace(in, "tool_call_id", "id", 1), "]") + `,{"index":0,"message":` + out + `,"event.name":"gen_ai.choice"}]`
			p.child("chat m", attrs{operation: "chat", "events": events})
		}, tool: func(p span) {
			p.child("running tool", attrs{"gen_ai.tool.name": "tide", "gen_ai.tool.call.id": "c1", "tool_arguments": port, "tool_response": "06:12"})
		}},
		{name: "MLflow", model: func(p span, in, out string) {
			p.child("Completions", attrs{
				"mlflow.spanType": `"CHAT_MODEL"`, "mlflow.spanInputs": `{"messages":` + in + `}`, "mlflow.spanOutputs": `{"choices":[{"message":` + out + `}]}`,
			})
		}, tool: func(p span) {
			p.child("tide", attrs{"mlflow.spanType": `"TOOL"`, "mlflow.spanInputs": port, "mlflow.spanOutputs": `"06:12"`})
		}},
		{name: "MCP client and server", model: chat, tool: func(p span) {
			p.child("tools/list", attrs{"mcp.method.name": "tools/list"})
			call := attrs{"mcp.method.name": "tools/call", "gen_ai.tool.name": "tide"}
			client := p.child("tools/call tide", call)
			server := client.child("tools/call tide", call)
			server.SetFlags(0x300)
			client.until(server)
		}},
		{name: "normalised OpenLLMetry, originals removed", model: func(p span, in, out string) {
			task := p.child("step.task", attrs{operation: "invoke_agent", "gen_ai.agent.name": "step", input: `{"args":[],"kwargs":{}}`, output: `{"done":false}`})
			chat(task, in, out)
		}, tool: func(p span) {
			p.child("tide.tool", attrs{operation: "execute_tool", "gen_ai.agent.name": "tide", input: `{"args":[],"kwargs":` + port + `}`, output: `"06:12"`})
		}},
		{name: "normalised OpenInference, originals kept", model: func(p span, in, out string) {
			p.child("llm", attrs{operation: "chat", "openinference.span.kind": "LLM", input: in, "input.value": in, "output.value": out})
		}, tool: func(p span) {
			p.child("t", attrs{operation: "execute_tool", "openinference.span.kind": "TOOL", "gen_ai.tool.name": "tide", "tool.name": "tide", "input.value": port})
		}},
		{name: "Langfuse beside blank keys", model: func(p span, in, out string) {
			p.child("agent", attrs{operation: "invoke_agent", "langfuse.observation.type": "generation"})
			p.child("call_llm", attrs{
				"gcp.vertex.agent.llm_request": "{}", output: "", "langfuse.observation.input": in, "langfuse.observation.output": out,
			})
		}},
		{name: "LangSmith with a prompt template", model: func(p span, in, out string) {
			p.child("template", attrs{operation: "chat", "langsmith.span.kind": "prompt", "gen_ai.completion": in})
			p.child("llm", attrs{operation: "chat", "langsmith.span.kind": "llm", "gen_ai.prompt": in, "gen_ai.completion": out})
		}},
		{name: "Genkit", model: func(p span, in, out string) {
			p.child("m", attrs{"genkit:metadata:subtype": "model", "genkit:input": `{"messages":` + in + `}`, "genkit:output": `{"message":` + out + `}`})
		}, tool: func(p span) {
			p.child("t", attrs{"genkit:metadata:subtype": "tool", "genkit:name": "tide", "genkit:input": port, "genkit:output": `"06:12"`})
		}},
		{name: "Spring AI", model: chat, tool: func(p span) {
			p.child("t", attrs{operation: "framework", "spring.ai.kind": "tool_call", "spring.ai.tool.definition.name": "tide", "spring.ai.tool.call.arguments": port})
		}},
	} {
		t.Run(d.name, func(t *testing.T) { d.check(t, d.tell().runs(reader)) })
	}
}

func TestRetrievalAndMemory(t *testing.T) {
	app := root("handle", nil)
	app.child("retrieval", attrs{
		operation: "retrieval", "gen_ai.data_source.id": "almanac", "gen_ai.retrieval.query.text": "tides",
		"gen_ai.retrieval.documents": structured(`[{"id":"d1","score":0.5}]`),
	})
	app.child("upsert", attrs{operation: "upsert_memory", "gen_ai.memory.store.id": "notes", "gen_ai.memory.records": `["lives in Oban"]`})
	app.child("search", attrs{operation: "search_memory", "gen_ai.memory.store.id": "notes", "gen_ai.memory.query.text": "home", "gen_ai.memory.records": `[]`})
	r := app.recording.run(t)
	assert.Equal(t, []string{"retrieval almanac tides", `memory write notes ["lives in Oban"]`, "memory read notes home []"}, tell(r))
	assert.Equal(t, []run.Document{{ID: "d1", Score: 0.5, Scored: true}}, r.Steps[0].Documents)
}

func TestOutcomesAndErrorsInLogRecords(t *testing.T) {
	app := root("handle", nil).log("gen_ai.evaluation.result", attrs{"gen_ai.evaluation.name": "solved", "gen_ai.evaluation.score.label": "Fail"}, nil)
	app.child("chat", attrs{operation: "chat"}).log("gen_ai.client.operation.exception", attrs{"exception.message": "overloaded"}, nil)
	r := app.recording.run(t)
	assert.Equal(t, []string{"model call !overloaded"}, tell(r))
	assert.Equal(t, []run.Signal{{Failed: true, Name: "solved", SpanID: run.SpanID(app.SpanID())}}, r.Signals)
}

func TestCountsCanBeStrings(t *testing.T) {
	model := root("chat", attrs{operation: "chat", "gen_ai.usage.input_tokens": "120", "gen_ai.request.max_tokens": "50"}).recording.run(t).Steps[0]
	assert.Equal(t, []int{120, 50}, []int{model.InputTokens, model.MaxTokens})
}

func TestHintsNameTheInstrumentation(t *testing.T) {
	for setup, want := range map[string]string{
		"dialects/google-adk": "ADK_CAPTURE", "dialects/langgraph-openinference": "OPENINFERENCE_HIDE", "dialects/openai-langsmith": "LANGSMITH_HIDE",
		"dialects/openai-openllmetry": "TRACELOOP_TRACE_CONTENT", "dialects/openai-otel-logs": "GENAI_CAPTURE_MESSAGE_CONTENT",
		"dialects/vercel-ai5": "recordInputs", "dialects/strands": "gen_ai_tool_definitions", "python/pydantic-ai": "include_content",
		"python/litellm-otel": "turn_off_message_logging", "python/semantic-kernel": "DIAGNOSTICS_SENSITIVE", "python/openlit-openai": "openlit.init",
	} {
		hints := captured(t, setup+"/healthy").run(t).Hints
		require.Len(t, hints, 1, setup)
		assert.Contains(t, hints[0], want)
	}
	assert.Contains(t, root("llm", attrs{"app.model": "m", "app.messages": first}).recording.run(t).Hints[0], "under keys")
}
