//go:build integration

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/llm/llmtest"
	"github.com/culprit/culprit/internal/replay"
)

func TestReplayOfAPythonAgent(t *testing.T) {
	agent := []string{"../../_build/replay-agent/bin/python", "../../examples/replay/agent.py"}
	require.FileExists(t, agent[0], "run scripts/install-servers.sh replay_agent")
	model, traces := llmtest.Start(t, scheduler), t.TempDir()
	backend := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		file, err := os.CreateTemp(traces, "*.pb")
		if assert.NoError(t, err) {
			defer file.Close()
			_, err = io.Copy(file, r.Body)
			assert.NoError(t, err)
		}
	}))
	defer backend.Close()
	recording := exec.CommandContext(t.Context(), agent[0], agent[1:]...)
	recording.Env = []string{"OPENAI_API_KEY=none", "OPENAI_BASE_URL=" + model.URL, "OTEL_EXPORTER_OTLP_ENDPOINT=" + backend.URL}
	output, err := recording.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "Sorry")
	files, _ := filepath.Glob(filepath.Join(traces, "*.pb"))

	for name, c := range map[string]struct {
		flags, agentFlags []string
		want              replay.Result
	}{
		"whole":    {[]string{"--allow-tool", "create_event", "--test", "grep -q booked"}, nil, replay.Proven},
		"streamed": {[]string{"--allow-tool", "create_event"}, []string{"--stream"}, replay.Proven},
		"withheld": {nil, nil, replay.StepFixed},
	} {
		t.Run(name, func(t *testing.T) {
			flags := []string{"replay", "--format", "json", "--only", "argument_format", "--model-url", model.URL}
			got := culprit(t, "", slices.Concat(flags, c.flags, files, []string{"--"}, agent, c.agentFlags)...)
			assert.Equal(t, c.want, got.replayed(t)["argument_format"], got.stdout)
			assert.NotContains(t, got.stdout, "departures")
		})
	}
}
