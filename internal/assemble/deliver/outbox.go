// Package deliver takes released runs to the next consumer: merged into batches of a bounded size, on a fixed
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
	// Senders is the most calls that the outbox has open to the next consumer.
	Senders = 4
	// Patience is how long Close goes on while the next consumer takes nothing.
	Patience = 10 * time.Second

	firstBackoff = 50 * time.Millisecond
	maxBackoff   = 5 * time.Second
)

// Events tells the outbox's owner what became of its shipments. The functions are called concurrently.
type Events struct {
	// Done gets shipments of which every span has been taken or dropped.
	Done func([]*Shipment)
	// Retried gets each error after which a batch will be sent again.
	Retried func(error)
	// Dropped gets the spans that were refused for good.
	Dropped func(spans int, cause error)
}

// load is shipments of one tenant that should fit in one batch, or a single larger one.
type load struct {
	tenant    Tenant
	shipments []*Shipment
	bytes     int
}

// Outbox is a queue with no bound of its own: its owner counts a shipment's bytes until it is done.
type Outbox struct {
	next   consumer.Traces
	events Events

	mu      sync.Mutex
	wake    *sync.Cond
	queue   []*load
	filling map[Tenant]*load
	closed  bool

	cancel   context.CancelFunc
	senders  sync.WaitGroup
	progress chan struct{}
}

// Open starts the senders.
func Open(next consumer.Traces, events Events) *Outbox {
	ctx, cancel := context.WithCancel(context.Background())
	o := &Outbox{next: next, events: events, filling: map[Tenant]*load{}, cancel: cancel, progress: make(chan struct{}, 1)}
	o.wake = sync.NewCond(&o.mu)
	for range Senders {
		o.senders.Go(func() {
			for l := o.take(); l != nil && ctx.Err() == nil; l = o.take() {
				o.deliver(l.tenant.attach(ctx), l.shipments)
			}
		})
	}
	return o
}

// Put queues s. It may wait for company until a batch is full or Flush is called.
func (o *Outbox) Put(s *Shipment) {
	size := s.wireSize()
	o.mu.Lock()
	defer o.mu.Unlock()
	l := o.filling[s.Tenant]
	if l != nil && l.bytes+size > MaxBatchBytes {
		l = nil
		o.wake.Signal()
	}
	if l == nil {
		l = &load{tenant: s.Tenant}
		o.filling[s.Tenant] = l
		o.queue = append(o.queue, l)
	}
	l.shipments = append(l.shipments, s)
	l.bytes += size
}

// Flush sends all that is queued, without waiting for it to be taken.
func (o *Outbox) Flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) > 0 {
		o.wake.Broadcast()
	}
}

// Close sends what is queued. It gives up when ctx ends or when nothing has been taken for Patience;
// what is left is never reported as done.
func (o *Outbox) Close(ctx context.Context) {
	o.mu.Lock()
	o.closed = true
	o.wake.Broadcast()
	o.mu.Unlock()

	stopped := make(chan struct{})
	go func() {
		o.senders.Wait()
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

func (o *Outbox) take() *load {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queue) == 0 {
		if o.closed {
			return nil
		}
		o.wake.Wait()
	}
	l := o.queue[0]
	o.queue[0], o.queue = nil, o.queue[1:]
	if o.filling[l.tenant] == l {
		delete(o.filling, l.tenant)
	}
	return l
}

func (o *Outbox) deliver(ctx context.Context, shipments []*Shipment) {
	current := newBatch()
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
		o.events.Done(shipments)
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
