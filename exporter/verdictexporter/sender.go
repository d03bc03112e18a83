package verdictexporter

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer/consumererror"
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

// sender stands behind the queue, and cuts its batches into the requests that a destination takes.
type sender struct {
	to     destination
	logger *zap.Logger
	// line is nil if the queue can make its caller wait.
	line *line

	stopping              atomic.Bool
	failuresWhileStopping atomic.Int32 // In a row.
}

// At shutdown each batch in a memory queue gets one more try. With a destination that hangs, that could take hours.
const maxFailuresWhileStopping = 3

var errDownAtShutdown = errors.New("the destination is down and the Collector is stopping; a storage extension would keep the verdicts")

func (s *sender) send(ctx context.Context, request []record) error {
	if s.failuresWhileStopping.Load() >= maxFailuresWhileStopping {
		return errDownAtShutdown
	}
	err := s.to.send(ctx, request)
	if err == nil || consumererror.IsPermanent(err) {
		s.failuresWhileStopping.Store(0)
	} else if s.stopping.Load() {
		s.failuresWhileStopping.Add(1)
	}
	return err
}

func (s *sender) push(ctx context.Context, traces ptrace.Traces) error {
	records := slices.Collect(recordsOf(traces))
	var refusal error
	done, refused, size := 0, 0, s.to.maxRecords()
	for done < len(records) {
		request := records[done:min(done+size, len(records))]
		err := s.send(ctx, request)
		if s.line != nil && !s.stopping.Load() {
			err = s.line.review(ctx, request, err)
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
