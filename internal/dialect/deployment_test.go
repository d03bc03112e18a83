package dialect_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/culprit/culprit/internal/verdict"
)

// cutTo shortens each attribute, as an SDK's length limit does.
func (r *recording) cutTo(limit int) *recording {
	for _, s := range r.spans {
		for _, value := range s.Span.Attributes().All() {
			if value.Type() == pcommon.ValueTypeStr && len(value.Str()) > limit {
				value.SetStr(value.Str()[:limit])
			}
		}
	}
	return r
}

func TestALengthLimitMakesNoWrongVerdict(t *testing.T) {
	for _, test := range []struct {
		story string
		limit int
		want  string
	}{
		{"python/litellm-otel/recovered", 1024, "recovered bad_argument"},
		{"python/logfire-openai/healthy", 1024, "ok "},
		{"python/litellm-otel/soft-error", 1024, "unknown "},
		{"python/adk-litellm/unknown-tool", 1024, "failed wrong_tool"},
		{"dialects/vercel-ai5/schema-violation", 512, "failed bad_argument"},
		{"dialects/openai-openllmetry/soft-error", 256, "failed tool_error"},
	} {
		v := judge(captured(t, test.story).cutTo(test.limit).run(t))
		assert.Equal(t, test.want, string(v.Outcome)+" "+v.Category, test.story)
	}
}

func TestAHandlerUnderAServersSpanStillSpeaksForTheRun(t *testing.T) {
	handler := root("POST /chat", nil).child("handle", attrs{"session.id": "s-1"}).fails("too many steps")
	handler.until(handler.child("chat", attrs{operation: "chat"}))
	r := handler.recording.run(t)
	assert.Equal(t, "s-1", r.Conversation)
	assert.Equal(t, verdict.OutcomeFailed, judge(r).Outcome)

	handler = root("POST /chat", nil).child("handle", attrs{"session.id": "s-2"}).fails("could not save the transcript")
	chat(handler, first, answer)
	handler.SetEndTimestamp(1 << 49)
	assert.Nil(t, handler.recording.run(t).Error, "the agent had answered")
}

func TestTheFirstOfSeveralBlanksIsBlamed(t *testing.T) {
	app := root("handle", nil)
	blank := attrs{operation: "chat", input: first, "gen_ai.output.messages": `[{"role":"assistant","content":"","finish_reason":"stop"}]`}
	want := app.child("chat", blank).SpanID()
	app.child("chat", blank)
	assert.Equal(t, want.String(), judge(app.recording.run(t)).Suspects[0].SpanID)
}

func TestACallWithNoSpanAmongSpansLostNoResult(t *testing.T) {
	assert.True(t, captured(t, "python/litellm-otel/recovered").cutTo(1024).run(t).LostResults)
	assert.False(t, captured(t, "dialects/vercel-ai7/schema-violation").cutTo(512).run(t).LostResults)
}
