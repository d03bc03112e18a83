//go:build soak

package e2e

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	ct "github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/verdict"
)

var soakFor = flag.Duration("soak", 20*time.Minute, "how long the soak sends for")

type sample struct{ rss, buffer, journal, goroutines int }

// Twenty runs and 200 other traces a second. One run in ten never ends, one gets a late outcome,
// and the backend is down for five seconds in every minute.
func TestSoak(t *testing.T) {
	const samples, period = 20, 50 * time.Millisecond
	inBothModes(t, func(t *testing.T, mode string) {
		t.Parallel()
		s := prepare(t, rootCause("root_cause", mode, "root_wait: 5s, idle_timeout: 30s, late_window: 1m, max_buffer_mib: 64"))
		s.Env = []string{fmt.Sprintf("GODEBUG=scheddetail=1,schedtrace=%d", soakFor.Milliseconds()/samples/2)}
		var sent, arrived, verdicts atomic.Int64
		s.sink.Handle(func(batch ptrace.Traces, _ http.Header) {
			for _, span := range ct.Spans(batch) {
				if !verdict.IsAdded(span.Span) {
					arrived.Add(1)
				}
				if verdict.IsOn(span.Span) && verdict.FromSpan(span.Resource.Resource(), span.Span).Revision == 0 {
					verdicts.Add(1)
				}
			}
		})
		s.Start()
		send := func(spans ...ct.Span) {
			s.MustSend(ct.Batch(spans...))
			sent.Add(int64(len(spans)))
		}

		var history []sample
		runs, began := int(*soakFor/period), time.Now()
		for n := 1; n <= runs; n++ {
			time.Sleep(time.Until(began.Add(time.Duration(n) * period)))
			if n%int(time.Minute/period) == 300 {
				s.sink.SetStatus(http.StatusServiceUnavailable)
				time.AfterFunc(5*time.Second, func() { s.sink.SetStatus(http.StatusOK) })
			}
			spans := append([]ct.Span{ct.ToolStep(n, 5, 8<<10)}, ct.AgentRun(n)...)
			spans[1].Attributes().PutStr("gen_ai.conversation.id", fmt.Sprint(n/4))
			if n%10 == 0 {
				spans = spans[:4]
			}
			if n%10 == 5 && n > 200 {
				spans = append(spans, ct.LateFailure(n-200))
			}
			send(spans...)
			var plain []ct.Span
			for i := range 10 {
				plain = append(plain, ct.PlainTrace(-10*n-i, 3)...)
			}
			send(plain...)
			if n%(runs/samples) == 0 {
				history = append(history, measure(s))
				t.Logf("%5.1f min: %+v", time.Since(began).Minutes(), history[len(history)-1])
			}
		}
		t.Logf("%d runs, %d spans; %s", runs, sent.Load(), s.Stop())
		assert.Equal(t, sent.Load(), arrived.Load())
		assert.EqualValues(t, runs, verdicts.Load())

		// The first quarter is warming up.
		for name, of := range map[string]func(sample) int{
			"memory":     func(s sample) int { return s.rss },
			"buffer":     func(s sample) int { return s.buffer },
			"journal":    func(s sample) int { return s.journal },
			"goroutines": func(s sample) int { return s.goroutines },
		} {
			early, late := median(history[samples/4:samples/2], of), median(history[samples*3/4:], of)
			assert.LessOrEqual(t, late, early+early/5, name)
		}
	})
}

// liveGoroutine is a line of the scheduler's trace. Status 6 is a goroutine that has ended.
var liveGoroutine = regexp.MustCompile(`(?m)^  G\d+: status=[^6]`)

func measure(s *setup) sample {
	now := sample{rss: int(s.Usage().RSS), buffer: s.metric("buffer_size")}
	if info, err := os.Stat(journalFile(s)); err == nil {
		now.journal = int(info.Size())
	}
	traces := strings.Split(s.Log(), "SCHED ")
	now.goroutines = len(liveGoroutine.FindAllString(traces[len(traces)-2], -1))
	require.Positive(s.t, now.goroutines)
	return now
}

func median(samples []sample, of func(sample) int) int {
	var values []int
	for _, s := range samples {
		values = append(values, of(s))
	}
	slices.Sort(values)
	return values[len(values)/2]
}
