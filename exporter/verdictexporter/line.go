package verdictexporter

import (
	"net/http"
	"sync"

	"go.opentelemetry.io/collector/consumer/consumererror"
)

// triesInLine take about four minutes with the default backoff.
const triesInLine = 10

// line keeps one verdict from holding up the queue for good. A 403 or a 500 mostly means that the destination takes
// nothing, but a firewall or a bug can also answer so to one verdict's text.
type line struct {
	mu sync.Mutex
	// others counts the requests that were delivered, and those that a full queue skipped.
	others int
	stuck  map[string]*stuckRequest // by its first verdict
}

type stuckRequest struct {
	tries int
	// othersBefore is the line's count when this request first failed.
	othersBefore int
}

// noteSkipped is told when new verdicts found no room. A full queue has no back to go to, and giving up the request
// at its head then costs no more than keeping it.
func (l *line) noteSkipped() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.others++
}

// review takes the result of a request. One that keeps failing goes to the back of the queue, and if it still fails
// after others got through or were skipped, it is refused for good.
func (l *line) review(request []record, err error, requeue func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	status := answerOf(err).status
	if err == nil {
		l.others++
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
		s = &stuckRequest{othersBefore: l.others}
		l.stuck[key] = s
	}
	switch s.tries++; {
	case s.tries%triesInLine != 0:
		return err
	case s.tries > triesInLine && l.others > s.othersBefore:
		delete(l.stuck, key)
		return consumererror.NewPermanent(err)
	case requeue() != nil:
		return err
	}
	return nil
}
