package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/verdict"
)

func withMemory(t *testing.T, mode, processorKeys, memoryKeys string) *setup {
	s := prepare(t, rootCause("root_cause", mode, quick+", memory: root_cause_memory"+processorKeys))
	s.Args = []string{
		`--config=yaml:{extensions: {root_cause_memory: {endpoint: "${env:SPARE_ENDPOINT}", ` + memoryKeys + `}}}`,
		`--config=yaml:{service: {extensions: [file_storage, root_cause_memory]}}`,
	}
	return s
}

func (s *setup) ask(status int, method, path, body string, header ...string) gjson.Result {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, "http://"+s.SpareAddress()+path, strings.NewReader(body))
	require.NoError(s.t, err)
	if request.Close = true; len(header) > 0 {
		request.Header.Set(header[0], header[1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	require.Equal(s.t, status, response.StatusCode, "%s", reply)
	return gjson.ParseBytes(reply)
}

// fail sends the nth failed run, which must be the nth run, and returns its verdict.
func (s *setup) fail(n int) verdict.Verdict {
	s.send(ct.FailedRun(n)...)
	s.awaitVerdicts(n)
	return s.sink.Verdicts()[n-1]
}

const cacheWorked = `{"fix": "use the cache", "outcome": "success"}`

var cacheFix = verdict.Fix{Name: "use the cache", Confidence: "low", Record: "worked 1 time of 1"}

func TestAFixSurvivesAKillAndMakesNoRevision(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		s := withMemory(t, mode, "", "")
		s.Start()
		first := s.fail(1)
		assert.NotContains(t, first.Fixes, cacheFix)
		assert.True(t, strings.HasPrefix(first.URL, "http://"+s.SpareAddress()+"/problems/"+first.Problem), first.URL)
		s.ask(http.StatusOK, http.MethodGet, strings.TrimPrefix(first.URL, "http://"+s.SpareAddress()), "")
		problem := "/api/v1/problems/" + first.Problem
		s.ask(http.StatusCreated, http.MethodPost, problem+"/attempts", cacheWorked)
		s.ask(http.StatusOK, http.MethodPut, problem+"/mute", `{"until": "2999-01-01"}`)

		// A late span that changes nothing has the first run diagnosed again, now with advice.
		late := ct.LateFailure(1)
		late.Events().RemoveIf(func(ptrace.SpanEvent) bool { return true })
		s.send(late)
		s.await("a second diagnosis", func() bool { return s.Metric("otelcol_extension_root_cause_memory_stored_runs") >= 2 })
		assert.Equal(t, cacheFix, s.fail(2).Fixes[0])
		s.await("the journal to empty", func() bool { return s.metric("buffer_size", `state="leaving"`) == 0 })
		s.await("the run to be stored", func() bool { return s.ask(http.StatusOK, http.MethodGet, problem, "").Get("runs").Int() == 2 })

		s.Kill()
		s.Start()
		third := s.fail(3)
		assert.Equal(t, cacheFix, third.Fixes[0])
		assert.True(t, third.Muted)
		verdicts, _ := s.finish()
		assert.Len(t, verdicts, 3)
	})
}

func TestAThumbsDownSendsARevision(t *testing.T) {
	s := withMemory(t, hold, "", "")
	s.Start()
	s.send(ct.AgentRun(1)...)
	s.awaitVerdicts(1)
	first := s.sink.Verdicts()[0]
	s.ask(http.StatusOK, http.MethodPost, "/api/v1/runs/"+first.TraceID+"/outcome", `{"outcome": "failed"}`)
	s.awaitVerdicts(2)
	revised := s.sink.Verdicts()[1]
	assert.Equal(t, []any{first.TraceID, first.SpanID, first.Service, 1, verdict.OutcomeOK, verdict.OutcomeFailed},
		[]any{revised.TraceID, revised.SpanID, revised.Service, revised.Revision, revised.PreviousOutcome, revised.Outcome})
	assert.NotEmpty(t, revised.Suspects)
	s.finish()
}

func TestTenantsKeepTheirOwnFixes(t *testing.T) {
	s := withMemory(t, appendMode, ", metadata_keys: [team]", "tenants: {metadata_keys: [team]}")
	s.Args = append(s.Args, "--set=receivers::otlp::protocols::http::include_metadata=true")
	s.Start()
	fail := func(n int, team string) verdict.Verdict {
		require.NoError(t, s.Deliver(ct.TracesPath, ct.Marshal(ct.Batch(ct.FailedRun(n)...)), http.Header{"Team": {team}}))
		s.awaitVerdicts(n)
		return s.sink.Verdicts()[n-1]
	}
	attempts := fmt.Sprintf("/api/v1/problems/%s/attempts", fail(1, "a").Problem)
	s.ask(http.StatusNotFound, http.MethodPost, attempts, cacheWorked, "Team", "b")
	s.ask(http.StatusCreated, http.MethodPost, attempts, cacheWorked, "Team", "a")
	assert.NotContains(t, fail(2, "b").Fixes, cacheFix)
	assert.Contains(t, fail(3, "a").Fixes, cacheFix)
}

func TestSpansFlowWhileTheDatabaseIsDown(t *testing.T) {
	s := withMemory(t, hold, "", `database: "postgres://culprit:hunter2@`+ct.FreeAddress(t)+`/memory"`)
	s.Start()
	s.ask(http.StatusServiceUnavailable, http.MethodPost, "/api/v1/problems/"+s.fail(1).Problem+"/attempts", cacheWorked)
	s.ask(http.StatusServiceUnavailable, http.MethodGet, "/health", "")
	s.finish()
	assert.NotContains(t, s.Log(), "hunter2")
}

func TestAMemoryThatIsMissingOrUnsafeFailsStartUp(t *testing.T) {
	require.ErrorContains(t, prepare(t, "root_cause: {memory: root_cause_memory}").TryStart(), `memory: there is no extension "root_cause_memory"`)
	require.ErrorContains(t, withMemory(t, appendMode, ", metadata_keys: [team]", "").TryStart(), "tenants::metadata_keys")
}

func TestTheMemoryExampleStarts(t *testing.T) {
	example, err := os.ReadFile(filepath.Join(ct.Root(t), "examples", "memory", "collector.yaml"))
	require.NoError(t, err)
	collector := ct.New(t, strings.NewReplacer("localhost:4317", `"${env:OTLP_GRPC}"`, "localhost:4318", `"${env:OTLP_HTTP}"`).Replace(string(example)))
	collector.Args = []string{"--set=extensions::root_cause_memory::endpoint=127.0.0.1:0"}
	collector.Start()
	collector.Stop()
	assert.FileExists(t, filepath.Join(collector.Dir, "culprit.db"))
}
