package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// labelled is a user's folder: one capture, and labels.jsonl with the run's ids filled in.
func labelled(t *testing.T, labels string) string {
	t.Helper()
	const capture = captures + "vercel-ai5/tool-outage.otlp.jsonl"
	v := culprit(t, "", "diagnose", "--format", "json", capture).verdicts(t)[0]
	dir := filepath.Dir(tempFile(t, "labels.jsonl", strings.NewReplacer("TRACE", v.TraceID, "SPAN", v.Suspects[0].SpanID).Replace(labels)))
	traces, err := os.ReadFile(capture)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "traces.jsonl"), traces, 0o600))
	return dir
}

const rightLabel = `{"trace_id": "TRACE", "failed": true, "root_cause_span_ids": ["SPAN"]}` + "\n"

func TestEvalOnAUsersFolder(t *testing.T) {
	dir := labelled(t, "\ufeff"+rightLabel+"\r\n")
	r := culprit(t, "", "eval", dir)
	require.Zero(t, r.status, r.stderr)
	assert.Regexp(t, filepath.Base(dir)+` +1 +100.0 +21-100 `, r.stdout)

	r = culprit(t, "", "eval", "--floors", tempFile(t, "floors.yaml", `at_most: {"`+filepath.Base(dir)+`": {top-1: 50}}`), dir)
	assert.Equal(t, 1, r.status)
	assert.Contains(t, r.stderr, "top-1 is 100.0, and must be at most 50")
}

func TestEvalRefusesWhatItCannotScore(t *testing.T) {
	for want, args := range map[string][]string{
		"found no labels":       {t.TempDir()},
		"labels.jsonl:2: trace": {labelled(t, rightLabel+rightLabel)},
		"labels.jsonl:1: the set's trace files hold no agent run": {labelled(t, `{"trace_id": "abc", "failed": true}`)},
		"at least two tasks":   {"--fit", labelled(t, rightLabel)},
		"--output needs --fit": {"--output", "w.yaml", labelled(t, rightLabel)},
	} {
		r := culprit(t, "", append([]string{"eval"}, args...)...)
		assert.Equal(t, 2, r.status, want)
		assert.Contains(t, r.stderr, want)
	}
}

func TestFittedWeightsCanBeSet(t *testing.T) {
	weights := filepath.Join(t.TempDir(), "weights.yaml")
	r := culprit(t, "", "eval", "--fit", "--output", weights, captures)
	require.Zero(t, r.status, r.stderr)
	config := tempFile(t, "config.yaml", "weights: "+weights)
	secondSuspect := func(content string) int {
		require.NoError(t, os.WriteFile(weights, []byte(content), 0o600))
		return culprit(t, "", "diagnose", "--config", config, "--format", "json", captures+"vercel-ai5/wrong-number.otlp.jsonl").verdicts(t)[0].Suspects[1].Step
	}
	fitted, err := os.ReadFile(weights)
	require.NoError(t, err)
	with := func(weight string) string {
		return strings.Replace(string(fitted), "unused_result:", "unused_result: "+weight+" #", 1)
	}
	assert.Less(t, secondSuspect(with("-100")), secondSuspect(with("100")))

	require.NoError(t, os.WriteFile(weights, []byte("version: 1"), 0o600))
	r = culprit(t, "", "diagnose", "--config", config, captures)
	assert.Equal(t, 2, r.status)
	assert.Contains(t, r.stderr, "weights: "+weights+": finding needs a weight")
}

func TestNoHealthyCaptureIsFlagged(t *testing.T) {
	floors := tempFile(t, "floors.yaml", "at_most: {dialects: {passing-flagged: 0}, python: {passing-flagged: 0}}\n"+
		"at_least: {dialects: {high: 90, high-of-right: 80}, python: {high: 90, high-of-right: 80}}")
	r := culprit(t, "", "eval", "--floors", floors, captures, "../../testdata/python")
	assert.Zero(t, r.status, r.stderr)
}
