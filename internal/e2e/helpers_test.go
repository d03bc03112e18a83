package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/verdict"
)

const (
	hold       = "hold"
	appendMode = "append"
	// quick is for runs that come in one request, and patient for tests that end every run themselves.
	quick   = "root_wait: 100ms"
	patient = "root_wait: 1h, idle_timeout: 1h"
)

// setup is a Collector between a test and a sink.
type setup struct {
	*ct.Collector
	t    *testing.T
	sink *ct.Sink
	sent ct.Ledger
}

func inBothModes(t *testing.T, test func(t *testing.T, mode string)) {
	for _, mode := range []string{hold, appendMode} {
		t.Run(mode, func(t *testing.T) { test(t, mode) })
	}
}

// rootCause is a block of configuration, with further keys as in a YAML flow mapping.
func rootCause(id, mode, keys string) string {
	if mode == hold {
		keys += ", storage: file_storage"
	}
	return fmt.Sprintf("%s: {%s}\n", id, keys)
}

func prepare(t *testing.T, processors string) *setup {
	sink := ct.NewSink(t)
	return &setup{Collector: ct.New(t, ct.Pipeline{Processors: processors}.Config(sink)), t: t, sink: sink}
}

func start(t *testing.T, mode, keys string) *setup {
	s := prepare(t, rootCause("root_cause", mode, keys))
	s.Start()
	return s
}

// send delivers spans in one request, with retries.
func (s *setup) send(spans ...ct.Span) {
	s.t.Helper()
	batch := ct.Batch(spans...)
	s.MustSend(batch)
	s.sent.Add(batch)
}

func (s *setup) metric(name string, labels ...string) int {
	return int(s.Metric("otelcol_processor_root_cause_"+name, labels...))
}

func (s *setup) await(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(ct.Timeout); !done(); time.Sleep(20 * time.Millisecond) {
		require.True(s.t, time.Now().Before(deadline), "waited in vain for %s", what)
	}
}

func (s *setup) awaitVerdicts(n int) {
	s.t.Helper()
	s.await(fmt.Sprint(n, " verdicts"), func() bool { return len(s.sink.Verdicts()) >= n })
}

// finish stops the Collector, requires that every accepted span has arrived as it was, and returns the verdicts.
func (s *setup) finish() ([]verdict.Verdict, ct.Usage) {
	s.t.Helper()
	usage := s.Stop()
	require.Positive(s.t, s.sent.Spans())
	require.Zero(s.t, s.sink.Lacks(&s.sent), "spans lost or altered, of %d", s.sent.Spans())
	return s.sink.Verdicts(), usage
}

func byTrace(verdicts []verdict.Verdict) map[string][]verdict.Verdict {
	grouped := map[string][]verdict.Verdict{}
	for _, v := range verdicts {
		grouped[v.TraceID] = append(grouped[v.TraceID], v)
	}
	return grouped
}
