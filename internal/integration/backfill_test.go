//go:build integration

package integration

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/verdict"
)

func TestBackfillJaeger(t *testing.T) {
	const runs = 600
	j := startJaeger(t)
	spans := collectortest.AgentRun(0)
	for n := 1; n < runs; n++ {
		spans = append(spans, collectortest.FailedRun(n)...)
	}
	j.store(t, spans...)

	stdout, stderr := j.backfill(t, "--service=shop", "--dry-run")
	assert.Equal(t, runs, strings.Count(stdout, "\n"), "more than a page")
	assert.Contains(t, stderr, "600 traces, 600 verdicts to send")
	j.await(t, "shop", "root_cause.outcome:failed", 0)

	// The endpoint hangs on the fourth request, and the user presses Ctrl-C.
	var requests atomic.Int32
	stuck, release := make(chan struct{}), make(chan struct{})
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: j.otlp})
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) != 4 {
			forward.ServeHTTP(w, r)
			return
		}
		close(stuck)
		<-release
	}))
	defer endpoint.Close()
	defer close(release)
	args := []string{"--service=shop", "--page-size=50", "--otlp", endpoint.URL, "--state", t.TempDir() + "/state"}
	interrupted := j.backfillCommand(t, args...)
	var before bytes.Buffer
	interrupted.Stdout = &before
	require.NoError(t, interrupted.Start())
	select {
	case <-stuck:
	case <-time.After(collectortest.Timeout):
		t.Fatal("the backfill sent too little")
	}
	require.NoError(t, interrupted.Process.Signal(os.Interrupt))
	require.EqualError(t, interrupted.Wait(), "exit status 2")
	sent := strings.Count(before.String(), "\n")
	require.Positive(t, sent)

	_, stderr = j.backfill(t, args...)
	assert.Contains(t, stderr, "going on from 2026-11-02")
	assert.Contains(t, stderr, fmt.Sprint(runs-sent, " verdicts sent"))
	assert.NotContains(t, stderr, "600 traces")

	_, stderr = j.backfill(t, args...)
	assert.Contains(t, stderr, "600 traces, 0 verdicts sent, 600 had one")
	for _, trace := range j.await(t, "shop", "root_cause.outcome:failed", runs-1) {
		require.Len(t, spansWithTag(trace, verdict.AttrOutcome), 1)
	}
}

func TestBackfillAgreesWithDiagnose(t *testing.T) {
	j := startJaeger(t)
	spans := readCapture(t, "*/*")
	for _, span := range spans {
		span.Resource.Resource().Attributes().PutStr("service.name", "captured")
	}
	j.store(t, spans...)
	sink := collectortest.NewSink(t)
	j.backfill(t, "--service=captured", "--otlp", sink.URL)

	diagnose := exec.Command(collectortest.Binary(t, "culprit"), "diagnose", "--format=json", "-")
	diagnose.Stdin = bytes.NewReader(collectortest.Marshal(collectortest.Batch(spans...)))
	want, err := diagnose.Output()
	require.NoError(t, err)
	var got strings.Builder
	for _, v := range sink.Verdicts() {
		require.NoError(t, v.WriteJSON(&got))
	}
	assert.Greater(t, len(sink.Verdicts()), 20)
	assert.ElementsMatch(t, strings.Split(string(want), "\n"), strings.Split(got.String(), "\n"))
}

func TestBackfillNamesTheTenant(t *testing.T) {
	j := startJaeger(t, "--set=extensions::jaeger_query::multi_tenancy::Enabled=true")
	refused, err := j.backfillCommand(t, "--service=shop").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(refused), "401 Unauthorized: missing tenant header")
	_, stderr := j.backfill(t, "--service=shop", "--tenant=team-a")
	assert.Contains(t, stderr, `no trace of service "shop"`)
}

func TestBackfillFollowsJaeger(t *testing.T) {
	j := startJaeger(t)
	follower := j.backfillCommand(t, "--service=shop", "--from=1m", "--follow", "--lag=20s")
	stdout, err := follower.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, follower.Start())
	defer time.AfterFunc(collectortest.Timeout, func() { _ = follower.Process.Kill() }).Stop()

	// Newer than all that the first search covers.
	spans := collectortest.FailedRun(0)
	shift := pcommon.NewTimestampFromTime(time.Now().Add(-15*time.Second)) - spans[len(spans)-1].StartTimestamp()
	for _, span := range spans {
		span.SetStartTimestamp(span.StartTimestamp() + shift)
		span.SetEndTimestamp(span.EndTimestamp() + shift)
	}
	j.store(t, spans...)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	assert.Contains(t, line, collectortest.TraceID(0).String()+"  failed")
	j.await(t, "shop", "root_cause.outcome:failed", 1)
	require.NoError(t, follower.Process.Signal(os.Interrupt))
	assert.NoError(t, follower.Wait())
}

func (j *jaeger) store(t *testing.T, spans ...collectortest.Span) {
	response, err := http.Post("http://"+j.otlp+collectortest.TracesPath, "application/x-protobuf", bytes.NewReader(collectortest.Marshal(collectortest.Batch(spans...))))
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
}

// backfillCommand covers the times of all test runs. Later flags replace earlier ones.
func (j *jaeger) backfillCommand(t *testing.T, args ...string) *exec.Cmd {
	common := []string{"backfill", "--jaeger=http://" + j.ui, "--otlp=http://" + j.otlp, "--from=2026-11-01", "--state", t.TempDir() + "/state"}
	return exec.CommandContext(t.Context(), collectortest.Binary(t, "culprit"), append(common, args...)...)
}

func (j *jaeger) backfill(t *testing.T, args ...string) (stdout, stderr string) {
	command := j.backfillCommand(t, args...)
	var messages strings.Builder
	command.Stderr = &messages
	out, err := command.Output()
	require.NoError(t, err, messages.String())
	return string(out), messages.String()
}
