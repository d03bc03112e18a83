package memory

import (
	"context"
	"slices"
	"sync"

	"github.com/culprit/culprit/internal/landscape/warn"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
)

const maxPendingWarnings = 4096

// pendingWarnings are those not yet in the database, where every Collector that shares it can find them.
type pendingWarnings struct {
	mu   sync.Mutex
	list []exchange.Warned
}

func (p *pendingWarnings) peek() []exchange.Warned {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clip(p.list)
}

// Traps returns those of a service, or nil.
func (m *Memory) Traps(tenant, service string) *warn.Traps { return m.atlas.Traps(tenant, service) }

// Warn makes a warning available at once. If too many wait for the database, it is dropped and counted.
func (m *Memory) Warn(w exchange.Warned) {
	m.warnings.mu.Lock()
	defer m.warnings.mu.Unlock()
	if len(m.warnings.list) >= maxPendingWarnings {
		m.options.Monitor.Failed("warnings")
		return
	}
	m.warnings.list = append(m.warnings.list, w)
}

// flushWarnings is part of Flush, which keeps two from running at once.
func (m *Memory) flushWarnings(ctx context.Context) error {
	batch := m.warnings.peek()
	if len(batch) == 0 {
		return nil
	}
	if err := m.db.Write(ctx, func(tx *store.Tx) error {
		for _, w := range batch {
			if scope := tx.Tenant(w.Tenant); len(scope.Erased([]string{w.Record.TraceID, w.Conversation})) == 0 {
				scope.PutWarning(w.Record.TraceID, w.Conversation, m.now(), w.Record.Warning)
			}
		}
		return nil
	}); err != nil {
		return err
	}
	m.warnings.mu.Lock()
	defer m.warnings.mu.Unlock()
	m.warnings.list = slices.Clone(m.warnings.list[len(batch):])
	return nil
}

// Warnings lists a run's early warnings by step. A run that is not known has none.
func (f Fleet) Warnings(ctx context.Context, traceID string) (warnings []verdict.Warning, err error) {
	if traceID, err = hexID("the trace id", traceID, traceDigits); err != nil {
		return nil, err
	}
	// The pending ones come first, or one that is stored in between would be missed.
	warnings = []verdict.Warning{}
	for _, w := range f.m.warnings.peek() {
		if w.Tenant == f.tenant && w.Record.TraceID == traceID {
			warnings = append(warnings, *w.Record.Warning)
		}
	}
	pending := len(warnings)
	err = f.Read(ctx, func(s store.Scope) error { warnings = append(warnings, s.Warnings(traceID)...); return nil })
	if err != nil && pending == 0 {
		return nil, err
	}
	slices.SortStableFunc(warnings, func(a, b verdict.Warning) int { return a.Step - b.Step })
	return slices.CompactFunc(warnings, func(a, b verdict.Warning) bool { return a.Step == b.Step }), nil
}
