package dialect_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
