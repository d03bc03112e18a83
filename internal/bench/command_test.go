//go:build bench

package bench

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/run"
)

// asJSON and asProtobuf add a request to a file, in the two formats of the Collector's file exporter.
func asJSON(file []byte, traces ptrace.Traces) []byte {
	line, _ := new(ptrace.JSONMarshaler).MarshalTraces(traces) // It has no way to fail.
	return append(append(file, line...), '\n')
}

func asProtobuf(file []byte, traces ptrace.Traces) []byte {
	message := ct.Marshal(traces)
	return append(binary.BigEndian.AppendUint32(file, uint32(len(message))), message...)
}

// culpritDiagnose measures the command on the runs' spans in one uncompressed file, and returns that file's size.
func culpritDiagnose(t *testing.T, runs [][]ct.Span, add func([]byte, ptrace.Traces) []byte) (measure func(*testing.T) sample, size int) {
	var content []byte
	for _, spans := range runs {
		content = add(content, ct.Batch(spans...))
	}
	file := writeFile(t, "runs", content)
	return func(t *testing.T) sample {
		used, output := command(t, ct.Binary(t, "culprit"), "diagnose", "--format", "json", file)
		require.Equal(t, len(runs), bytes.Count(output, []byte("\n")), "verdicts")
		return used
	}, len(content)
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
	file := writeFile(t, "runs.jsonl", lines.Bytes())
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

func writeFile(t *testing.T, name string, content []byte) string {
	file := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(file, content, 0o600))
	return file
}

func command(t *testing.T, program string, args ...string) (sample, []byte) {
	cmd := exec.Command(program, args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	began := time.Now()
	output, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	return sample{cpu: (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), wall: time.Since(began).Seconds()}, output
}
