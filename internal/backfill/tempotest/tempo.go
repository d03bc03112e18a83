// Package tempotest is a stand-in for Grafana Tempo, written from its API documentation. It is not Tempo: it shows
// that a client keeps to what is documented, and no more.
package tempotest

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/collectortest"
)

// MaxAttributeBytes is where Tempo cuts an attribute's value by default.
const MaxAttributeBytes = 2048

// Tempo serves the query API and OTLP/HTTP at one URL.
type Tempo struct {
	URL string

	tb        testing.TB
	mu        sync.Mutex
	traces    map[pcommon.TraceID][]collectortest.Span
	received  []ptrace.Traces
	intercept func(http.ResponseWriter, *http.Request) bool
}

// New starts an empty one, which ends with the test.
func New(tb testing.TB) *Tempo {
	t := &Tempo{tb: tb, traces: map[pcommon.TraceID][]collectortest.Span{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/search", t.search)
	mux.HandleFunc("GET /api/traces/{id}", func(w http.ResponseWriter, r *http.Request) {
		if trace := t.lookUp(r); trace == nil {
			http.Error(w, "trace not found", http.StatusNotFound)
		} else {
			_, _ = w.Write(bytes.Replace(trace, []byte("resourceSpans"), []byte("batches"), 1))
		}
	})
	mux.HandleFunc("GET /api/v2/traces/{id}", func(w http.ResponseWriter, r *http.Request) {
		trace := t.lookUp(r)
		if trace == nil {
			trace = []byte("{}")
		}
		fmt.Fprintf(w, `{"trace":%s,"metrics":{"inspectedBytes":"1"}}`, trace)
	})
	mux.HandleFunc("POST /v1/traces", t.receive)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.intercept == nil || !t.intercept(w, r) {
			mux.ServeHTTP(w, r)
		}
	}))
	tb.Cleanup(server.Close)
	t.URL = server.URL
	return t
}

// Intercept shows each request to f first, one at a time. It is served as usual unless f reports that it answered.
func (t *Tempo) Intercept(f func(http.ResponseWriter, *http.Request) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.intercept = f
}

// Store takes in spans as if they had been sent earlier.
func (t *Tempo) Store(spans ...collectortest.Span) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.store(collectortest.Batch(spans...))
}

// Received is all that came by OTLP, as it came.
func (t *Tempo) Received() []collectortest.Span {
	t.mu.Lock()
	defer t.mu.Unlock()
	return collectortest.Spans(t.received...)
}

func (t *Tempo) store(traces ptrace.Traces) {
	for _, span := range collectortest.Spans(traces) {
		for _, value := range span.Attributes().All() {
			if len(value.Str()) > MaxAttributeBytes {
				value.SetStr(strings.ToValidUTF8(value.Str()[:MaxAttributeBytes], ""))
			}
		}
		t.traces[span.TraceID()] = append(t.traces[span.TraceID()], span)
	}
}

func (t *Tempo) receive(_ http.ResponseWriter, r *http.Request) {
	var err error
	if r.Header.Get("Content-Encoding") == "gzip" {
		if r.Body, err = gzip.NewReader(r.Body); !assert.NoError(t.tb, err) {
			return
		}
	}
	body, err := io.ReadAll(r.Body)
	assert.NoError(t.tb, err)
	traces, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(body)
	if assert.NoError(t.tb, err) {
		t.received = append(t.received, traces)
		t.store(collectortest.Batch(collectortest.Spans(traces)...))
	}
}

var serviceQuery = regexp.MustCompile(`^\{\s*resource\.service\.name\s*=\s*("(?:[^"\\]|\\.)*")\s*\}$`)

// search returns the first matches that it meets, in no order.
func (t *Tempo) search(w http.ResponseWriter, r *http.Request) {
	const defaultLimit, widest = 20, 168 * time.Hour
	query := serviceQuery.FindStringSubmatch(r.FormValue("q"))
	start, startErr := strconv.ParseUint(r.FormValue("start"), 10, 32)
	end, endErr := strconv.ParseUint(r.FormValue("end"), 10, 32)
	from, to := time.Unix(int64(start), 0), time.Unix(int64(end), 0)
	if query == nil || startErr != nil || endErr != nil || !from.Before(to) || to.Sub(from) > widest {
		http.Error(w, "invalid query or range: "+r.URL.RawQuery, http.StatusBadRequest)
		return
	}
	service, _ := strconv.Unquote(query[1])
	limit, err := strconv.Atoi(r.FormValue("limit"))
	if err != nil {
		limit = defaultLimit
	}
	var found []map[string]string
	for id, spans := range t.traces {
		for _, span := range spans {
			name, _ := span.Resource.Resource().Attributes().Get("service.name")
			if len(found) < limit && name.Str() == service && !span.StartTimestamp().AsTime().After(to) && !span.EndTimestamp().AsTime().Before(from) {
				found = append(found, map[string]string{"traceID": strings.TrimLeft(id.String(), "0")})
				break
			}
		}
	}
	reply := map[string]any{"metrics": map[string]int{"totalBlocks": 1}}
	if found != nil {
		reply["traces"] = found
	}
	assert.NoError(t.tb, json.NewEncoder(w).Encode(reply))
}

var hexID = regexp.MustCompile(`"(traceId|spanId|parentSpanId)":"([0-9a-f]+)"`)

// lookUp returns the trace as Tempo's exports have it, with ids in base64.
func (t *Tempo) lookUp(r *http.Request) []byte {
	var id pcommon.TraceID
	decoded, _ := hex.DecodeString(r.PathValue("id"))
	if copy(id[:], decoded); t.traces[id] == nil {
		return nil
	}
	data, err := new(ptrace.JSONMarshaler).MarshalTraces(collectortest.Batch(t.traces[id]...))
	assert.NoError(t.tb, err)
	return hexID.ReplaceAllFunc(data, func(member []byte) []byte {
		parts := hexID.FindSubmatch(member)
		raw, _ := hex.DecodeString(string(parts[2]))
		return fmt.Appendf(nil, `"%s":"%s"`, parts[1], base64.StdEncoding.EncodeToString(raw))
	})
}
