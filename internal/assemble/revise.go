package assemble

import (
	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/verdict"
)

// Revise queues a verdict on a run that may have left long ago. It is safe at any time, and reports false when the
// buffer has no room or has been closed.
func (a *Assembler) Revise(r exchange.Revision) bool {
	const sampled = 0x01 // The run's own flags are not kept.
	return a.buffer.admitRevision(&deliver.Shipment{
		Tenant: deliver.Tenant(r.Tenant), Verdict: &r.Verdict, Parent: verdict.Parent{Resource: r.Resource, Flags: sampled},
	})
}

func (a *Assembler) sendRevisions() {
	for _, shipment := range a.buffer.takeRevisions() {
		a.Monitor.Decided(shipment.Verdict)
		a.outbox.Put(shipment)
	}
}

func (b *buffer) admitRevision(s *deliver.Shipment) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed || !b.hasRoom(s.Tenant) {
		return false
	}
	b.addOutbound(s.Tenant, s.Size())
	b.revisions = append(b.revisions, s)
	return true
}

func (b *buffer) takeRevisions() (revisions []*deliver.Shipment) {
	b.mu.Lock()
	defer b.mu.Unlock()
	revisions, b.revisions = b.revisions, nil
	return revisions
}
