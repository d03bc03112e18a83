//go:build bench

package e2e

import (
	"cmp"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/tracefile"
)

const learningCollector = `
receivers: {otlp: {protocols: {http: {endpoint: "${env:OTLP_HTTP}"}}}}
processors: {root_cause: {memory: root_cause_memory, root_wait: 200ms, warning_spans: true}}
exporters: {verdict: {file: {path: verdicts.jsonl}, filter: {warnings: true, outcomes: [paused]}}}
extensions: {root_cause_memory: {endpoint: "${env:SPARE_ENDPOINT}", landscapes: `

const learningService = `}}
service:
  extensions: [root_cause_memory]
  pipelines: {traces: {receivers: [otlp], processors: [root_cause], exporters: [verdict]}}`

// BenchmarkEarlyWarning gives each request to three Collectors in turn, so that all meet the same load on the machine.
// Task keys are removed, which makes more traps and more warnings.
func BenchmarkEarlyWarning(b *testing.B) {
	const rounds, atOnce, spansPerRequest = 20, 16, 32
	file := filepath.Join(ct.Root(b), "..", "shared", "corpus", "rootcause", "tau2-airline.otlp.jsonl.gz")
	if _, err := os.Stat(file); err != nil {
		b.Skip("there is no corpus in ../shared")
	}
	var runs [][]ct.Span
	for batch, err := range tracefile.Read([]string{file}, tracefile.Options{}) {
		require.NoError(b, err)
		spans := ct.Spans(batch.Traces)
		slices.SortStableFunc(spans, func(a, b ct.Span) int { return cmp.Compare(a.EndTimestamp(), b.EndTimestamp()) })
		runs = append(runs, spans)
	}
	var collectors []*ct.Collector
	for _, landscapes := range []string{"{interval: 1s}", "{interval: 1s, trigger: {max_firings: 0}}", "{enabled: false}"} {
		collectors = append(collectors, ct.Start(b, learningCollector+landscapes+learningService))
	}
	send := func(round int) {
		for i, spans := range runs {
			for _, s := range spans {
				s.SetTraceID(ct.TraceID(1 + round*len(runs) + i))
				s.Attributes().Remove("test.case.name")
			}
		}
		for spans := range slices.Chunk(ct.Interleave(runs, atOnce), spansPerRequest) {
			body := ct.Marshal(ct.Batch(spans...))
			for _, c := range collectors {
				require.NoError(b, c.Deliver(ct.TracesPath, body, nil))
			}
		}
	}
	send(0)
	for _, c := range collectors[:2] {
		require.Eventually(b, func() bool { return learned(c) == len(runs) }, ct.Timeout, time.Second)
	}

	var cpu [3]float64
	for i, c := range collectors {
		cpu[i] = -c.Usage().CPU.Seconds()
	}
	for round := range rounds {
		send(1 + round)
	}
	time.Sleep(2 * time.Second)
	for i, c := range collectors {
		cpu[i] += c.Usage().CPU.Seconds()
	}
	warnings, err := os.ReadFile(filepath.Join(collectors[0].Dir, "verdicts.jsonl"))
	require.NoError(b, err)
	b.ReportMetric(gjson.GetBytes(warnings, "..#(category==trap)#|#").Float()/float64(rounds*len(runs)), "warned/run")
	b.ReportMetric(cpu[0]/cpu[1], "x-no-warnings")
	b.ReportMetric(cpu[0]/cpu[2], "x-no-landscapes")
	b.ReportMetric(cpu[0], "cpu-s")
}

func learned(c *ct.Collector) int {
	response, err := http.Get("http://" + c.SpareAddress() + "/api/v1/landscapes")
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return int(gjson.GetBytes(body, "runs").Int())
}
