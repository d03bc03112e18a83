package replay_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/llm"
	"github.com/culprit/culprit/internal/llm/llmtest"
	"github.com/culprit/culprit/internal/offline"
	"github.com/culprit/culprit/internal/replay"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/tracefile"
)

// For every captured framework, a model that does again just what it did must be seen to fail again, and each
// conversation that it is sent must be one that a provider accepts.
func TestAModelThatRepeatsTheRecordingReproducesIt(t *testing.T) {
	replies := make(chan llmtest.Response, 100)
	r, server := replayer(t, func(llmtest.Request) llmtest.Response {
		select {
		case reply := <-replies:
			return reply
		default:
			return llmtest.Fail(400, "the recording is over")
		}
	}, llm.OpenAI)
	folders, _ := filepath.Glob("../../testdata/[dp]*/*")
	reproduced := 0
	for _, folder := range folders {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			continue
		}
		traces := offline.NewPool(r.Engine)
		for batch, err := range tracefile.Read([]string{folder}, tracefile.Options{}) {
			require.NoError(t, err)
			traces.AddTraces(batch.Traces)
			traces.AddLogs(batch.Logs)
		}
		for _, result := range traces.Diagnose() {
			rec := replay.NewRecording(result.Run, result.Verdict, r.Engine.Options())
			if rec == nil || len(rec.Fixes) == 0 || rec.Fixes[0].At == nil {
				continue
			}
			rec.Fixes = rec.Fixes[:1]
			rewind := func(string, replay.Try) {
				for len(replies) > 0 {
					<-replies
				}
				for _, step := range rec.Run.Steps[rec.Fixes[0].At.Number-1:] {
					if step.Kind == run.ModelCall {
						replies <- responseOf(step, result.Verdict.Category == "context_window")
					}
				}
			}
			r.Tries, r.Progress = 1, rewind
			rewind("", replay.Try{})
			report, err := r.Prove(t.Context(), rec)
			require.NoError(t, err)
			if trial := report.Fixes[0]; len(trial.Control) > 0 {
				reproduced++
				assert.Equal(t, replay.NotFixed, trial.Result, "%s, %s: %+v", folder, report.Summary, trial.Control)
			}
		}
	}
	t.Log(reproduced, "runs")
	assert.Greater(t, reproduced, 80)
	for _, request := range server.Requests() {
		open := map[string]bool{}
		for _, m := range request.Messages {
			require.Equal(t, m.Role == llm.ToolResult, len(open) > 0, request.Body)
			delete(open, m.CallID)
			for _, call := range m.Calls {
				open[call.ID] = true
			}
		}
		require.Empty(t, open, request.Body)
	}
}

func responseOf(step *run.Step, cutOff bool) llmtest.Response {
	reply := llm.Reply{Text: step.Output.String(), Truncated: cutOff}
	for _, call := range step.Calls {
		reply.Calls = append(reply.Calls, llm.Call{Tool: call.Tool, Arguments: call.Arguments.String()})
	}
	return llmtest.Response{Reply: reply}
}
