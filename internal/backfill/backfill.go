// Package backfill gives verdicts to traces that a backend already holds. It walks through time in windows that are
// narrow enough for a search to return all that they hold, and sends each verdict as one new span.
package backfill

import (
	"context"
	"errors"
	"maps"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// unsettled is how long a stretch of time can still gain spans. A search finds a span by its start, but it is stored
// only after its end.
const unsettled = 30 * time.Minute

// Job is one backfill. Its callbacks are called one at a time, and must all be set.
type Job struct {
	Backend Backend
	Engine  *engine.Engine
	// Sender and Checkpoint are nil in a dry run.
	Sender     *Sender
	Checkpoint *Checkpoint

	Service  string
	From, To time.Time
	// Follow, if not zero, goes on past To until the context ends, and stays this far behind the clock.
	Follow time.Duration
	// PageSize is how many traces a search asks for. Zero leaves it to the backend.
	PageSize int
	// Revise adds a revision to a run whose stored verdict differs. Otherwise a stored verdict stands, since it may
	// rest on log records and on text that the backend did not keep.
	Revise bool

	Now func() time.Time
	// OnVerdict is told each verdict once it has been sent.
	OnVerdict func(*verdict.Verdict)
	// OnTrouble is told what the job goes on without.
	OnTrouble  func(error)
	OnProgress func(reached time.Time, counts Counts)

	counts Counts
	seen   map[pcommon.TraceID]*sighting
	turns  turns
}

// Counts says what became of the traces. Those that are in no other count hold no agent step.
type Counts struct {
	Traces, Added, Kept, Running, Unreadable int
	// Rejected is how many of the added verdicts the endpoint took in and then turned down.
	Rejected int
}

// Run does the job. After an error or an interruption, the checkpoint holds how far it came.
func (j *Job) Run(ctx context.Context) (Counts, error) {
	j.seen, j.turns = map[pcommon.TraceID]*sighting{}, turns{sizes: map[run.TraceID]int{}}
	start, oldestTurn := j.From, j.From
	if j.Checkpoint != nil {
		start, oldestTurn = j.Checkpoint.Start(), j.Checkpoint.record.Turns
	}
	past := newPager(j.Backend, j.PageSize, oldestTurn)
	// The first pass gives verdicts soon. What it reads of the unsettled past is read once more when that has settled.
	first, second := newPager(j.Backend, j.PageSize, start), newPager(j.Backend, j.PageSize, start)
	if j.Follow == 0 {
		err := j.recall(ctx, past, start)
		if err == nil {
			err = j.sweep(ctx, first, second, j.To)
		}
		if err == nil && j.Checkpoint != nil {
			err = j.Checkpoint.remove()
		}
		return j.counts, err
	}
	for {
		err := j.recall(ctx, past, start)
		if err == nil {
			err = j.sweep(ctx, first, second, j.Now().Add(-j.Follow))
		}
		if err == nil {
			err = j.sweep(ctx, second, second, earliest(first.at, j.Now().Add(-unsettled)))
		}
		if errors.Is(err, errUnavailable) && ctx.Err() == nil {
			j.OnTrouble(err)
		} else if err != nil {
			return j.counts, err
		}
		select {
		case <-ctx.Done():
			return j.counts, ctx.Err()
		case <-time.After(j.Follow / 2):
		}
	}
}

// sweep moves p to until, and takes settled along for as long as p reads what can no longer change.
func (j *Job) sweep(ctx context.Context, p, settled *pager, until time.Time) error {
	for p.at.Before(until) {
		began := j.Now()
		found, end, err := p.next(ctx, j.Service, until)
		if err == nil {
			err = j.diagnose(ctx, found, end)
		}
		if err != nil {
			return err
		}
		if final := earliest(end, began.Add(-unsettled)); !settled.at.Before(p.at) && final.After(settled.at) {
			if err := j.settle(final); err != nil {
				return err
			}
			settled.at = final
		}
		p.at = end
		j.OnProgress(end, j.counts)
	}
	return nil
}

func (j *Job) settle(until time.Time) error {
	maps.DeleteFunc(j.seen, func(_ pcommon.TraceID, s *sighting) bool { return s.last.Before(until.Add(-time.Minute)) })
	if j.Checkpoint == nil {
		return nil
	}
	return j.Checkpoint.save(until, j.turns.since(until))
}

func earliest(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
