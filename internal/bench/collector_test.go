//go:build bench

package bench

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/verdict"
)

// The processors that are compared. Those that wait all wait equally long.
const (
	wait                = "5s"
	waits               = "root_wait: " + wait + ", idle_timeout: " + wait
	noProcessor         = ""
	tailSampling        = "tail_sampling: {decision_wait: " + wait + ", num_traces: 1000000, policies: [{name: all, type: always_sample}]}"
	appending           = "root_cause: {" + waits + "}"
	holding             = "root_cause: {" + waits + ", storage: file_storage}"
	appendingWithMemory = "root_cause: {" + waits + ", memory: root_cause_memory}"
	holdingWithMemory   = "root_cause: {" + waits + ", storage: file_storage, memory: root_cause_memory}"
	smallAppend         = "root_cause: {" + waits + ", max_buffer_mib: 16}"
	smallHold           = "root_cause: {" + waits + ", max_buffer_mib: 16, storage: file_storage}"
	// prompt is compared only with itself.
	prompt = "root_cause: {root_wait: 200ms}"
)

// collector measures one Collector from its start to its exit. Between the two it is sent the load, and delivers
// every span and, if it is ours, a verdict on every run.
func collector(processor string, l *load) func(*testing.T) sample {
	return func(t *testing.T) sample {
		var spans, verdicts atomic.Int64
		sink := ct.NewSink(t)
		sink.Handle(func(traces ptrace.Traces, _ http.Header) {
			for _, span := range ct.Spans(traces) {
				if !verdict.IsAdded(span.Span) {
					spans.Add(1)
				}
			}
			for v := range verdict.All(traces) {
				if v.Revision == verdict.New().Revision {
					verdicts.Add(1)
				}
			}
		})
		wantVerdicts := l.runs
		if processor == noProcessor || processor == tailSampling {
			wantVerdicts = 0
		}

		c := ct.New(t, ct.Pipeline{Processors: processor, TracesOnly: true}.Config(sink))
		remembers := processor == appendingWithMemory || processor == holdingWithMemory
		if remembers {
			c.Args = []string{`--config=yaml:{extensions: {root_cause_memory: {endpoint: "127.0.0.1:0"}}, service: {extensions: [file_storage, root_cause_memory]}}`}
		}
		c.Start()
		for _, body := range l.requests {
			require.NoError(t, c.Deliver(ct.TracesPath, body, nil))
		}
		require.Eventually(t, func() bool { return int(spans.Load()) >= l.spans && int(verdicts.Load()) >= wantVerdicts },
			ct.Timeout, 20*time.Millisecond, "not all was delivered")
		if remembers {
			require.Eventually(t, func() bool { return int(c.Metric("otelcol_extension_root_cause_memory_stored_runs")) >= l.runs },
				ct.Timeout, time.Second, "not all was remembered")
			time.Sleep(2 * time.Second) // The advice on new problems is worked out in the background, and counts too.
		}
		usage := c.Stop()
		require.EqualValues(t, l.spans, spans.Load(), "spans")
		require.EqualValues(t, wantVerdicts, verdicts.Load(), "verdicts")
		return sample{cpu: usage.CPU.Seconds(), peakMB: float64(usage.PeakRSS) / 1e6}
	}
}
