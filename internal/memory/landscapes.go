package memory

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unique"

	"golang.org/x/time/rate"

	"github.com/culprit/culprit/internal/landscape"
	"github.com/culprit/culprit/internal/landscape/keys"
	"github.com/culprit/culprit/internal/landscape/show"
	"github.com/culprit/culprit/internal/landscape/study"
	"github.com/culprit/culprit/internal/landscape/warn"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/store"
)

// atlas holds the landscapes of all tenants. They are derived from the database, and replaced whole.
type atlas struct {
	intake  *rate.Limiter
	current atomic.Pointer[edition]

	rebuilding sync.Mutex
	// restUntil belongs to the background job.
	restUntil time.Time
}

// edition is the outcome of one rebuild.
type edition struct {
	digest  string
	tasks   map[taskID]charted
	traps   map[serviceID]*warn.Traps
	reports map[string]func() *show.Report
}

type serviceID struct{ tenant, service string }

type taskID struct {
	serviceID
	task string
}

// charted is a landscape, and the digest of the runs that it was built from.
type charted struct {
	*landscape.Landscape
	digest string
}

func newAtlas() *atlas {
	a := &atlas{intake: rate.NewLimiter(keptRunsPerSecond, keptRunsAtOnce)}
	a.current.Store(&edition{})
	return a
}

// Traps returns those of a service, or nil.
func (m *Memory) Traps(tenant, service string) *warn.Traps {
	traps := m.atlas.current.Load().traps
	if len(traps) == 0 {
		return nil
	}
	return traps[serviceID{tenant, exchange.ServiceKey(service)}]
}

// Landscapes returns the tenant's landscapes as of the last rebuild.
func (f Fleet) Landscapes() *show.Report {
	if report := f.m.atlas.current.Load().reports[f.tenant]; report != nil {
		return report()
	}
	return f.m.report(nil, 0)
}

func (m *Memory) report(landscapes []*landscape.Landscape, unknown int) *show.Report {
	o := &m.options.Landscapes
	slices.SortStableFunc(landscapes, func(a, b *landscape.Landscape) int {
		return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.Task.Name, b.Task.Name))
	})
	return show.New(landscapes, show.Options{Params: o.Params, CohortBy: o.Cohort, Unknown: unknown, Thresholds: show.DefaultThresholds(o.Params)})
}

// chartAtLeisure rests after a rebuild, so that rebuilding takes at most a fiftieth of one core.
// A panic must not take the Collector with it.
func (m *Memory) chartAtLeisure(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("building landscapes panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	const rest = 50
	began := time.Now()
	if began.Before(m.atlas.restUntil) {
		return nil
	}
	if err = m.Chart(ctx); err == nil {
		m.atlas.restUntil = began.Add(rest * time.Since(began))
	}
	return err
}

// Chart trims the key sets, and rebuilds the landscapes whose runs or outcomes have changed.
func (m *Memory) Chart(ctx context.Context) error {
	m.atlas.rebuilding.Lock()
	defer m.atlas.rebuilding.Unlock()
	var rows []store.KeyedRun
	if err := m.db.Write(ctx, func(tx *store.Tx) error {
		tx.TrimRunKeys(keptRunsPerTask, keptSteps)
		rows = tx.KeyedRuns(m.options.Landscapes.encoding())
		return nil
	}); err != nil {
		return err
	}
	var order []taskID
	byTask, unknown := map[taskID][]store.KeyedRun{}, map[string]int{}
	for _, row := range rows {
		id := taskID{serviceID{row.Tenant, row.Service}, row.Task}
		if _, known := keys.OutcomeOf(row.Outcome); !known {
			unknown[row.Tenant]++
		} else if byTask[id] = append(byTask[id], row); len(byTask[id]) == 1 {
			order = append(order, id)
		}
	}
	previous, next := m.atlas.current.Load(), &edition{digest: digestOf(rows), tasks: map[taskID]charted{}}
	if next.digest == previous.digest {
		return nil
	}
	for _, id := range order {
		task, err := m.chartTask(ctx, byTask[id], previous.tasks[id])
		if err != nil {
			return err
		}
		next.tasks[id] = task
	}
	m.publishEdition(next, order, unknown)
	return nil
}

func digestOf(rows []store.KeyedRun) string {
	var all []byte
	for _, row := range rows {
		all = append(append(all, row.TraceID...), row.Outcome...)
		all, _ = row.Received.AppendBinary(all) // Only a zone that is not UTC can fail.
	}
	return digest(string(all))
}

func (m *Memory) chartTask(ctx context.Context, rows []store.KeyedRun, previous charted) (charted, error) {
	task := charted{digest: digestOf(rows)}
	if task.digest == previous.digest {
		return previous, nil
	}
	var traceIDs []string
	outcomes := map[string]float64{}
	for _, row := range rows {
		traceIDs = append(traceIDs, row.TraceID)
		outcomes[row.TraceID], _ = keys.OutcomeOf(row.Outcome)
	}
	var runs []keys.Run
	if err := m.db.Read(ctx, func(tx *store.Tx) error { runs = tx.Tenant(rows[0].Tenant).Records(traceIDs); return nil }); err != nil {
		return task, err
	}
	for i := range runs {
		runs[i].Outcome = outcomes[runs[i].ID]
		// Most keys are in most runs, so they share their bytes.
		for _, step := range runs[i].Steps {
			for k, key := range step.Keys {
				step.Keys[k] = unique.Make(key).Value()
			}
		}
	}
	task.Landscape = landscape.Build(runs, m.options.Landscapes.Params)
	return task, nil
}

func (m *Memory) publishEdition(next *edition, order []taskID, unknown map[string]int) {
	byService, byTenant := map[serviceID][]*landscape.Landscape{}, map[string][]*landscape.Landscape{}
	for tenant := range unknown {
		byTenant[tenant] = nil
	}
	for _, id := range order {
		l := next.tasks[id].Landscape
		byService[id.serviceID], byTenant[id.tenant] = append(byService[id.serviceID], l), append(byTenant[id.tenant], l)
	}
	p := m.options.Landscapes.Params
	next.traps, next.reports = map[serviceID]*warn.Traps{}, map[string]func() *show.Report{}
	for id, landscapes := range byService {
		library := landscape.Library(landscapes)
		// A note can spoil a good run, so traps that would have misled on the runs at hand give no warnings.
		if traps, _ := library.Size(); traps > 0 && p.Trigger.MaxFirings > 0 && !study.Replay(landscapes, p.Trigger, []float64{p.Trigger.Threshold})[0].Misleads() {
			next.traps[id] = &warn.Traps{Library: library, Params: p.Trigger, Actions: p.Actions}
		}
	}
	// The intervals and the names cost more than the landscapes, so they wait until somebody looks.
	for tenant, landscapes := range byTenant {
		next.reports[tenant] = sync.OnceValue(func() *show.Report { return m.report(landscapes, unknown[tenant]) })
	}
	m.atlas.current.Store(next)
}
