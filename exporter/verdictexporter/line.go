package verdictexporter

import (
	"context"
	"net/http"
	"sync"

	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
)

// triesInLine take about four minutes with the default backoff.
const triesInLine = 10

// line keeps one verdict from holding up the queue for good. A 403 or a 500 mostly means that the destination takes
// nothing, but a firewall or a bug can also answer so to one verdict's text.
type line struct {
	queue consumer.Traces

	mu        sync.Mutex
	delivered int
	stuck     map[string]*stuckRequest // by its first verdict
}

type stuckRequest struct {
	tries int
	// deliveredBefore is the count of delivered requests when this one first failed.
	deliveredBefore int
}

// review takes the result of a request. One that keeps failing goes to the back of the queue, and if it still fails
// after others got through, it is refused for good.
func (l *line) review(ctx context.Context, request []record, err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	status := answerOf(err).status
	if err == nil {
		l.delivered++
	}
	if err == nil || consumererror.IsPermanent(err) {
		if len(l.stuck) > 0 {
			delete(l.stuck, request[0].repeatKey())
		}
		return err
	}
	if status != http.StatusForbidden && status != http.StatusInternalServerError {
		return err
	}

	key := request[0].repeatKey()
	s := l.stuck[key]
	if s == nil {
		s = &stuckRequest{deliveredBefore: l.delivered}
		l.stuck[key] = s
	}
	switch s.tries++; {
	case s.tries%triesInLine != 0:
		return err
	case s.tries > triesInLine && l.delivered > s.deliveredBefore:
		delete(l.stuck, key)
		return consumererror.NewPermanent(err)
	case l.queue.ConsumeTraces(ctx, tracesOf(request)) != nil:
		return err
	}
	return nil
}
