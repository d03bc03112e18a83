package dialect_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/culprit/culprit/internal/verdict"
)

func TestAnErrorCopiedToAllLaterSpansFailsOnlyTheFirst(t *testing.T) {
	const message = "socket hang up"
	outcome := func(last attrs) verdict.Outcome {
		agent := root("invoke_agent", attrs{operation: "invoke_agent"}).fails(message)
		agent.child("chat", attrs{operation: "chat"})
		tide(agent).fails(message).event("exception", attrs{"exception.type": "Error", "exception.message": message})
		agent.child("chat", last).fails(message)
		tide(agent).fails(message)
		agent.child("chat", last).fails(message)
		return judge(agent.recording.run(t)).Outcome
	}
	assert.Equal(t, verdict.OutcomeRecovered, outcome(attrs{operation: "chat", "gen_ai.response.finish_reasons": "stop"}))
	assert.Equal(t, verdict.OutcomeFailed, outcome(attrs{operation: "chat"}), "calls that never finished failed for themselves")
}

func TestAResultIsJudgedAloneWhereNoAnswerIsRecorded(t *testing.T) {
	for _, c := range []struct {
		tool, result string
		want         verdict.Outcome
	}{
		{"get_menu", "database: too many connections", verdict.OutcomeSuspect},
		{"reserve_table", `"9/3" is not a calendar date`, verdict.OutcomeSuspect},
		{"reserve_table", "Reserved, as R-12", verdict.OutcomeOK},
		{"read_oven_log", "ERROR 03:10:44 sensor timeout", verdict.OutcomeOK},
		{"read_oven_log", "Error: connection refused", verdict.OutcomeFailed},
		{"job_progress", `{"job":"J-5","status":"failed","error":"out of paper","next_try":"Monday"}`, verdict.OutcomeSuspect},
	} {
		agent := root("invoke_agent", attrs{operation: "invoke_agent"})
		agent.child("chat", attrs{operation: "chat"})
		agent.child("execute_tool "+c.tool, attrs{operation: "execute_tool", "gen_ai.tool.call.arguments": `{"day":"9/3"}`, "gen_ai.tool.call.result": c.result})
		agent.child("chat", attrs{operation: "chat", "gen_ai.response.finish_reasons": "stop"})
		assert.Equal(t, c.want, judge(agent.recording.run(t)).Outcome, c.result)
	}
}
