package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/collectortest"
)

// exporterConfig is a Collector whose verdict exporter has a persistent queue and the given destination.
func exporterConfig(mode, destination string) string {
	return fmt.Sprintf(`
receivers:
  otlp: {protocols: {http: {endpoint: "${env:OTLP_HTTP}"}}}
processors:
  root_cause: {mode: %s, storage: file_storage, root_wait: 1s}
exporters:
  verdict: {%s, sending_queue: {storage: file_storage}}
extensions:
  file_storage: {directory: "${env:DIR}/storage", create_directory: true}
service:
  extensions: [file_storage]
  pipelines:
    traces: {receivers: [otlp], processors: [root_cause], exporters: [verdict]}
`, mode, destination)
}

func TestExporterRecordEqualsDiagnose(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(collectortest.Root(t), "testdata", "dialects", "vercel-ai7", "*.otlp.jsonl"))
	require.NoError(t, err)
	printed, err := exec.Command(collectortest.Binary(t, "culprit"), append([]string{"diagnose", "--format", "json"}, files...)...).Output()
	require.NoError(t, err)
	want := slices.Sorted(strings.Lines(string(printed)))
	require.Len(t, want, len(files))

	for _, mode := range []string{"hold", "append"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			collector := collectortest.Start(t, exporterConfig(mode, "file: {path: verdicts.jsonl}"))
			for _, file := range files {
				batches, err := os.ReadFile(file)
				require.NoError(t, err)
				for batch := range strings.Lines(string(batches)) {
					require.NoError(t, collector.Deliver(collectortest.TracesPath, []byte(batch), http.Header{"Content-Type": {"application/json"}}))
				}
			}
			written := func() []string {
				data, _ := os.ReadFile(filepath.Join(collector.Dir, "verdicts.jsonl"))
				return slices.Sorted(strings.Lines(string(data)))
			}
			require.Eventually(t, func() bool { return len(written()) >= len(want) }, collectortest.Timeout, 20*time.Millisecond)
			collector.Stop()
			assert.Equal(t, want, written())
		})
	}
}

func TestVerdictSurvivesARestart(t *testing.T) {
	type delivery struct{ key, body string }
	for name, end := range map[string]func(*collectortest.Collector) collectortest.Usage{
		"SIGTERM": (*collectortest.Collector).Stop,
		"SIGKILL": (*collectortest.Collector).Kill,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var up atomic.Bool
			deliveries := make(chan delivery, 10)
			webhook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if !up.Load() {
					w.Header().Set("Retry-After", "600")
					w.WriteHeader(http.StatusServiceUnavailable)
				}
				body, _ := io.ReadAll(r.Body)
				deliveries <- delivery{r.Header.Get("Idempotency-Key"), string(body)}
			}))
			t.Cleanup(webhook.Close)
			next := func() delivery {
				require.Eventually(t, func() bool { return len(deliveries) > 0 }, collectortest.Timeout, 20*time.Millisecond)
				return <-deliveries
			}

			// In append mode the processor keeps nothing, so only the exporter's queue can bring the verdict back.
			collector := collectortest.Start(t, exporterConfig("append", "webhook: {endpoint: '"+webhook.URL+"'}"))
			collector.MustSend(collectortest.Batch(collectortest.FailedRun(1)...))
			refused := next()
			assert.Equal(t, "failed", gjson.Get(refused.body, "outcome").Str)
			end(collector)

			up.Store(true)
			collector.Start()
			assert.Equal(t, refused, next())
			collector.Stop()
			assert.Empty(t, deliveries)
		})
	}
}

func TestVerdictReachesAnOTLPReceiverAsALog(t *testing.T) {
	sink := collectortest.NewSink(t)
	backend := collectortest.Start(t, collectortest.Pipeline{}.Config(sink))
	collector := collectortest.Start(t, exporterConfig("append", "otlp_logs: {endpoint: 'http://"+backend.HTTPAddress()+"'}"))
	collector.MustSend(collectortest.Batch(collectortest.FailedRun(1)...))
	require.Eventually(t, func() bool { return len(sink.Logs()) > 0 }, collectortest.Timeout, 20*time.Millisecond)

	log := sink.Logs()[0].ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().At(0)
	assert.Equal(t, collectortest.TraceID(1), log.TraceID())
	assert.Equal(t, "failed", gjson.Get(log.Body().Str(), "outcome").Str)
}
