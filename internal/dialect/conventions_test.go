package dialect_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

func TestTheProvidersOwnToolsAreNoPartOfTheAnswerAndMayBeItsSource(t *testing.T) {
	const words = "At 06:12, for berth BK-20931."
	for part, want := range map[string]verdict.Outcome{
		`{"type":"server_tool_call","name":"web_search","server_tool_call":{}}`:      verdict.OutcomeOK,
		`{"type":"file_search_call","queries":["berths"],"results":null}`:            verdict.OutcomeOK,
		`{"type":"server_tool_use","name":"web_fetch","input":{"url":"tides.test"}}`: verdict.OutcomeOK,
		`{"type":"image_generation_call","result":"aGlnaA=="}`:                       verdict.OutcomeSuspect,
	} {
		agent := root("invoke_agent desk", attrs{operation: "invoke_agent"})
		chat(agent, first, asks)
		chat(agent, second, `[{"role":"assistant","parts":[`+part+`,{"type":"text","content":"`+words+`"}]}]`)
		r := agent.recording.run(t)
		assert.Equal(t, words, r.Answer.String(), part)
		assert.Equal(t, want, judge(r).Outcome, part)
	}
}

func TestAShellCallOfTheResponsesAPIIsAToolCall(t *testing.T) {
	app := root("handle", nil)
	chat(app, first, `{"output":[{"type":"shell_call","call_id":"c1","action":{"commands":["tide"]}}]}`)
	chat(app, `[{"type":"shell_call_output","call_id":"c1","output":[{"stdout":"06:12"}]}]`, answer)
	assert.Equal(t, `tool call shell {"commands":["tide"]} [{"stdout":"06:12"}] (no span)`, tell(app.recording.run(t))[2])
}

func TestMessagesThatAreKeyedByTheirRole(t *testing.T) {
	app := root("handle", nil)
	chat(app, `[{"human":"High tide?"}]`, `{"ai":`+callPart+`}`)
	chat(app, `[{"human":"High tide?"},{"ai":""},{"tool":"06:12"}]`, `{"ai":"At 06:12."}`)
	teller{}.check(t, app.recording.runs(reader))
}

func TestAReplyBesideEmptyFields(t *testing.T) {
	app := root("handle", nil)
	chat(app, first, `{"files":[],"text":"At 06:12.","warnings":null}`)
	assert.Equal(t, "At 06:12.", app.recording.run(t).Answer.String())
}

func TestARunNamesTheResponsesAtItsEnds(t *testing.T) {
	const previous, id = "gen_ai.request.previous_response.id", "gen_ai.response.id"
	for name, c := range map[string]struct {
		first                  attrs
		previous, conversation string
	}{
		"a first turn":   {first: attrs{input: first}},
		"an attribute":   {first: attrs{input: first, previous: "resp_0"}, previous: "resp_0"},
		"a request":      {first: attrs{input: `{"previous_response_id":"resp_0","input":"High tide?"}`}, previous: "resp_0"},
		"a session":      {first: attrs{input: first, "gen_ai.conversation.id": "resp_0"}, previous: "resp_0"},
		"a conversation": {first: attrs{input: `{"conversation":{"id":"conv_7"},"input":"High tide?"}`}, conversation: "conv_7"},
	} {
		app := root("handle", nil)
		c.first[operation], c.first[output], c.first[id] = "chat", asks, "resp_1"
		app.child("chat", c.first)
		app.child("chat", attrs{operation: "chat", previous: "resp_1", output: `{"id":"resp_2","output":[` + answer + `]}`})
		r := app.recording.run(t)
		assert.Equal(t, []string{c.previous, "resp_2", c.conversation}, []string{r.Previous, r.Response, r.Conversation}, name)
		assert.Equal(t, name != "a first turn", r.LacksHistory(), name)
	}
}

func TestAnMCPSessionIsNoConversation(t *testing.T) {
	app := root("handle", nil)
	app.child("tools/call tide", attrs{"mcp.method.name": "tools/call", "gen_ai.tool.name": "tide", "mcp.session.id": "shared", "error.type": "tool_error"})
	r := app.recording.run(t)
	assert.Empty(t, r.Conversation)
	require.NotNil(t, r.Steps[0].Error)
	assert.Equal(t, "tool_error", r.Steps[0].Error.Type)
}

func TestAnEvaluatorThatBrokeSaysNothingOfTheRun(t *testing.T) {
	agent := root("invoke_agent desk", attrs{operation: "invoke_agent"})
	agent.event("gen_ai.evaluation.result", attrs{"gen_ai.evaluation.score.label": "error", "gen_ai.evaluation.score.value": 0, "error.type": "timeout"})
	r := agent.recording.run(t)
	assert.Empty(t, r.Signals)
	assert.Empty(t, r.Scores)
}

func TestOpenInferenceEvaluations(t *testing.T) {
	const key = "trace.evaluations.0.evaluation."
	agent := root("desk", attrs{"openinference.span.kind": "AGENT", key + "name": "solved", key + "label": "incorrect", key + "score": 0.25})
	r := agent.recording.run(t)
	assert.Equal(t, []run.Signal{{Failed: true, Name: "solved", SpanID: run.SpanID(agent.SpanID())}}, r.Signals)
	assert.Equal(t, map[string]float64{"solved": 0.25}, r.Scores)
}

func TestAResultThatIndexedKeysLeaveOutIsNotEmpty(t *testing.T) {
	const printed = `{"messages":["Message(_role=<Role.USER: 'user'>, _content=[Text(text='High tide?')])",` +
		`"Message(_role='tool', _content=[Result(result='06:12', origin=Call(tool_name='tide', id='c1'), error=False)])"]}`
	for whole, want := range map[any]*string{printed: new("06:12"), nil: nil} {
		app := root("handle", nil)
		chat(app, first, asks)
		app.child("chat", attrs{
			operation: "chat", "input.value": whole, "output.value": `{"replies":["Message(_role='assistant', _content=[Text(text='At 06:12.')])"]}`,
			"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": "High tide?", "gen_ai.prompt.1.role": "tool",
		})
		r := app.recording.run(t)
		assert.Equal(t, "At 06:12.", r.Answer.String())
		if tool := r.Last(run.ToolCall); assert.False(t, tool.Unanswered) && assert.Equal(t, want == nil, tool.Output == nil) && want != nil {
			assert.Equal(t, *want, tool.Output.Value)
		}
	}
}

func TestAnErrorInThePlaceOfAReplyIsNoAnswer(t *testing.T) {
	agent := root("invoke_agent", attrs{operation: "invoke_agent", "output.value": "AgentError: overloaded"}).fails("overloaded")
	agent.child("chat", attrs{operation: "chat", input: first, "output.value": "ModelError: overloaded"}).fails("overloaded")
	r := agent.recording.run(t)
	assert.Nil(t, r.Answer)
	assert.Empty(t, r.Agent)
}

func TestAnErrorsCauseIsTakenFromTheOutputThatSpellsItOut(t *testing.T) {
	const told = "Tool Error\n  ValueError: 'Friday' does not match format '%Y-%m-%d'"
	tool := root("tide", attrs{operation: "execute_tool", "output.value": told}).fails("Tool Error")
	assert.Equal(t, told, tool.recording.run(t).Steps[0].Error.Message.String())
}
