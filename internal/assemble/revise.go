package assemble

import (
	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/verdict"
)

const maxWaitingRevisions = 1024

// Revise queues a verdict on a run that may have left long ago, and reports whether there was room. It is safe at any time.
func (a *Assembler) Revise(r exchange.Revision) bool {
	const sampled = 0x01 // The run's own flags are not kept.
	shipment := &deliver.Shipment{Tenant: deliver.Tenant(r.Tenant), Verdict: &r.Verdict, Parent: verdict.Parent{Resource: r.Resource, Flags: sampled}}
	select {
	case a.revisions <- shipment:
		return true
	default:
		return false
	}
}

// sendRevisions has one caller at a time.
func (a *Assembler) sendRevisions() {
	for range len(a.revisions) {
		shipment := <-a.revisions
		a.Monitor.Decided(shipment.Verdict)
		a.buffer.send(shipment)
		a.outbox.Put(shipment)
	}
}
