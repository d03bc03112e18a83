package dialect_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// delegation has a sub-agent look up a fare, and both agents state it as told.
func delegation(stated string) *recording {
	const task = `{"role":"user","content":"Find the fare to Oban"}`
	words := `{"role":"assistant","content":"The fare comes to ` + stated + `."}`
	agent := root("invoke_agent desk", attrs{operation: "invoke_agent"})
	chat(agent, `[{"role":"user","content":"What is the fare to Oban?"}]`,
		`{"role":"assistant","tool_calls":[{"name":"clerk","args":{"task":"Find the fare to Oban"}}]}`)
	tool := agent.child("execute_tool clerk", attrs{operation: "execute_tool", "gen_ai.tool.call.result": "The fare comes to " + stated + "."})
	chat(tool, "["+task+"]", `{"role":"assistant","tool_calls":[{"name":"fare","args":`+port+`}]}`)
	tool.child("execute_tool fare", attrs{operation: "execute_tool", "gen_ai.tool.call.result": `{"fare":184.5}`})
	tool.until(tool.child("chat", attrs{operation: "chat", output: words}))
	agent.child("chat", attrs{operation: "chat", output: words})
	return agent.recording
}

func TestAnAgentUsedAsAToolIsNoSource(t *testing.T) {
	wrong := delegation("$148.50").run(t)
	assert.True(t, wrong.Steps[2].Relayed)
	assert.Len(t, ofKind(wrong, run.UserTurn), 1, "a sub-agent's task is not the user's")
	assert.Equal(t, verdict.OutcomeFailed, judge(wrong).Outcome)
	assert.Equal(t, verdict.OutcomeOK, judge(delegation("$184.50").run(t)).Outcome)

	for _, capture := range []string{"python/crewai-openinference/handoff", "python/smolagents-openinference/handoff"} {
		tools := ofKind(captured(t, capture).run(t), run.ToolCall)
		assert.Equal(t, []bool{true, false}, []bool{tools[0].Relayed, tools[1].Relayed}, capture)
	}
}

func TestAToolThatUsesAModelStillObserves(t *testing.T) {
	r := teller{model: chat, tool: func(p span) {
		tool := p.child("execute_tool tide", attrs{operation: "execute_tool", "gen_ai.tool.call.result": "06:12"})
		tool.until(tool.child("chat", attrs{operation: "chat", output: `{"role":"assistant","content":"SELECT high FROM tides"}`}))
	}}.tell().run(t)
	assert.False(t, r.Last(run.ToolCall).Relayed)
}

func TestFrameworksPromptsAreNotTheUsers(t *testing.T) {
	for _, capture := range append(stories(t, "python/*/loop"), stories(t, "python/*/model-rejects")...) {
		assert.Len(t, ofKind(captured(t, capture).run(t), run.UserTurn), 1, capture)
	}
}

func TestToolsListedOnTheAgentsSpan(t *testing.T) {
	agent := root("invoke_agent desk", attrs{operation: "invoke_agent", "gen_ai.tool.definitions": `[{"name":"tide"}]`})
	chat(agent, first, asks)
	assert.NotNil(t, agent.recording.run(t).Last(run.ToolCall).Definition)

	agent.child("invoke_agent clerk", attrs{operation: "invoke_agent"})
	assert.Nil(t, agent.recording.run(t).Last(run.ModelCall).Offered, "the call may be the other agent's")
}

func TestTheUserSpeaksAgain(t *testing.T) {
	const thanks = `{"role":"user","content":"And low tide?"}`
	for name, history := range map[string]string{
		"whole history": "[" + question + "," + answer + "," + thanks + "]", "trimmed history": "[" + answer + "," + thanks + "]",
	} {
		agent := root("invoke_agent desk", attrs{operation: "invoke_agent"})
		chat(agent, first, answer)
		chat(agent, history, answer)
		assert.Len(t, ofKind(agent.recording.run(t), run.UserTurn), 2, name)
	}
}

func TestCallsThatTheProviderRanAwaitNothing(t *testing.T) {
	r := root("chat", attrs{operation: "chat", input: first, output: `[{"role":"assistant","parts":[` + callPart +
		`,{"type":"tool_call_response","id":"c1","response":"06:12"},{"type":"text","content":"At 06:12."}]}]`}).recording.run(t)
	assert.Equal(t, "At 06:12.", r.Answer.String())
	assert.Equal(t, verdict.OutcomeOK, judge(r).Outcome)
}

func TestTheApplicationsErrorCountsOnlyWithoutAnAnswer(t *testing.T) {
	for reply, counts := range map[string]bool{asks: true, answer: false} {
		app := root("POST /chat", nil).fails("broke")
		agent := app.child("invoke_agent desk", attrs{operation: "invoke_agent"})
		agent.until(agent.child("chat", attrs{operation: "chat", input: first, output: reply}))
		assert.Equal(t, counts, app.recording.run(t).Error != nil)
	}
}

func TestAWrapperIsLearntFromWhatTheModelWasTold(t *testing.T) {
	for recorded, want := range map[string]string{
		`{"pieces":[{"body":"06:12"}],"took":3,"is_error":false}`: "06:12",
		`Outcome(of='tide', body='06:12')`:                        "06:12",
		`{"time":"06:12","error":"stale table"}`:                  `{"time":"06:12","error":"stale table"}`,
		`{"note":"about 06:12"}`:                                  `{"note":"about 06:12"}`,
	} {
		agent := root("invoke_agent desk", attrs{operation: "invoke_agent"})
		for _, history := range []string{first, second} {
			chat(agent, history, asks)
			agent.child("execute_tool tide", attrs{operation: "execute_tool", "gen_ai.tool.call.result": recorded})
		}
		tools := ofKind(agent.recording.run(t), run.ToolCall)
		assert.Equal(t, want, tools[0].Output.String())
		assert.Equal(t, want, tools[1].Output.String(), "no model was told the last result")
	}
}

func TestSpansThatOnlyPrepareOrWrapAModelCall(t *testing.T) {
	for _, d := range []teller{
		{name: "gives back the request", model: func(p span, in, out string) {
			chat(p, in, `{"messages":`+in+`,"temperature":0}`)
			chat(p, in, out)
		}},
		{name: "names no model", model: func(p span, in, out string) {
			module := p.child("predict", attrs{operation: "chat", input: `{"topic":"tides"}`, output: `{"parsed":true}`})
			module.until(module.child("chat", attrs{operation: "chat", "gen_ai.request.model": "m", input: in, output: out}))
		}},
	} {
		t.Run(d.name, func(t *testing.T) { d.check(t, d.tell().runs(reader)) })
	}
}

func TestAPrintedObjectIsNotTheAnswer(t *testing.T) {
	for printed, want := range map[string]string{
		`Stop(result=Reply(text='At 06...`: "At 06:12.", `messages=[Text(content='At 06:12.')] reason=None`: "At 06:12.",
		`<app.Reply object at 0x7f31>`: "At 06:12.", "At 06:12.\n": "At 06:12.", "x=4 solves it.": "x=4 solves it.",
	} {
		agent := root("invoke_agent desk", attrs{operation: "invoke_agent", "output.value": printed})
		chat(agent, first, answer)
		assert.Equal(t, want, agent.recording.run(t).Answer.String())
	}
}

func TestAToolThatOnlyCarriesTheAnswer(t *testing.T) {
	for _, c := range []struct{ tool, arguments, result, want string }{
		{"submit", `{"text":"High tide in Oban is at 06:12."}`, `{"text": "High tide in Oban is at 06:12."}`, "High tide in Oban is at 06:12."},
		{"finish", `{"summary":"At 06:12."}`, "Completed.", "At 06:12."},
		{"submit", `{"form":"F-12"}`, `{"receipt":"R-88231","filed":"2027-01-04"}`, ""},
		{"submit", `{"form":"F-12","copies":2}`, "ok", ""},
	} {
		agent := root("invoke_agent desk", attrs{operation: "invoke_agent"})
		chat(agent, first, `{"role":"assistant","tool_calls":[{"name":"`+c.tool+`","args":`+c.arguments+`}]}`)
		agent.child("execute_tool "+c.tool, attrs{operation: "execute_tool", "gen_ai.tool.call.result": c.result})
		assert.Equal(t, c.want, agent.recording.run(t).Answer.String(), c.arguments)
	}
}

func TestAValueMayComeFromAHistoryThatTheProviderKeeps(t *testing.T) {
	for previous, want := range map[string]verdict.Outcome{`"resp_41"`: verdict.OutcomeOK, "null": verdict.OutcomeSuspect} {
		agent := root("invoke_agent desk", attrs{operation: "invoke_agent"})
		chat(agent, `{"previous_response_id":`+previous+`,"input":`+first+`}`, asks)
		chat(agent, "["+result+"]", `{"role":"assistant","content":"At 06:12, for berth BK-20931."}`)
		assert.Equal(t, want, judge(agent.recording.run(t)).Outcome, previous)
	}
}

func TestADecoratorsClientSpanStandsForItsTool(t *testing.T) {
	d := teller{model: chat, tool: func(p span) { p.child("tide", attrs{output: "06:12"}).SetKind(ptrace.SpanKindClient) }}
	d.check(t, d.tell().runs(reader))
}
