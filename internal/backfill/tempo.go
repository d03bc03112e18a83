package backfill

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"golang.org/x/sync/errgroup"
)

// TempoTenantHeader names the tenant to Tempo.
const TempoTenantHeader = "X-Scope-OrgID"

type tempo struct{ *Client }

// Tempo is the backend whose query frontend is at the client's URL.
func Tempo(client *Client) Backend { return tempo{client} }

// A search takes whole seconds. The widest is 168 hours by default, but was 61 minutes in older versions.
func (tempo) limits() limits {
	return limits{narrowest: time.Second, widest: time.Hour, pageSize: 1000}
}

var traceQLString = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func (t tempo) search(ctx context.Context, service string, from, to time.Time, limit int) (page, error) {
	reply, err := t.get(ctx, "api/search", url.Values{
		"q":     {`{resource.service.name="` + traceQLString.Replace(service) + `"}`},
		"start": {strconv.FormatInt(from.Unix(), 10)},
		"end":   {strconv.FormatInt(to.Add(time.Second-1).Unix(), 10)},
		"limit": {strconv.Itoa(limit)},
		"spss":  {"1"},
	})
	if err != nil {
		return page{}, err
	}
	var result struct {
		Traces  []struct{ TraceID string }
		Metrics *struct{}
	}
	if json.Unmarshal(reply, &result) != nil || (result.Traces == nil && result.Metrics == nil) {
		return page{}, fmt.Errorf("%s did not answer a search as Tempo does: %s", t.name, t.quote(string(reply)))
	}
	found := page{fill: len(result.Traces), load: t.load}
	for _, trace := range result.Traces {
		// Tempo leaves out leading zeros.
		id, err := hex.DecodeString(fmt.Sprintf("%032s", trace.TraceID))
		if err != nil || len(id) != len(pcommon.TraceID{}) {
			return page{}, fmt.Errorf("%s found a trace whose id is %s", t.name, t.quote(trace.TraceID))
		}
		found.ids = append(found.ids, pcommon.TraceID(id))
	}
	return found, nil
}

func (t tempo) load(ctx context.Context, wanted []pcommon.TraceID, add func(ptrace.Traces), skip func(pcommon.TraceID, error)) error {
	const atOnce = 4
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, id := range wanted {
		group.Go(func() error {
			reply, err := t.fetch(ctx, id)
			if err != nil && !errors.Is(err, errTooLarge) && !hasStatus(err, http.StatusNotFound, http.StatusBadRequest, http.StatusUnprocessableEntity) {
				return fmt.Errorf("trace %s: %w", id, err)
			}
			var traces ptrace.Traces
			if err == nil {
				traces, err = t.decode(reply)
			}
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				skip(id, fmt.Errorf("trace %s gets no verdict: %w", id, err))
			} else {
				add(traces)
			}
			return nil
		})
	}
	return group.Wait()
}

// fetch gives no time range, with which Tempo could return part of the trace without saying so.
func (t tempo) fetch(ctx context.Context, id pcommon.TraceID) ([]byte, error) {
	reply, err := t.get(ctx, "api/v2/traces/"+id.String(), url.Values{"span_pruning": {"false"}})
	if hasStatus(err, http.StatusNotFound) { // Older versions have only the first API.
		return t.get(ctx, "api/traces/"+id.String(), nil)
	}
	return reply, err
}
