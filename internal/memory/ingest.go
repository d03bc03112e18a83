package memory

import (
	"context"
	"fmt"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/ledger"
	"github.com/culprit/culprit/internal/memory/store"
)

const maxBatch = 500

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
		batch, byTenant := m.queue.peek(min(left, maxBatch)), map[string][]*ledger.Arrival{}
		for i := range batch {
			byTenant[batch[i].tenant] = append(byTenant[batch[i].tenant], &batch[i].Arrival)
		}
		if err := m.db.Write(ctx, func(tx *store.Tx) error {
			for tenant, runs := range byTenant {
				l := ledger.New(tx.Tenant(tenant), m.now())
				l.Ingest(runs)
				l.Close()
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
