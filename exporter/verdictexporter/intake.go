package verdictexporter

import (
	"context"
	"sync"

	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/verdict"
)

// intake stands before the queue, and lets in only the verdicts that are wanted and new.
// Repeats are common: when one exporter of a pipeline refuses a batch, all of them get it again.
type intake struct {
	exporter.Traces
	out        *sender
	filter     FilterConfig
	key        func(*record) string
	heedsMutes bool
	queued     recentKeys
}

func newIntake(cfg *Config, queue exporter.Traces, out *sender) *intake {
	in := &intake{Traces: queue, out: out, filter: cfg.Filter, key: (*record).repeatKey}
	if cfg.notifiesPeople() {
		in.key, in.heedsMutes = (*record).runKey, true
		if len(in.filter.Outcomes) == 0 {
			in.filter.Outcomes = []verdict.Outcome{verdict.OutcomeFailed}
		}
	}
	return in
}

// Capabilities spares the pipeline a copy of every span: the queue only ever sees spans of our own making.
func (*intake) Capabilities() consumer.Capabilities { return consumer.Capabilities{} }

func (in *intake) ConsumeTraces(ctx context.Context, traces ptrace.Traces) error {
	var records []record
	keys := keySet{}
	for r := range recordsOf(traces) {
		if !in.filter.matches(&r.Verdict) || r.Muted && in.heedsMutes {
			continue
		}
		if key := xxh3.HashString(in.key(&r)); !keys[key] && !in.queued.has(key) {
			keys[key] = true
			records = append(records, r)
		}
	}
	if len(records) == 0 {
		return nil
	}
	if err := in.Traces.ConsumeTraces(ctx, tracesOf(records)); err != nil {
		return err
	}
	in.queued.add(keys)
	return nil
}

func (in *intake) Shutdown(ctx context.Context) error {
	in.out.stopping.Store(true)
	return in.Traces.Shutdown(ctx)
}

type keySet map[uint64]bool

// recentKeys remembers at least the last minRecentKeys keys, and at most twice as many.
type recentKeys struct {
	mu           sync.Mutex
	newer, older keySet
}

const minRecentKeys = 25_000

func (r *recentKeys) has(key uint64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.newer[key] || r.older[key]
}

func (r *recentKeys) add(keys keySet) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key := range keys {
		if r.newer == nil || len(r.newer) == minRecentKeys {
			r.newer, r.older = keySet{}, r.newer
		}
		r.newer[key] = true
	}
}
