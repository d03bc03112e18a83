package memory

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/culprit/culprit/internal/memory/entity"
	"github.com/culprit/culprit/internal/memory/exchange"
	"github.com/culprit/culprit/internal/memory/store"
	"github.com/culprit/culprit/internal/verdict"
	"github.com/culprit/culprit/internal/web"
)

const (
	maxBatch    = 500
	maxExamples = 3
	// exampleTurnover is how much newer a run must be than an incident's examples to replace the oldest.
	exampleTurnover = time.Hour
)

// Flush stores the runs that have been queued so far.
func (m *Memory) Flush(ctx context.Context) error {
	select {
	case m.flushing <- struct{}{}:
		defer func() { <-m.flushing }()
	case <-ctx.Done():
		return fmt.Errorf("%w: %w", entity.ErrUnavailable, ctx.Err())
	}
	for left := m.queue.length(); left > 0; {
		batch := m.queue.peek(min(left, maxBatch))
		if err := m.db.Write(ctx, func(tx *store.Tx) error { m.ingest(tx, batch); return nil }); err != nil {
			return err
		}
		m.queue.pop(len(batch))
		m.options.Monitor.Stored(len(batch))
		left -= len(batch)
	}
	return m.flushWarnings(ctx)
}

func (m *Memory) ingest(tx *store.Tx, batch []exchange.Finished) {
	byTenant := map[string][]*exchange.Finished{}
	for i := range batch {
		byTenant[batch[i].Tenant] = append(byTenant[batch[i].Tenant], &batch[i])
	}
	for tenant, finished := range byTenant {
		l := newLedger(tx.Tenant(tenant), m.now())
		var traceIDs []string
		for _, f := range finished {
			traceIDs = append(traceIDs, f.Verdict.TraceID)
		}
		stored := map[string]entity.Run{}
		for _, r := range l.Runs(traceIDs) {
			stored[r.TraceID] = r
		}
		erased := l.Erased()
		slices.Sort(erased)
		isErased := func(subject string) bool { _, found := slices.BinarySearch(erased, subject); return found }

		for _, f := range finished {
			earlier, seen := stored[f.Verdict.TraceID]
			if seen && !supersedes(&f.Verdict, &earlier) || isErased(f.Verdict.TraceID) || isErased(f.Conversation) {
				continue
			}
			if seen {
				l.uncount(&earlier)
			}
			r := runOf(f, l)
			l.count(&r)
			l.PutRun(&r)
			m.keepKeys(l, f)
			stored[r.TraceID] = r
			if r.Incident != "" {
				m.keepExample(l, &r, f)
			}
		}
		l.close()
	}
}

// supersedes allows for a restarted processor, which counts a run's revisions from 0 again.
func supersedes(v *verdict.Verdict, stored *entity.Run) bool {
	return !stored.Corrected && (v.Revision > stored.Revision || stored.Partial && !v.Partial)
}

func runOf(f *exchange.Finished, l *ledger) entity.Run {
	v := &f.Verdict
	agent := agentOf(f)
	r := entity.Run{
		TraceID: v.TraceID, Revision: v.Revision, Partial: v.Partial, Agent: agent.ID, Version: f.Version, Time: v.Time,
		Outcome: v.Outcome, Conversation: f.Conversation, Received: l.now,
	}
	if r.Time.After(l.now) || r.Time.Unix() <= 0 {
		r.Time = l.now
	}
	l.see(agent, r.Version, r.Time)
	blaming, wording := v, f.Wording
	if !isTrouble(v.Outcome) {
		blaming, wording = f.IfFailed, f.IfFailedWording
	}
	if blaming != nil && blaming.Problem != "" {
		r.Diagnosis = &entity.Diagnosis{
			Problem: blaming.Problem, Category: blaming.Category, Fault: blaming.Fault, Confidence: blaming.Confidence,
			Summary: blaming.Summary, Wording: wording, Suspects: blaming.Suspects,
		}
	}
	return r
}

func agentOf(f *exchange.Finished) entity.Agent {
	return entity.NewAgent(f.Verdict.Service, f.Verdict.Agent, f.Environment)
}

// isTrouble leaves out recovered runs, since a fix such as a retry turns failed runs into those.
func isTrouble(outcome verdict.Outcome) bool {
	return outcome == verdict.OutcomeFailed || outcome == verdict.OutcomeSuspect
}

func (m *Memory) keepExample(l *ledger, r *entity.Run, f *exchange.Finished) {
	kept, known := l.examples[r.Incident]
	if !known {
		kept = l.KeptFor(r.Incident)
		l.examples[r.Incident] = kept
	}
	if len(kept) >= maxExamples && r.Time.Sub(kept[len(kept)-1].Time) < exampleTurnover {
		return
	}
	example := entity.Example{
		TraceID: r.TraceID, Problem: r.Problem, Incident: r.Incident, Agent: r.Agent, Time: r.Time,
		Verdict: f.Verdict, Conversation: r.Conversation, Received: r.Received,
	}
	if f.Run != nil && m.views.take(l.now) {
		example.View = m.viewOf(f)
	} else if len(kept) > 0 {
		return // The place stays free for a run that can be shown with its steps.
	}
	if len(kept) >= maxExamples {
		l.DropExample(kept[0].TraceID)
	}
	l.PutExample(&example)
	delete(l.examples, r.Incident)
}

// viewOf reads untrusted content, so a panic must cost no more than the view.
func (m *Memory) viewOf(f *exchange.Finished) (view json.RawMessage) {
	defer func() {
		if recover() != nil {
			m.options.Monitor.Failed("view")
			m.options.Logger.Error("Describing a run's steps panicked", zap.String("trace_id", f.Verdict.TraceID), zap.Stack("stack"))
		}
	}()
	view, _ = json.Marshal(web.NewRunView(f.Run, f.Verdict)) // The type cannot fail.
	return view
}

// allowance bounds how many views are made, since one costs more than the diagnosis of its run.
type allowance struct{ paidUntil time.Time }

func (a *allowance) take(now time.Time) bool {
	const cost, burst = time.Second, 15
	if earliest := now.Add(-burst * cost); a.paidUntil.Before(earliest) {
		a.paidUntil = earliest
	}
	if a.paidUntil.Add(cost).After(now) {
		return false
	}
	a.paidUntil = a.paidUntil.Add(cost)
	return true
}
