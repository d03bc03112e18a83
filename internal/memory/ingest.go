package memory

import (
	"context"
	"fmt"
	"time"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/store"
)

const (
	maxBatch    = 500
	maxExamples = 3
	// exampleTurnover is how much newer a run must be than an incident's examples to replace the oldest.
	exampleTurnover = time.Hour
)

// Flush stores all that has been queued so far.
func (m *Memory) Flush(ctx context.Context) error {
	select {
	case m.flushing <- struct{}{}:
		defer func() { <-m.flushing }()
	case <-ctx.Done():
		return fmt.Errorf("%w: %w", entity.ErrUnavailable, ctx.Err())
	}
	if err := m.flushProcessors(ctx); err != nil {
		return err
	}
	for left := m.queue.length(); left > 0; {
		batch, byTenant := m.queue.peek(min(left, maxBatch)), map[string][]*queued{}
		for i := range batch {
			byTenant[batch[i].tenant] = append(byTenant[batch[i].tenant], &batch[i])
		}
		if err := m.db.Write(ctx, func(tx *store.Tx) error {
			for tenant, runs := range byTenant {
				l := newLedger(tx.Tenant(tenant), m.now())
				l.ingest(runs)
				l.close()
			}
			return nil
		}); err != nil {
			return err
		}
		m.queue.pop(len(batch))
		m.options.Monitor.Stored(len(batch))
		left -= len(batch)
	}
	return m.flushWarnings(ctx)
}

func (l *ledger) ingest(batch []*queued) {
	var traceIDs, conversations []string
	for _, q := range batch {
		traceIDs, conversations = append(traceIDs, q.run.TraceID), append(conversations, q.run.Conversation)
	}
	stored, erased := map[string]entity.Run{}, l.Erased(append(conversations, traceIDs...))
	for _, r := range l.Runs(traceIDs) {
		stored[r.TraceID] = r
	}
	for _, q := range batch {
		r := q.run // A copy, since a write that fails is made again.
		earlier, seen := stored[r.TraceID]
		if seen && !supersedes(&r, &earlier) || erased[r.TraceID] || erased[r.Conversation] {
			continue
		}
		if seen {
			l.uncount(&earlier)
		}
		l.see(q.agent, r.Version, r.Time)
		l.count(&r)
		l.PutRun(&r)
		if stored[r.TraceID] = r; q.keys != nil {
			l.PutRunKeys(&r, q.keys)
		}
		if r.Incident != "" && q.example != nil {
			l.keepExample(&r, *q.example)
		}
	}
}

// supersedes allows for a restarted processor, which counts a run's revisions from 0 again.
func supersedes(r, stored *entity.Run) bool {
	return !stored.Corrected && (r.Revision > stored.Revision || stored.Partial && !r.Partial)
}

// hasRoom reports whether a run of that time may join the examples, which have the oldest first.
func hasRoom(examples []entity.Kept, at time.Time) bool {
	return len(examples) < maxExamples || at.Sub(examples[len(examples)-1].Time) >= exampleTurnover
}

func (l *ledger) keepExample(r *entity.Run, e entity.Example) {
	kept, known := l.examples[r.Incident]
	if !known {
		kept = l.KeptFor(r.Incident)
		l.examples[r.Incident] = kept
	}
	// Unless it is the first, a place stays free for a run that can be shown with its steps.
	if !hasRoom(kept, r.Time) || e.View == nil && len(kept) > 0 {
		return
	}
	if len(kept) >= maxExamples {
		l.DropExample(kept[0].TraceID)
	}
	e.TraceID, e.Problem, e.Incident, e.Agent = r.TraceID, r.Problem, r.Incident, r.Agent
	e.Time, e.Conversation, e.Received = r.Time, r.Conversation, r.Received
	l.PutExample(&e)
	delete(l.examples, r.Incident)
}
