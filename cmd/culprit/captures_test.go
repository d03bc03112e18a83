package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/culprit/culprit/internal/verdict"
)

// unseen lists the failed runs whose files record content, and yet do not show the failure or its cause.
var unseen = map[string]string{
	"dialects/openai-openllmetry/model-rejects":         "the failing span never ends",
	"dialects/openai-openllmetry/tool-outage":           "the failing span never ends",
	"dialects/openai-openllmetry-indexed/model-rejects": "the failing span never ends",
	"dialects/openai-openllmetry-indexed/tool-outage":   "the failing span never ends",
	"dialects/openai-langfuse/cut-off":                  "no finish reason",
	"dialects/langgraph-openinference/retrieval-empty":  "nothing says that the index should have had more",
	"python/agno-openinference/cut-off":                 "no finish reason",
	"python/langfuse-openai/cut-off":                    "no finish reason",
	"python/agents-otel/schema-violation":               "no schema, and the error is redacted",
}

func TestEveryCapturedRun(t *testing.T) {
	for _, set := range []string{"dialects", "python"} {
		dir := filepath.Join("../../testdata", set)
		expected, err := os.ReadFile(filepath.Join(dir, "expected.jsonl"))
		require.NoError(t, err)
		for line := range strings.Lines(string(expected)) {
			var want struct {
				File            string
				Failed, Content bool
				TraceID         string   `json:"trace_id"`
				Causes          []string `json:"root_cause_span_ids"`
			}
			require.NoError(t, json.Unmarshal([]byte(line), &want))
			recording := strings.TrimSuffix(want.File, ".otlp.jsonl")
			files, _ := filepath.Glob(filepath.Join(dir, recording+".*"))
			verdicts := culprit(t, "", append([]string{"diagnose", "--format", "json"}, files...)...).verdicts(t)
			i := slices.IndexFunc(verdicts, func(v verdict.Verdict) bool { return v.TraceID == want.TraceID })
			name := set + "/" + recording
			require.GreaterOrEqual(t, i, 0, name)

			switch got := verdicts[i]; {
			case !want.Failed:
				assert.NotContains(t, []verdict.Outcome{verdict.OutcomeFailed, verdict.OutcomeSuspect}, got.Outcome, "%s: %s", name, got.Summary)
			case !want.Content || unseen[name] != "":
				assert.NotEqual(t, verdict.High, wrongConfidence(got, want.Causes), name)
			case assert.Equal(t, verdict.OutcomeFailed, got.Outcome, name):
				assert.Empty(t, wrongConfidence(got, want.Causes), "%s: %s", name, got.Summary)
			}
		}
	}
}

// wrongConfidence is the confidence with which v blames the wrong step, or empty if it blames none or the right one.
func wrongConfidence(v verdict.Verdict, causes []string) verdict.Confidence {
	if len(v.Suspects) == 0 || slices.Contains(causes, v.Suspects[0].SpanID) || (len(causes) == 0 && v.Suspects[0].SpanID == "") {
		return ""
	}
	return v.Confidence
}
