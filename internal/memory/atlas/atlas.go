// Package atlas keeps the landscapes of all tenants, and their traps. They are derived from the database, and replaced whole.
package atlas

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

// Atlas is safe for concurrent use.
type Atlas struct {
	db      *store.DB
	options Options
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

// New returns an atlas that is empty until Chart.
func New(db *store.DB, options Options) *Atlas {
	a := &Atlas{db: db, options: options, intake: rate.NewLimiter(keptRunsPerSecond, keptRunsAtOnce)}
	a.current.Store(&edition{})
	return a
}

// Traps returns those of a service, or nil.
func (a *Atlas) Traps(tenant, service string) *warn.Traps {
	traps := a.current.Load().traps
	if len(traps) == 0 {
		return nil
	}
	return traps[serviceID{tenant, exchange.Key(service)}]
}

// Report returns a tenant's landscapes as of the last rebuild.
func (a *Atlas) Report(tenant string) *show.Report {
	if report := a.current.Load().reports[tenant]; report != nil {
		return report()
	}
	return a.report(nil, 0)
}

func (a *Atlas) report(landscapes []*landscape.Landscape, unknown int) *show.Report {
	o := &a.options
	slices.SortStableFunc(landscapes, func(x, y *landscape.Landscape) int {
		return cmp.Or(cmp.Compare(x.Set, y.Set), cmp.Compare(x.Task.Name, y.Task.Name))
	})
	return show.New(landscapes, show.Options{Params: o.Params, CohortBy: o.Cohort, Unknown: unknown, Thresholds: show.DefaultThresholds(o.Params)})
}

// ChartAtLeisure rests after a rebuild, so that rebuilding takes at most a fiftieth of one core.
// A panic must not take the Collector with it.
func (a *Atlas) ChartAtLeisure(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("building landscapes panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	const rest = 50
	began := time.Now()
	if began.Before(a.restUntil) {
		return nil
	}
	if err = a.Chart(ctx); err == nil {
		a.restUntil = began.Add(rest * time.Since(began))
	}
	return err
}

// Chart trims the key sets, and rebuilds the landscapes whose runs or outcomes have changed.
func (a *Atlas) Chart(ctx context.Context) error {
	a.rebuilding.Lock()
	defer a.rebuilding.Unlock()
	var rows []store.KeyedRun
	if err := a.db.Write(ctx, func(tx *store.Tx) error {
		tx.TrimRunKeys(keptRunsPerTask, keptSteps)
		rows = tx.KeyedRuns(a.options.Encoding())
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
	previous, next := a.current.Load(), &edition{digest: digestOf(rows), tasks: map[taskID]charted{}}
	if next.digest == previous.digest {
		return nil
	}
	for _, id := range order {
		task, err := a.chartTask(ctx, byTask[id], previous.tasks[id])
		if err != nil {
			return err
		}
		next.tasks[id] = task
	}
	a.publishEdition(next, order, unknown)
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

func (a *Atlas) chartTask(ctx context.Context, rows []store.KeyedRun, previous charted) (charted, error) {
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
	if err := a.db.Read(ctx, func(tx *store.Tx) error { runs = tx.Tenant(rows[0].Tenant).Records(traceIDs); return nil }); err != nil {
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
	task.Landscape = landscape.Build(runs, a.options.Params)
	return task, nil
}

func (a *Atlas) publishEdition(next *edition, order []taskID, unknown map[string]int) {
	byService, byTenant := map[serviceID][]*landscape.Landscape{}, map[string][]*landscape.Landscape{}
	for tenant := range unknown {
		byTenant[tenant] = nil
	}
	for _, id := range order {
		l := next.tasks[id].Landscape
		byService[id.serviceID], byTenant[id.tenant] = append(byService[id.serviceID], l), append(byTenant[id.tenant], l)
	}
	p := a.options.Params
	next.traps, next.reports = map[serviceID]*warn.Traps{}, map[string]func() *show.Report{}
	for id, landscapes := range byService {
		library := landscape.Library(landscapes)
		// A note can spoil a good run, so traps that would have misled on the runs at hand give no warnings.
		if traps, _ := library.Size(); traps > 0 && p.Trigger.MaxFirings > 0 && !study.Backtest(landscapes, p.Trigger, []float64{p.Trigger.Threshold})[0].Misleads() {
			next.traps[id] = &warn.Traps{Library: library, Params: p.Trigger, Actions: p.Actions}
		}
	}
	// The intervals and the names cost more than the landscapes, so they wait until somebody looks.
	for tenant, landscapes := range byTenant {
		next.reports[tenant] = sync.OnceValue(func() *show.Report { return a.report(landscapes, unknown[tenant]) })
	}
	a.current.Store(next)
}
