package main

import (
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/llm/llmtest"
	"github.com/culprit/culprit/internal/memory"
	"github.com/culprit/culprit/internal/memory/api"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/replay"
)

func TestReplayAsksAndTellsTheMemory(t *testing.T) {
	m, err := memory.Open(t.Context(), memory.Options{Database: filepath.Join(t.TempDir(), "culprit.db")})
	require.NoError(t, err)
	defer func() { assert.NoError(t, m.Close(t.Context())) }()
	handler, err := api.NewHandler(m, api.Options{})
	require.NoError(t, err)
	server := httptest.NewServer(handler)
	defer server.Close()
	args := []string{"replay", "--format", "json", "--model-url", llmtest.Start(t, scheduler).URL, "--memory-url", server.URL, "--record", fridayTrace}

	got := culprit(t, "", args...)
	assert.Contains(t, got.stdout, `"step_fixed"`)
	assert.Contains(t, got.stderr, "was not recorded: the memory has not seen this problem")

	cmd := &cobra.Command{}
	cmd.SetContext(t.Context())
	results, err := new(input).diagnose(cmd, []string{fridayTrace})
	require.NoError(t, err)
	v, detail := diagnose.Examine(results[0].Run, diagnose.Options{})
	m.Remember(exchange.NewFinished("", results[0].Run, v, detail))
	remember := func(fix, kind string) {
		_, _, err := m.Fleet("").Record(t.Context(), v.Problem, memory.NewAttempt{Report: entity.Report{Fix: fix, Kind: kind, Outcome: entity.Success}})
		require.NoError(t, err)
	}
	remember("Write times as ISO 8601.", "prompt")
	assert.Equal(t, replay.StepFixed, culprit(t, "", args...).replayed(t)["from_memory"])

	problem, err := m.Fleet("").Problem(t.Context(), v.Problem, "")
	require.NoError(t, err)
	recorded := map[string]entity.Outcome{}
	for _, attempt := range problem.Replays {
		recorded[attempt.Fix] = attempt.Outcome
	}
	assert.Equal(t, map[string]entity.Outcome{"Write times as ISO 8601.": entity.Partial, "argument_format": entity.Partial, "recovery_note": entity.Failed}, recorded)

	for range 3 {
		remember("Parse weekdays in the tool", "tool")
	}
	assert.Equal(t, replay.Untested, culprit(t, "", args...).replayed(t)["from_memory"])
}
