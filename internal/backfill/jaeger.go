package backfill

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/dialect"
)

// JaegerTenantHeader is the default of Jaeger's multi_tenancy.header.
const JaegerTenantHeader = "X-Tenant"

// jaeger reads the v3 query API, which answers in OTLP. The UI's API cuts times short and flattens lists.
type jaeger struct{ *Client }

// Jaeger is the backend whose query service is at the client's URL.
func Jaeger(client *Client) Backend { return jaeger{client} }

// A search returns whole traces, so its page is small.
func (jaeger) limits() limits {
	return limits{narrowest: time.Millisecond, widest: 24 * time.Hour, pageSize: 500}
}

func (j jaeger) search(ctx context.Context, service string, from, to time.Time, limit int) (page, error) {
	reply, err := j.get(ctx, "api/v3/traces", url.Values{
		"query.service_name":   {service},
		"query.start_time_min": {from.UTC().Format(time.RFC3339Nano)},
		"query.start_time_max": {to.UTC().Format(time.RFC3339Nano)},
		// The limit has one name in the gateway and another in the API's definition.
		"query.num_traces":   {strconv.Itoa(limit)},
		"query.search_depth": {strconv.Itoa(limit)},
		// As they were sent, without Jaeger's corrections of times and ids.
		"query.raw_traces": {"true"},
	})
	traces := ptrace.NewTraces()
	if hasStatus(err, http.StatusNotFound) && bytes.Contains(reply, []byte("No traces found")) {
		err = nil
	} else if err == nil {
		traces, err = j.decode(reply)
	}
	if err != nil {
		return page{}, err
	}

	found := page{load: func(_ context.Context, _ []pcommon.TraceID, add func(ptrace.Traces), _ func(pcommon.TraceID, error)) error {
		add(traces)
		return nil
	}}
	listed, matches := map[pcommon.TraceID]bool{}, 0
	for s := range dialect.Spans(traces) {
		if id := s.Span.TraceID(); !listed[id] {
			listed[id], found.ids = true, append(found.ids, id)
		}
		name, named := s.Resource.Resource().Attributes().Get("service.name")
		if start := s.Span.StartTimestamp().AsTime(); named && name.Str() == service && start.Sub(from) > -time.Microsecond && !start.After(to) {
			matches++
		}
	}
	// On Cassandra a search stops after this many spans for each trace asked for, however few traces they make.
	const spansPerTrace = 3
	found.fill = max(len(found.ids), matches/spansPerTrace)
	return found, nil
}
