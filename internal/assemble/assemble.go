// Package assemble gathers the spans and log records of agent runs, diagnoses each run when it is complete,
// and sends the verdict on with the spans that it held. Every span that it accepts leaves again.
//
// A span goes one way. Its request is surveyed (intake.go) and admitted (admit.go); outside the buffer's lock it is
// read (reading.go), packed (hold.go) and journalled (journaling.go). The buffer completes its run (buffer.go), a worker
// diagnoses that (work.go), and package deliver sends it on.
//
// All time comes from package time, so tests control it with testing/synctest.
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
)

// Assembler is safe for concurrent use between Start and Shutdown. Usage is safe at any time.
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
func (a *Assembler) Start(ctx context.Context, client storage.Client) (err error) {
	var recovery journal.Recovery
	if client != nil {
		if a.journal, recovery, err = journal.Open(ctx, client); err != nil {
			return errors.Join(err, client.Close(ctx))
		}
	}
	a.outbox = deliver.Open(a.Next, deliver.Events{Done: a.delivered, Retried: a.retried, Dropped: a.dropped})
	a.replay(recovery)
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
	a.sendRevisions()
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
		return fmt.Errorf("lost %d held spans that the next consumer did not take; add a storage extension to keep them", left)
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
			a.sendRevisions()
			a.outbox.Flush()
			a.unjournal(a.buffer.expire(time.Now()))
		case <-a.stop:
			return
		}
	}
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

func (a *Assembler) delivered(tenant deliver.Tenant, shipments []*deliver.Shipment) {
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
	a.buffer.delivered(tenant, size, spans)
}

func (a *Assembler) retried(cause error) {
	a.Monitor.Retried()
	a.Logger.Warn("The next consumer did not take a batch; it will be sent again", zap.Error(cause))
}

func (a *Assembler) dropped(spans int, cause error) {
	a.Monitor.Dropped(spans)
	a.Logger.Error("The next consumer refused a batch for good; dropping it", zap.Int("spans", spans), zap.Error(cause))
}
