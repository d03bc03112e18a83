package backfill

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/collectortest"
)

// The real Jaeger of the integration tests counts traces. On Cassandra it counts rows of an index of spans.
func TestAJaegerThatLimitsSpans(t *testing.T) {
	const runs = 40
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		from, _ := time.Parse(time.RFC3339Nano, r.FormValue("query.start_time_min"))
		to, _ := time.Parse(time.RFC3339Nano, r.FormValue("query.start_time_max"))
		limit, _ := strconv.Atoi(r.FormValue("query.num_traces"))
		var found []collectortest.Span
		for number, rows := 0, 0; number < runs && rows < 3*limit; number++ {
			spans, before := collectortest.AgentRun(number), rows
			for _, span := range spans {
				if start := span.StartTimestamp().AsTime(); !start.Before(from) && !start.After(to) {
					rows++
				}
			}
			if rows > before {
				found = append(found, spans...)
			}
		}
		if found == nil {
			http.Error(w, `{"error":{"httpCode":404,"message":"No traces found"}}`, http.StatusNotFound)
			return
		}
		body, err := new(ptrace.JSONMarshaler).MarshalTraces(collectortest.Batch(found...))
		assert.NoError(t, err)
		fmt.Fprintf(w, `{"result":%s}`, body)
	}))
	defer server.Close()
	client, err := NewClient("Jaeger", server.URL, nil)
	require.NoError(t, err)
	r := newRig(t)
	r.Backend, r.PageSize = Jaeger(client), 12
	assert.Equal(t, Counts{Traces: runs, Added: runs}, r.run())
}
