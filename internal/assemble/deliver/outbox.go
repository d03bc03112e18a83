// Package deliver takes released runs to the next consumer: merged into batches of a bounded size, on a bounded
// number of goroutines, and again and again until they are taken.
package deliver

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/culprit/culprit/internal/assemble/parcel"
)

const (
	// Senders is how many calls to the next consumer the tenants share. A tenant with none open may always make one,
	// up to maxSenders in all, so that those whose export is stuck do not hold up the others.
	Senders    = 4
	maxSenders = 128
	// Patience is how long Close goes on while the next consumer takes nothing.
	Patience = 10 * time.Second

	firstBackoff = 50 * time.Millisecond
	maxBackoff   = 5 * time.Second
)

// Events tells the outbox's owner what became of its shipments. The functions are called concurrently.
type Events struct {
	// Done gets shipments of which every span has been taken or dropped.
	Done func(Tenant, []*Shipment)
	// Retried gets each error after which a batch will be sent again.
	Retried func(error)
	// Dropped gets the spans that were refused for good.
	Dropped func(spans int, cause error)
}

// load is shipments that should fit in one batch, or a single larger one.
type load struct {
	shipments []*Shipment
	bytes     int
}

// Outbox is a queue with no bound of its own: its owner counts a shipment's bytes until it is done.
type Outbox struct {
	next   consumer.Traces
	events Events

	mu     sync.Mutex
	queues map[Tenant][]*load
	// sending counts each tenant's loads that are under way, and senders all of them.
	sending map[Tenant]int
	senders int

	ctx      context.Context
	cancel   context.CancelFunc
	running  sync.WaitGroup
	progress chan struct{}
}

// Open returns an empty outbox.
func Open(next consumer.Traces, events Events) *Outbox {
	o := &Outbox{next: next, events: events, queues: map[Tenant][]*load{}, sending: map[Tenant]int{}, progress: make(chan struct{}, 1)}
	o.ctx, o.cancel = context.WithCancel(context.Background())
	return o
}

// Put queues s. It may wait for company until a batch is full or Flush is called.
func (o *Outbox) Put(s *Shipment) {
	size := s.wireSize()
	o.mu.Lock()
	defer o.mu.Unlock()
	if queue := o.queues[s.Tenant]; len(queue) > 0 {
		if last := queue[len(queue)-1]; last.bytes+size <= MaxBatchBytes {
			last.shipments, last.bytes = append(last.shipments, s), last.bytes+size
			return
		}
		o.dispatch()
	}
	o.queues[s.Tenant] = append(o.queues[s.Tenant], &load{[]*Shipment{s}, size})
}

// Flush sends all that is queued, without waiting for it to be taken.
func (o *Outbox) Flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.dispatch()
}

// dispatch starts a sender for each load that may have one. The map's random order gives each tenant its turn.
func (o *Outbox) dispatch() {
	for tenant, queue := range o.queues {
		if o.senders == maxSenders || o.ctx.Err() != nil {
			return
		}
		for len(queue) > 0 && (o.senders < Senders || o.sending[tenant] == 0) {
			next := queue[0]
			queue[0], queue = nil, queue[1:]
			o.senders++
			o.sending[tenant]++
			o.running.Go(func() {
				o.deliver(tenant, next.shipments)
				o.finish(tenant)
			})
		}
		if o.queues[tenant] = queue; len(queue) == 0 {
			delete(o.queues, tenant)
		}
	}
}

func (o *Outbox) finish(tenant Tenant) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.senders--
	if o.sending[tenant]--; o.sending[tenant] == 0 {
		delete(o.sending, tenant)
	}
	o.dispatch()
}

// Close sends what is queued. It gives up when ctx ends or when nothing has been taken for Patience;
// what is left is never reported as done.
func (o *Outbox) Close(ctx context.Context) {
	o.Flush()
	stopped := make(chan struct{})
	go func() {
		o.running.Wait()
		close(stopped)
	}()
	for draining := true; draining; {
		select {
		case <-o.progress:
		case <-stopped:
			draining = false
		case <-ctx.Done():
			draining = false
		case <-time.After(Patience):
			draining = false
		}
	}
	o.cancel()
	select {
	case <-stopped:
	case <-time.After(time.Second): // The next consumer ignores its context.
	}
}

func (o *Outbox) deliver(tenant Tenant, shipments []*Shipment) {
	ctx, current := tenant.attach(o.ctx), newBatch()
	for _, shipment := range shipments {
		unsent := shipment.SpanCount()
		err := shipment.unpack(func(envelope parcel.Envelope, span ptrace.Span) error {
			for {
				if added, err := current.add(envelope, span); added || err != nil {
					unsent--
					return err
				}
				if err := o.send(ctx, current); err != nil {
					return err
				}
				current = newBatch()
			}
		})
		if err != nil {
			if ctx.Err() != nil {
				return
			}
			o.events.Dropped(max(unsent, 1), err)
		}
	}
	if o.send(ctx, current) == nil {
		o.events.Done(tenant, shipments)
	}
}

// send fails only when ctx ends.
func (o *Outbox) send(ctx context.Context, b *batch) error {
	for backoff := firstBackoff; b.spans > 0; backoff = min(2*backoff, maxBackoff) {
		// The next consumer may change or recycle what it is given, even when it fails. The copy shares its text.
		attempt := ptrace.NewTraces()
		b.traces.CopyTo(attempt)
		err := o.next.ConsumeTraces(ctx, attempt)
		if err == nil {
			break
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if refusedForGood(err) {
			o.events.Dropped(b.spans, err)
			break
		}
		o.events.Retried(err)
		select {
		case <-time.After(backoff/2 + rand.N(backoff/2)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	select {
	case o.progress <- struct{}{}:
	default:
	}
	return nil
}

// refusedForGood is consumererror.IsPermanent, except that one exporter's permanent error does not
// speak for another exporter whose error may pass.
func refusedForGood(err error) bool {
	if !consumererror.IsPermanent(err) {
		return false
	}
	var joined interface{ Unwrap() []error }
	if !errors.As(err, &joined) || !consumererror.IsPermanent(errors.Join(joined.Unwrap()...)) {
		return true
	}
	for _, part := range joined.Unwrap() {
		if !refusedForGood(part) {
			return false
		}
	}
	return true
}
