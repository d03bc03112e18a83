package assemble

import (
	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/landscape/warn"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/run"
)

// lookout is a trace's early warning. The reading's lock guards it.
type lookout struct {
	warn.Watch
	// service is the first of the trace's services that has traps. A tool's span may come from another.
	service string
}

// watch has the steps that a visit is about to add looked at. The reading is locked.
func (a *Assembler) watch(v *visit) {
	if a.Warner == nil || len(v.spans) == 0 {
		return
	}
	r, k := &v.entry.reading, v.entry.key
	traps := a.Warner.Traps(string(k.tenant), r.lookout.service)
	if name, named := v.spans[0].Resource.Resource().Attributes().Get("service.name"); traps == nil && named {
		r.lookout.service = name.AsString()
		traps = a.Warner.Traps(string(k.tenant), r.lookout.service)
	}
	if traps != nil {
		r.trace.OnStep = func(step *run.Step) { r.lookout.See(step, traps) }
	}
}

// warn publishes the warnings that a run has earned. It does so before the request returns, so a harness that has
// flushed its spans finds its warning at once.
func (a *Assembler) warn(e *entry) {
	if a.Warner == nil {
		return
	}
	shipments, conversation := a.warnings(e)
	for _, shipment := range shipments {
		a.Warner.Warn(exchange.Warned{Tenant: string(shipment.Tenant), Conversation: conversation, Record: *shipment.Verdict})
		if a.WarningSpans {
			a.buffer.send(shipment)
			a.outbox.Put(shipment)
			a.outbox.Flush()
		}
	}
}

func (a *Assembler) warnings(e *entry) (shipments []*deliver.Shipment, conversation string) {
	r, k := &e.reading, e.key
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.lookout.Due() {
		return nil, ""
	}
	a.guard(e, func() {
		traps := a.Warner.Traps(string(k.tenant), r.lookout.service)
		if traps == nil || r.trace.HasRoot() {
			return
		}
		open := r.trace.Run()
		conversation = exchange.Key(open.Conversation)
		for _, record := range r.lookout.Check(open, traps) {
			shipments = append(shipments, &deliver.Shipment{Tenant: k.tenant, Verdict: &record, Parent: r.trace.Parent(open.SpanID)})
		}
	})
	return shipments, conversation
}

// send counts a shipment that belongs to no job.
func (b *buffer) send(s *deliver.Shipment) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.addOutbound(s.Tenant, s.Size())
}
