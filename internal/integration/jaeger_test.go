//go:build integration

package integration

import (
	"bytes"
	"net"
	"net/url"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/verdict"
)

func TestLiveJaeger(t *testing.T) {
	failed, healthy := readCapture(t, "langgraph-openinference/wrong-number"), readCapture(t, "langgraph-openinference/healthy")
	for mode, addedSpans := range map[string]int{"hold": 0, "append": 1} {
		t.Run(mode, func(t *testing.T) {
			j := startJaeger(t)
			collector := newExample(t, "jaeger/collector.yaml", "JAEGER_OTLP="+j.otlp)
			collector.Args = append(collector.Args, "--set=processors::root_cause::mode="+mode)
			collector.Start()
			collector.MustSend(collectortest.Batch(failed...), collectortest.Batch(healthy...))

			j.await(t, "larkspur-desk", "root_cause.outcome:ok", 1)
			trace := j.await(t, "larkspur-desk", "root_cause.category:hallucination", 1)[0]
			assert.Equal(t, failed[0].TraceID().String(), trace.Get("traceID").Str)
			assert.Len(t, trace.Get("spans").Array(), len(failed)+addedSpans)

			carriers := spansWithTag(trace, verdict.AttrOutcome)
			require.Len(t, carriers, 1)
			assert.Equal(t, addedSpans == 1, carriers[0].Get("operationName").Str == verdict.SpanName)
			assert.Equal(t, []string{"supported", "contradicted"},
				stringsOf(carriers[0].Get(`logs.#.fields.#(key=="gen_ai.evaluation.score.label").value`)))
			suspect := tag(carriers[0], verdict.AttrSpanID)
			if mode == "hold" {
				marked := j.await(t, "larkspur-desk", "root_cause.suspect.category:hallucination", 1)[0].Get(`spans.#(spanID=="` + suspect + `")`)
				assert.Equal(t, "1", tag(marked, verdict.AttrSuspectRank))
				assert.Contains(t, tag(marked, verdict.AttrSuspectEvidence), "148.50")
			} else {
				assert.Contains(t, stringsOf(carriers[0].Get(`references.#(refType=="FOLLOWS_FROM")#.spanID`)), suspect)
			}

			stdout, stderr := j.backfill(t, "--service=larkspur-desk", "--revise")
			assert.Empty(t, stdout, "what Jaeger gives back earns the verdict that it had live")
			assert.Contains(t, stderr, "2 had one")
		})
	}
}

// jaeger is the real server, with examples/jaeger/jaeger.yaml.
type jaeger struct{ otlp, ui string }

func startJaeger(t *testing.T, args ...string) *jaeger {
	j := &jaeger{otlp: collectortest.FreeAddress(t), ui: collectortest.FreeAddress(t)}
	var log bytes.Buffer
	server := exec.CommandContext(t.Context(), "jaeger", append(args, "--config", inRepository(t, "examples/jaeger/jaeger.yaml"))...)
	server.Env = append(os.Environ(), "JAEGER_OTLP="+j.otlp, "JAEGER_UI="+j.ui, "JAEGER_QUERY_GRPC="+collectortest.FreeAddress(t))
	server.Stderr = &log
	require.NoError(t, server.Start(), "scripts/install-servers.sh builds it")
	exited := make(chan struct{})
	go func() {
		_ = server.Wait() // The end of the test kills it.
		close(exited)
	}()
	t.Cleanup(func() {
		<-exited
		if t.Failed() {
			t.Logf("Jaeger's log ends:\n%s", log.Bytes()[max(0, log.Len()-2000):])
		}
	})
	// Receivers start last.
	for deadline := time.After(collectortest.Timeout); ; {
		select {
		case <-exited:
			t.Fatal("Jaeger ended")
		case <-deadline:
			t.Fatal("Jaeger did not start")
		case <-time.After(poll):
			if connection, err := net.Dial("tcp", j.otlp); err == nil {
				require.NoError(t, connection.Close())
				return j
			}
		}
	}
}

// await searches as the UI does, until it finds so many traces.
func (j *jaeger) await(t *testing.T, service, tag string, want int) (traces []gjson.Result) {
	query := url.Values{"service": {service}, "tag": {tag}, "start": {"1"}, "limit": {"10000"}}
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		traces = gjson.Get(fetch(t, "http://"+j.ui+"/api/traces?"+query.Encode()), "data").Array()
		assert.Equal(t, want, len(traces))
	}, collectortest.Timeout, poll, tag)
	return traces
}

func tag(span gjson.Result, key string) string {
	return span.Get(`tags.#(key=="` + key + `").value`).String()
}

func spansWithTag(trace gjson.Result, key string) []gjson.Result {
	return trace.Get(`spans.#(tags.#(key=="` + key + `"))#`).Array()
}
