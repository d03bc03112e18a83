package dialect

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/culprit/culprit/internal/run"
)

// Run builds the run from all that has arrived. It returns nil if there is neither a step nor an agent's span.
func (t *Trace) Run() *run.Run {
	slices.SortFunc(t.records, inOrder)
	t.dropStampedErrors()
	n := nest(t.records)
	recorded := t.distinctSteps(n)
	if len(recorded) == 0 && !slices.ContainsFunc(t.records, func(rec *record) bool { return rec.role == roleAgent }) {
		return nil
	}
	own, root := t.ownSpan(n), t.root()
	if t.store.TooDeep() {
		t.skip("the shape of deeply nested messages")
	}
	r := &run.Run{TraceID: t.id, Ended: t.HasRoot() || (own != nil && own.role == roleAgent), Skipped: slices.Sorted(slices.Values(t.skipped))}
	if !r.Ended {
		own = nil
	} else if own == nil {
		own = root
	}
	r.Hints = t.reader.hints(t.dialects)
	t.describe(r, own)
	r.Signals = slices.SortedFunc(slices.Values(t.signals), func(a, b run.Signal) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), bytes.Compare(a.SpanID[:], b.SpanID[:]))
	})
	t.lendTools(recorded)
	weave(r, recorded, t, own)
	t.history.describe(r)
	findAnswer(r, own, &t.store)
	// The application's own span may fail for reasons of its own, but not when the agent had no answer to give it.
	if r.Ended && root != nil && (root.role.encloses() || (r.Answer == nil && !r.Paused && endsWithRequest(r))) {
		r.Error = cmp.Or(r.Error, root.failure)
	}
	if r.Ended && r.Error == nil && r.Answer == nil && !r.Paused && (own == nil || !own.role.encloses() || endsWithRequest(r)) {
		r.Error = t.handlerFailure()
	}
	return r
}

// handlerFailure is the error of the application's span around all steps, which the server's span above it need not repeat.
func (t *Trace) handlerFailure() *run.Error {
	i := slices.IndexFunc(t.records, func(rec *record) bool { return rec.role > roleDetail })
	if i < 0 {
		return nil
	}
	handler := slices.IndexFunc(t.records, func(rec *record) bool { return rec.id == t.records[i].parent && rec.role == roleNone })
	if handler < 0 || slices.ContainsFunc(t.records, func(rec *record) bool { return rec.step != nil && !t.records[handler].covers(rec) }) {
		return nil
	}
	return t.records[handler].failure
}

func inOrder(a, b *record) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end), bytes.Compare(a.id[:], b.id[:]), cmp.Compare(a.name, b.name))
}

// lendTools gives model calls the tools that only their agent's span lists. Which agent made a call is not
// always recorded, so that is done only in a run of one agent.
func (t *Trace) lendTools(steps []*run.Step) {
	var first *record
	for _, rec := range t.records {
		if rec.role != roleAgent {
			continue
		}
		if first = cmp.Or(first, rec); rec.offered == nil || rec.offered != first.offered {
			return
		}
	}
	for _, step := range steps {
		if first != nil && step.Kind == run.ModelCall {
			step.Offered = cmp.Or(step.Offered, first.offered)
		}
	}
}

// root is the span with no parent or, failing that, the outermost one whose parent is remote.
func (t *Trace) root() (root *record) {
	for _, rec := range t.records {
		if rec.isRoot && (root == nil || (rec.parent.IsZero() && !root.parent.IsZero()) || (rec.parent.IsZero() == root.parent.IsZero() && rec.covers(root))) {
			root = rec
		}
	}
	return root
}

// covers allows for JavaScript, which rounds start times to the millisecond.
func (rec *record) covers(other *record) bool {
	const slack = 2_000_000
	return rec.start <= other.start+slack && rec.end+slack >= other.end
}

// ownSpan is the outermost agent span that encloses every step, or nil.
func (t *Trace) ownSpan(n nesting) (own *record) {
	outermost := 0
	for _, rec := range t.records {
		if rec.role > roleDetail && n.byID[rec.parent] == nil {
			outermost++
			if rec.role.encloses() && (own == nil || rec.end-rec.start > own.end-own.start) {
				own = rec
			}
		}
	}
	if own == nil || outermost == 1 || own.parent.IsZero() {
		return own
	}
	for _, rec := range t.records {
		if rec.step != nil && !own.covers(rec) {
			return nil
		}
	}
	return own
}

func (t *Trace) describe(r *run.Run, own *record) {
	anchor := own
	if r.HasSpan = own != nil && !own.id.IsZero(); own == nil {
		anchor = t.records[max(0, slices.IndexFunc(t.records, func(rec *record) bool { return rec.role > roleDetail }))]
	}
	start, end := anchor.start, anchor.end
	r.Agent, r.Conversation, r.Task = anchor.agent, anchor.conversation, anchor.task
	if i := slices.IndexFunc(t.records, func(rec *record) bool { return rec.role == roleAgent && rec.agent != "" }); i >= 0 {
		r.Agent = cmp.Or(r.Agent, t.records[i].agent)
	}
	for _, rec := range t.records {
		r.Agent, r.Conversation, r.Task = cmp.Or(r.Agent, rec.agent), cmp.Or(r.Conversation, rec.conversation), cmp.Or(r.Task, rec.task)
		r.Suite = cmp.Or(r.Suite, rec.suite)
		r.Paused = r.Paused || rec.paused
		if own == nil && rec.role > roleDetail {
			end = max(end, rec.end)
		}
	}
	r.Conversation = cmp.Or(r.Conversation, t.session.id)
	r.SpanID, r.Start, r.End = anchor.id, start.AsTime(), end.AsTime()
	resource := anchor.origin.Resource.Attributes()
	r.Service, r.ServiceVersion = get(resource, "service.name"), get(resource, "service.version")
	r.Environment = cmp.Or(get(resource, "deployment.environment.name"), get(resource, "deployment.environment"))
	r.Scores, r.Private = maps.Clone(t.scores), t.reader.private
	if own != nil {
		r.Error = own.failure
		if own.role.encloses() {
			r.Agent = cmp.Or(r.Agent, strings.TrimSpace(strings.TrimPrefix(own.name, "invoke_agent")))
		}
	}
}

func endsWithRequest(r *run.Run) bool {
	last := r.Last(run.ModelCall)
	return last != nil && len(last.Callees) > 0
}
