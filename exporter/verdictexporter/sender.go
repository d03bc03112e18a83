package verdictexporter

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exporterhelper"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"
)

// destination is where verdicts go. Its shutdown must work without a start.
type destination interface {
	start(context.Context, component.Host) error
	// maxRecords is the most that one send may be given.
	maxRecords() int
	// send delivers all of the records or none. Any error but a permanent one is worth another try.
	send(context.Context, []record) error
	shutdown(context.Context) error
}

// sender owns the queue, and cuts the batches that leave it into the requests that a destination takes.
type sender struct {
	queue  exporter.Traces
	to     destination
	logger *zap.Logger
	// line is nil if the queue can make its caller wait, or if retries end by themselves.
	line *line

	mu sync.Mutex
	// untried is about how many verdicts wait in the queue. Retries and an earlier process's verdicts make it too low.
	untried int

	failing, stopping     atomic.Bool
	failuresWhileStopping atomic.Int32 // In a row.
}

const (
	// At shutdown each batch in a memory queue gets one more try. With a destination that hangs, that could take hours.
	maxFailuresWhileStopping = 3
	longestLinger            = 5 * time.Second
)

var errDownAtShutdown = errors.New("the destination is down and the Collector is stopping; a storage extension would keep the verdicts")

func (s *sender) enqueue(ctx context.Context, records []record) error {
	s.count(len(records))
	err := s.queue.ConsumeTraces(ctx, tracesOf(records))
	if err != nil {
		s.count(-len(records))
	}
	return err
}

func (s *sender) count(untried int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.untried = max(0, s.untried+untried)
}

// linger gives a stored queue, which would stop at once, a little time to empty. The verdicts on all open runs have
// just come, and there may be no next start.
func (s *sender) linger(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, longestLinger)
	defer cancel()
	for ctx.Err() == nil && s.hasUntried() && !s.failing.Load() {
		time.Sleep(10 * time.Millisecond)
	}
}

func (s *sender) hasUntried() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.untried > 0
}

func (s *sender) send(ctx context.Context, request []record) error {
	if s.failuresWhileStopping.Load() >= maxFailuresWhileStopping {
		return errDownAtShutdown
	}
	err := s.to.send(ctx, request)
	failed := err != nil && !consumererror.IsPermanent(err)
	if s.failing.Store(failed); !failed {
		s.failuresWhileStopping.Store(0)
	} else if s.stopping.Load() {
		s.failuresWhileStopping.Add(1)
	}
	return err
}

func (s *sender) push(ctx context.Context, traces ptrace.Traces) error {
	records := slices.Collect(recordsOf(traces))
	s.count(-len(records))
	var refusal error
	done, refused, size := 0, 0, s.to.maxRecords()
	for done < len(records) {
		request := records[done:min(done+size, len(records))]
		err := s.send(ctx, request)
		if s.line != nil && !s.stopping.Load() {
			err = s.line.review(request, err, func() error { return s.enqueue(ctx, request) })
		}
		switch answer := answerOf(err); {
		case answer.status == http.StatusRequestEntityTooLarge && len(request) > 1:
			size = len(request) / 2
			continue
		case consumererror.IsPermanent(err):
			// A refused verdict does not take the rest of its batch with it.
			refusal, refused = err, refused+len(request)
		case err != nil:
			if refusal != nil {
				s.logger.Error("The destination refused verdicts. Dropping them.", zap.Int("verdicts", refused), zap.Error(refusal))
			}
			if answer.needsMending() {
				s.logger.Error("The destination turns requests away. Verdicts wait until that is mended.", zap.Error(err))
			}
			if answer.retryAfter > 0 {
				err = exporterhelper.NewThrottleRetry(err, answer.retryAfter)
			}
			return consumererror.NewTraces(err, tracesOf(records[done:]))
		}
		done += len(request)
	}
	if refusal != nil {
		return fmt.Errorf("%d of %d verdicts were refused: %w", refused, len(records), refusal)
	}
	return nil
}
