package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/llm/llmtest"
	"github.com/culprit/culprit/internal/replay"
)

const fridayTrace = "../../examples/replay/friday.json"

// scheduler is a model for the example agent. It writes "Friday" unless its instructions give the format.
func scheduler(r llmtest.Request) llmtest.Response {
	switch last := r.Last().Text; {
	case strings.Contains(last, "booked"):
		return llmtest.Say("The call is booked.")
	case strings.Contains(last, "must be"):
		return llmtest.Say("Sorry, I could not book the call.")
	case !strings.Contains(last, "@"):
		return llmtest.Call("find_adviser", `{"name":"Ada"}`)
	case strings.Contains(r.Messages[0].Text, "ISO 8601"):
		return llmtest.Call("create_event", `{"invitee":"ada@advice.example","start":"2026-03-13T10:00:00"}`)
	}
	return llmtest.Call("create_event", `{"invitee":"ada@advice.example","start":"Friday"}`)
}

func (r result) replayed(t *testing.T) (results map[string]replay.Result) {
	t.Helper()
	require.Zero(t, r.status, r.stderr)
	var report replay.Report
	require.NoError(t, json.Unmarshal([]byte(r.stdout), &report))
	results = map[string]replay.Result{}
	for _, trial := range report.Fixes {
		results[trial.Name] = trial.Result
	}
	return results
}

func TestReplayTriesTheSuggestionsAndTheUsersOwn(t *testing.T) {
	t.Setenv(keyVariable, "letmein")
	model := llmtest.Start(t, scheduler)
	got := culprit(t, "", "replay", "--format", "json", "--model-url", model.URL, "--fix", "Be kind.", "--fix", "Use ISO 8601, please.", fridayTrace)
	assert.Equal(t, map[string]replay.Result{
		"custom": replay.NotFixed, "custom_2": replay.StepFixed, "argument_format": replay.StepFixed, "recovery_note": replay.NotFixed,
	}, got.replayed(t))
	assert.Regexp(t, `^replaying 1 run: at most 18 tries and 102 model calls\n\[1/18\] control at step 4: recurred\n`, got.stderr)
	assert.Contains(t, got.stderr, "used 18 model calls")
	require.Len(t, model.Requests(), 18)
	assert.Equal(t, "gpt-4o-mini", model.Requests()[0].Model)
	assert.Equal(t, "Bearer letmein", model.Requests()[0].Header.Get("Authorization"))

	assert.Contains(t, culprit(t, "", "replay", "--model-url", model.URL, fridayTrace).stdout, "STEP_FIXED  argument_format")
	assert.Regexp(t, `recovery_note +0% +0% +\+0 \(`, culprit(t, "", "replay", "--compare", "--model-url", model.URL, fridayTrace).stdout)
}

func TestReplaySendsNothingUnlessItMayStart(t *testing.T) {
	model := llmtest.Start(t, scheduler)
	for flags, want := range map[string]string{
		"--dry-run":                  "at most",
		"--max-calls 5":              "more than --max-calls 5",
		"--tries 2":                  "at least 3",
		"--only nothing":             "use any of [argument_format recovery_note]",
		"--trace zz":                 "no run has",
		"--model-url localhost:8080": "--model-url must be a URL",
		"--model-url=":               "say which model",
		"--record":                   "needs --memory-url",
		"--":                         "name the agent's command",
		"-- ./no-such-agent":         "cannot be started",
	} {
		got := culprit(t, "", append([]string{"replay", "--model-url", model.URL, fridayTrace}, strings.Fields(flags)...)...)
		assert.Contains(t, got.stderr, want)
		assert.Equal(t, flags == "--dry-run", got.status == 0, flags)
	}
	assert.Empty(t, model.Requests())
}
