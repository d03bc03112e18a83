package collectortest

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// Blocked is the status with which a Sink gives no answer until its status changes.
const Blocked = -1

// Sink is an OTLP/HTTP backend that takes protobuf, and can be made to fail or block.
type Sink struct {
	URL string
	// Ledger has all the spans that the sink has taken.
	Ledger

	tb testing.TB

	mu      sync.Mutex
	status  int
	changed chan struct{}
	handler func(ptrace.Traces, http.Header)
	logs    []plog.Logs
	stats   SinkStats
}

// SinkStats counts a sink's requests.
type SinkStats struct {
	Requests, Refused int
	// Waiting is the number of requests that are blocked now.
	Waiting int
	// Bytes and LargestRequest count the bodies that were taken, uncompressed.
	Bytes, LargestRequest int
}

// NewSink starts a sink that takes everything. It ends with the test.
func NewSink(tb testing.TB) *Sink {
	s := &Sink{tb: tb, status: http.StatusOK, changed: make(chan struct{})}
	s.handler = func(traces ptrace.Traces, _ http.Header) { s.Add(traces) }
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = server.URL
	tb.Cleanup(func() {
		s.SetStatus(http.StatusServiceUnavailable)
		server.Close()
	})
	return s
}

// SetStatus sets the answer to every request from now on, those that are blocked included.
func (s *Sink) SetStatus(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status = status
	close(s.changed)
	s.changed = make(chan struct{})
}

// Handle gives each batch that is taken to handler, concurrently, in place of the Ledger.
func (s *Sink) Handle(handler func(ptrace.Traces, http.Header)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler = handler
}

// Stats counts the requests so far.
func (s *Sink) Stats() SinkStats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stats
}

// Logs are the batches of logs that were taken.
func (s *Sink) Logs() []plog.Logs {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.logs)
}

func (s *Sink) serve(w http.ResponseWriter, r *http.Request) {
	body, err := readBody(r)
	if err != nil {
		// The sender was killed.
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	if status := s.awaitStatus(len(body)); status != http.StatusOK {
		w.WriteHeader(status)
		return
	}
	if err := s.take(r, body); err != nil {
		s.tb.Errorf("the sink cannot read a request to %s: %v", r.URL.Path, err)
	}
}

func readBody(r *http.Request) ([]byte, error) {
	if r.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(r.Body)
	}
	plain, err := gzip.NewReader(r.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(plain)
}

func (s *Sink) awaitStatus(size int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stats.Requests++
	for s.status == Blocked {
		changed := s.changed
		s.stats.Waiting++
		s.mu.Unlock()
		<-changed
		s.mu.Lock()
		s.stats.Waiting--
	}
	if s.status == http.StatusOK {
		s.stats.Bytes += size
		s.stats.LargestRequest = max(s.stats.LargestRequest, size)
	} else {
		s.stats.Refused++
	}
	return s.status
}

func (s *Sink) take(r *http.Request, body []byte) error {
	if r.URL.Path == LogsPath {
		logs, err := new(plog.ProtoUnmarshaler).UnmarshalLogs(body)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.logs = append(s.logs, logs)
		return err
	}
	traces, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(body)
	if err != nil {
		return err
	}
	s.mu.Lock()
	handler := s.handler
	s.mu.Unlock()
	handler(traces, r.Header)
	return nil
}
