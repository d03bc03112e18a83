package verdictexporter

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exportertest"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/culprit/culprit/exporter/verdictexporter/internal/metadata"
	"github.com/culprit/culprit/internal/configtest"
	"github.com/culprit/culprit/internal/verdict"
)

const (
	patience   = 30 * time.Second
	quickRetry = "\nretry_on_failure: {initial_interval: 1ms, max_interval: 10ms}"
	persistent = "\nsending_queue: {storage: disk}"
)

// failed is the verdict of the nth failed run. All of them have the same problem.
func failed(n int, changes ...func(*verdict.Verdict)) verdict.Verdict {
	v := verdict.New()
	v.TraceID, v.SpanID, v.Time = fmt.Sprintf("%08x%024x", n, 1), "a1f0000000000001", time.Unix(1_700_000_000, 0).UTC()
	v.Service, v.Agent = "assistant", "scheduler"
	v.Outcome, v.Fault, v.Category, v.Confidence = verdict.OutcomeFailed, verdict.FaultAgent, "bad_argument", verdict.High
	v.Problem, v.Summary = "9f2c41d07be3a655", "model call 2 wrote an argument that create_event rejected: start"
	v.Suspects = []verdict.Suspect{{SpanID: "c4d2000000000001", Step: 4, Name: "chat private", Category: "bad_argument", Evidence: []string{`step 4 wrote start="private"`}, Path: []int{4, 5}}}
	v.Claims = []verdict.Claim{{End: 7, Text: "private", Label: verdict.Contradicted, Source: "private"}}
	for _, change := range changes {
		change(&v)
	}
	return v
}

func failedRuns(n int) (verdicts []verdict.Verdict) {
	for i := range n {
		verdicts = append(verdicts, failed(i+1))
	}
	return verdicts
}

func healthy(v *verdict.Verdict) {
	v.Outcome, v.Fault, v.Category, v.Confidence, v.Problem, v.Suspects = verdict.OutcomeOK, verdict.FaultNone, "", "", "", []verdict.Suspect{}
}

func spansOf(verdicts ...verdict.Verdict) ptrace.Traces {
	traces := ptrace.NewTraces()
	for _, v := range verdicts {
		resource := pcommon.NewResource()
		resource.Attributes().PutStr("service.name", v.Service)
		resource.Attributes().PutStr("deployment.environment.name", "test")
		v.AddSpan(traces, verdict.Parent{Resource: resource})
	}
	return traces
}

func linesOf(t *testing.T, verdicts ...verdict.Verdict) string {
	var lines strings.Builder
	for _, v := range verdicts {
		require.NoError(t, v.WriteJSON(&lines))
	}
	return lines.String()
}

// running is a started exporter.
type running struct {
	exporter.Traces
	t    *testing.T
	logs *observer.ObservedLogs
	stop func()
}

func create(t testing.TB, yaml string) (exporter.Traces, *observer.ObservedLogs) {
	cfg, err := configtest.Load(NewFactory(), yaml)
	require.NoError(t, err)
	core, logs := observer.New(zap.DebugLevel)
	set := exportertest.NewNopSettings(metadata.Type)
	set.ID, set.Logger = component.NewID(metadata.Type), zap.New(core)
	created, err := NewFactory().CreateTraces(t.Context(), set, cfg)
	require.NoError(t, err)
	return created, logs
}

func start(t *testing.T, yaml string) *running { return startOn(t, componenttest.NewNopHost(), yaml) }

func startOn(t *testing.T, host component.Host, yaml string) *running {
	created, logs := create(t, yaml)
	require.NoError(t, created.Start(t.Context(), host))
	stop := sync.OnceFunc(func() { require.NoError(t, created.Shutdown(context.Background())) })
	t.Cleanup(stop)
	return &running{Traces: created, t: t, logs: logs, stop: stop}
}

func (r *running) export(verdicts ...verdict.Verdict) {
	traces := spansOf(verdicts...)
	traces.MarkReadOnly()
	require.NoError(r.t, r.ConsumeTraces(context.Background(), traces))
}

func (r *running) logged() string {
	var all strings.Builder
	for _, entry := range r.logs.All() {
		fmt.Fprintln(&all, entry.Message, entry.ContextMap())
	}
	return all.String()
}

func (r *running) awaitLog(text string) {
	require.Eventually(r.t, func() bool { return strings.Contains(r.logged(), text) }, patience, 5*time.Millisecond, "no log of %q", text)
}

type request struct {
	path, body string
	header     http.Header
	at         time.Time
}

// server records requests. It gives the scripted replies in turn, and 200 after them.
type server struct {
	*httptest.Server
	mu       sync.Mutex
	requests []request
}

func serve(t *testing.T, replies ...http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		turn := len(s.requests)
		s.requests = append(s.requests, request{r.URL.Path, string(body), r.Header, time.Now()})
		s.mu.Unlock()
		if turn < len(replies) {
			replies[turn](w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func (s *server) seen() []request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *server) await(t *testing.T, n int) []request {
	require.Eventually(t, func() bool { return len(s.seen()) >= n }, patience, 5*time.Millisecond)
	return s.seen()
}

func bodiesOf(requests []request) (bodies string) {
	for _, r := range requests {
		bodies += r.body
	}
	return bodies
}

type hostWith map[component.ID]component.Component

func (h hostWith) GetExtensions() map[component.ID]component.Component { return h }

// disk is a host whose one extension is a storage that outlasts the exporters started on it.
type disk struct {
	component.StartFunc
	component.ShutdownFunc
	values sync.Map
}

func (d *disk) GetExtensions() map[component.ID]component.Component {
	return map[component.ID]component.Component{component.MustNewID("disk"): d}
}

func (d *disk) GetClient(_ context.Context, _ component.Kind, _ component.ID, name string) (storage.Client, error) {
	return diskClient{d, name + "/"}, nil
}

// snapshot is what a kill at this moment would leave.
func (d *disk) snapshot() *disk {
	left := &disk{}
	for key, value := range d.values.Range {
		left.values.Store(key, value)
	}
	return left
}

func (d *disk) contents() (all string) {
	for _, value := range d.values.Range {
		all += string(value.([]byte))
	}
	return all
}

type diskClient struct {
	*disk
	prefix string
}

func (c diskClient) Get(_ context.Context, key string) ([]byte, error) {
	value, _ := c.values.Load(c.prefix + key)
	data, _ := value.([]byte)
	return data, nil
}

func (c diskClient) Set(ctx context.Context, key string, value []byte) error {
	return c.Batch(ctx, storage.SetOperation(key, value))
}

func (c diskClient) Delete(ctx context.Context, key string) error {
	return c.Batch(ctx, storage.DeleteOperation(key))
}

func (c diskClient) Batch(ctx context.Context, operations ...*storage.Operation) error {
	for _, op := range operations {
		switch op.Type {
		case storage.Get:
			op.Value, _ = c.Get(ctx, op.Key)
		case storage.Set:
			c.values.Store(c.prefix+op.Key, op.Value)
		case storage.Delete:
			c.values.Delete(c.prefix + op.Key)
		}
	}
	return nil
}

func (diskClient) Close(context.Context) error { return nil }
