//go:build bench

package bench

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/run"
)

// culpritDiagnose measures the command on the runs' spans in one uncompressed file, and returns that file's size.
func culpritDiagnose(t *testing.T, runs [][]ct.Span, as format) (measure func(*testing.T) sample, size int) {
	file := filepath.Join(t.TempDir(), "runs")
	size = writeRuns(t, file, slices.Values(runs), as)
	return func(t *testing.T) sample {
		used, output := command(t, ct.Binary(t, "culprit"), "diagnose", "--format", "json", file)
		require.Equal(t, len(runs), bytes.Count(output, []byte("\n")), "verdicts")
		return used
	}, size
}

// agentDebug measures agentdebugx's own batch command, with rules and no model. It reads no OTLP, so it is given
// the runs in its own format, converted beforehand.
func agentDebug(t *testing.T, program string, runs [][]ct.Span) (measure func(*testing.T) sample, size int) {
	all := newPool(t)
	for _, spans := range runs {
		all.AddTraces(ct.Batch(spans...))
	}
	var lines bytes.Buffer
	for _, result := range all.Runs() {
		require.NoError(t, json.NewEncoder(&lines).Encode(trajectory(result.Run)))
	}
	file := filepath.Join(t.TempDir(), "runs.jsonl")
	require.NoError(t, os.WriteFile(file, lines.Bytes(), 0o600))
	return func(t *testing.T) sample {
		used, output := command(t, program, "batch", "diagnose", "--mode", "rules", "--attributor", "heuristic", "--recovery", "none",
			"--format", "agenttrajectory", "--out-dir", t.TempDir(), file)
		var summary struct{ Succeeded int }
		require.NoError(t, json.Unmarshal(output, &summary))
		require.Equal(t, len(runs), summary.Succeeded, "reports")
		return used
	}, lines.Len()
}

// trajectory has one event for each step, with only what the step added: no history and no tool definitions.
func trajectory(r *run.Run) map[string]any {
	events := []map[string]any{}
	for _, step := range r.Steps {
		event := map[string]any{"trace_id": r.TraceID.String(), "step_index": step.Number, "agent_name": step.Agent, "output": step.Output.String()}
		switch step.Kind {
		case run.UserTurn:
			event["event_type"] = "observation"
		case run.ModelCall:
			event["event_type"] = "llm.response"
		default:
			event["event_type"], event["input"] = "tool.result", step.Tool+" "+step.Arguments.String()
		}
		if step.Error != nil {
			event["error"] = step.Error.Type + " " + step.Error.Message.String()
		}
		events = append(events, event)
	}
	return map[string]any{"trace_id": r.TraceID.String(), "events": events}
}

// command writes the output to a file, so that no reader competes for the cores.
func command(t *testing.T, program string, args ...string) (used sample, output []byte) {
	stdout, err := os.CreateTemp(t.TempDir(), "")
	require.NoError(t, err)
	defer os.Remove(stdout.Name())
	defer stdout.Close()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	began := time.Now()
	require.NoError(t, cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case <-time.After(5 * time.Millisecond):
			// The kernel's own figure for an ended child includes its parent's memory.
			used.peakMB = max(used.peakMB, float64(ct.UsageOf(cmd.Process.Pid).PeakRSS)/1e6)
		case err := <-ended:
			used.cpu, used.wall = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), time.Since(began).Seconds()
			require.NoError(t, err, stderr.String())
			output, err = os.ReadFile(stdout.Name())
			require.NoError(t, err)
			return used, output
		}
	}
}
