package backfill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// MaxPageSize is the most traces that one search asks for.
const MaxPageSize = 100_000

// Backend is a store of traces.
type Backend interface {
	limits() limits
	// search returns at most limit of the service's traces, in any order. Both ends of the window count.
	search(ctx context.Context, service string, from, to time.Time, limit int) (page, error)
}

type limits struct {
	narrowest, widest time.Duration
	pageSize          int
}

// page is the result of a search.
type page struct {
	ids []pcommon.TraceID
	// fill is how much of the search's limit was used up.
	fill int
	// load gives add the spans of at least the wanted traces, and gives skip those that cannot be had whole.
	load func(ctx context.Context, wanted []pcommon.TraceID, add func(ptrace.Traces), skip func(pcommon.TraceID, error)) error
}

// pager gets past the limit of a search. Neither backend has a cursor or promises an order, so only a search that
// comes back short is known to be complete.
type pager struct {
	backend Backend
	at      time.Time
	width   time.Duration
	limit   int
}

func newPager(backend Backend, pageSize int, at time.Time) *pager {
	return &pager{backend: backend, at: at, width: time.Hour, limit: cmp.Or(pageSize, backend.limits().pageSize)}
}

// next returns all traces of the next window, and its end. The caller moves on once it has dealt with them.
func (p *pager) next(ctx context.Context, service string, until time.Time) (page, time.Time, error) {
	limits := p.backend.limits()
	for narrowed := false; ; narrowed = true {
		end := earliest(p.at.Add(p.width), until)
		found, err := p.backend.search(ctx, service, p.at, end, p.limit)
		switch width := end.Sub(p.at); {
		case errors.Is(err, errTooLarge) && width > limits.narrowest:
			p.width = max(width/2, limits.narrowest)
		case err != nil:
			return page{}, end, err
		case found.fill < p.limit:
			if !narrowed && found.fill <= p.limit/3 {
				p.width = min(2*p.width, limits.widest)
			}
			return found, end, nil
		case width > limits.narrowest:
			p.width = max(width/2, limits.narrowest)
		case p.limit < MaxPageSize:
			p.limit = min(4*p.limit, MaxPageSize)
		default:
			return page{}, end, fmt.Errorf("%d or more traces lie within %s of %s, which is the limit", MaxPageSize, width, p.at.UTC().Format(time.RFC3339))
		}
	}
}
