// Package assemble gathers the spans and log records of agent runs, diagnoses each run when it is complete,
// and sends the verdict on with the spans that it held. Every span that it accepts leaves again.
//
// A request surveys its batch, is admitted by the buffer, reads and packs its spans outside the buffer's lock, and
// commits. The buffer completes runs, workers diagnose them, and the outbox delivers them. All time comes from
// package time, so tests control it with testing/synctest.
package assemble

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/assemble/journal"
	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// Assembler is safe for concurrent use between Start and Shutdown. ReadLogs and Usage are safe at any time.
type Assembler struct {
	Settings
	buffer  *buffer
	journal *journal.Journal // nil without storage
	outbox  *deliver.Outbox  // nil until Start

	stop     chan struct{}
	stopOnce sync.Once
	running  sync.WaitGroup
}

// New starts nothing.
func New(settings Settings) *Assembler {
	return &Assembler{Settings: settings, buffer: newBuffer(&settings), stop: make(chan struct{})}
}

// Start takes over client, which may be nil, and recovers the spans in it. The next consumer must be running.
func (a *Assembler) Start(ctx context.Context, client storage.Client) error {
	if client != nil {
		if err := a.replay(ctx, client); err != nil {
			return errors.Join(err, client.Close(ctx))
		}
	}
	a.outbox = deliver.Open(a.Next, deliver.Events{Done: a.delivered, Retried: a.retried, Dropped: a.dropped})
	// There are at least two workers, so that one huge run never has them all.
	for range max(2, runtime.GOMAXPROCS(0)) {
		a.running.Go(a.work)
	}
	a.running.Go(a.keepTime)
	return nil
}

// Shutdown diagnoses and releases every open run. Spans that the next consumer will not take stay in the journal;
// with no journal they are lost, and that is the error.
func (a *Assembler) Shutdown(ctx context.Context) (err error) {
	if a.outbox != nil {
		a.stopOnce.Do(func() { err = a.drain(ctx) })
	}
	return err
}

func (a *Assembler) drain(ctx context.Context) error {
	a.buffer.close()
	close(a.stop)
	a.running.Wait()
	a.outbox.Close(ctx)

	left := a.buffer.undeliveredSpans()
	if left == 0 && a.Usage().LeavingBytes > 0 {
		a.Logger.Warn("The next consumer did not take the last verdicts; they are given up")
	}
	if a.journal != nil {
		if left > 0 {
			a.Logger.Warn("The next consumer did not take all held spans; they stay in the journal", zap.Int("spans", left))
		}
		return a.journal.Close(context.WithoutCancel(ctx))
	}
	if left > 0 {
		a.Monitor.Dropped(left)
		return fmt.Errorf("lost %d held spans that the next consumer did not take; set storage to keep them", left)
	}
	return nil
}

// Usage says how full the buffer is.
func (a *Assembler) Usage() Usage { return a.buffer.usage() }

func (a *Assembler) keepTime() {
	// Runs that fall due within one tick share their batches.
	shortest := min(a.RootWait, a.IdleTimeout, a.MaxAge)
	ticker := time.NewTicker(min(max(shortest/10, 10*time.Millisecond), 250*time.Millisecond))
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			a.outbox.Flush()
			a.buffer.expire(time.Now())
		case <-a.stop:
			return
		}
	}
}

func (a *Assembler) work() {
	for j, ok := a.buffer.nextJob(); ok; j, ok = a.buffer.nextJob() {
		e := j.entry
		shipment := &deliver.Shipment{Tenant: e.key.tenant, Parcels: j.held.parcels, Records: j.held.records}
		began := time.Now()
		if s := e.reading.snapshot(a, e.key); s.run != nil {
			a.survive(e.key.trace, func() { shipment.Verdict = a.decide(j, s) })
			shipment.OnSpan, shipment.Parent = s.run.HasSpan, s.parent
			a.Monitor.Diagnosed(time.Since(began))
		}
		more := a.buffer.endJob(j, e.reading.conclude(shipment.Verdict), shipment.Size(), shipment.SpanCount())
		if shipment.Verdict != nil || len(shipment.Parcels) > 0 {
			a.outbox.Put(shipment)
		}
		if !more {
			a.outbox.Flush()
		}
	}
}

// decide returns the verdict to send, or nil if it says nothing new.
func (a *Assembler) decide(j job, s snapshot) *verdict.Verdict {
	r := s.run.Following(a.otherTurns(j.entry, s.run)) // A copy, so it is ours to mark.
	// A run that was once seen to its end does not become partial because we did not wait after a straggler.
	seenWhole := s.previous != nil && !s.previous.Partial && r.Ended
	r.Partial = j.cut != "" && !seenWhole
	j.addOpinion(r, s.previous)
	fresh, detail := a.examine(r)
	next, changed := fresh.After(s.previous)
	if a.Memory != nil {
		// An unchanged verdict may have come on the spans from another Collector, so the memory hears of it too.
		finished := exchange.NewFinished(string(j.entry.key.tenant), r, next, detail)
		finished.RunBytes = s.size
		a.Memory.Advise(&finished).AddTo(&next)
		a.Memory.Remember(finished)
	}
	if !changed {
		return nil
	}
	a.Monitor.Decided(&next)
	a.consult(j.entry, r, s.size, &next)
	if len(next.Skipped) > 0 {
		a.Monitor.LimitHit(LimitContent)
	}
	return &next
}

func (a *Assembler) examine(r *run.Run) (verdict.Verdict, diagnose.Detail) {
	if a.Memory == nil {
		return a.Diagnose(r), diagnose.Detail{}
	}
	return a.Examine(r)
}

// survive runs work on untrusted content, and reports whether it came through without a panic.
func (a *Assembler) survive(id pcommon.TraceID, work func()) (ok bool) {
	defer func() {
		if cause := recover(); cause != nil {
			a.Monitor.Panicked()
			// A panic's own value could quote content; the runtime's errors do not.
			described := fmt.Sprintf("%T", cause)
			if err, isRuntime := cause.(runtime.Error); isRuntime {
				described = err.Error()
			}
			a.Logger.Error("Diagnosis panicked; the spans pass on without a verdict",
				zap.Stringer("trace_id", id), zap.String("panic", described), zap.Stack("stack"))
		}
	}()
	work()
	return true
}

func (a *Assembler) delivered(shipments []*deliver.Shipment) {
	var (
		records     []journal.ID
		size, spans int
	)
	for _, shipment := range shipments {
		records = append(records, shipment.Records...)
		size += shipment.Size()
		spans += shipment.SpanCount()
	}
	a.unjournal(records)
	a.buffer.delivered(size, spans)
}

func (a *Assembler) retried(cause error) {
	a.Monitor.Retried()
	a.Logger.Warn("The next consumer did not take a batch; it will be sent again", zap.Error(cause))
}

func (a *Assembler) dropped(spans int, cause error) {
	a.Monitor.Dropped(spans)
	a.Logger.Error("The next consumer refused a batch for good; dropping it", zap.Int("spans", spans), zap.Error(cause))
}
