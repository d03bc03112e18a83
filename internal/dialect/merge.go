package dialect

import (
	"slices"

	"github.com/culprit/culprit/internal/payload"
	"github.com/culprit/culprit/internal/run"
)

// copyOf is a step that is still being put together from the spans that recorded it.
type copyOf struct {
	*run.Step
	spans      []*record
	responseID string
}

// distinctSteps returns a fresh step for each thing that happened, in order. One call is often recorded by
// several layers of instrumentation, and would look like a loop.
func (t *Trace) distinctSteps() []*run.Step {
	const recent = 16 // Copies overlap in time, so they are near each other.
	copies, steps := make([]copyOf, 0, t.steps), make([]*run.Step, 0, t.steps)
	encloses := map[run.SpanID]bool{}
	if slices.ContainsFunc(t.records, func(rec *record) bool { return rec.unsure }) {
		for _, rec := range t.records {
			encloses[rec.parent] = encloses[rec.parent] || (rec.role > roleDetail && !rec.parent.IsZero())
		}
	}
	wrappers := t.modelWrappers()
	for at, rec := range t.records {
		if rec.step == nil || (rec.unsure && encloses[rec.id]) || wrappers[rec.id] {
			continue
		}
		step := new(*rec.step)
		t.joinLogs(step)
		near := copies[max(0, len(copies)-recent):]
		if i := slices.IndexFunc(near, func(c copyOf) bool { return c.isSameAs(rec, step) }); i >= 0 {
			near[i].absorb(rec, step)
		} else {
			copies, steps = append(copies, copyOf{step, t.records[at : at+1 : at+1], rec.responseID}), append(steps, step)
		}
	}
	return steps
}

// modelWrappers finds the spans that are marked as model calls but name no model, around a full record of the real
// call. They belong to the module that builds a prompt and parses the reply.
func (t *Trace) modelWrappers() (wrappers map[run.SpanID]bool) {
	for _, rec := range t.records {
		if rec.role == roleModel && rec.step.Model == "" && !rec.step.Bare && !rec.id.IsZero() {
			if wrappers == nil {
				wrappers = map[run.SpanID]bool{}
			}
			wrappers[rec.id] = false
		}
	}
	for _, rec := range t.records {
		if _, nameless := wrappers[rec.parent]; nameless && rec.role == roleModel && rec.step.Model != "" && rec.step.Input != nil {
			wrappers[rec.parent] = hasReply(rec.step) || rec.step.Error != nil
		}
	}
	return wrappers
}

func (c *copyOf) isSameAs(rec *record, step *run.Step) bool {
	if step.Kind != c.Kind {
		return false
	}
	nested := slices.ContainsFunc(c.spans, func(other *record) bool {
		return !rec.id.IsZero() && !other.id.IsZero() && (rec.parent == other.id || other.parent == rec.id)
	})
	// Start times that were rounded down can make neighbours touch, so most of the shorter span must overlap.
	first := c.spans[0]
	overlaps := rec.start < first.end && 2*(min(rec.end, first.end)-rec.start) > min(rec.end-rec.start, first.end-first.start)
	siblings := rec.parent == first.parent && rec.name == first.name
	if step.Kind != run.ModelCall {
		if step.CallID != "" && c.CallID != "" {
			return step.CallID == c.CallID && step.Tool == c.Tool && (nested || overlaps)
		}
		return step.Tool == c.Tool && (nested || (overlaps && !siblings && payload.Digest(step.Arguments) == payload.Digest(c.Arguments) && step.Arguments != nil))
	}
	switch {
	case rec.responseID != "" && c.responseID != "":
		return (rec.responseID == c.responseID && overlaps) || (nested && sameReply(step, c.Step))
	case !hasReply(step) || !hasReply(c.Step):
		return nested || (overlaps && !siblings && step.Error != nil && c.Error != nil)
	}
	return (nested || (overlaps && !siblings)) && sameReply(step, c.Step)
}

func sameReply(a, b *run.Step) bool {
	return a.Output == b.Output && slices.EqualFunc(a.Calls, b.Calls, func(a, b run.Call) bool {
		return a.Tool == b.Tool && (a.Arguments == b.Arguments || payload.Digest(a.Arguments) == payload.Digest(b.Arguments))
	})
}

func (c *copyOf) absorb(rec *record, step *run.Step) {
	// An inner attempt that failed does not fail the call that went on to get a reply.
	if step.Kind == run.ModelCall && hasReply(c.Step) {
		step.Error = nil
	}
	fill(c.Step, step)
	c.Bare = c.Bare && !hasReply(c.Step)
	const mostCopies = 8
	if len(c.spans) < mostCopies {
		c.spans = append(c.spans, rec)
	}
	if c.responseID == "" {
		c.responseID = rec.responseID
	}
}
