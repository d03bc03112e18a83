package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/llm/llmtest"
	"github.com/culprit/culprit/internal/rank"
)

const blameTheTool = `{"reason": "The status was out of date.", "step": 3}`

// unsureRuns writes a healthy run and some failed ones, and a configuration whose weights favour no step.
func unsureRuns(t *testing.T, failed int) (config, traces string) {
	spans := ct.AgentRun(0)
	for i := range failed {
		spans = append(spans, ct.FailedRun(i+1)...)
	}
	encoded, err := new(ptrace.JSONMarshaler).MarshalTraces(ct.Batch(spans...))
	require.NoError(t, err)
	weights := tempFile(t, "weights.yaml", string(new(rank.Weights).YAML()))
	return "--config=" + tempFile(t, "config.yaml", "judge: root_cause_judge\nweights: "+weights), tempFile(t, "traces.jsonl", string(encoded))
}

func TestDiagnoseWithAJudge(t *testing.T) {
	t.Setenv(keyVariable, "key-of-the-test")
	config, traces := unsureRuns(t, 1)
	server := llmtest.Start(t, llmtest.InTurn(llmtest.Say(blameTheTool)))
	diagnose := func(stdin string, args ...string) result {
		r := culprit(t, stdin, append([]string{"diagnose", config, "--judge", "--model-url", server.URL, "--model", "small"}, args...)...)
		require.Zero(t, r.status, r.stderr)
		return r
	}

	r := diagnose("", "--dry-run", traces)
	assert.Empty(t, server.Requests())
	assert.NotContains(t, r.stdout, "judge")
	preview := r.stderr

	r = diagnose("", traces)
	require.Len(t, server.Requests(), 1, "the healthy run is not sent")
	assert.Contains(t, preview, server.Requests()[0].Last().Text)
	assert.Equal(t, "Bearer key-of-the-test", server.Requests()[0].Header.Get("Authorization"))
	assert.Contains(t, r.stderr, "the judge decided 1 of 1")
	assert.Contains(t, r.stdout, "judge     small chose this step; the rules had step 2")
	assert.Contains(t, r.stdout, `the judge says: "The status was out of date."`)

	assert.Contains(t, diagnose("", "--format=html", traces).stdout, "<dt>judge</dt><dd>small; the rules had step 2")

	record := diagnose("", "--format=json", traces).stdout
	assert.Contains(t, record, `"judge":{"model":"small","reason":"The status was out of date.","agreed":false,"rules_step":2}`)

	enriched := diagnose("", "--format=otlp", traces).stdout
	asked := len(server.Requests())
	assert.Equal(t, enriched, diagnose(enriched, "--format=otlp", "-").stdout)
	assert.Equal(t, record, culprit(t, enriched, "diagnose", config, "--format=json", "-").stdout)
	assert.Len(t, server.Requests(), asked)
}

func TestAJudgeThatFailsLeavesTheRulesVerdicts(t *testing.T) {
	config, traces := unsureRuns(t, 5)
	rules := culprit(t, "", "diagnose", config, traces).stdout
	for complaint, c := range map[string]struct {
		response llmtest.Response
		calls    int
	}{
		"not one JSON object": {llmtest.Say("The tool."), 5},
		"names no step":       {llmtest.Say(`{"step": 40, "reason": "Why not."}`), 5},
		"gave up":             {llmtest.Fail(http.StatusUnauthorized, "wrong key"), mostFailures},
	} {
		server := llmtest.Start(t, llmtest.InTurn(c.response))
		r := culprit(t, "", "diagnose", config, "--judge", "--judge-param=concurrency=1", "--model-url", server.URL, traces)
		assert.Zero(t, r.status)
		assert.Equal(t, rules, r.stdout)
		assert.Contains(t, r.stderr, complaint)
		assert.Len(t, server.Requests(), c.calls)
	}
}

func TestBadJudgeFlagsSendNothing(t *testing.T) {
	config, traces := unsureRuns(t, 2)
	server := llmtest.Start(t, llmtest.InTurn(llmtest.Say(blameTheTool)))
	url := "--model-url=" + server.URL
	for want, args := range map[string][]string{
		"--model-url needs --judge":                   {url},
		"say which model to call":                     {"--judge"},
		"--model-url must be a URL":                   {"--judge", "--model-url=localhost:8080"},
		"--judge-param: max_transcript_bytes must be": {"--judge", "--dry-run", "--judge-param=max_transcript_bytes=10"},
		"--judge-param: temperature must be":          {"--judge", url, "--judge-param=temperature=9"},
		"invalid keys: api_key":                       {"--judge", url, "--judge-param=api_key=x"},
		"--model must name":                           {"--judge", "--provider=anthropic"},
		"2 runs; raise --max-calls":                   {"--judge", url, "--max-calls=1"},
	} {
		r := culprit(t, "", append([]string{"diagnose", config, traces}, args...)...)
		assert.Equal(t, 2, r.status, want)
		assert.Contains(t, r.stderr, want)
	}
	assert.Empty(t, server.Requests())
}

func TestEvalMeasuresAJudge(t *testing.T) {
	config, traces := unsureRuns(t, 4)
	var labels strings.Builder
	// The rules blame span 2 in each run. The judge blames span 3 in all but the last, where its reply is of no use.
	for i, span := range []int{3, 3, 2, 2} {
		fmt.Fprintf(&labels, `{"trace_id": %q, "failed": true, "root_cause_span_ids": [%q]}`+"\n", ct.TraceID(i+1), ct.SpanID(span))
	}
	dir := filepath.Dir(traces)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "labels.jsonl"), []byte(labels.String()), 0o600))
	good := llmtest.Say(blameTheTool)
	server := llmtest.Start(t, llmtest.InTurn(good, good, good, llmtest.Say("Hm.")))

	r := culprit(t, "", "eval", config, "--judge", "--judge-param=concurrency=1", "--model-url", server.URL, dir)
	require.Zero(t, r.status, r.stderr)
	assert.True(t, strings.HasPrefix(r.stdout, culprit(t, "", "eval", config, dir).stdout), "the rules' tables are unchanged")
	assert.Regexp(t, `put-right +put-wrong +right-when-agreed\n\S+ +4 +4 +3 +50.0 +75.0 +\S+ +2 +1 +-\n`, r.stdout)
}
