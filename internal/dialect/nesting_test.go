package dialect_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

func tide(parent span) span {
	return parent.child("execute_tool tide", attrs{operation: "execute_tool", "gen_ai.tool.call.arguments": port, "gen_ai.tool.call.result": "06:12"})
}

func TestALoopInOneSpanAnswersAfterItsTools(t *testing.T) {
	app := root("handle", nil)
	loop := app.child("chat", attrs{operation: "chat", input: first, output: answer})
	turn := loop.child("turn", attrs{operation: "model.step"})
	loop.until(tide(turn))
	r := app.recording.run(t)
	assert.Equal(t, exchange, tell(r))
	assert.Equal(t, r.Steps[1].SpanID, r.Steps[3].SpanID)
	assert.Equal(t, "06:12", r.Steps[3].Input.Message.Results[0].Content.String())
}

func TestToolsOfALoopThatRanSideBySideHaveOneCaller(t *testing.T) {
	loop := root("chat", attrs{operation: "chat", input: first, output: answer})
	slow := tide(loop)
	slow.until(tide(loop))
	tide(loop)
	tools := ofKind(loop.recording.run(t), run.ToolCall)
	require.Len(t, tools, 3)
	assert.Equal(t, []int{1, 1, 2}, []int{tools[0].Caller.Ordinal, tools[1].Caller.Ordinal, tools[2].Caller.Ordinal})
}

func TestAToolInsideTheCallThatAskedForItIsNoLoop(t *testing.T) {
	app := root("handle", nil)
	asker := app.child("chat", attrs{operation: "chat", input: first, output: asks})
	asker.until(tide(asker))
	chat(app, second, answer)
	assert.Equal(t, exchange, tell(app.recording.run(t)))
}

func TestACallThatHandsOffIsNoFrameOfTheCallsThatFollow(t *testing.T) {
	assert.Equal(t, run.UserTurn, captured(t, "dialects/google-adk/handoff").run(t).Steps[0].Kind)

	outer := root("chat", attrs{operation: "chat", input: first, output: `{"role":"assistant","tool_calls":[{"name":"clerk","args":{}}]}`})
	chat(outer, first, asks)
	chat(outer, second, answer)
	assert.Len(t, ofKind(outer.recording.run(t), run.ModelCall), 3)
}

func TestASpanThatEachCallOverwritesIsNoCall(t *testing.T) {
	app := root("handle", attrs{operation: "chat", "gen_ai.request.model": "m", input: second, output: answer})
	chat(app, first, asks)
	chat(app, second, answer)
	teller{}.check(t, app.recording.runs(reader))

	// The call that fails has no span of its own, and leaves the reply of the one before.
	app = root("handle", attrs{operation: "chat", "gen_ai.request.model": "m", input: second, output: asks}).fails("overloaded")
	chat(app, first, asks)
	assert.Equal(t, []string{exchange[0], exchange[1], exchange[2] + " (no span)", "model call !overloaded"}, tell(app.recording.run(t)))
}

func TestASpanThatOnlyCountsTokensIsNoCall(t *testing.T) {
	d := teller{model: func(p span, in, out string) {
		chat(p, in, out)
		p.child("bill", attrs{"gen_ai.response.model": "m", "gen_ai.usage.output_tokens": 20})
	}}
	d.check(t, d.tell().runs(reader))
}

func TestHowTheLastCallEnded(t *testing.T) {
	const finish, read, written = "gen_ai.response.finish_reasons", "gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens"
	for name, c := range map[string]struct {
		last   attrs
		failed bool
	}{
		"an empty reply is left out":  {attrs{finish: "stop", read: 90}, true},
		"an empty indexed reply":      {attrs{finish: "stop", "gen_ai.completion.0.content": ""}, true},
		"a reply is not recorded":     {attrs{finish: "stop", read: 90, written: 12}, false},
		"a stream is not recorded":    {attrs{finish: "stop"}, false},
		"a refusal":                   {attrs{finish: "refusal", output: answer}, true},
		"a recitation":                {attrs{finish: "RECITATION"}, true},
		"a malformed call":            {attrs{finish: "MALFORMED_FUNCTION_CALL"}, true},
		"an error in a stream":        {attrs{finish: []any{"error"}}, true},
		"a response that failed":      {attrs{output: `{"object":"response","status":"failed","output":[]}`}, true},
		"a report of a failed status": {attrs{finish: "stop", output: `{"object":"parcel","status":"failed"}`}, false},
	} {
		agent := root("invoke_agent desk", attrs{operation: "invoke_agent"})
		chat(agent, first, asks)
		maps.Copy(c.last, attrs{operation: "chat", input: second})
		last := agent.child("chat", c.last)
		v := judge(agent.recording.run(t))
		if assert.Equal(t, c.failed, v.Outcome == verdict.OutcomeFailed, name) && c.failed {
			assert.Equal(t, last.SpanID().String(), v.Suspects[0].SpanID, name)
		}
	}
}

func TestALoopWhoseMessagesAreInItsResponse(t *testing.T) {
	app := root("handle", nil)
	chat(app, first, `{"candidates":[{"content":`+answer+`}],"automatic_function_calling_history":`+second+`}`)
	teller{}.check(t, app.recording.runs(reader))
}

func TestALoopWhoseToolsAreNotRecordedMayHaveDoneWhatItSays(t *testing.T) {
	for tools, want := range map[string]bool{`[{"name":"tide"}]`: true, `[{"name":"tide","parameters":{"type":"object"}}]`: false} {
		loop := root("generate_content m", attrs{operation: "generate_content", "gen_ai.tool.definitions": tools, input: first, output: answer})
		assert.Equal(t, want, loop.recording.run(t).LacksHistory(), tools)
	}
}

func TestAnErrorEventInAToolsSpanIsNoSecondTool(t *testing.T) {
	for name, want := range map[any]int{nil: 1, "almanac": 2} {
		outer := root("tide", attrs{operation: "execute_tool", "gen_ai.tool.name": "tide"}).fails("no data")
		outer.child("error", attrs{operation: "execute_tool", "gen_ai.tool.name": name}).fails("no data")
		assert.Len(t, outer.recording.run(t).Steps, want)
	}
}

func TestALoopMayHaveItsToolsBesideIt(t *testing.T) {
	callers := func(modelCalls int) (ordinals []int) {
		agent := root("invoke_agent", attrs{operation: "invoke_agent", output: answer})
		loop := agent.child("chat", attrs{operation: "chat", input: first, "gen_ai.response.finish_reasons": "stop"})
		for _, id := range []string{"a", "b"} {
			tool := tide(agent)
			tool.Attributes().PutStr("gen_ai.tool.call.id", id)
			loop.until(tool)
		}
		for range modelCalls - 1 {
			chat(agent, second, answer)
		}
		r := agent.recording.run(t)
		for _, tool := range ofKind(r, run.ToolCall) {
			ordinals = append(ordinals, tool.Caller.Ordinal)
		}
		return append(ordinals, r.AnswerStep.Ordinal)
	}
	assert.Equal(t, []int{1, 2, 3}, callers(1))
	assert.Equal(t, []int{1, 1, 2}, callers(2), "a call that is one of several is no loop")
}

func TestAnErrorThatPassesThroughASubAgentIsItsTools(t *testing.T) {
	agent := root("invoke_agent", attrs{operation: "invoke_agent"}).fails("pool exhausted")
	agent.child("chat", attrs{operation: "chat"})
	clerk := agent.child("execute_tool clerk", attrs{operation: "execute_tool"}).fails("pool exhausted")
	clerk.child("chat", attrs{operation: "chat"})
	inner := tide(clerk).fails("pool exhausted")
	clerk.until(inner)
	assert.Equal(t, inner.SpanID().String(), judge(agent.recording.run(t)).Suspects[0].SpanID)
}

func TestAReplyMayBeOnTheStepAroundItsCall(t *testing.T) {
	agent := root("invoke_agent", attrs{operation: "invoke_agent", "gen_ai.tool.definitions": `["tide"]`})
	loop := agent.child("model_generation", attrs{operation: "model_generation", "mastra.model_generation.output": `{"text":"At 06:12."}`})
	turn := func(in, out string) (step, call span) {
		step = loop.child("agent_step", attrs{operation: "agent_step", "mastra.span.type": "model_step", "mastra.model_step.output": out})
		return step, step.child("chat", attrs{operation: "chat", "gen_ai.request.model": "m", input: in})
	}
	step, call := turn(first, `{"text":"","toolCalls":[{"toolCallId":"c1","toolName":"tide","args":`+port+`}]}`)
	step.until(tide(step))
	turn(`[`+question+`,{"role":"assistant","content":"[tool: tide]"},{"role":"tool","content":"[tool-result: tide]"}]`, `{"text":"At 06:12.","toolCalls":[]}`)
	r := agent.recording.run(t)
	require.Equal(t, exchange, tell(r))
	assert.Equal(t, call.SpanID().String(), r.Steps[1].SpanID.String())
	assert.NotNil(t, r.Steps[1].Offered.Find("tide"))
	assert.Empty(t, r.Steps[3].Context)
}
