package verdictexporter

import (
	"cmp"
	"context"
	"sync"

	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exporterhelper"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/extensions"
	"github.com/culprit/culprit/internal/recent"
	"github.com/culprit/culprit/internal/verdict"
)

const (
	// recentVerdicts is how many verdicts are sure to be known again as repeats.
	recentVerdicts = 25_000
	// exporterhelper keeps a stored queue's metadata in this client, under this key.
	queueClient, queueKey = "traces", "qmv0"
)

// verdictExporter stands before the queue, and lets in only the verdicts that are wanted and new.
// Repeats are common: when one exporter of a pipeline refuses a batch, all of them get it again.
type verdictExporter struct {
	config   Config
	settings exporter.Settings
	key      func(*record) string

	out *sender // nil until Start

	mu     sync.Mutex
	queued recent.Set
}

func newExporter(config Config, set exporter.Settings) *verdictExporter {
	e := &verdictExporter{config: config, settings: set, key: (*record).repeatKey, queued: recent.Set{Half: recentVerdicts}}
	if config.notifiesPeople() {
		e.key = (*record).runKey
		if len(config.Filter.Outcomes) == 0 {
			e.config.Filter.Outcomes = []verdict.Outcome{verdict.OutcomeFailed}
		}
	}
	return e
}

// Capabilities spares the pipeline a copy of every span: the queue only ever sees spans of our own making.
func (*verdictExporter) Capabilities() consumer.Capabilities { return consumer.Capabilities{} }

// Start builds the queue, since only now can it see whether the Collector has storage for it.
func (e *verdictExporter) Start(ctx context.Context, host component.Host) error {
	cfg := &e.config
	if queue := cfg.QueueConfig.Get(); queue != nil && queue.StorageID == nil && !queue.WaitForResult {
		used := extensions.UsedStorage(ctx, host, component.KindExporter, e.settings.ID, queueClient, queueKey)
		queue.StorageID = cmp.Or(used, extensions.DefaultStorage(host))
	}
	to, err := newDestination(cfg, e.settings)
	if err != nil {
		return err
	}
	out := &sender{to: to, logger: e.settings.Logger}
	out.queue, err = exporterhelper.NewTraces(ctx, e.settings, cfg, out.push,
		exporterhelper.WithStart(to.start),
		exporterhelper.WithShutdown(to.shutdown),
		exporterhelper.WithQueue(cfg.QueueConfig),
		exporterhelper.WithRetry(cfg.RetryConfig),
		// One batch can take many requests, so the timeout is put on each of them instead.
		exporterhelper.WithTimeout(exporterhelper.TimeoutConfig{}),
	)
	if err != nil {
		return err
	}
	if cfg.neverWaits() && cfg.retriesForEver() {
		out.line = &line{stuck: map[string]*stuckRequest{}}
	}
	e.out = out
	return out.queue.Start(ctx, host)
}

func (e *verdictExporter) ConsumeTraces(ctx context.Context, traces ptrace.Traces) error {
	var records []record
	keys := map[uint64]bool{}
	for r := range recordsOf(traces) {
		if !e.config.Filter.matches(&r.Verdict) || r.Muted && e.config.notifiesPeople() {
			continue
		}
		if key := xxh3.HashString(e.key(&r)); !keys[key] && !e.wasQueued(key) {
			keys[key] = true
			records = append(records, r)
		}
	}
	if len(records) == 0 {
		return nil
	}
	if err := e.out.enqueue(ctx, records); err != nil {
		if e.out.line != nil {
			e.out.line.noteSkipped()
		}
		if e.config.neverWaits() {
			// The queue has logged and counted what it had no room for, and the verdicts stay on their spans.
			// An error would have the pipeline's other exporters get those spans again, and in the end lose new ones.
			return nil
		}
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	for key := range keys {
		e.queued.Add(key)
	}
	return nil
}

func (e *verdictExporter) wasQueued(key uint64) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.queued.Has(key)
}

func (e *verdictExporter) Shutdown(ctx context.Context) error {
	if e.out == nil {
		return nil
	}
	if queue := e.config.QueueConfig.Get(); queue != nil && queue.StorageID != nil {
		e.out.linger(ctx)
	}
	e.out.stopping.Store(true)
	return e.out.queue.Shutdown(ctx)
}
