package memory

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/culprit/culprit/internal/engine"
	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
)

// processors are those of this process that feed the memory.
type processors struct {
	mu   sync.Mutex
	byID map[string]exchange.Processor
	// unstored is set until the database has their masks, which the command and other Collectors apply too.
	unstored bool
}

func (p *processors) all() map[string]exchange.Processor {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.byID)
}

// joined is the memory as one processor uses it.
type joined struct {
	*Memory
	processor string
}

var _ exchange.Warner = joined{}

func (j joined) Remember(f exchange.Finished) { j.remember(&f, j.processor) }

// Join makes a processor known.
func (m *Memory) Join(p exchange.Processor) exchange.Memory {
	m.processors.mu.Lock()
	defer m.processors.mu.Unlock()
	m.processors.byID[p.ID], m.processors.unstored = p, true
	return joined{m, p.ID}
}

func (m *Memory) flushProcessors(ctx context.Context) error {
	p := &m.processors
	p.mu.Lock()
	all, due := maps.Clone(p.byID), p.unstored
	p.unstored = false
	p.mu.Unlock()
	if !due {
		return nil
	}
	err := m.db.Write(ctx, func(tx *store.Tx) error {
		for id, one := range all {
			tx.PutProcessor(store.Processor{ID: id, MetadataKeys: one.MetadataKeys, Mask: storableMask(one.Settings.Mask)})
		}
		return nil
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unstored = p.unstored || err != nil
	return err
}

// TenantKeys lists the metadata keys by which the processors that have fed the database tell tenants apart.
func (m *Memory) TenantKeys(ctx context.Context) (keys []string, err error) {
	err = m.db.Read(ctx, func(tx *store.Tx) error {
		for _, p := range tx.Processors() {
			for _, key := range p.MetadataKeys {
				keys = append(keys, strings.ToLower(key))
			}
		}
		return nil
	})
	return slices.Compact(slices.Sorted(slices.Values(keys))), err
}

// Processors lists the ids that Engine takes.
func (f Fleet) Processors() []string { return slices.Sorted(maps.Keys(f.m.processors.all())) }

// Engine diagnoses as a processor does, and masks what any of them does. The id may be empty unless there are several.
func (f Fleet) Engine(ctx context.Context, processor string) (_ *engine.Engine, err error) {
	settings, all := f.m.options.Settings, f.m.processors.all()
	if len(all) == 1 {
		processor = f.Processors()[0]
	}
	if p, found := all[processor]; found {
		settings = p.Settings
	} else if len(all) > 0 {
		return nil, entity.Errorf(entity.ErrInvalid, "the processor must be one of %q", f.Processors())
	}
	if settings.Mask, err = f.m.masks(ctx); err != nil {
		return nil, err
	}
	return engine.New(settings, component.TelemetrySettings{Logger: f.m.options.Logger})
}

// revise sends the verdict that follows from a person's word down the pipeline that the run came from.
func (f Fleet) revise(r *entity.Run, agent entity.Agent, previous verdict.Outcome) {
	d := r.Diagnosis
	if d == nil {
		return
	}
	send := f.m.processors.all()[d.Processor].Revise
	if send == nil {
		return
	}
	v := verdict.New()
	v.TraceID, v.SpanID, v.Time, v.Service, v.Agent = r.TraceID, d.SpanID, r.Time, agent.Service, agent.Name
	v.Revision, v.PreviousOutcome, v.Outcome, v.Summary = r.Revision, previous, r.Outcome, "a person reported that the run went well"
	if entity.IsTrouble(r.Outcome) {
		v.Problem, v.Category, v.Fault, v.Confidence, v.Summary, v.Suspects = d.Problem, d.Category, d.Fault, d.Confidence, d.Summary, d.Suspects
	}
	f.m.Advise(&exchange.Finished{Tenant: f.tenant, Verdict: v, Environment: agent.Environment}).AddTo(&v)
	resource := pcommon.NewResource()
	for _, pair := range [][2]string{{"service.name", agent.Service}, {"service.version", r.Version}, {"deployment.environment.name", agent.Environment}} {
		if pair[1] != "" {
			resource.Attributes().PutStr(pair[0], pair[1])
		}
	}
	if !send(exchange.Revision{Tenant: f.tenant, Resource: resource, Verdict: v}) {
		f.m.options.Monitor.Failed("revise")
	}
}
