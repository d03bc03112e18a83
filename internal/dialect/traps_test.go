package dialect_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/story"
	"github.com/culprit/culprit/internal/verdict"
)

// Each test here is about one way in which real traces mislead.

// blamesRightly checks that each capture is called failed, and that the span blamed is one that its label accepts.
func blamesRightly(t *testing.T, captures ...string) {
	t.Helper()
	for _, capture := range captures {
		v := judge(captured(t, capture).run(t))
		if assert.Equal(t, verdict.OutcomeFailed, v.Outcome, capture) && assert.NotEmpty(t, v.Suspects, capture) {
			accepted := culprits(t, capture)
			if len(accepted) == 0 {
				accepted = []string{""}
			}
			assert.Contains(t, accepted, v.Suspects[0].SpanID, capture)
		}
	}
}

func TestTrapErrorsReturnedAsResults(t *testing.T) {
	blamesRightly(t, stories(t, "*/*/soft-error")...)
}

func TestTrapARejectedCallHasNoToolSpan(t *testing.T) {
	for _, capture := range []string{"dialects/vercel-ai5/unknown-tool", "dialects/langgraph-openinference/schema-violation", "python/smolagents-code/unknown-tool"} {
		r := captured(t, capture).run(t)
		assert.True(t, slices.ContainsFunc(ofKind(r, run.ToolCall), func(s *run.Step) bool { return s.SpanID.IsZero() && s.Output != nil && s.Caller != nil }), capture)
	}
	blamesRightly(t, stories(t, "*/*/unknown-tool")...)
}

func TestTrapAFailedSpanWithNothingOnIt(t *testing.T) {
	assert.True(t, captured(t, "dialects/google-adk/tool-outage").run(t).Last(run.ToolCall).Bare)
	assert.True(t, captured(t, "dialects/google-adk/model-rejects").run(t).Last(run.ModelCall).Bare)
	blamesRightly(t, "dialects/google-adk/tool-outage", "dialects/google-adk/model-rejects")
}

func TestTrapTheFailingSpanNeverArrives(t *testing.T) {
	r := captured(t, "dialects/openai-openllmetry/tool-outage").run(t)
	assert.False(t, r.Ended)
	assert.True(t, r.Last(run.ToolCall).Unanswered)
	assert.Equal(t, verdict.OutcomeIncomplete, judge(r).Outcome)
	blamesRightly(t, "dialects/openai-openllmetry/bad-argument", "dialects/openai-otel-logs/tool-outage")
}

func TestTrapAStepLimitEndsTheRunQuietly(t *testing.T) {
	for _, capture := range []string{"dialects/vercel-ai5/loop", "dialects/strands/loop"} {
		r := captured(t, capture).run(t)
		assert.Nil(t, r.Error, capture)
		assert.Nil(t, r.Answer, capture)
		blamesRightly(t, capture)
	}
}

func TestTrapFinishReasonsVary(t *testing.T) {
	for _, capture := range stories(t, "*/*/cut-off") {
		if !strings.Contains(capture, "langfuse") && !strings.Contains(capture, "agents-otel") && !strings.Contains(capture, "agno") { // These record none.
			blamesRightly(t, capture)
		}
	}
	asked := story.New("High tide?").Ask("tide", port).With("gen_ai.response.finish_reasons", "stop").Run()
	assert.Len(t, asked.Last(run.ModelCall).Callees, 1)
	assert.Nil(t, asked.Answer)
}

func TestTrapControlFlowIsNoError(t *testing.T) {
	for _, capture := range stories(t, "*/*/interrupt") {
		runs := captured(t, capture).runs(reader)
		require.Len(t, runs, 2, capture)
		assert.Equal(t, verdict.OutcomePaused, judge(runs[0]).Outcome, capture)
		assert.Equal(t, verdict.OutcomeOK, judge(runs[1].Following(runs)).Outcome, capture)
	}
	for _, name := range []string{"ParentCommand", "NodeInterrupt", "CallDeferred", "ApprovalRequired", "GeneratorExit"} {
		r := story.New("High tide?").Throw("tide", port, "raised "+name).Crashes("raised " + name).Run()
		assert.Nil(t, r.Error, name)
		assert.Nil(t, r.Last(run.ToolCall).Error, name)
	}
}

func TestTrapRecoveredErrors(t *testing.T) {
	for _, capture := range append(stories(t, "*/*/recovered"), "dialects/vercel-ai5/rate-limit") {
		assert.Contains(t, []verdict.Outcome{verdict.OutcomeRecovered, verdict.OutcomeOK}, judge(captured(t, capture).run(t)).Outcome, capture)
	}
}

func TestTrapHarmlessErrors(t *testing.T) {
	r := teller{model: chat, tool: func(p span) {
		p.child("GET /favicon.ico", attrs{"http.request.method": "GET"}).fails("404")
		p.child("agent_handoff", attrs{operation: "agent_handoff"}).fails("")
	}}.tell().run(t)
	assert.Contains(t, []verdict.Outcome{verdict.OutcomeRecovered, verdict.OutcomeOK}, judge(r).Outcome)
}

func TestTrapOneErrorManySpans(t *testing.T) {
	const capture = "dialects/langgraph-openinference/model-rejects"
	r := captured(t, capture).run(t)
	assert.Len(t, slices.DeleteFunc(slices.Clone(r.Steps), func(s *run.Step) bool { return s.Error == nil }), 1)
	assert.NotNil(t, r.Error)
	blamesRightly(t, capture)
}

func TestTrapDuplicates(t *testing.T) {
	assert.Len(t, ofKind(captured(t, "dialects/langgraph-double/healthy").run(t), run.ModelCall), 3)

	nested := teller{model: func(p span, in, out string) {
		call := attrs{operation: "chat", input: in, output: out}
		outer := p.child("outer", call)
		middle := outer.child("middle", attrs{operation: "chat"})
		middle.until(middle.child("inner", call))
		outer.until(middle)
	}}
	nested.check(t, nested.tell().runs(reader))

	runs := captured(t, "dialects/langgraph-double/bad-argument-split").runs(reader)
	require.Len(t, runs, 3)
	for _, r := range runs {
		isStray := len(ofKind(r, run.ModelCall)) == 1
		assert.Equal(t, isStray, judge(r).Outcome != verdict.OutcomeFailed, "only the real run failed")
	}
}

func TestTrapParenthoodIsNotCausation(t *testing.T) {
	for _, capture := range stories(t, "*/*/parallel-tools") {
		if strings.Contains(capture, "strands") { // It kept only one of the two calls.
			continue
		}
		r := captured(t, capture).run(t)
		asker := r.Steps[1]
		require.Len(t, asker.Callees, 2, capture)
		for _, callee := range asker.Callees {
			assert.Same(t, asker, callee.Caller, capture)
			assert.NotNil(t, callee.Output, capture)
		}
	}
}

func TestTrapCallIDsAreUnreliable(t *testing.T) {
	app := root("handle", nil)
	chat(app, first, `{"role":"assistant","tool_calls":[{"name":"tide","args":{"port":"Oban"}},{"name":"tide","args":{"port":"Wick"}}]}`)
	for _, call := range [][2]string{{"Wick", "09:40"}, {"Oban", "06:12"}} {
		app.child("execute_tool tide", attrs{
			operation: "execute_tool", "gen_ai.tool.call.id": "made-up-" + call[0],
			"gen_ai.tool.call.arguments": `{ "port": "` + call[0] + `" }`, "gen_ai.tool.call.result": call[1],
		})
	}
	assert.Equal(t, []string{`tool call tide {"port":"Oban"} 06:12`, `tool call tide {"port":"Wick"} 09:40`}, tell(app.recording.run(t))[2:])
}

func TestTrapNoRoot(t *testing.T) {
	const remote = "dialects/openai-otel-logs/bad-argument-remote-parent"
	assert.True(t, captured(t, remote).run(t).Ended)
	blamesRightly(t, remote)

	whole := teller{model: chat}
	orphans := whole.tell()
	orphans.spans = orphans.spans[1:]
	whole.check(t, orphans.runs(reader))
	assert.False(t, orphans.run(t).Ended)
}

func TestTrapARunIsNotATrace(t *testing.T) {
	runs := captured(t, "python/pydantic-ai/interrupt").runs(reader)
	require.Len(t, runs, 2)
	assert.NotEmpty(t, runs[0].Conversation)
	assert.Equal(t, runs[0].Conversation, runs[1].Conversation)
	assert.Equal(t, run.UserTurn, runs[1].Steps[0].Kind)
	assert.Len(t, ofKind(runs[1], run.ToolCall), 1, "the calls of the first trace are not this one's")

	// The client ran the tool between two requests.
	resumed := root("handle", nil)
	chat(resumed, second, answer)
	assert.Equal(t, []string{exchange[0], exchange[2] + " (no span)", exchange[3]}, tell(resumed.recording.run(t)))
}

func TestTrapNoise(t *testing.T) {
	noisy := teller{model: func(p span, in, out string) {
		p.child("POST", attrs{"http.request.method": "POST", "gen_ai.agent.name": "clerk", "gen_ai.request.model": "m"})
		p.child("RunnableLambda", attrs{"openinference.span.kind": "CHAIN", "input.value": in, "output.value": in})
		p.child("mystery", attrs{operation: "ponder"})
		p.child("chat", attrs{"openinference.span.kind": "LLM", input: in, "traceloop.entity.output": out})
	}}
	noisy.check(t, noisy.tell().runs(reader))
}

func TestTrapHandOffsAndAnswersAreDisguised(t *testing.T) {
	for _, capture := range []string{"dialects/google-adk/handoff", "python/agents-openinference/handoff", "python/agents-otel/handoff"} {
		handoffs := ofKind(captured(t, capture).run(t), run.Handoff)
		require.Len(t, handoffs, 1, capture)
		assert.False(t, handoffs[0].SpanID.IsZero(), capture)
	}
	r := story.New("High tide?").Call("final_answer", `{"answer":"At six."}`, "At six.").Run()
	assert.Equal(t, "At six.", r.Answer.String())
	assert.True(t, r.Last(run.ToolCall).IsAnswer)

	noModel := root("agent", attrs{"openinference.span.kind": "AGENT", "input.value": "High tide?", "output.value": "At 06:12."})
	noModel.child("tide", attrs{"openinference.span.kind": "TOOL", "input.value": port, "output.value": "06:12"})
	assert.Equal(t, []string{exchange[0], exchange[2]}, tell(noModel.recording.run(t)))
	assert.Equal(t, "At 06:12.", noModel.recording.run(t).Answer.String())
}

func TestTrapTimesTie(t *testing.T) {
	d := teller{model: chat, tool: func(p span) {
		p.child("execute_tool tide", attrs{operation: "execute_tool", "gen_ai.tool.call.id": "c1"})
	}}
	tied := d.tell()
	app, tool, last := tied.spans[0].Span, tied.spans[2].Span, tied.spans[3].Span
	last.SetStartTimestamp(tool.StartTimestamp())
	tool.SetEndTimestamp(last.EndTimestamp() + 1)
	app.SetEndTimestamp(last.EndTimestamp() - 500_000)
	d.check(t, tied.runs(reader))
	assert.True(t, tied.run(t).HasSpan)
}

func TestTrapTheAttributeLimit(t *testing.T) {
	r := captured(t, "dialects/langgraph-openinference/long-healthy").run(t)
	assert.Len(t, ofKind(r, run.ModelCall), 20)
	assert.Len(t, ofKind(r, run.ToolCall), 19)
	assert.NotNil(t, r.Answer)
	assert.Equal(t, verdict.OutcomeOK, judge(r).Outcome)

	// Python drops the oldest keys, and with them the kind.
	kindless := teller{model: func(p span, in, out string) {
		p.child("ChatCompletion", attrs{"llm.model_name": "m", "input.value": in, "output.value": out}).SetDroppedAttributesCount(9)
	}}
	kindless.check(t, kindless.tell().runs(reader))
}

func TestTrapSizeAndTruncation(t *testing.T) {
	long := captured(t, "dialects/langgraph-openinference/long-healthy")
	trace := reader.NewTrace(long.spans[0].Span.TraceID())
	for _, s := range long.spans {
		trace.AddSpan(s)
	}
	assert.Less(t, trace.Size(), 130_000, "a tenth of the file")

	cut := teller{model: func(p span, in, out string) { chat(p, strings.TrimSuffix(in, "}]"), strings.TrimSuffix(out, "}")) }}
	cut.check(t, cut.tell().runs(reader))

	huge := root("chat", attrs{operation: "chat", input: strings.Repeat("x", 16<<20+1), output: answer}).recording.run(t)
	assert.Equal(t, []string{"attributes over 16 MiB"}, huge.Skipped)
	assert.Equal(t, "At 06:12.", huge.Answer.String())

	nested := strings.Repeat(`[{"content":`, 1000) + `"High tide?"` + strings.Repeat("}]", 1000)
	deep := root("chat", attrs{operation: "chat", input: nested, output: answer}).recording.run(t)
	assert.Equal(t, []string{"the shape of deeply nested messages"}, deep.Skipped)
}

func TestTrapPlaceholders(t *testing.T) {
	for _, mask := range []string{"__REDACTED__", "{}", "[REDACTED]", "***", "<private>"} {
		s := story.New("High tide?")
		for range 6 {
			s.Call("tide", mask, mask)
		}
		r := s.Say("At six.").Run()
		assert.NotEqual(t, "loop", judge(r).Category, mask)
		assert.Nil(t, r.Last(run.ToolCall).Output, mask)
	}
	r := root("chat", attrs{"llm.request.type": "chat", "gen_ai.completion.0.content": "null"}).recording.run(t)
	assert.Nil(t, r.Steps[0].Output)
}

func TestTrapContentLeaksWithCaptureOff(t *testing.T) {
	secret := "sk-" + strings.Repeat("a1B2", 10)
	v := judge(story.New("").Span("chat", "m").Span("execute_tool", "pay").Fails("bad key " + secret).Crashes("bad key " + secret).Run())
	require.NotEmpty(t, v.Suspects)
	quoted := v.Summary + strings.Join(v.Suspects[0].Evidence, "\n")
	assert.Contains(t, quoted, "bad key")
	assert.NotContains(t, quoted, secret)
}

func TestTrapWrapping(t *testing.T) {
	for _, capture := range stories(t, "dialects/*/healthy") {
		assert.Regexp(t, `^\{[^{\\]*184\.5[^{\\]*\}$`, captured(t, capture).run(t).Last(run.ToolCall).Output.String(), capture)
	}
	r := story.New("High tide?").Throw("tide", port, "shut\n    at tide (tide.js:4)").Run()
	assert.Equal(t, "shut", r.Last(run.ToolCall).Error.Message.String())
}

func TestTrapTokenTotals(t *testing.T) {
	r := story.New("High tide?").With("gen_ai.usage.input_tokens", 200).Call("tide", port, "06:12").Say("At 06:12.").Run()
	total := 0
	for _, step := range r.Steps {
		total += step.InputTokens
	}
	assert.Equal(t, 200, total)
}

func TestTrapFileFormats(t *testing.T) {
	if _, err := os.Stat(wild); err != nil {
		t.Skip("the corpus of other people's traces is not here")
	}
	for _, name := range []string{"kagent-helm", "kagent-tempo", "langchain-rag", "smolagents-research", "crewai-monocle"} {
		assert.Equal(t, tell(load(t, wild+"otlp/"+name+".otlp.jsonl").run(t)), tell(load(t, wild+"original/"+name+".json").run(t)), name)
	}
}

func TestIndexedKeysWithNoValueAreNoCall(t *testing.T) {
	r := root("llm", attrs{
		"openinference.span.kind": "LLM", "llm.input_messages.0.message.role": "user", "llm.input_messages.0.message.content": "Hello",
		"llm.input_messages.0.message.tool_calls.0.tool_call.function.name": nil,
	}).recording.run(t)
	assert.Equal(t, run.UserTurn, r.Steps[0].Kind)
}

func TestAToolsValuesAreNotItsSchema(t *testing.T) {
	const values = `{"type":"string"}`
	r := root("lookup", attrs{"openinference.span.kind": "TOOL", "tool.parameters": values, "input.value": values}).recording.run(t)
	assert.Nil(t, r.Steps[0].Definition.Schema)
}

func TestArgumentsMayBeOnePositionalString(t *testing.T) {
	for input, want := range map[string]string{`{"args":["{\"id\":7}"]}`: `{"id":7}`, `{"args":["--help"]}`: `{"args":["--help"]}`} {
		r := root("execute_tool run", attrs{operation: "execute_tool", "traceloop.entity.input": input}).recording.run(t)
		assert.JSONEq(t, want, r.Steps[0].Arguments.Value)
	}
}

func TestWhatFollowsAnUnrecordedCallIsItsResult(t *testing.T) {
	for finish, want := range map[string]run.Kind{"tool_call": run.ToolCall, "stop": run.UserTurn} {
		app := root("handle", nil)
		app.child("chat", attrs{operation: "chat", input: first, "gen_ai.response.finish_reasons": []any{finish}})
		chat(app, `[`+question+`,{"role":"assistant","content":""},{"role":"user","content":"06:12"}]`, answer)
		assert.Equal(t, want, app.recording.run(t).Steps[2].Kind, finish)
	}
}
