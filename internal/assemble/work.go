package assemble

import (
	"time"

	"github.com/culprit/culprit/internal/assemble/deliver"
	"github.com/culprit/culprit/internal/diagnose"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/run"
	"github.com/culprit/culprit/internal/verdict"
)

// work turns completed runs into shipments, until the buffer is closed and empty.
func (a *Assembler) work() {
	for j, ok := a.buffer.nextJob(); ok; j, ok = a.buffer.nextJob() {
		a.ship(j)
		if !a.buffer.hasJobs() {
			a.outbox.Flush()
		}
	}
}

// ship diagnoses a completed run, and puts its spans and verdict in the outbox.
func (a *Assembler) ship(j job) {
	a.recordCut(&j)
	e := j.entry
	shipment := &deliver.Shipment{Tenant: e.key.tenant, Parcels: j.held.parcels, Records: j.held.records}
	began := time.Now()
	if s := a.snapshot(e); s.run != nil {
		a.survive(e.key.trace, func() { shipment.Verdict = a.decide(j, s) })
		shipment.OnSpan, shipment.Parent = s.run.HasSpan, s.parent
		a.Monitor.Diagnosed(time.Since(began))
	}
	a.buffer.endJob(j, e.reading.conclude(shipment.Verdict), shipment.Size(), shipment.SpanCount())
	if shipment.Verdict != nil || len(shipment.Parcels) > 0 {
		a.outbox.Put(shipment)
	} else {
		a.unjournal(shipment.Records)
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
