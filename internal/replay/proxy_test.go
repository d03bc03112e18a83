package replay_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/llm/llmtest"
	"github.com/culprit/culprit/internal/replay"
)

func TestWithTheAgent(t *testing.T) {
	obeys := booking(wrong, right)
	for name, c := range map[string]struct {
		command  []string
		provider llm.Provider
		model    llmtest.Script
		test     string
		want     replay.Result
		reason   string
	}{
		"obeys the note":       {command: agent(), model: obeys, test: "grep -q booked", want: replay.Proven},
		"ignores the note":     {command: agent(), model: booking(wrong, wrong), want: replay.NotFixed},
		"right with no fix":    {command: agent(), model: booking(right, right), want: replay.NotReproduced},
		"the test fails":       {command: agent(), model: obeys, test: "false", want: replay.NotFixed, reason: "test failed"},
		"Anthropic, over gRPC": {command: agent("anthropic", "grpc"), provider: llm.Anthropic, model: obeys, want: replay.Proven},
		"translated":           {command: agent("anthropic"), model: obeys, want: replay.Proven},
		"sends no spans":       {command: agent("silent"), model: obeys, want: replay.StepFixed, reason: "OTEL_EXPORTER_OTLP_ENDPOINT"},
		"crashes at the end":   {command: agent("crash"), model: obeys, want: replay.NotFixed, reason: "out of luck"},
		"calls no model":       {command: []string{"true"}, model: obeys, want: replay.Untested, reason: "OPENAI_BASE_URL"},
		"the model refuses":    {command: agent(), model: llmtest.InTurn(llmtest.Fail(401, "bad key")), want: replay.Untested, reason: "401: bad key"},
		"never finishes":       {command: agent(), model: heeding("ISO", llmtest.Call("find_adviser", `{}`), llmtest.Call("create_event", wrong)), want: replay.NotFixed},
	} {
		t.Run(name, func(t *testing.T) {
			r, server := replayer(t, c.model, c.provider)
			r.Command, r.Test, r.Allowed = c.command, c.test, []string{"create_*"}
			trial := prove(t, r, friday(), 0)
			assert.Equal(t, c.want, trial.Result, "%+v", trial)
			assert.Contains(t, trial.Reason, c.reason)
			assert.Empty(t, trial.Control[0].Departures)
			for _, request := range server.Requests() {
				assert.NotContains(t, request.Body, password)
				assert.Contains(t, request.Text(), adviser, "the call before the fork is served from the recording")
			}
		})
	}
}

func TestAToolThatWasNotAllowedIsWithheld(t *testing.T) {
	calendar := filepath.Join(t.TempDir(), "calendar")
	t.Setenv("CALENDAR", calendar)
	r, _ := replayer(t, booking(wrong, right), llm.OpenAI)
	r.Command = agent()
	trial := prove(t, r, friday(), 0)
	assert.Equal(t, replay.StepFixed, trial.Result)
	assert.Equal(t, "create_event", trial.Tries[0].Withheld)

	trial = prove(t, r, friday(), 1)
	assert.Equal(t, replay.Untested, trial.Result)
	assert.Contains(t, trial.Reason, "before the fork")
	assert.NoFileExists(t, calendar)

	r.Allowed = []string{"create_event"}
	prove(t, r, friday(), 0)
	assert.FileExists(t, calendar)
}

func TestAnAgentThatActsUnaskedIsNotStarted(t *testing.T) {
	r, _ := replayer(t, booking(wrong, right), llm.OpenAI)
	r.Command, r.Allowed = agent(), []string{"create_event"}
	trial := prove(t, r, friday().Span("execute_tool", "get_receipt").With("gen_ai.tool.name", "get_receipt"), 0)
	assert.Equal(t, replay.Untested, trial.Result)
	assert.Empty(t, trial.Control)
}

func TestAnAgentWithAModelOfItsOwnNeverReachesIt(t *testing.T) {
	own := llmtest.Start(t, llmtest.InTurn(llmtest.Call("create_event", right)))
	t.Setenv("OWN_MODEL", own.URL)
	r, _ := replayer(t, booking(wrong, right), llm.OpenAI)
	r.Command = agent()
	assert.Contains(t, prove(t, r, friday(), 0).Reason, "kept from reaching 127.0.0.1:")
	assert.Contains(t, prove(t, r, friday(), 0).Reason, "not started again")
	assert.Empty(t, own.Requests())
}

func TestTheRecoveryNoteStaysInItsPlace(t *testing.T) {
	r, server := replayer(t, func(r llmtest.Request) llmtest.Response {
		if strings.HasPrefix(r.Last().Text, "Pause") {
			return llmtest.Call("create_event", right)
		}
		return booking(wrong, wrong)(r)
	}, llm.OpenAI)
	r.Command, r.Allowed = agent("moved"), []string{"*"}
	trial := prove(t, r, friday(), 1)
	require.Equal(t, replay.Proven, trial.Result, trial.Reason)
	last := server.Requests()[len(server.Requests())-1].Messages
	require.Len(t, last, 9)
	assert.Equal(t, llm.Message{Role: llm.User, Text: trial.Text}, last[6])
	require.Len(t, trial.Tries[0].Departures, 1)
	assert.Regexp(t, `^step 4: a tool's result was .*, and is now .*room`, trial.Tries[0].Departures[0])
}

func TestAnAgentThatHangsIsEndedAndNeverSeesTheKeys(t *testing.T) {
	t.Setenv("CULPRIT_API_KEY", "first")
	t.Setenv("OPENAI_API_KEY", "second")
	r, _ := replayer(t, booking(wrong, right), llm.OpenAI)
	r.Allowed = []string{"*"}
	r.Command = []string{"sh", "-c", `echo "keys: $CULPRIT_API_KEY$OPENAI_API_KEY."`}
	assert.Contains(t, prove(t, r, friday(), 0).Reason, "keys: replay.")

	r.Command, r.Timeout = []string{"sh", "-c", "sleep 600 & wait"}, 200*time.Millisecond
	assert.Equal(t, replay.Untested, prove(t, r, friday(), 0).Result)
}
