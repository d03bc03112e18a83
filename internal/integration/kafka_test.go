//go:build integration

package integration

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/collectortest"
	"github.com/culprit/culprit/internal/verdict"
)

const (
	acceptedSpans = "otelcol_receiver_accepted_spans"
	refusedSpans  = "otelcol_processor_root_cause_refused_spans"
	openRuns      = "otelcol_processor_root_cause_open_runs"

	// commitTime is twice the receiver's interval between commits. A test waits for it only to be sure that a kill
	// would lose whatever was wrongly committed.
	commitTime = 2 * time.Second
	// downTime is long enough for a group with the default session_timeout to give a dead member's partitions away.
	downTime = 15 * time.Second
)

func TestKafka(t *testing.T) {
	broker := startKafka(t)
	t.Run("a killed member comes back to its runs", func(t *testing.T) {
		t.Parallel()
		testKafkaKill(t, newKafkaExample(t, broker, "kill"))
	})
	t.Run("an outage pushes back into Kafka", func(t *testing.T) {
		t.Parallel()
		testKafkaOutage(t, newKafkaExample(t, broker, "outage"))
	})
}

func TestKafkaGatewayPushesBackWithoutABroker(t *testing.T) {
	gateway := collectortest.New(t, readExample(t, "kafka/gateway.yaml"))
	gateway.Env = []string{"KAFKA_BROKERS=" + collectortest.FreeAddress(t) + "," + collectortest.FreeAddress(t)}
	gateway.Args = []string{"--set=exporters::kafka::timeout=1s"}
	gateway.Start()
	request := collectortest.Marshal(collectortest.Batch(collectortest.AgentRun(0)...))
	assert.ErrorIs(t, gateway.Post(collectortest.TracesPath, request, nil), collectortest.ErrRetry)
}

func testKafkaKill(t *testing.T, e *kafkaExample) {
	const runs, bigRuns, plainTraces = 120, 6, 40
	// The failed tool call comes before the kill and the root after it, so a run cut in two gets no right verdict.
	var before, during, after []collectortest.Span
	for n := range runs {
		run := runWithFailedTool(n)
		before, during, after = append(before, run[:2]...), append(during, run[2]), append(after, run[3])
	}
	for n := range plainTraces {
		during = append(during, collectortest.PlainTrace(runs+n, 3)...)
	}
	for n := range bigRuns {
		before = append(before, collectortest.ToolStep(n, 10, 3<<20))
		during = append(during, collectortest.ToolStep(n, 11, 2<<20))
	}
	during = append(during, collectortest.ToolStep(0, 12, 12<<20))

	e.startMembers()
	e.sendUnreadable(runs + plainTraces)
	victim := e.members[0]
	e.send(before)
	e.await("every run is open", func() bool { return e.metric(openRuns) == runs })
	for _, member := range e.members {
		require.Positive(t, member.Metric(openRuns), "the members share the runs")
	}
	time.Sleep(commitTime)

	e.send(during[:len(during)/2])
	victim.Kill()
	e.send(during[len(during)/2:])
	time.Sleep(downTime)
	victim.Start()
	e.send(after)

	e.awaitEverySpan()
	e.await("every run has a verdict on the whole of it", func() bool {
		return e.diagnosed(func(v verdict.Verdict) bool {
			isTool := func(s verdict.Suspect) bool { return s.SpanID == collectortest.SpanID(3).String() }
			return !v.Partial && v.SpanID == collectortest.SpanID(1).String() && slices.ContainsFunc(v.Suspects, isTool)
		}) == runs
	})
}

func testKafkaOutage(t *testing.T, e *kafkaExample) {
	const runs = 100
	var spans []collectortest.Span
	for n := range runs {
		spans = append(append(spans, collectortest.ToolStep(n, 10, 400<<10)), runWithFailedTool(n)...)
	}
	// 40 MB are in Kafka before the group exists, and the members have room for 12.
	e.sink.SetStatus(http.StatusServiceUnavailable)
	e.send(spans)
	for _, member := range e.members {
		member.Args = append(member.Args, "--set=processors::root_cause::max_buffer_mib=2",
			// A run that was released early comes back from the journal without the root that passed afterwards.
			"--set=processors::root_cause::idle_timeout=3s",
			"--set=exporters::otlp_http::sending_queue::queue_size=4194304",
			"--set=exporters::otlp_http::retry_on_failure::initial_interval=200ms",
			"--set=exporters::otlp_http::retry_on_failure::max_interval=1s")
	}
	e.startMembers()
	for _, member := range e.members {
		e.await("a full buffer refuses spans", func() bool { return member.Metric(refusedSpans) > 0 })
	}
	time.Sleep(commitTime)
	assert.Less(t, e.metric(acceptedSpans), float64(len(spans))/2, "the rest waits in Kafka")

	// One member dies with records that it has read and not taken. The other must resume by itself.
	e.members[0].Kill()
	e.members[0].Start()
	e.sink.SetStatus(http.StatusOK)

	e.awaitEverySpan()
	e.await("every run has a verdict", func() bool { return e.diagnosed(func(verdict.Verdict) bool { return true }) == runs })
}

func runWithFailedTool(number int) []collectortest.Span {
	run := collectortest.FailedRun(number)
	tool := run[1]
	tool.Status().SetCode(ptrace.StatusCodeError)
	tool.Status().SetMessage("connection refused")
	tool.Attributes().Remove("gen_ai.tool.call.result")
	return run
}

// kafkaExample is examples/kafka at work, on a topic and in a group of its own: a gateway, two members and a backend.
type kafkaExample struct {
	t       *testing.T
	gateway *collectortest.Collector
	members []*collectortest.Collector
	sink    *collectortest.Sink
	sent    collectortest.Ledger
}

func newKafkaExample(t *testing.T, broker, name string) *kafkaExample {
	createTopic(t, broker, name)
	e := &kafkaExample{t: t, sink: collectortest.NewSink(t), gateway: collectortest.New(t, readExample(t, "kafka/gateway.yaml"))}
	e.gateway.Env = []string{"KAFKA_BROKERS=" + broker, "KAFKA_TOPIC=" + name}
	e.gateway.Start()
	for i := range 2 {
		env := append([]string{"KAFKA_GROUP=" + name, fmt.Sprint("INSTANCE_ID=member-", i), "BACKEND_URL=" + e.sink.URL}, e.gateway.Env...)
		e.members = append(e.members, newExample(t, "kafka/diagnoser.yaml", env...))
	}
	return e
}

// startMembers waits until the partitions are shared out.
func (e *kafkaExample) startMembers() {
	for _, member := range e.members {
		member.Start()
	}
	for _, member := range e.members {
		e.await("each member has partitions", func() bool { return member.Metric("otelcol_kafka_receiver_partition_start") > 0 })
	}
}

func (e *kafkaExample) send(spans []collectortest.Span) {
	for chunk := range slices.Chunk(spans, 20) {
		batch := collectortest.Batch(chunk...)
		e.sent.Add(batch)
		e.gateway.MustSend(batch)
	}
}

// sendUnreadable writes a record that the members cannot decode, from a gateway set to the wrong encoding.
func (e *kafkaExample) sendUnreadable(number int) {
	gateway := collectortest.New(e.t, e.gateway.Config)
	gateway.Env, gateway.Args = e.gateway.Env, []string{"--set=exporters::kafka::traces::encoding=otlp_json"}
	gateway.Start()
	gateway.MustSend(collectortest.Batch(collectortest.PlainTrace(number, 1)...))
	gateway.Kill()
	e.await("the record is counted", func() bool { return e.metric("otelcol_kafka_receiver_unmarshal_failed_spans") > 0 })
}

// metric sums a metric over the members.
func (e *kafkaExample) metric(name string) (sum float64) {
	for _, member := range e.members {
		sum += member.Metric(name)
	}
	return sum
}

// diagnosed counts the runs for which the backend has a verdict that is right.
func (e *kafkaExample) diagnosed(right func(verdict.Verdict) bool) int {
	runs := map[string]bool{}
	for _, v := range e.sink.Verdicts() {
		if right(v) {
			runs[v.TraceID] = true
		}
	}
	return len(runs)
}

func (e *kafkaExample) await(what string, condition func() bool) {
	e.t.Helper()
	require.Eventually(e.t, condition, collectortest.Timeout, poll, what)
}

func (e *kafkaExample) awaitEverySpan() {
	e.t.Helper()
	require.EventuallyWithT(e.t, func(t *assert.CollectT) {
		assert.Zero(t, e.sink.Lacks(&e.sent), "spans lost, of %d", e.sent.Spans())
	}, collectortest.Timeout, poll)
	e.t.Logf("%d spans sent, %d delivered", e.sent.Spans(), e.sink.Spans())
}
